"""Helps a person who types Claude Code's word for a kind of part, such as `plugin-add command`."""

from collections.abc import Iterator
from typing import Any

from typer.core import TyperGroup

from plugsmith.errors import UserError
from plugsmith.host.events import EVENTS
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.yamlfile import key_form

_HOST_WORDS = {
    "skill": ("command", "commands", "slash-command"),
    "agent": ("subagent",),
    "option": ("userConfig", "user-config"),
    "mcp": ("mcpServers", "mcp-server"),
    "lsp": ("lspServers", "lsp-server"),
    "output-style": ("outputStyles",),
}


class KindGroup(TyperGroup):
    """plugin-add's subcommands, with advice in place of Typer's errors for Claude Code's words."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args and not ctx.resilient_parsing:
            refuse_host_word(args[0], "plugin-add")
            _refuse_event(args[0])
            self._refuse_host_flags(args[0], args[1:])
        return super().resolve_command(ctx, args)

    def _refuse_host_flags(self, word: str, args: list[str]) -> None:
        """Give an unknown flag the advice that the same key gets in plugin.yaml."""
        if word not in KINDS:
            return
        refused = {}
        for model in KINDS[word].models:
            refused.update(model.refused)
        for flag in self._unknown_flags(word, args):
            advice = refused.get(str(key_form(flag.removeprefix("--"))))
            if advice:
                what, fix = advice
                raise UserError(what, where=flag, fix=fix)

    def _unknown_flags(self, word: str, args: list[str]) -> Iterator[str]:
        options = {name: each for each in self.commands[word].params for name in each.opts}
        remaining = iter(args)
        for arg in remaining:
            flag, has_value, _ = arg.partition("=")
            if flag not in options:
                if flag.startswith("--"):
                    yield flag
            elif not has_value and not getattr(options[flag], "is_flag", True):
                next(remaining, None)  # its value, which may look like a flag


def refuse_host_word(word: str, command: str) -> None:
    for kind, theirs in _HOST_WORDS.items():
        if key_form(word) in map(key_form, theirs):
            raise UserError(f"Claude Code's {word} goes by {kind} here.", fix=f"Run: {command} {kind}")


def _refuse_event(word: str) -> None:
    event = next((each for each in EVENTS if key_form(each) == key_form(word)), None)
    if event is None:
        return
    moment = next((name for name, each in MOMENTS.items() if each.event == event), None)
    command = f"plugin-add hook --when {moment}" if moment else f"plugin-add hook --event {event}"
    fix = f"Run: {command}"
    if event == "PreToolUse":
        fix = f"To block a call, run: plugin-add guard. To add context, run: {command}"
    raise UserError(f"{event} is an event, not a kind of part.", fix=fix)
