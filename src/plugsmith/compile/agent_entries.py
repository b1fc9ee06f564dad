"""Builds the entries of the hooks files for Codex and Copilot CLI.

They start the same runtime with the same rules as those for Claude Code. Only the events, the
matchers and the timeouts differ.
"""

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
    """Return the agent's matcher groups by event."""
    commands = HookCommands(rules["plugin"], agent.disable, refuses_in_json=not agent.shows_stderr)
    entries: dict[str, list[Group]] = {}
    for events in hook_entries(_translate_rules(agent, rules), commands).values():
        entries |= events
    for event, groups in entries.items():
        for group in groups:
            for handler in group["hooks"]:
                handler["timeout"] = _adjust_timeout(agent, event, handler["timeout"])
    return entries


def events_served(agent: OtherAgent, rule: CompiledRule) -> list[str]:
    """List those of the rule's events at which the agent can run it."""
    keys = cast(dict[str, Any], rule)
    # Neither agent knows `if` or rewake, and without its `if` a hook would run for too many calls.
    needs_claude_code = keys.get("conditions") or keys.get("background") == "asyncRewake"
    if rule["kind"] == "event" and needs_claude_code:
        return []
    return [event for event in rule["events"] if event in agent.events]


def _adjust_timeout(agent: OtherAgent, event: str, seconds: int) -> int:
    if event in MATCHES_TOOL:
        seconds += SECONDS_FOR_A_PATCH
    return min(seconds, agent.most_seconds.get(event, seconds))


def _translate_rules(agent: OtherAgent, rules: Rules) -> Rules:
    """Give the rules the agent's events and tool names. The result only chooses the entries."""
    translated: dict[str, Any] = dict(portable_rules(rules))
    for key in "guards", "helpers", "detectors", "masks":
        translated[key] = [_translate_rule(agent, rule) for rule in translated[key]]
    tools = _EVERY_TOOL
    if not _watches_shell_or_files(rules["guards"]):
        tools = _tools_of_first_process(cast(Rules, translated))
    for guard in translated["guards"]:
        guard["tools"] = tools
        if not agent.guards_prompts:
            guard["events"] = [event for event in guard["events"] if event != "UserPromptSubmit"]
    return cast(Rules, translated)


def _translate_rule(agent: OtherAgent, rule: CompiledRule) -> CompiledRule:
    tools = _translate_tools(agent, rule["tools"])
    return rule | {"events": events_served(agent, rule), "tools": tools}


def _tools_of_first_process(rules: Rules) -> str:
    """Join the tools of the guards with those of the rules that share their process.

    Codex's matchers cannot say "all but these", so the other rules cannot get an entry of their
    own.
    """
    helpers = [rule for rule in rules["helpers"] if rule["process"] == 0]
    together: list[CompiledRule] = [*rules["guards"], *rules["detectors"], *helpers]
    patterns = [rule["tools"] for rule in together if "PreToolUse" in rule["events"]]
    if _EVERY_TOOL in patterns:
        return _EVERY_TOOL
    return "|".join(patterns)


def _watches_shell_or_files(guards: Iterable[CompiledRule]) -> bool:
    """Such guards must see every call, since an unknown tool may run commands or write files."""
    tools = (*SHELL, *WRITE, *READ)
    return any(re.fullmatch(guard["tools"], tool) for guard in guards for tool in tools)


def _translate_tools(agent: OtherAgent, pattern: str) -> str:
    """Put a pattern into the agent's tool names. It may match more, since the runtime looks again."""
    names = []
    for name in pattern.split("|"):
        if name.startswith("mcp__"):
            names.append(agent.mcp_tools)
        elif re.fullmatch(r"[A-Za-z]+", name) and "(" not in pattern:
            names.append(agent.tools.get(name, name))
        else:
            return _EVERY_TOOL
    return "|".join(dict.fromkeys(names))
