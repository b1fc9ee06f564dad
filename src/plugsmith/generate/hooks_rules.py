"""The wiring compiled into rules.json, and the events and tools that those rules need."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from plugsmith.generate.hooks_matchers import Matcher
from plugsmith.host.tools import mcp_prefix
from plugsmith.runtime.judge import CREDENTIALS_GUARD, watches
from plugsmith.runtime.tools import SHELL, WRITE
from plugsmith.spec.guard import Guard
from plugsmith.spec.wiring import Hook, Option, Wiring

Rules = dict[str, Any]

_EVENT_OF = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "before-tool": "PreToolUse",
    "after-edit": "PostToolUse",
    "stop": "Stop",
}


def scoped(name: str, wiring: Wiring, pattern: str) -> str:
    """A tool's name or pattern, with the plugin's own MCP servers named as the host names them."""
    for server in wiring.mcp:
        pattern = pattern.replace(f"mcp__{server.name}__", mcp_prefix(name, server.name))
    return pattern


def _whole_kinds(name: str, wiring: Wiring, tools: Iterable[str]) -> list[str]:
    """Whoever watches Bash means every tool that runs commands, and likewise with those that write."""
    kinds = (next((kind for kind in (SHELL, WRITE) if tool in kind), [scoped(name, wiring, tool)]) for tool in tools)
    return list(dict.fromkeys(tool for kind in kinds for tool in kind))


def _guard(name: str, wiring: Wiring, guard: Guard) -> Rules:
    rule = guard.written() | {"name": guard.id}
    rule.pop("example", None)
    if guard.tool:
        rule["tool"] = scoped(name, wiring, guard.tool)
        rule |= {"except": [scoped(name, wiring, each) for each in guard.exceptions]} if guard.exceptions else {}
    if guard.python:
        rule["tools"] = _whole_kinds(name, wiring, guard.tools or SHELL)
    return rule


def _hook(name: str, wiring: Wiring, hook: Hook) -> Rules:
    rule = hook.written()
    if hook.run:
        rule["timeout"] = hook.timeout
    if hook.tools:
        rule["tools"] = _whole_kinds(name, wiring, hook.tools)
    if hook.skill and ":" not in hook.skill:
        rule["skill"] = f"{name}:{hook.skill}"
    return rule


def _default(option: Option) -> str | None:
    """As the host would export it."""
    value = option.typed_default
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def compile_rules(name: str, wiring: Wiring) -> Rules:
    hooks = defaultdict(list)
    for hook in wiring.hooks:
        hooks[_EVENT_OF[hook.when]].append(_hook(name, wiring, hook))
    guards = [_guard(name, wiring, guard) for guard in wiring.guards]
    parts = {
        "options": {option.name: _default(option) for option in wiring.options if not option.secret},
        "secrets": wiring.secrets,
        "detectors": [detector.model_dump() for detector in wiring.detectors],
        "actions": [action.model_dump(exclude={"description"}) for action in wiring.actions],
        "hooks": dict(hooks),
    }
    rules: Rules = {"plugin": name, "guards": [*guards, CREDENTIALS_GUARD] if wiring.secrets else guards}
    rules |= {key: part for key, part in parts.items() if part}
    if (tools := guarded(rules).get("PreToolUse")) and "PreToolUse" in observed(rules):
        rules["guarded"] = tools.regex
    return rules


def _matchers(needs: Iterable[tuple[str, Iterable[str]]]) -> dict[str, Matcher]:
    by_event = defaultdict(list)
    for event, tools in needs:
        by_event[event].append(tools)
    return {event: Matcher.of(lists) for event, lists in by_event.items()}


def guarded(rules: Rules) -> dict[str, Matcher]:
    """The events and tools that guards watch."""
    needs = [need for guard in rules["guards"] for need in watches(guard).items()]
    if any("Skill" in guard.get("tools", ()) for guard in rules["guards"]):
        needs.append(("UserPromptExpansion", ()))
    return _matchers(needs)


def observed(rules: Rules) -> dict[str, Matcher]:
    """The events and tools that detectors, actions and helpers watch."""
    needs: list[tuple[str, Iterable[str]]] = []
    if "detectors" in rules:
        needs += [("PreToolUse", ["Skill"]), ("UserPromptExpansion", [])]
    if "actions" in rules:
        needs.append(("PostToolUse", ["Bash", "PowerShell"]))
    for event, hooks in rules.get("hooks", {}).items():
        needs += [(event, WRITE if event == "PostToolUse" else hook.get("tools", [])) for hook in hooks]
    return _matchers(needs)
