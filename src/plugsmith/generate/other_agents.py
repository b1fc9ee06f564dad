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
from plugsmith.host.other_agents import (
    AGENT_PLUGINS_SCHEMA,
    AGENTS,
    CODEX,
    CODEX_EXTENSION,
    COPILOT,
    COPILOT_EXTENSION_HOOKS,
    OtherAgent,
)
from plugsmith.host.plugin import HOOKS_FILE, OVERRIDE_FILE
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.sync.conflicts import our_side
from plugsmith.sync.files import Entry, Shared, Wanted, json_text, read
from plugsmith.sync.merge import record

# An agent that has a manifest of its own reads nothing of Claude Code's.
_COPIED = ("name", "version", "description", "skills", "commands", "agents", "mcpServers", "lspServers")
_KINDS: dict[str, type] = {
    **dict.fromkeys(("type", "command", "url", "statusMessage"), str),
    "async": bool,
    "headers": dict,
    "allowedEnvVars": list,
}
_ROOT_MANIFEST = "plugin.json"
_MOST_SECONDS = 24 * 60 * 60

Hooks = list[tuple[str, dict[str, Any]]]  # each matcher group after its event


def with_other_agents(project: Project, manifest: dict[str, Any], wanted: Wanted) -> Wanted:
    shared = dict(wanted.shared)
    manifest = {"name": project.name} | manifest | _with_default_skills(project, manifest) | _own_commands(manifest)
    for agent in AGENTS.values():
        path = _manifest_path(project, agent)
        found = _on_disk(project, path)
        ours = {entry.place[0] for entry in project.lock.shared.get(path, ())}
        if not ours and agent.hooks_file in str(found.get("hooks")):  # we wrote it, and the lock was lost
            ours = {key for key in found if key == "hooks" or (key in _COPIED and found[key] == manifest.get(key))}
        authors_keys = found.keys() - ours
        own_hooks = _own_hooks(project, agent, found)
        entries = list(_copied_entries(manifest, authors_keys))
        if COMPILED_RULES in wanted.managed:
            copies = [] if own_hooks else list(_fit_for(agent, _hand_written_hooks(project, wanted)))
            shared[agent.hooks_file] = _hooks_file(project, agent, copies)
            shared[path] = Shared([*entries, _hooks_entry(agent, own_hooks)])
        elif ours and (authors_keys or own_hooks):  # the last hook is gone, and the author's manifest stays whole
            entries += [Entry(("hooks",), own_hooks, is_derived=True)] if own_hooks else []
            shared[path] = Shared(entries)
    standard = _on_disk(project, _ROOT_MANIFEST)
    if AGENT_PLUGINS_SCHEMA in str(standard.get("$schema")):
        shared |= _for_standard_manifest(project, standard, wanted)
    return replace(wanted, shared=shared)


def _for_standard_manifest(project: Project, standard: dict[str, Any], wanted: Wanted) -> dict[str, Shared]:
    """Under a manifest of the Agent Plugins standard, each agent seeks hooks in a place of its own."""
    extension: Any = standard
    for key in CODEX_EXTENSION:
        extension = extension[key] if isinstance(extension.get(key), dict) else {}
    own_hooks = _own_hooks(project, CODEX, extension)
    place = (*CODEX_EXTENSION, "hooks")
    if COMPILED_RULES not in wanted.managed:
        keeps_own = own_hooks and _ROOT_MANIFEST in project.lock.shared
        return {_ROOT_MANIFEST: Shared([Entry(place, own_hooks, is_derived=True)])} if keeps_own else {}
    by_hand = _hand_written_hooks(project, wanted)
    written = project.lock.shared.get(COPILOT_EXTENSION_HOOKS, ())
    for_copilot = _groups_in(_on_disk(project, COPILOT_EXTENSION_HOOKS).get("hooks"))
    has_own = any(record(Entry(("hooks", event), group, listed=True)) not in written for event, group in for_copilot)
    return {
        _ROOT_MANIFEST: Shared([replace(_hooks_entry(CODEX, own_hooks), place=place)]),
        CODEX.hooks_file: _hooks_file(project, CODEX, [] if own_hooks else list(_fit_for(CODEX, by_hand))),
        COPILOT_EXTENSION_HOOKS: _hooks_file(project, COPILOT, [] if has_own else list(_fit_for(COPILOT, by_hand))),
    }


def _with_default_skills(project: Project, manifest: dict[str, Any]) -> dict[str, Any]:
    """Claude Code reads the folders under `skills` beside skills/, and the other agents in its place."""
    named = manifest.get("skills") or []
    named = named if isinstance(named, list) else [named]
    if not named or any(project.plugin.locate(str(each)) == project.root / "skills" for each in named):
        return {}
    return {"skills": ["./skills/", *named]}


