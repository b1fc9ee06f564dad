"""Adds the manifests and hooks files for Codex and Copilot CLI to the files that a plugin gets.

Both agents can read Claude Code's manifest, so a plugin needs these only if it has generated hooks.
The author may have written such a manifest already. Then their keys stay, and ours are merged in.

`wanted` is what the plugin should have after the running command. A `Shared` file is JSON that holds
both our entries and the author's.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from plugsmith import jsontext
from plugsmith.compile.agent_entries import agent_entries
from plugsmith.generate.hook_copies import EventGroups, copy_groups, matcher_groups
from plugsmith.generate.project import Project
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
from plugsmith.layout import COMPILED_RULES
from plugsmith.sync.conflicts import our_side
from plugsmith.sync.files import Entry, Shared, Wanted, hook_entry, read
from plugsmith.sync.merge import record

# An agent that has a manifest of its own reads nothing of Claude Code's, so these are repeated.
_COPIED = ("name", "version", "description", "skills", "commands", "agents", "mcpServers", "lspServers")

_ROOT_MANIFEST = "plugin.json"


def with_other_agents(project: Project, manifest: dict[str, Any], wanted: Wanted) -> Wanted:
    """`manifest` is Claude Code's, as it will be after the running command."""
    manifest = {"name": project.name} | manifest
    manifest |= _skills_key(project, manifest) | _commands_key(manifest)
    shared = dict(wanted.shared)
    for agent in AGENTS.values():
        shared |= _files_for(agent, project, manifest, wanted)
    root_manifest = _read_object(project, _ROOT_MANIFEST)
    if _follows_standard(root_manifest):
        shared |= _files_for_standard(project, root_manifest, wanted)
    return replace(wanted, shared=shared)


def _files_for(agent: OtherAgent, project: Project, manifest: dict[str, Any], wanted: Wanted) -> dict[str, Shared]:
    path = _manifest_path(project, agent)
    found = _read_object(project, path)
    our_keys = {entry.place[0] for entry in project.lock.shared.get(path, ())}
    if not our_keys and agent.hooks_file in str(found.get("hooks")):
        # We wrote this manifest, and the lock was lost.
        our_keys = {key for key in _COPIED if key in found and found[key] == manifest.get(key)}
        our_keys.add("hooks")
    authors_keys = found.keys() - our_keys
    authors_hooks = _authors_hooks(project, agent, found)
    entries = list(_copied_entries(manifest, authors_keys))
    if COMPILED_RULES in wanted.managed:
        return {
            agent.hooks_file: _hooks_file(project, agent, wanted, has_own=bool(authors_hooks)),
            path: Shared([*entries, _hooks_entry(agent, authors_hooks)]),
        }
    if not our_keys or not (authors_keys or authors_hooks):
        return {}
    # Our last hook is gone. The manifest stays whole, since the author has written into it too.
    if authors_hooks:
        entries.append(Entry(("hooks",), authors_hooks, is_derived=True))
    return {path: Shared(entries)}


def _follows_standard(manifest: dict[str, Any]) -> bool:
    return AGENT_PLUGINS_SCHEMA in str(manifest.get("$schema"))


def _files_for_standard(project: Project, manifest: dict[str, Any], wanted: Wanted) -> dict[str, Shared]:
    """Under a manifest of the Agent Plugins standard, each agent looks for hooks in another place."""
    extension = manifest
    for key in CODEX_EXTENSION:
        extension = extension[key] if isinstance(extension.get(key), dict) else {}
    codex_hooks = _authors_hooks(project, CODEX, extension)
    place = (*CODEX_EXTENSION, "hooks")
    if COMPILED_RULES not in wanted.managed:
        if codex_hooks and _ROOT_MANIFEST in project.lock.shared:
            return {_ROOT_MANIFEST: Shared([Entry(place, codex_hooks, is_derived=True)])}
        return {}
    copilot_hooks = _unrecorded_groups(project, COPILOT_EXTENSION_HOOKS)
    return {
        _ROOT_MANIFEST: Shared([replace(_hooks_entry(CODEX, codex_hooks), place=place)]),
        CODEX.hooks_file: _hooks_file(project, CODEX, wanted, has_own=bool(codex_hooks)),
        COPILOT_EXTENSION_HOOKS: _hooks_file(project, COPILOT, wanted, has_own=bool(copilot_hooks)),
    }


