"""Rules on JSON files that Claude Code cannot load: the manifest, hooks files and servers."""

from collections.abc import Iterator

from plugsmith.check.edits import wrap_in_hooks
from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.check.syntax import find_bom, find_json_error, find_repeated_keys
from plugsmith.host.events import EVENTS, STRICT_EVENTS
from plugsmith.host.plugin import Plugin
from plugsmith.host.shapes import LSP_SERVER_KEYS, PROGRAM_SERVER_KEYS, REMOTE_SERVER_KEYS
from plugsmith.host.source import JsonFile, Value
from plugsmith.host.versions import OLDEST

TOPIC = "Files that do not load"

_REMOVE_THE_BOM = "Save it as UTF-8 without a byte-order mark."


def _json_files(plugin: Plugin) -> list[JsonFile]:
    return [plugin.manifest_file, *plugin.hook_files, *plugin.mcp_files, *plugin.lsp_files]


@rule(
    "invalid-json",
    "error",
    title="plugin.json, a hooks file or a settings file is not valid JSON.",
    effect="Claude Code loads nothing from the file, and the session runs without its hooks.",
    fix="Write strict JSON in UTF-8: double quotes, no comments, no trailing commas.",
    unloads=True,
    repairs=True,
)
def invalid_json(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for file in (plugin.manifest_file, *plugin.hook_files):
        is_empty_settings = plugin.is_project and not file.source.text.strip()
        if not is_empty_settings:
            yield from find_json_error(file)


@rule(
    "hooks-file-bom",
    "error",
    title="A hooks file starts with a byte-order mark.",
    effect="None of its hooks are loaded.",
    fix=_REMOVE_THE_BOM,
    unloads=True,
    repairs=True,
)
def hooks_file_bom(subject: Subject) -> Iterator[Violation]:
    for file in subject.plugin.hook_files:
        yield from find_bom(file.source)


@rule(
    "manifest-bom",
    "warning",
    title="plugin.json starts with a byte-order mark.",
    effect="Old versions of Claude Code do not load the plugin.",
    fix=_REMOVE_THE_BOM,
    hosts=(OLDEST,),
    unloads=True,
    repairs=True,
)
def manifest_bom(subject: Subject) -> Iterator[Violation]:
    yield from find_bom(subject.plugin.manifest_file.source)


@rule(
    "hooks-wrapper",
    "error",
    title="Events are not inside exactly one `hooks` key.",
    effect="These hooks are not loaded. With a guard among them, the whole plugin or settings file is dropped.",
    fix='Write `{"hooks": {EVENT: [...]}}`, both in a hooks file and in plugin.json.',
    unloads=True,
    repairs=True,
)
def hooks_wrapper(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for file in plugin.hook_files:
        if file.top:
            yield from _events_outside_hooks(plugin, file.top)
    for table in plugin.hook_tables:
        if not isinstance(table.events.value, dict):
            yield Violation(table.events.span, "`hooks` is not an object whose keys are events.")
        elif table.events["hooks"]:
            yield Violation(table.events["hooks"].span, "`hooks` is nested in `hooks`.")


def _events_outside_hooks(plugin: Plugin, top: Value) -> Iterator[Violation]:
    events = [key for key in top.entries if key in EVENTS]
    if not (top["hooks"] or top["modules"] or plugin.is_project):
        has_only_events = events and len(events) == len(top.entries)
        repair = wrap_in_hooks(top) if has_only_events else None
        yield Violation(top.span, "The file has no `hooks` key at its top.", repair=repair)
        return
    for event in events:
        if event in STRICT_EVENTS and top[event].value:
            yield Violation(top[event].span, f"`{event}` stands beside `hooks`, not in it.")
            return


@rule(
    "repeated-key",
    "warning",
    title="An object has the same key twice, with different values.",
    effect="Claude Code silently keeps only the last one.",
    fix="Merge them into one.",
)
def repeated_key(subject: Subject) -> Iterator[Violation]:
    for file in _json_files(subject.plugin):
        yield from find_repeated_keys(file.top)
    for component in subject.components:
        yield from find_repeated_keys(component.fields)


@rule(
    "mcp-invalid",
    "error",
    title="An MCP server's entry, or its file, is malformed.",
    effect="The server is not loaded.",
    fix="Give each server `command` and `args`, or `type` and `url`. Use strict JSON with no byte-order mark.",
    repairs=True,
)
def mcp_invalid(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for file in plugin.mcp_files:
        yield from find_json_error(file)
        if not plugin.is_project:
            yield from find_bom(file.source)
    for name, server in plugin.mcp_servers.items():
        noun = f"The server {quote(name)}"
        keys = REMOTE_SERVER_KEYS if _is_remote(server) else PROGRAM_SERVER_KEYS
        yield from find_shape_violations(server, keys, noun)


def _is_remote(server: Value) -> bool:
    """Whether an MCP server is meant to be reached at a URL, even if its `type` is wrong."""
    if server["type"].text == "stdio":
        return False
    if server["command"]:
        return bool(server["url"] and server["type"])
    return bool(server["url"] or server["type"])


@rule(
    "lsp-invalid",
    "error",
    title="A language server's entry, or its file, is malformed.",
    effect="None of the file's servers are loaded. If the file is plugin.json, neither is the plugin.",
    fix='Write `{"NAME": {"command": "PROGRAM", "extensionToLanguage": {".go": "go"}}}`.',
    repairs=True,
)
def lsp_invalid(subject: Subject) -> Iterator[Violation]:
    for file in subject.plugin.lsp_files:
        yield from find_json_error(file)
    for table in subject.plugin.lsp_tables:
        wrapper = table["lspServers"]
        if wrapper and not wrapper["command"]:
            what = "The servers are nested in `lspServers`."
            yield Violation(wrapper.span, what, "Move them to the top.")
        elif not isinstance(table.value, dict):
            what = "The file is not an object whose keys are the servers' names."
            yield Violation(table.span, what)
        else:
            for name, server in table.entries.items():
                yield from _invalid_language_server(name, server)


def _invalid_language_server(name: str, server: Value) -> Iterator[Violation]:
    yield from find_shape_violations(server, LSP_SERVER_KEYS, f"The server {quote(name)}")
    for key, value in server.entries.items():
        if key not in LSP_SERVER_KEYS:
            what = f"A language server has no key {quote(key)}."
            yield Violation(value.span, what, did_you_mean(key, LSP_SERVER_KEYS))


@rule(
    "file-not-checked",
    "warning",
    title="A file is unreadable, over 2 MB or not a regular file.",
    effect="Nothing in it was checked.",
    fix="Make it a readable file under 2 MB.",
)
def file_not_checked(subject: Subject) -> Iterator[Violation]:
    sources = [file.source for file in _json_files(subject.plugin)]
    sources += [component.source for component in subject.components]
    for source in sources:
        if source.unreadable:
            yield Violation(file_span(source.path), f"The file {source.unreadable}.")
