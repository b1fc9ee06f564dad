"""Keeps current the marked section of a plugin's README that lists its parts.

The closing mark holds a digest of the section, which tells our text from the user's even after a
merge. A section that the user has edited is left alone.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from plugsmith.generate.declared import declared_items
from plugsmith.generate.frontmatter import as_markdown
from plugsmith.generate.inventory import Item, Pending, by_heading, inventory
from plugsmith.generate.project import Project
from plugsmith.host.plugin import HOOKS_FILE, MCP_FILE
from plugsmith.sync.conflicts import all_sides
from plugsmith.sync.files import Entry, PlannedChange, Wanted, digest
from plugsmith.sync.history import made_by_merge, merged_versions
from plugsmith.sync.merge import record
from plugsmith.team.marketplace import marketplace_name

README = "README.md"

_SECTION = re.compile(
    rb"<!-- plugsmith parts -->(?P<body>.*?)<!-- end of parts ?(?P<digest>\w*) -->",
    re.DOTALL,
)
_EDITED = (
    f"The list of parts in {README} is out of date, and stays so because you have edited it. "
    "To have it renewed, delete what stands between its two marks."
)


def with_parts_listed(project: Project, wanted: Wanted) -> Wanted:
    """Fill in the section, if a template gives the plugin a README."""
    managed, seeded = dict(wanted.managed), dict(wanted.seeded)
    for files in (managed, seeded):
        if README in files:
            content = _replace_section(files[README].content, _section_body(project, wanted))
            files[README] = replace(files[README], content=content)
    return replace(wanted, managed=managed, seeded=seeded)


def renew_readme(project: Project, wanted: Wanted) -> tuple[list[PlannedChange], list[str]]:
    """Return the change to a README that the user owns, or a note on why it stays out of date."""
    path = project.root / README
    if README in wanted.managed or os.path.islink(path) or not os.path.isfile(path):
        return [], []
    before = path.read_bytes()
    if not _SECTION.search(before):
        return [], []
    body = _section_body(project, wanted)
    edited = _find_edited_section(path, before)
    if edited:
        is_current = edited["digest"] == _digest(body)
        return [], [] if is_current else [_EDITED]
    results = {_replace_section(side, body) for side in all_sides(before)}
    # If the sides of a merge still differ, the conflict is in the user's text and theirs to resolve.
    if len(results) > 1 or before in results:
        return [], []
    return [PlannedChange(path, before, results.pop())], []


def _find_edited_section(path: Path, content: bytes) -> re.Match[bytes] | None:
    for side in all_sides(content):
        section = _SECTION.search(side)
        if section and not _is_unedited(section) and not _is_merged_from_unedited(path, section):
            return section
    return None


def _is_unedited(section: re.Match[bytes]) -> bool:
    return not section["body"].strip() or section["digest"] == _digest(section["body"])


def _is_merged_from_unedited(path: Path, section: re.Match[bytes]) -> bool:
    if not made_by_merge(path, section[0]):
        return False
    sections = map(_SECTION.search, merged_versions(path))
    return all(_is_unedited(each) for each in sections if each)


def _replace_section(content: bytes, body: bytes) -> bytes:
    found = _SECTION.search(content)
    if not found or _digest(found["body"]) == found["digest"] == _digest(body):
        return content
    section = b"<!-- plugsmith parts -->\n\n%b\n\n<!-- end of parts %b -->" % (body, _digest(body))
    if b"\r\n" in content:
        section = section.replace(b"\n", b"\r\n")
    return content[: found.start()] + section + content[found.end() :]


def _digest(body: bytes) -> bytes:
    """Ignore what a Markdown formatter changes: white space, escapes and the sign of a list item."""
    unlisted = re.sub(rb"(?m)^[-*+] ", b"", body)
    return digest(re.sub(rb"[\s\\]", b"", unlisted))[:8].encode()


def _section_body(project: Project, wanted: Wanted) -> bytes:
    items = inventory(project.plugin, project.name, project.wiring, _pending_files(project, wanted))
    listed = {(item.kind, item.name) for item in items}
    for item in _hand_written_items(project, wanted):
        if (item.kind, item.name) not in listed:
            items.append(item)
    paragraphs = []
    for heading, group in by_heading(items).items():
        paragraphs += [f"### {heading}", "\n".join(map(_list_item, group))]
    paragraphs += _setup_advice(project, items)
    return ("\n\n".join(paragraphs) or "Nothing yet.").encode(errors="replace")


def _setup_advice(project: Project, items: list[Item]) -> Iterator[str]:
    if any(item.kind in ("option", "secret") for item in items):
        installed_as = as_markdown(f"{project.name}@{marketplace_name(project.root, project.name)}")
        yield f"To set the values, type /plugin configure {installed_as} in Claude Code."
    if any(project.rules.get(key) for key in ("guards", "helpers", "detectors", "actions")):
        yield "Its hooks need Python 3.9 or newer and a shell. Codex runs them only once you trust them."
    if project.carrier:
        carrier = as_markdown(project.carrier.name)
        yield (
            f"The team's rules come from {carrier}, which is installed with it. "
            "In Codex and Copilot CLI, install that yourself."
        )


def _hand_written_items(project: Project, wanted: Wanted) -> Iterator[Item]:
    """Yield what the user has put into the JSON files.

    The files are read before the command changes them, so all that it may add or remove is left
    out.
    """
    from_templates = {*project.overlay_paths, *project.lock.managed} - {HOOKS_FILE, MCP_FILE}
    for item, value in declared_items(project.plugin):
        path = project.relative(value.source.path)
        ours = list(project.lock.shared.get(path, ()))
        if path in wanted.shared:
            ours += map(record, wanted.shared[path].entries)
        if item.kind == "hook":
            is_ours = record(Entry(value.place[:-1], value.value, listed=True)) in ours
        else:
            is_ours = value.place in [each.place for each in ours]
        if not is_ours and path not in from_templates:
            yield item


def _list_item(item: Item) -> str:
    name = f"`{item.name}`" if re.fullmatch(r"[\w/:.-]+", item.name) else as_markdown(item.name)
    return f"- {name}: {as_markdown(item.text)}" if item.text else f"- {name}"


def _pending_files(project: Project, wanted: Wanted) -> Pending:
    # Each managed file counts as removed at first. Those that are still wanted come back below.
    removed = [*(project.lock.managed.keys() - wanted.seeded.keys()), *project.removed]
    pending: dict[str, bytes | None] = dict.fromkeys(removed)
    for path, file in wanted.seeded.items():
        if path not in project.lock.seeded and not os.path.lexists(project.root / path):
            pending[path] = file.content
    return pending | {path: file.content for path, file in wanted.managed.items()}
