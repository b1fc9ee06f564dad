"""The marked section of a plugin's README that lists its parts.

The closing mark holds a digest of the section, which tells our text from the user's even after a merge.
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
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import Change, Entry, Wanted, digest
from plugsmith.sync.history import made_by_merge, merged_versions
from plugsmith.sync.merge import record
from plugsmith.team.marketplace import marketplace_name

README = "README.md"

_SECTION = re.compile(rb"<!-- plugsmith parts -->(?P<body>.*?)<!-- end of parts ?(?P<digest>\w*) -->", re.DOTALL)
_EDITED = (
    f"The list of parts in {README} is out of date, and stays so because you have edited it. "
    "To have it renewed, delete what stands between its two marks."
)


def with_parts_listed(project: Project, wanted: Wanted) -> Wanted:
    """The wanted files, with the section filled in if a README is among them."""
    managed, seeded = dict(wanted.managed), dict(wanted.seeded)
    for files in (managed, seeded):
        if README in files:
            files[README] = replace(files[README], content=_renewed(files[README].content, _body(project, wanted)))
    return replace(wanted, managed=managed, seeded=seeded)


def renew_readme(project: Project, wanted: Wanted) -> tuple[list[Change], list[str]]:
    """The change to a README that the user owns, or a note on why there is none."""
    path = project.root / README
    if README in wanted.managed or os.path.islink(path) or not os.path.isfile(path):
        return [], []
    before = path.read_bytes()
    if not _SECTION.search(before):
        return [], []
    body = _body(project, wanted)
    sides = conflict_sides(before) or (before,)
    sections = [_SECTION.search(side) for side in sides]
    for section in filter(None, sections):
        if not _is_unedited(section) and not _is_merged_from_unedited(path, section):
            return [], [] if section["digest"] == _digest(body) else [_EDITED]
    after, *others = (_renewed(side, body) for side in sides)
    if after == before or any(other != after for other in others):  # a conflict in the user's text is theirs
        return [], []
    return [Change(path, before, after)], []


def _is_unedited(section: re.Match[bytes]) -> bool:
    return not section["body"].strip() or section["digest"] == _digest(section["body"])


def _is_merged_from_unedited(path: Path, section: re.Match[bytes]) -> bool:
    if not made_by_merge(path, section[0]):
        return False
    return all(_is_unedited(found) for found in map(_SECTION.search, merged_versions(path)) if found)


def _renewed(content: bytes, body: bytes) -> bytes:
    found = _SECTION.search(content)
    if not found or _digest(found["body"]) == found["digest"] == _digest(body):
        return content
    section = b"<!-- plugsmith parts -->\n\n%b\n\n<!-- end of parts %b -->" % (body, _digest(body))
    if b"\r\n" in content:
        section = section.replace(b"\n", b"\r\n")
    return content[: found.start()] + section + content[found.end() :]


def _digest(body: bytes) -> bytes:
    """Blind to what a formatter for Markdown changes: white space, escapes and the sign of a list's items."""
    unlisted = re.sub(rb"(?m)^[-*+] ", b"", body)
    return digest(re.sub(rb"[\s\\]", b"", unlisted))[:8].encode()


def _body(project: Project, wanted: Wanted) -> bytes:
    items = inventory(project.plugin, project.name, project.wiring, _pending(project, wanted))
    listed = {(item.kind, item.name) for item in items}
    items += [item for item in _hand_written(project, wanted) if (item.kind, item.name) not in listed]
    paragraphs = []
    for heading, group in by_heading(items).items():
        paragraphs += [f"### {heading}", "\n".join(map(_line, group))]
    if any(item.kind in ("option", "secret") for item in items):
        installed_as = as_markdown(f"{project.name}@{marketplace_name(project.root, project.name)}")
        paragraphs.append(f"To set the values, type `/plugin` in Claude Code, and configure {installed_as}.")
    if any(project.rules.get(key) for key in ("guards", "helpers", "detectors", "actions")):
        paragraphs.append("Its hooks need Python 3.9 or newer and a shell. Codex runs them only once you trust them.")
    if project.carrier:
        paragraphs.append(
            f"The team's rules come from {as_markdown(project.carrier.name)}, which is installed with it. "
            "In Codex and Copilot CLI, install that yourself."
        )
    return ("\n\n".join(paragraphs) or "Nothing yet.").encode(errors="replace")


def _hand_written(project: Project, wanted: Wanted) -> Iterator[Item]:
    """What the user has put into the JSON files.

    The files are read before the command changes them, so all that it may add or take away is left out.
    """
    of_templates = {*project.overlay_paths, *project.lock.managed} - {HOOKS_FILE, MCP_FILE}
    for item, entry in declared_items(project.plugin):
        path = entry.source.path.relative_to(project.root).as_posix()
        ours = [*project.lock.shared.get(path, ())]
        if path in wanted.shared:
            ours += map(record, wanted.shared[path].entries)
        if item.kind == "hook":
            is_ours = record(Entry(entry.place[:-1], entry.value, listed=True)) in ours
        else:
            is_ours = entry.place in [each.place for each in ours]
        if not is_ours and path not in of_templates:
            yield item


def _line(item: Item) -> str:
    name = f"`{item.name}`" if re.fullmatch(r"[\w/:.-]+", item.name) else as_markdown(item.name)
    return f"- {name}: {as_markdown(item.text)}" if item.text else f"- {name}"


def _pending(project: Project, wanted: Wanted) -> Pending:
    pending: dict[str, bytes | None] = dict.fromkeys(project.lock.managed.keys() - wanted.seeded.keys())
    pending |= dict.fromkeys(project.removed)
    for path, file in wanted.seeded.items():
        if path not in project.lock.seeded and not os.path.lexists(project.root / path):
            pending[path] = file.content
    return pending | {path: file.content for path, file in wanted.managed.items()}
