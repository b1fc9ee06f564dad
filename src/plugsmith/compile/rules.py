"""The wiring compiled into rules.json, and the events and tools that those rules need."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from plugsmith.compile.matchers import ToolSet
from plugsmith.host.tools import mcp_prefix
from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.runtime.judge.decide import CREDENTIALS_GUARD, watches
from plugsmith.runtime.patterns import fullmatch
from plugsmith.spec.guard import Guard
from plugsmith.spec.wiring import Action, Hook, Option, Wiring

Rules = dict[str, Any]

_SCRIPT = re.compile(r"(?:\$\{CLAUDE_PLUGIN_ROOT\}/)?(?:\./)?(scripts/(?:\w[\w.-]*/)*\w[\w.-]*\.py)")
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


def _with_side_doors(pattern: str) -> str:
    """A guard on `Bash`, or on `Write|Edit`, would be pointless without the other tools that do the same."""
    for usual, kind in ((["Bash"], SHELL), (["Write", "Edit"], WRITE)):
        if all(fullmatch(pattern, tool) for tool in usual):
            pattern = "|".join([pattern, *(tool for tool in kind if not fullmatch(pattern, tool))])
    return pattern


def _guard(name: str, wiring: Wiring, guard: Guard) -> Rules:
    rule = guard.written() | {"name": guard.id}
    rule.pop("example", None)
    if guard.tool:
        rule["tool"] = _with_side_doors(scoped(name, wiring, guard.tool))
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


def script_of(run: Iterable[str]) -> str | None:
    """The word of an action's `run` that we can seed."""
    return next((found[1] for word in run if (found := _SCRIPT.fullmatch(word))), None)


def _action(action: Action) -> Rules:
    # If the seeded script were lost, a project's file of the same name must not get the secrets.
    script = script_of(action.run)
    run = [
        f"${{CLAUDE_PLUGIN_ROOT}}/{script}" if script and script_of([word]) == script else word for word in action.run
    ]
    return {"name": action.name, "run": run, "secrets": action.secrets, "timeout": action.timeout}


def _default(option: Option) -> str | None:
    """As the host would export it."""
    value = option.typed_default
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def compile_rules(name: str, wiring: Wiring) -> Rules:
    hooks = defaultdict(list)
    for hook in wiring.hooks:
        hooks[_EVENT_OF[hook.when]].append(rule := _hook(name, wiring, hook))
        if "Skill" in hook.tools:
            hooks["UserPromptExpansion"].append(rule)
    guards = [_guard(name, wiring, guard) for guard in wiring.guards]
    parts = {
        "options": {option.name: _default(option) for option in wiring.options if not option.secret},
        "secrets": wiring.secrets,
        "detectors": [detector.model_dump() for detector in wiring.detectors],
        "actions": [_action(action) for action in wiring.actions],
        "hooks": dict(hooks),
    }
    rules: Rules = {"plugin": name, "guards": [*guards, CREDENTIALS_GUARD] if wiring.secrets else guards}
    rules |= {key: part for key, part in parts.items() if part}
    if (tools := guarded(rules).get("PreToolUse")) and "PreToolUse" in observed(rules):
        rules["guarded"] = tools.regex
    return rules


def _matchers(needs: Iterable[tuple[str, Iterable[str]]]) -> dict[str, ToolSet]:
    by_event = defaultdict(list)
    for event, tools in needs:
        by_event[event].append(tools)
    return {event: ToolSet.of(lists) for event, lists in by_event.items()}


def guarded(rules: Rules) -> dict[str, ToolSet]:
    """The events and tools that guards watch."""
    needs = [need for guard in rules["guards"] for need in watches(guard).items()]
    patterns = [pattern for event, tools in needs if event == "PreToolUse" for pattern in tools]
    if any(fullmatch(pattern, tool) for pattern in patterns for tool in WRITE):
        needs.append(("PreToolUse", WRITE))
    if any(fullmatch(pattern, "Skill") for pattern in patterns):
        needs.append(("UserPromptExpansion", ()))
    return _matchers(needs)


def observed(rules: Rules) -> dict[str, ToolSet]:
    """The events and tools that detectors, actions and helpers watch."""
    needs: list[tuple[str, Iterable[str]]] = []
    if "detectors" in rules:
        needs += [("PreToolUse", ["Skill"]), ("UserPromptExpansion", [])]
    if "actions" in rules:
        needs.append(("PostToolUse", ["Bash", "PowerShell"]))
    for event, hooks in rules.get("hooks", {}).items():
        for hook in hooks:
            needs.append((event, {"PreToolUse": hook.get("tools", ()), "PostToolUse": WRITE}.get(event, ())))
    return _matchers(needs)
