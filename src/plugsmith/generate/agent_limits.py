"""Lists what Codex and Copilot CLI cannot do with one plugin, for plugin-explain.

Each agent has a sentence for every topic in which it falls short. A sentence is shown only if the
plugin has something that it concerns.
"""

import json
import re
from typing import Any

from plugsmith.compile.agent_entries import events_served
from plugsmith.generate.hook_copies import can_run
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.other_agents import AGENTS, OtherAgent
from plugsmith.host.plugin import Plugin
from plugsmith.host.skill_text import shell_texts
from plugsmith.runtime.hosts.tools import SHELL

_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"


def agent_limits(plugin: Plugin, rules: dict[str, Any]) -> dict[str, list[str]]:
    """Map each agent's title to its sentences. `rules` is empty for a hand-written plugin."""
    limits: dict[str, list[str]] = {}
    for agent in AGENTS.values():
        applies = _whole_plugin_topics(plugin, rules)
        parts = _rule_topics(agent, rules) | _manifest_topics(plugin)
        parts |= _hook_topics(agent, plugin, rules)
        for topic, sentence in agent.cannot.items():
            if parts.get(topic):
                names = ", ".join(dict.fromkeys(parts[topic]))
                limits.setdefault(agent.title, []).append(f"{sentence} Here: {names}.")
            elif applies.get(topic):
                limits.setdefault(agent.title, []).append(sentence)
    return limits


def _whole_plugin_topics(plugin: Plugin, rules: dict[str, Any]) -> dict[str, bool]:
    guards = rules.get("guards", [])
    hand_written_events = [hook.event for hook in plugin.hooks if not hook.is_generated]
    return {
        "trust": bool(plugin.hooks),
        "ask": any(map(_may_ask, guards)),
        "running-shell": any(_watches(guard, *SHELL) for guard in guards),
        "running-output": bool(rules.get("masks")),
        "timeout": bool(guards) or "PreToolUse" in hand_written_events,
        "override": bool(rules.get("overrides")),
        "server-places": bool(plugin.declared("mcpServers")) and len(plugin.mcp_servers) > 1,
    }


def _rule_topics(agent: OtherAgent, rules: dict[str, Any]) -> dict[str, list[str]]:
    """Name the guards, hooks and actions of plugin.yaml that each topic concerns."""
    guards = rules.get("guards", [])
    detectors = rules.get("detectors", [])
    on_skills = [rule["name"] for rule in guards + detectors if _watches(rule, "Skill")]
    before_compaction = []
    for helper in rules.get("helpers", []):
        gives_context = helper["kind"] in ("text", "file", "output")
        if gives_context and "PreCompact" in events_served(agent, helper):
            before_compaction.append(helper["name"])
    return {
        "web": [guard["name"] for guard in guards if _watches(guard, "WebSearch", "WebFetch")],
        "skill-guards": on_skills,
        "typed-skills": on_skills,
        "actions": [action["name"] for action in rules.get("actions", [])],
        "compaction": before_compaction,
    }


def _manifest_topics(plugin: Plugin) -> dict[str, list[str]]:
    """Name the options, skills, servers and agents that each topic concerns."""
    skills = [*plugin.skills, *plugin.commands]
    servers = plugin.mcp_servers.items()
    return {
        "secrets": plugin.secrets,
        "options": [name for name in plugin.options if name not in plugin.secrets],
        "dependencies": [each.text or each["name"].text for each in plugin.declared("dependencies")],
        "skill-text": [each.name for each in skills if _needs_expansion(each.source.text)],
        "servers": [name for name, server in servers if _PLUGIN_ROOT in json.dumps(server.value)],
        "subagents": [each.name for each in plugin.agents],
    }


def _hook_topics(agent: OtherAgent, plugin: Plugin, rules: dict[str, Any]) -> dict[str, list[str]]:
    """Name the hooks that the agent does not run, and those that get its own fields for a tool."""
    not_run = []
    for helper in rules.get("helpers", []):
        if helper["kind"] != "approval" and not events_served(agent, helper):
            not_run.append(helper["name"])
    on_tools = []
    for hook in plugin.hooks:
        if hook.is_generated:
            continue
        if hook.event not in agent.events or not can_run(agent, hook.entry.value):
            not_run.append(hook.event)
        if hook.event in agent.events and hook.event in MATCHES_TOOL:
            on_tools.append(hook.event)
    return {"hooks": not_run, "own-fields": on_tools}


def _may_ask(guard: dict[str, Any]) -> bool:
    if guard["action"] == "block":  # It asks too, where a call's text does not settle the matter.
        return guard["kind"] not in ("tool", "skill")
    return bool(guard["action"] == "ask")


def _watches(rule: dict[str, Any], *tools: str) -> bool:
    return any(re.fullmatch(rule["tools"], tool) for tool in tools)


def _needs_expansion(text: str) -> bool:
    """Say whether a skill names the plugin's folder, or runs a !`command` when it is loaded."""
    return _PLUGIN_ROOT in text or any(shell_texts(text))