def _own_commands(manifest: dict[str, Any]) -> dict[str, Any]:
    """Without the command for an override, which only Claude Code can serve."""
    named = manifest.get("commands")
    if isinstance(named, dict):
        return {"commands": {name: each for name, each in named.items() if each != {"source": f"./{OVERRIDE_FILE}"}}}
    if named:
        listed = named if isinstance(named, list) else [named]
        return {"commands": [each for each in listed if each != f"./{OVERRIDE_FILE}"]}
    return {}


def _manifest_path(project: Project, agent: OtherAgent) -> str:
    """The one that the agent reads, so that ours hides no author's. One at the root may be meant for something else."""
    path = next((each for each in agent.manifests if os.path.lexists(project.root / each)), agent.manifest)
    if path != _ROOT_MANIFEST:
        return path
    found = _on_disk(project, path)
    takes_hooks = AGENT_PLUGINS_SCHEMA not in str(found.get("$schema"))
    is_the_agents = found.get("name") == project.name and not (project.root / path).is_symlink()
    return path if is_the_agents and takes_hooks else agent.manifest


def _copied_entries(manifest: dict[str, Any], authors_keys: set[str]) -> Iterator[Entry]:
    """What the author has written for this agent alone stays as it is, but for the version."""
    for key in _COPIED:
        if manifest.get(key) is not None and (key == "version" or key not in authors_keys):
            yield Entry((key,), manifest[key], is_derived=key == "version")


def _own_hooks(project: Project, agent: OtherAgent, found: dict[str, Any]) -> list[Any]:
    """The hooks that the author has for this agent alone. Our file stands in for those of Claude Code's."""
    covered = {project.root / HOOKS_FILE, project.root / agent.hooks_file}
    covered |= {file.source.path for file in project.plugin.hook_files}
    named = found.get("hooks") or []
    return [
        each
        for each in (named if isinstance(named, list) else [named])
        if not isinstance(each, str) or project.plugin.locate(each) not in covered
    ]


def _hooks_entry(agent: OtherAgent, own_hooks: list[Any]) -> Entry:
    """Where the manifest cannot name the author's hooks beside ours, that is a conflict for them to settle."""
    ours = f"./{agent.hooks_file}"
    if agent.takes_hooks_list and all(isinstance(each, str) for each in own_hooks):
        return Entry(("hooks",), [*own_hooks, ours], is_derived=True)
    return Entry(("hooks",), ours, is_derived=not own_hooks)


def _hooks_file(project: Project, agent: OtherAgent, copies: Hooks) -> Shared:
    ours = [(event, group) for event, groups in agent_entries(project.rules, agent).items() for group in groups]
    entries = [Entry(("hooks", event), group, listed=True) for event, group in [*ours, *copies]]
    # Without any, the file must still exist, or the manifest would name a missing one.
    return Shared(entries or [Entry(("description",), f"{agent.title} can run none of the plugin's hooks.")])


def _hand_written_hooks(project: Project, wanted: Wanted) -> Hooks:
    """The author's and the team template's, as Claude Code's hooks will be after this command."""
    hooks = [(str(entry.place[1]), entry.value) for entry in wanted.shared[HOOKS_FILE].entries]
    written = project.lock.shared.get(HOOKS_FILE, ())
    others = [table.events.value for table in project.plugin.hook_tables if not _is_default_file(project, table)]
    for table in (_on_disk(project, HOOKS_FILE).get("hooks"), *others):
        for event, group in _groups_in(table):
            is_known = (event, group) in hooks or record(Entry(("hooks", event), group, listed=True)) in written
            if not is_known:
                hooks.append((event, group))
    return [(event, group) for event, group in hooks if isinstance(group, dict)]


def _groups_in(table: object) -> Iterator[tuple[str, Any]]:
    for event, groups in table.items() if isinstance(table, dict) else ():
        for group in groups if isinstance(groups, list) else ():
            yield event, group


def _is_default_file(project: Project, table: HookTable) -> bool:
    return table.events.source.path == project.root / HOOKS_FILE


def _fit_for(agent: OtherAgent, hooks: Hooks) -> Iterator[tuple[str, dict[str, Any]]]:
    for event, group in hooks:
        handlers = group.get("hooks")
        if event in agent.events and isinstance(handlers, list):
            kept = [_copy(agent, event, handler) for handler in handlers if can_run(agent, handler)]
            if kept:
                matcher = {"matcher": group["matcher"]} if isinstance(group.get("matcher"), str) else {}
                yield event, matcher | {"hooks": kept}


def can_run(agent: OtherAgent, handler: object) -> bool:
    """Whether the agent would run a hand-written handler as it is meant. Over some, Codex drops the whole file."""
    if not isinstance(handler, dict) or handler.get("type") not in agent.handler_types:
        return False
    work = handler.get("command" if handler["type"] == "command" else "url")
    if not isinstance(work, str) or RUNTIME in work.replace("\\", "/"):
        return False
    return handler.keys().isdisjoint(("if", "args", "asyncRewake"))


def _copy(agent: OtherAgent, event: str, handler: dict[str, Any]) -> dict[str, Any]:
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
