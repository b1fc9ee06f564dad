"""Judges an event by a plugin's guards."""

from __future__ import annotations

from ..hosts import tools
from ..patterns import fullmatch
from ..shell.limits import TooLarge
from . import presets, subjects
from .verdict import ACTIONS, Hit, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .event import Event

# For every plugin that declares a secret, whatever its other guards say.
CREDENTIALS_GUARD = {"name": "credential-store", "preset": "credential-store"}

_UNSURE = "The call's text does not settle it: write names out in full, or let the person decide."
# A shell may run what `pyenv init` or `cat` prints, as it may run a script; what these print is code in disguise.
_DECODERS = frozenset(("base64", "base32", "xxd", "openssl", "rev", "tr", "printf", "sed", "awk", "gunzip", "zcat"))
_HARMLESS_VARIABLES = ("SHELL", "EDITOR", "PROFILE", "@")


def judge(event: Event, rules: dict[str, Any]) -> list[Verdict]:
    """The verdicts of every guard but those in Python, the strongest first. None means that the call may pass."""
    guards = rules.get("guards", [])
    verdicts: list[Verdict] = []
    # Of the guards that read shell, the strictest answers for what could not be read.
    readers = [guard for guard in guards if _reads_shell(guard, event.tool)] if event.tool in tools.SHELL else []
    if readers:
        verdicts += _unread(event, min(readers, key=lambda guard: ACTIONS.index(guard.get("action", "block"))))
    too_large = bool(readers and event.script and event.script.excess)
    for guard in guards:
        if not (too_large and _reads_shell(guard, event.tool)):
            verdicts += _verdicts(event, guard)
    return sorted(verdicts, key=lambda verdict: ACTIONS.index(verdict.action))


def watches(guard: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    """The events that a guard needs, each with its tools: none for an event without a matcher, a pattern for `tool`."""
    if "skill" in guard:
        return {"UserPromptExpansion": (), "PreToolUse": ("Skill",)}
    if "tool" in guard:
        watched: tuple[str, ...] = (guard["tool"],)
        shells = tuple(tool for tool in tools.SHELL if fullmatch(guard["tool"], tool))
    else:
        if "python" in guard:
            watched = tuple(guard.get("tools", tools.SHELL))
        elif "preset" in guard:
            watched = presets.load(guard["preset"]).TOOLS
        else:
            watched = tools.SHELL + tools.WRITE * ("command" not in guard) + tools.READ * (guard.get("access") == "any")
        shells = tuple(tool for tool in watched if tool in tools.SHELL)
    events = {"PreToolUse": watched}
    if shells:
        events["PreSkillShellCommand"] = shells
    if "Read" in watched and "python" not in guard and "tool" not in guard:
        events["UserPromptSubmit"] = ()  # `@file` reads a file without a tool
    return events


def _reads_shell(guard: dict[str, Any], tool: str) -> bool:
    return "skill" not in guard and "tool" not in guard and tool in guard.get("tools", tools.SHELL)


def _verdicts(event: Event, guard: dict[str, Any]) -> list[Verdict]:
    """One for each rule that the call breaks."""
    strongest: dict[str, Hit] = {}
    try:
        for hit in _hits(event, guard):
            if hit.rule not in strongest or hit.sure > strongest[hit.rule].sure:
                strongest[hit.rule] = hit
    except TooLarge as error:
        return [_too_large(guard, str(error))]
    return [
        Verdict(guard["name"], hit.rule, _action(guard, hit.sure), _reason(guard, hit)) for hit in strongest.values()
    ]


def _too_large(guard: dict[str, Any], excess: str) -> Verdict:
    reason = f"The call {excess}, which is too much to judge. Split it, or write files with a file tool."
    return Verdict(guard["name"], "too-large", _action(guard, True), reason)


def _hits(event: Event, guard: dict[str, Any]) -> Iterator[Hit]:
    if "preset" not in guard:
        return subjects.hits(event, guard)
    off = [entry.lower() for entry in guard.get("except", ())]
    return (hit for hit in presets.load(guard["preset"]).check(event, guard) if hit.rule not in off)


def _action(guard: dict[str, Any], sure: bool) -> str:
    action: str = guard.get("action", "block")
    return "ask" if action == "block" and not sure else action


def _reason(guard: dict[str, Any], hit: Hit) -> str:
    subject = " ".join(hit.subject[:400].split())
    subject = subject if len(subject) <= 120 else subject[:119] + "…"
    if "preset" in guard:
        rule = next(rule for rule in presets.load(guard["preset"]).RULES if rule.id == hit.rule)
        what, instead = f"{subject}: {rule.reason}", rule.instead
        what = what if hit.sure else f"{subject} may fall under this rule: {rule.reason}"
    else:
        what, instead = f"{subject} {'is' if hit.sure else 'may be'} guarded.", ""
    return " ".join(filter(None, (what, "" if hit.sure else _UNSURE, guard.get("message", instead))))


def _unread(event: Event, guard: dict[str, Any]) -> Iterator[Verdict]:
    from ..shell.values import OPEN, producers

    script, name = event.script, guard["name"]
    if script is None:
        return
    if script.excess:
        yield _too_large(guard, script.excess)
        return
    if script.unclosed:
        reason = f"The command leaves {script.unclosed} open, so it cannot be read with certainty. Close it."
        yield Verdict(name, "unreadable", _action(guard, False), reason)
    for command in (command for command in script.commands if not command.is_guessed):
        if len(command.words) == 1 and command.words[0].startswith(OPEN) and command.program.startswith(OPEN):
            made_by = producers(command.program)
            if not _DECODERS.isdisjoint(made_by) if made_by else command.program[1:-1] not in _HARMLESS_VARIABLES:
                reason = f"The shell would run {command.program[:80]} as a command. {_UNSURE}"
                yield Verdict(name, "unknown-code", _action(guard, False), reason)
                return
