"""The entries for Codex's and Copilot's own hooks files. They start the same runtime with the same rules."""

import re
from collections.abc import Iterable
from typing import Any, cast

from plugsmith.compile.commands import HookCommands
from plugsmith.compile.entries import Group, hook_entries
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.other_agents import OtherAgent
from plugsmith.runtime.hosts.restate import portable_rules
from plugsmith.runtime.hosts.tools import READ, SHELL, WRITE
from plugsmith.runtime.rules import CompiledRule, Rules
from plugsmith.runtime.start.deadline import SECONDS_FOR_A_PATCH

_EVERY_TOOL = ""


def agent_entries(rules: Rules, agent: OtherAgent) -> dict[str, list[Group]]:
    """Matcher groups by event."""
    commands = HookCommands(rules["plugin"], agent.disable, refuses_in_json=not agent.shows_stderr)
    by_file = hook_entries(_rules_for(agent, rules), commands)
    entries = {event: groups for events in by_file.values() for event, groups in events.items()}
    for event, groups in entries.items():
        for hook in (hook for group in groups for hook in group["hooks"]):
            if event in MATCHES_TOOL:
                hook["timeout"] += SECONDS_FOR_A_PATCH
            hook["timeout"] = min(hook["timeout"], agent.most_seconds.get(event, hook["timeout"]))
    return entries


def events_served(agent: OtherAgent, rule: CompiledRule) -> list[str]:
    """Neither agent knows `if`, and a hook must not run for the calls that its `if` leaves out."""
    keys = cast(dict[str, Any], rule)
    if rule["kind"] == "event" and (keys.get("conditions") or keys.get("background") == "asyncRewake"):
        return []
    return [event for event in rule["events"] if event in agent.events]


def _rules_for(agent: OtherAgent, rules: Rules) -> Rules:
    """The rules with the agent's events and its names for tools. They serve only to choose the entries."""
    portable: dict[str, Any] = dict(portable_rules(rules))
    for key in "guards", "helpers", "detectors", "masks":
        portable[key] = [
            rule | {"events": events_served(agent, rule), "tools": _own_pattern(agent, rule["tools"])}
            for rule in portable[key]
        ]
    # Codex's matchers cannot say "all but these", so the guards' entry takes in the tools of its observers.
    observers = [*portable["detectors"], *(rule for rule in portable["helpers"] if rule["process"] == 0)]
    before_tool = [rule["tools"] for rule in [*portable["guards"], *observers] if "PreToolUse" in rule["events"]]
    tools = _EVERY_TOOL if _watches_shell_or_files(rules["guards"]) or not all(before_tool) else "|".join(before_tool)
    for guard in portable["guards"]:
        guard["tools"] = tools
        if not agent.guards_prompts:
            guard["events"] = [event for event in guard["events"] if event != "UserPromptSubmit"]
    return cast(Rules, portable)


def _watches_shell_or_files(guards: Iterable[CompiledRule]) -> bool:
    """Then every call is judged, because a tool that we have never heard of may run commands or write files."""
    return any(re.fullmatch(guard["tools"], tool) for guard in guards for tool in (*SHELL, *WRITE, *READ))


def _own_pattern(agent: OtherAgent, pattern: str) -> str:
    """A pattern that takes in at least these tools. The runtime picks exactly."""
    names = []
    for name in pattern.split("|"):
        if name.startswith("mcp__"):
            names.append(agent.mcp_tools)
        elif re.fullmatch(r"[A-Za-z]+", name) and "(" not in pattern:
            names.append(agent.tools.get(name, name))
        else:
            return _EVERY_TOOL
    return "|".join(dict.fromkeys(names))
