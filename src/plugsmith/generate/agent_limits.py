"""Which of the things that another agent cannot do concern one plugin."""

import json
import re
from collections.abc import Iterator
from typing import Any

from plugsmith.compile.agent_entries import events_served
from plugsmith.generate.other_agents import can_run
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.other_agents import AGENTS, OtherAgent
from plugsmith.host.plugin import Plugin
from plugsmith.runtime.hosts.tools import SHELL

_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"


def agent_limits(plugin: Plugin, rules: dict[str, Any]) -> dict[str, list[str]]:
    """Sentences by the agent's title. `rules` are the compiled ones, and empty for a hand-written plugin."""
    limits = {}
    for agent in AGENTS.values():
        parts = _parts_by_topic(agent, plugin, rules)
        found = [_sentence(text, parts[topic]) for topic, text in agent.cannot.items() if parts[topic]]
        if found:
            limits[agent.title] = found
    return limits


def _sentence(text: str, parts: list[str] | bool) -> str:
    return f"{text} Here: {', '.join(dict.fromkeys(parts))}." if isinstance(parts, list) else text


def _parts_by_topic(agent: OtherAgent, plugin: Plugin, rules: dict[str, Any]) -> dict[str, list[str] | bool]:
    """The names of the parts that each limit concerns, or whether it concerns the plugin as a whole."""
    guards, helpers = rules.get("guards", []), rules.get("helpers", [])
    by_hand = [hook for hook in plugin.hooks if not hook.is_generated]
    has_guards = bool(guards) or any(hook.event == "PreToolUse" for hook in by_hand)
    on_skills = [rule["name"] for rule in (*guards, *rules.get("detectors", [])) if _watches(rule, "Skill")]
    servers = plugin.mcp_servers.items()
    return {
        "trust": bool(plugin.hooks),
        "ask": any(map(_may_ask, guards)),
        "running-shell": any(_watches(guard, *SHELL) for guard in guards),
        "running-output": bool(rules.get("masks")),
        "web": [guard["name"] for guard in guards if _watches(guard, "WebSearch", "WebFetch")],
        "skill-guards": on_skills,
        "typed-skills": on_skills,
        "timeout": has_guards,
        "override": bool(rules.get("overrides")),
        "secrets": plugin.secrets,
        "actions": [action["name"] for action in rules.get("actions", [])],
        "options": [name for name in plugin.options if name not in plugin.secrets],
        "dependencies": [each.text or each["name"].text for each in plugin.declared("dependencies")],
        "skill-text": [each.name for each in (*plugin.skills, *plugin.commands) if _needs_expansion(each.source.text)],
        "compaction": [
            rule["name"]
            for rule in helpers
            if rule["kind"] in ("text", "file", "output") and "PreCompact" in events_served(agent, rule)
        ],
        "servers": [name for name, server in servers if _PLUGIN_ROOT in json.dumps(server.value)],
        "server-places": bool(plugin.declared("mcpServers")) and len(plugin.mcp_servers) > 1,
        "own-fields": [hook.event for hook in by_hand if hook.event in MATCHES_TOOL and hook.event in agent.events],
        "subagents": [each.name for each in plugin.agents],
        "hooks": [
            *_helpers_left_out(agent, helpers),
            *(hook.event for hook in by_hand if hook.event not in agent.events or not can_run(agent, hook.entry.value)),
        ],
    }


def _helpers_left_out(agent: OtherAgent, helpers: list[Any]) -> Iterator[str]:
    for helper in helpers:
        if helper["kind"] != "approval" and not events_served(agent, helper):
            yield helper["name"]


def _may_ask(guard: dict[str, Any]) -> bool:
    """One that blocks asks too, where the call's text does not settle the matter."""
    return bool(guard["action"] == "ask" or (guard["action"] == "block" and guard["kind"] not in ("tool", "skill")))


def _watches(rule: dict[str, Any], *tools: str) -> bool:
    return any(re.fullmatch(rule["tools"], tool) for tool in tools)


def _needs_expansion(text: str) -> bool:
    return _PLUGIN_ROOT in text or bool(re.search(r"(?<!\S)!`|^```!", text, re.MULTILINE))
