"""Codex's and Copilot's own manifests and hooks files. A plugin without generated hooks needs neither."""

import contextlib
import math
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugsmith import jsontext
from plugsmith.compile.agent_entries import agent_entries
from plugsmith.errors import UserError
from plugsmith.generate.project import Project
from plugsmith.host.hooks import HookTable
from plugsmith.host.other_agents import AGENTS, Agent
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.sync.conflicts import our_side
from plugsmith.sync.files import Entry, Shared, Wanted, json_text, read
from plugsmith.sync.merge import record

# An agent that has a manifest of its own reads nothing of Claude Code's.
_ALWAYS_COPIED = ("name", "version")
_COPIED = ("description", "skills", "commands", "agents", "mcpServers", "lspServers")
_KINDS: dict[str, type] = {
    **dict.fromkeys(("type", "command", "url", "statusMessage"), str),
    "async": bool, "headers": dict, "allowedEnvVars": list,
}
_MOST_SECONDS = 24 * 60 * 60

Hooks = list[tuple[str, dict[str, Any]]]  # each matcher group after its event


def with_other_agents(project: Project, manifest: dict[str, Any], wanted: Wanted) -> Wanted:
    if COMPILED_RULES not in wanted.managed:
        return wanted
    shared = dict(wanted.shared)
    hand_written = _hand_written_hooks(project, wanted)
    for agent in AGENTS.values():
        ours = [(event, group) for event, groups in agent_entries(project.rules, agent).items() for group in groups]
        path = next((each for each in agent.manifests if os.path.lexists(project.root / each)), agent.manifest)
        authors = _authors_keys(project, path)
        hooks = ours if _names_own_hooks(project, agent, path) else [*ours, *_fit_for(agent, hand_written)]
        entries = [Entry(("hooks", event), group, listed=True) for event, group in hooks]
        if not entries:  # still, the agent must not fall back on Claude Code's file
            entries = [Entry(("hooks", "PreToolUse"), [])]
        shared[agent.hooks_file] = Shared("{}\n", entries)
        shared[path] = Shared("{}\n", list(_manifest_entries(agent, {"name": project.name} | manifest, authors)))
    return replace(wanted, shared=shared)


def _manifest_entries(agent: Agent, manifest: dict[str, Any], authors: set[str]) -> Iterator[Entry]:
    for key in (*_ALWAYS_COPIED, *(key for key in _COPIED if key not in authors)):
        if manifest.get(key) is not None:
            yield Entry((key,), manifest[key])
    yield Entry(("hooks",), f"./{agent.hooks_file}", listed=agent.takes_hooks_list)


def _authors_keys(project: Project, path: str) -> set[str]:
    """The keys that the author has written for this agent alone. They stay as they are."""
    ours = {entry.place[0] for entry in project.lock.shared.get(path, ())}
    return set(_on_disk(project, path)) - ours


def _names_own_hooks(project: Project, agent: Agent, path: str) -> bool:
    """Whether the author has chosen hooks for this agent, beside which copies of Claude Code's would run twice."""
    named = _on_disk(project, path).get("hooks", [])
    return any(each != f"./{agent.hooks_file}" for each in (named if isinstance(named, list) else [named]))


def _hand_written_hooks(project: Project, wanted: Wanted) -> Hooks:
    """The author's and the team template's, as Claude Code's hooks will be after this command."""
    hooks = [(str(entry.place[1]), entry.value) for entry in wanted.shared[HOOKS_FILE].entries]
    written = project.lock.shared.get(HOOKS_FILE, ())
    others = [table.events.value for table in project.plugin.hook_tables if not _is_default_file(project, table)]
    for table in (_on_disk(project, HOOKS_FILE).get("hooks"), *others):
        for event, groups in table.items() if isinstance(table, dict) else ():
            for group in groups if isinstance(groups, list) else ():
                is_known = (event, group) in hooks or record(Entry(("hooks", event), group, listed=True)) in written
                if not is_known:
                    hooks.append((event, group))
    return [(event, group) for event, group in hooks if isinstance(group, dict)]


def _is_default_file(project: Project, table: HookTable) -> bool:
    return table.events.source.path == project.root / HOOKS_FILE


def _fit_for(agent: Agent, hooks: Hooks) -> Iterator[tuple[str, dict[str, Any]]]:
    for event, group in hooks:
        handlers = group.get("hooks")
        if event in agent.events and isinstance(handlers, list):
            kept = [_copy(agent, event, handler) for handler in handlers if can_run(agent, handler)]
            if kept:
                yield event, {key: group[key] for key in ("matcher",) if key in group} | {"hooks": kept}


def can_run(agent: Agent, handler: object) -> bool:
    """Whether the agent would run a hand-written handler as it is meant. Over some, Codex drops the whole file."""
    if not isinstance(handler, dict) or handler.get("type") not in agent.handler_types:
        return False
    work = handler.get("command" if handler["type"] == "command" else "url")
    if not isinstance(work, str) or RUNTIME in work.replace("\\", "/"):
        return False
    return handler.keys().isdisjoint(("if", "args", "asyncRewake"))


def _copy(agent: Agent, event: str, handler: dict[str, Any]) -> dict[str, Any]:
    """Without the values over which Codex would drop the file, and with it the guards."""
    copy = {key: value for key, value in handler.items() if isinstance(value, _KINDS.get(key, ()))}
    if isinstance(handler.get("timeout"), int | float) and handler["timeout"] > 0:
        copy["timeout"] = math.ceil(min(handler["timeout"], agent.most_seconds.get(event, _MOST_SECONDS)))
    if handler.get("onFailure") == "block" and event == "PreToolUse":
        copy["onFailure"] = "block"
    return copy


def _on_disk(project: Project, path: str) -> dict[str, Any]:
    """The plan reports a file that cannot be read."""
    with contextlib.suppress(UserError):
        content = our_side(read(project.root / path) or b"{}")
        data: dict[str, Any] = jsontext.parse(json_text(content, project.root / path)).value
        return data
    return {}
