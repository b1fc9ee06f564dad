"""Claude Code's own words for the kinds of part, which lead to ours."""

from typing import Any

from typer.core import TyperGroup

from plugsmith.errors import UserError
from plugsmith.host.events import EVENTS
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.yamlfile import key_form

_KINDS = {
    "skill": ("command", "commands", "slash-command"),
    "agent": ("subagent",),
    "option": ("userConfig", "user-config"),
    "mcp": ("mcpServers", "mcp-server"),
    "lsp": ("lspServers", "lsp-server"),
    "output-style": ("outputStyles",),
}


class KindGroup(TyperGroup):
    """plugin-add's subcommands."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args and not ctx.resilient_parsing:
            refuse_host_word(args[0], "plugin-add")
            _refuse_event(args[0])
            self._refuse_host_flags(args[0], args[1:])
        return super().resolve_command(ctx, args)

    def _refuse_host_flags(self, word: str, args: list[str]) -> None:
        """A key that plugin.yaml refuses with advice gets the same advice as a flag."""
        if word not in KINDS:
            return
        options = {name: each for each in self.commands[word].params for name in each.opts}
        refused = {key: why for model in KINDS[word].models for key, why in model.refused.items()}
        remaining = iter(args)
        for arg in remaining:
            flag, has_value, _ = arg.partition("=")
            if flag in options:
                if not has_value and not getattr(options[flag], "is_flag", True):
                    next(remaining, None)
            elif flag.startswith("--") and (why := refused.get(str(key_form(flag[2:])))):
                raise UserError(why[0], where=flag, fix=why[1])


def refuse_host_word(word: str, command: str) -> None:
    for kind, theirs in _KINDS.items():
        if key_form(word) in map(key_form, theirs):
            raise UserError(f"Claude Code's {word} goes by {kind} here.", fix=f"Run: {command} {kind}")


def _refuse_event(word: str) -> None:
    for event in EVENTS:
        if key_form(word) == key_form(event):
            moment = next((name for name, moment in MOMENTS.items() if moment.event == event), None)
            fix = f"Run: plugin-add hook --when {moment}" if moment else f"Run: plugin-add hook --event {event}"
            if event == "PreToolUse":
                fix = f"To block a call, run: plugin-add guard. To add context, run{fix.removeprefix('Run')}"
            raise UserError(f"{event} is an event, and no kind of part.", fix=fix)
