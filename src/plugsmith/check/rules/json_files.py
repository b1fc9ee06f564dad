"""The rules of plugin-check on files that do not load."""

from collections.abc import Iterator

from plugsmith.check.edits import wrap_in
from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.check.syntax import find_bom, find_json_error, find_repeated_keys
from plugsmith.host.events import EVENTS, STRICT_EVENTS
from plugsmith.host.shapes import LSP_SERVER_KEYS, PROGRAM_SERVER_KEYS, REMOTE_SERVER_KEYS
from plugsmith.host.source import JsonFile
from plugsmith.host.versions import OLDEST

TOPIC = "Files that do not load"

_NO_BOM = "Save it as UTF-8 without a byte-order mark."


def _json_files(subject: Subject) -> list[JsonFile]:
    return [
        subject.plugin.manifest_file,
        *subject.plugin.hook_files,
        *subject.plugin.mcp_files,
        *subject.plugin.lsp_files,
    ]


@rule(
    "invalid-json",
    "error",
    title="The manifest, a hooks file or a project's settings file is not valid JSON.",
    effect="The host loads nothing from the file, and the session goes on unguarded.",
    fix="Write strict JSON in UTF-8: double quotes, no comments, no trailing commas.",
    unloads=True,
    repairs=True,
)
def invalid_json(subject: Subject) -> Iterator[Violation]:
    for file in (subject.plugin.manifest_file, *subject.plugin.hook_files):
        if file.source.text.strip() or not subject.plugin.is_project:  # empty settings lose nothing
            yield from find_json_error(file)


@rule(
    "hooks-file-bom",
    "error",
    title="A hooks file starts with a byte-order mark.",
    effect="None of the file's hooks is loaded.",
    fix=_NO_BOM,
    unloads=True,
    repairs=True,
)
def hooks_file_bom(subject: Subject) -> Iterator[Violation]:
    for file in subject.plugin.hook_files:
        yield from find_bom(file.source)


@rule(
    "manifest-bom",
    "warning",
    title="The manifest starts with a byte-order mark.",
    effect="Old hosts do not load the plugin.",
    fix=_NO_BOM,
    hosts=(OLDEST,),
    unloads=True,
    repairs=True,
)
def manifest_bom(subject: Subject) -> Iterator[Violation]:
    yield from find_bom(subject.plugin.manifest_file.source)


@rule(
    "hooks-wrapper",
    "error",
    title="Events are not nested in exactly one `hooks` key.",
    effect="The host loads none of these hooks, and drops the whole plugin or settings file if a guard is among them.",
    fix='A hooks file is {"hooks": {EVENT: [...]}}. In the manifest, the events stand directly under "hooks".',
    unloads=True,
    repairs=True,
)
def hooks_wrapper(subject: Subject) -> Iterator[Violation]:
    for top in (file.top for file in subject.plugin.hook_files if file.top):
        events = [key for key in top.entries if key in EVENTS]
        if not top["hooks"] and not top["modules"] and not subject.plugin.is_project:
            repair = wrap_in(top, "hooks") if events and len(events) == len(top.entries) else None
            yield Violation(top.span, "The file has no `hooks` key at its top.", repair=repair)
        elif stray := [event for event in events if event in STRICT_EVENTS and top[event].value]:
            yield Violation(top[stray[0]].span, f"`{stray[0]}` stands beside `hooks`, not in it.")
    for table in subject.plugin.hook_tables:
        if not isinstance(table.events.value, dict):
            yield Violation(table.events.span, "`hooks` is not an object whose keys are events.")
        elif table.events["hooks"]:
            yield Violation(table.events["hooks"].span, "`hooks` is nested in `hooks`.")


@rule(
    "repeated-key",
    "warning",
    title="An object has the same key twice, with different values.",
    effect="Only the last one counts; the host drops the others without a word.",
    fix="Join them into one.",
)
def repeated_key(subject: Subject) -> Iterator[Violation]:
    for top in (*(file.top for file in _json_files(subject)), *(each.fields for each in subject.components)):
        yield from find_repeated_keys(top)


@rule(
    "mcp-invalid",
    "error",
    title="An MCP server's entry, or its file, is malformed.",
    effect="The server is not loaded.",
    fix='Give each server a "command" with "args", or a "type" with a "url", in strict JSON without a byte-order mark.',
    repairs=True,
)
def mcp_invalid(subject: Subject) -> Iterator[Violation]:
    for file in subject.plugin.mcp_files:
        yield from find_json_error(file)
        yield from () if subject.plugin.is_project else find_bom(file.source)
    for name, server in subject.plugin.mcp_servers.items():
        if server["command"] or server["type"].text == "stdio" or not (server["url"] or server["type"]):
            yield from find_shape_violations(server, PROGRAM_SERVER_KEYS, f"The server {quote(name)}")
        elif server["type"].text in ("", "http", "sse", "ws"):
            yield from find_shape_violations(server, REMOTE_SERVER_KEYS, f"The server {quote(name)}")


@rule(
    "lsp-invalid",
    "error",
    title="A language server's entry, or its file, is malformed.",
    effect="None of the file's language servers is loaded. If the entry is in the manifest, the plugin is not.",
    fix='Write {"NAME": {"command": "PROGRAM", "args": [...], "extensionToLanguage": {".go": "go"}}}.',
    repairs=True,
)
def lsp_invalid(subject: Subject) -> Iterator[Violation]:
    for file in subject.plugin.lsp_files:
        yield from find_json_error(file)
    for table in subject.plugin.lsp_tables:
        if table["lspServers"] and not table["lspServers"]["command"]:
            yield Violation(
                table["lspServers"].span, "The servers are nested in `lspServers`.", "Move them to the top."
            )
            continue
        if not isinstance(table.value, dict):
            yield Violation(table.span, "The file is not an object whose keys are the servers' names.")
        for name, server in table.entries.items():
            yield from find_shape_violations(server, LSP_SERVER_KEYS, f"The server {quote(name)}")
            for key in (key for key in server.entries if key not in LSP_SERVER_KEYS):
                fix = did_you_mean(key, LSP_SERVER_KEYS)
                yield Violation(server[key].span, f"A language server has no key {quote(key)}.", fix)


@rule(
    "file-not-checked",
    "warning",
    title="A file is unreadable, over 2 MB or not a regular file.",
    effect="Nothing in it was checked.",
    fix="Make it a readable file of ordinary size.",
)
def file_not_checked(subject: Subject) -> Iterator[Violation]:
    for source in [file.source for file in _json_files(subject)] + [each.source for each in subject.components]:
        if source.unreadable:
            yield Violation(file_span(source.path), f"The file {source.unreadable}.")
