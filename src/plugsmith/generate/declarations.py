"""Builds our entries in the JSON files that we share with the user.

They are the hooks, the MCP and language servers, and in the manifest the options and a few paths.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from plugsmith import jsontext
from plugsmith.compile.rules import resolve_part_run
from plugsmith.errors import UserError
from plugsmith.generate.project import Project
from plugsmith.host.plugin import HOOKS_FILE, LSP_FILE, MANIFEST, MCP_FILE, OVERRIDE_FILE
from plugsmith.masking_mod import MOD_ENTRY, masks_tool_output
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.spec.lsp import LanguageServer
from plugsmith.spec.wiring import Option, Server
from plugsmith.sync.files import Entry, File, Shared, hook_entry, json_text

SHARED = (MANIFEST, HOOKS_FILE, MCP_FILE)


def shared_files(project: Project, hooks: Mapping[str, Any], rendered: Mapping[str, File]) -> dict[str, Shared]:
    """`hooks` has our matcher groups by file and event, and `rendered` the files of the templates.

    A template that has its own version of a shared file adds entries to ours, and can drop none.
    """
    computed = _computed_files(project, hooks)
    is_bare = _has_bare_mcp_file(project)
    shared = {}
    for path in dict.fromkeys([*SHARED, *computed]):
        start = "{}\n"
        if path in rendered:
            start = json_text(rendered[path].content, project.root / path).removeprefix("\ufeff")
        entries = {}
        for data in jsontext.parse(start).value, computed.get(path, {}):
            for entry in _entries_in(path, data, is_bare=is_bare):
                entries[_identity(entry)] = entry
        shared[path] = Shared(list(entries.values()), start)
    shared[MANIFEST].entries.extend(_manifest_references(project, hooks))
    if masks_tool_output(project.rules) and not _has_other_mod(project, shared[HOOKS_FILE]):
        shared[HOOKS_FILE].entries.append(Entry(("modules",), MOD_ENTRY, listed=True))
    return shared


def _has_other_mod(project: Project, hooks_file: Shared) -> bool:
    """Say whether the author or a template has given the plugin a mod. Of two, none would load."""
    from_template = jsontext.parse(hooks_file.start).value.get("modules")
    return bool(from_template) or any(mod != MOD_ENTRY for mod in project.plugin.mods)


def _computed_files(project: Project, hooks: Mapping[str, Any]) -> dict[str, Any]:
    """Return each shared file's content, as it would be with nothing but our entries."""
    wiring = project.wiring
    files: dict[str, Any] = {path: {"hooks": events} for path, events in hooks.items()}
    files[MANIFEST] = {"userConfig": {each.name: _option(each) for each in project.declared.options}}
    files[MCP_FILE] = {"mcpServers": {each.name: _mcp_server(project, each) for each in wiring.mcp}}
    if wiring.lsp:  # Until then the file is the user's or a template's alone.
        files[LSP_FILE] = {each.name: _language_server(project, each) for each in wiring.lsp}
    return files


def _has_bare_mcp_file(project: Project) -> bool:
    """Say whether .mcp.json lists its servers without "mcpServers" around them. It then stays so."""
    for file in project.plugin.mcp_files:
        if file.source.path.name == MCP_FILE:
            data = file.top.value
            return isinstance(data, dict) and bool(data) and "mcpServers" not in data
    return False


def _manifest_references(project: Project, hooks_files: Iterable[str]) -> Iterator[Entry]:
    """Yield the entries by which the manifest names our further files, and the policy's plugin."""
    for path in hooks_files:
        if path != HOOKS_FILE:
            yield Entry(("hooks",), f"./{path}", listed=True)
    if project.rules["overrides"]:
        yield from _override_entries(project)
    if project.carrier:
        yield Entry(("dependencies",), project.carrier.name, listed=True)


def _override_entries(project: Project) -> Iterator[Entry]:
    """Name our command for lifting a guard, if the manifest's `commands` replace the default folder."""
    commands = project.plugin.manifest["commands"]
    others = {project.plugin.locate(each.text) for each in commands.each}
    others.discard(project.root / OVERRIDE_FILE)
    if isinstance(commands.value, dict):
        yield Entry(("commands", OVERRIDE_COMMAND), {"source": f"./{OVERRIDE_FILE}"})
    elif others and project.root / "commands" not in others:
        yield Entry(("commands",), f"./{OVERRIDE_FILE}", listed=True)


def _identity(entry: Entry) -> str:
    """Two entries are the same key of an object, or equal items of a list, if this is equal."""
    if entry.listed:
        return json.dumps([entry.place, entry.value], sort_keys=True)
    return json.dumps(entry.place)


def _entries_in(path: str, data: dict[str, Any], *, is_bare: bool) -> Iterator[Entry]:
    """Split the content of a shared file into entries."""
    if path == LSP_FILE:
        for name, server in data.items():
            yield Entry((name,), server)
    elif path == MCP_FILE:
        wrapper = () if is_bare else ("mcpServers",)
        for name, server in _object_at(data, "mcpServers").items():
            yield Entry((*wrapper, name), server)
    elif path == MANIFEST:
        for name, option in _object_at(data, "userConfig").items():
            yield Entry(("userConfig", name), option)
    else:
        for event, groups in _object_at(data, "hooks").items():
            if not isinstance(groups, list):
                what = f"hooks.{event} must be a list."
                raise UserError(what, where=f"files/{path}", fix="Mend the team template.")
            for group in groups:
                yield hook_entry(event, group)


def _object_at(data: dict[str, Any], key: str) -> dict[str, Any]:
    value = data.get(key)
    return value if isinstance(value, dict) else {}


def _option(option: Option) -> dict[str, Any]:
    entry = {
        "type": option.type,
        "title": option.title or option.name.replace("_", " ").strip().capitalize() or option.name,
        "description": option.description,
        "sensitive": option.secret or None,
        "required": option.required or None,
        "default": option.typed_default,
    }
    return {key: value for key, value in entry.items() if value is not None}


def _language_server(project: Project, server: LanguageServer) -> dict[str, Any]:
    command, *args = resolve_part_run(server, project.has_file).words
    languages = {}
    for suffix, language in server.languages.items():
        # Claude Code 2.1.150 finds a suffix's language only under its lower-case spelling.
        if suffix.lower() not in server.languages:
            suffix = suffix.lower()
        languages[suffix] = language
    entry: dict[str, Any] = {"command": command, "args": args, "extensionToLanguage": languages}
    if server.initialization_options:
        entry["initializationOptions"] = server.initialization_options
    if server.settings:
        entry["settings"] = server.settings
    if server.env:
        entry["env"] = server.env
    if server.timeout:
        entry["startupTimeout"] = server.timeout * 1000
    return entry


def _mcp_server(project: Project, server: Server) -> dict[str, Any]:
    # A secret that the server's entry does not place itself goes where servers usually expect it.
    secrets = {name: f"${{user_config.{name}}}" for name in server.unplaced_secrets}
    entry: dict[str, Any]
    if server.url:
        entry = {"type": "http", "url": server.url}
        headers = dict(server.headers)
        for placeholder in secrets.values():  # The spec allows one at most.
            headers = {"Authorization": f"Bearer {placeholder}"} | headers
        if headers:
            entry["headers"] = headers
        return entry
    command, *args = resolve_part_run(server, project.has_file).words
    entry = {"command": command, "args": args}
    env = {name.upper(): placeholder for name, placeholder in secrets.items()} | server.env
    if env:
        entry["env"] = env
    return entry
