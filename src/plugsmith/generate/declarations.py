"""Our entries in the shared JSON files: hooks, the manifest's `userConfig`, MCP servers and language servers."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from plugsmith import jsontext
from plugsmith.compile.rules import resolve_part_run
from plugsmith.errors import UserError
from plugsmith.generate.project import Project
from plugsmith.host.plugin import HOOKS_FILE, LSP_FILE, MANIFEST, MCP_FILE, OVERRIDE_FILE
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.spec.lsp import LanguageServer
from plugsmith.spec.wiring import Option, Server
from plugsmith.sync.files import Entry, File, Shared, json_text

SHARED = (MANIFEST, HOOKS_FILE, MCP_FILE)


def shared_files(project: Project, hooks: Mapping[str, Any], rendered: Mapping[str, File]) -> dict[str, Shared]:
    """Our entries are computed, so a template that replaces a shared file can add to them but drops none."""
    computed: dict[str, Any] = {path: {"hooks": events} for path, events in hooks.items()} | {
        MANIFEST: {"userConfig": {option.name: _option(option) for option in project.declared.options}},
        MCP_FILE: {"mcpServers": {server.name: _server(project, server) for server in project.wiring.mcp}},
    }
    if project.wiring.lsp:  # until then the file is the user's or a template's alone
        computed[LSP_FILE] = {server.name: _language_server(project, server) for server in project.wiring.lsp}
    # A file of servers without the wrapper stays without it.
    existing = next((file.top.value for file in project.plugin.mcp_files if file.source.path.name == MCP_FILE), None)
    bare = bool(isinstance(existing, dict) and existing and "mcpServers" not in existing)
    shared = {}
    for path in dict.fromkeys([*SHARED, *computed]):
        start = json_text(rendered[path].content, project.root / path) if path in rendered else "{}\n"
        start = start.removeprefix("\ufeff")
        tables = (jsontext.parse(start).value, computed.get(path, {}))
        entries = {_identity(entry): entry for table in tables for entry in _entries(path, table, bare=bare)}
        shared[path] = Shared(list(entries.values()), start)
    shared[MANIFEST].entries.extend(Entry(("hooks",), f"./{path}", listed=True) for path in hooks if path != HOOKS_FILE)
    if project.rules["overrides"]:
        shared[MANIFEST].entries.extend(_override_entries(project))
    if project.carrier:
        shared[MANIFEST].entries.append(Entry(("dependencies",), project.carrier.name, listed=True))
    return shared


def _override_entries(project: Project) -> Iterator[Entry]:
    """Commands that the manifest names replace the default folder, so ours must then be named too."""
    commands = project.plugin.manifest["commands"]
    others = {project.plugin.locate(each.text) for each in commands.each} - {project.root / OVERRIDE_FILE}
    if isinstance(commands.value, dict):
        yield Entry(("commands", OVERRIDE_COMMAND), {"source": f"./{OVERRIDE_FILE}"})
    elif others and project.root / "commands" not in others:
        yield Entry(("commands",), f"./{OVERRIDE_FILE}", listed=True)


def _identity(entry: Entry) -> str:
    return json.dumps([entry.place, entry.listed and entry.value], sort_keys=True)


def _entries(path: str, data: dict[str, Any], *, bare: bool) -> Iterator[Entry]:
    if path == LSP_FILE:
        yield from (Entry((name,), value) for name, value in data.items())
        return
    key = {MANIFEST: "userConfig", MCP_FILE: "mcpServers"}.get(path, "hooks")
    table = data.get(key)
    if not isinstance(table, dict):
        return
    for name, value in table.items():
        if key != "hooks":
            yield Entry((name,) if bare and path == MCP_FILE else (key, name), value)
        elif isinstance(value, list):
            yield from (Entry((key, name), group, listed=True) for group in value)
        else:
            raise UserError(f"hooks.{name} must be a list.", where=f"files/{path}", fix="Mend the team template.")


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
        languages[suffix if suffix.lower() in server.languages else suffix.lower()] = language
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


def _server(project: Project, server: Server) -> dict[str, Any]:
    secrets = {name: f"${{user_config.{name}}}" for name in server.unplaced_secrets}
    if server.url:
        headers = dict(server.headers)
        for secret in secrets.values():  # the spec allows one at most
            headers = {"Authorization": f"Bearer {secret}"} | headers
        entry = {"type": "http", "url": server.url}
        return entry | {"headers": headers} if headers else entry
    command, *args = resolve_part_run(server, project.has_file).words
    env = {name.upper(): value for name, value in secrets.items()} | server.env
    return {"command": command, "args": args} | ({"env": env} if env else {})