def _skills_key(project: Project, manifest: dict[str, Any]) -> dict[str, Any]:
    """Add skills/ to the folders under `skills`. Only Claude Code reads it without being told."""
    named = _as_list(manifest.get("skills"))
    folders = [project.plugin.locate(str(each)) for each in named]
    if not named or project.root / "skills" in folders:
        return {}
    return {"skills": ["./skills/", *named]}


def _commands_key(manifest: dict[str, Any]) -> dict[str, Any]:
    """Leave out our command for lifting a guard, which only works in Claude Code."""
    ours = f"./{OVERRIDE_FILE}"
    named = manifest.get("commands")
    if isinstance(named, dict):
        return {"commands": {name: each for name, each in named.items() if each != {"source": ours}}}
    if named:
        return {"commands": [each for each in _as_list(named) if each != ours]}
    return {}


def _manifest_path(project: Project, agent: OtherAgent) -> str:
    """Choose the manifest that the agent reads now, so that a new one does not hide the author's."""
    existing = (each for each in agent.manifests if os.path.lexists(project.root / each))
    path = next(existing, agent.manifest)
    if path != _ROOT_MANIFEST:
        return path
    # A plugin.json at the top may be meant for some other tool.
    found = _read_object(project, path)
    is_this_plugins = found.get("name") == project.name and not (project.root / path).is_symlink()
    if is_this_plugins and not _follows_standard(found):
        return path
    return agent.manifest


def _copied_entries(manifest: dict[str, Any], authors_keys: set[str]) -> Iterator[Entry]:
    """Repeat Claude Code's keys. Of those that the author gave this agent, only the version changes."""
    for key in _COPIED:
        if manifest.get(key) is not None and (key == "version" or key not in authors_keys):
            yield Entry((key,), manifest[key], is_derived=key == "version")


def _authors_hooks(project: Project, agent: OtherAgent, manifest: dict[str, Any]) -> list[Any]:
    """List what the agent's manifest has under `hooks`, less our file and those of Claude Code."""
    covered = {project.root / HOOKS_FILE, project.root / agent.hooks_file}
    covered |= {file.source.path for file in project.plugin.hook_files}
    return [
        each
        for each in _as_list(manifest.get("hooks"))
        if not isinstance(each, str) or project.plugin.locate(each) not in covered
    ]


def _hooks_entry(agent: OtherAgent, authors_hooks: list[Any]) -> Entry:
    """Name our hooks file in the manifest. If the author's cannot stay beside it, that conflicts."""
    ours = f"./{agent.hooks_file}"
    if agent.takes_hooks_list and all(isinstance(each, str) for each in authors_hooks):
        return Entry(("hooks",), [*authors_hooks, ours], is_derived=True)
    return Entry(("hooks",), ours, is_derived=not authors_hooks)


def _hooks_file(project: Project, agent: OtherAgent, wanted: Wanted, *, has_own: bool) -> Shared:
    """Hand-written hooks are copied too, unless the agent `has_own` hooks by the author."""
    groups = list(matcher_groups(agent_entries(project.rules, agent)))
    if not has_own:
        groups += copy_groups(agent, _claude_code_groups(project, wanted))
    if not groups:  # The file must still exist, since the manifest names it.
        return Shared([Entry(("description",), f"{agent.title} can run none of the plugin's hooks.")])
    return Shared([hook_entry(event, group) for event, group in groups])


def _claude_code_groups(project: Project, wanted: Wanted) -> EventGroups:
    """List Claude Code's matcher groups as they will be after the running command."""
    entries = wanted.shared[HOOKS_FILE].entries
    groups = [(str(each.place[1]), each.value) for each in entries if each.place[0] == "hooks"]
    hand_written = _unrecorded_groups(project, HOOKS_FILE)
    for table in project.plugin.hook_tables:
        if table.events.source.path != project.root / HOOKS_FILE:
            hand_written += matcher_groups(table.events.value)
    for each in hand_written:
        if each not in groups:
            groups.append(each)
    return groups


def _unrecorded_groups(project: Project, path: str) -> EventGroups:
    """List the matcher groups in a hooks file that the lock does not know as ours."""
    recorded = project.lock.shared.get(path, ())
    groups = matcher_groups(_read_object(project, path).get("hooks"))
    return [(event, group) for event, group in groups if record(hook_entry(event, group)) not in recorded]


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []


def _read_object(project: Project, path: str) -> dict[str, Any]:
    """Read a JSON file. One that is missing or broken counts as empty, and the plan reports it."""
    return jsontext.object_in(our_side(read(project.root / path) or b""))
