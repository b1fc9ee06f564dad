"""Rules that ask git whether users will get the plugin as its author has it."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.references import files_in_text
from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.errors import UserError, shown
from plugsmith.git import ask_git, changed_since, git_records, is_ignored, is_in_repository
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.source import BOM, Value, list_folder, read_json
from plugsmith.layout import HOST_TYPES, LOCK, RUNTIME, SCHEMA, TSCONFIG, WIRING, is_made_by_tools, is_shipped

TOPIC = "Releases"


@rule(
    "version-not-raised",
    "error",
    title="Files have changed since the revision given with `--since`, but the version has not.",
    effect="Users who have that version installed keep their old copy.",
    fix="Raise the version.",
)
def version_not_raised(subject: Subject) -> Iterator[Violation]:
    plugin, since = subject.plugin, subject.since
    version = plugin.manifest["version"] or (plugin.entry and plugin.entry["version"])
    if since is None or not version:  # without a version, Claude Code goes by the commit
        return
    changed = _changed_files(plugin.root, since)
    shipped = [path for path in changed if is_shipped(path, subject.used_files)]
    if not shipped or _version_at(since, version, plugin.name) != version.value:
        return
    files = quote(shipped[0])
    if len(shipped) > 1:
        files += f" and {len(shipped) - 1} more"
    what = f"{files} changed since {quote(since)}, and the version is still {quote(version.value)}."
    yield Violation(version.span, what)


def _changed_files(root: Path, since: str) -> list[str]:
    commit = ask_git("-C", root, "rev-parse", "--verify", "--end-of-options", f"{since}^{{commit}}")
    if not commit:
        raise UserError(
            f"{since} is no revision in {shown(root)}.",
            where="--since",
            fix="Name a commit, branch or tag of the plugin's git repository. In CI, fetch the history first.",
        )
    return changed_since(root, commit)


def _version_at(revision: str, version: Value, plugin_name: str) -> object:
    """The earlier version in the same file, which is the manifest or the marketplace's list."""
    path = version.source.path
    text = ask_git("-C", path.parent, "cat-file", "blob", "--end-of-options", f"{revision}:./{path.name}")
    try:
        data = json.loads(text.removeprefix(BOM))
        if path.match(MANIFEST):
            return data["version"]
        entries = [entry for entry in data["plugins"] if entry["name"] == plugin_name]
        return entries[0]["version"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


@rule(
    "file-ignored",
    "error",
    title="Git ignores a file that the plugin needs.",
    effect="The plugin works for its author, but the file is missing for everyone else.",
    fix="Remove the pattern that `git check-ignore -v FILE` shows, or run `git add --force FILE`.",
)
def file_ignored(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    if not is_in_repository(root):
        return
    needed = _needed_files(subject)
    if not needed:
        return
    list_ignored = ("ls-files", "--others", "--ignored", "--exclude-standard", "-z")
    ignored = git_records("-C", root, "--literal-pathspecs", *list_ignored, "--", *needed)
    if ignored and is_ignored(root):
        # The whole folder is ignored. Unless it has a plugin.yaml, it is only an installed copy.
        ignored = [path for path in ignored if path == WIRING]
    for path in ignored:
        yield Violation(file_span(root / path), f"Git ignores {quote(path)}.")


def _needed_files(subject: Subject) -> list[str]:
    """The files that the plugin has and cannot do without, by their paths in it."""
    plugin = subject.plugin
    needed = [MANIFEST, WIRING, LOCK, SCHEMA, *subject.used_files]
    needed += [path.relative_to(plugin.root).as_posix() for path in _loaded_files(subject)]
    needed += read_json(plugin.root / LOCK).top["managed"].entries  # those that plugsmith keeps current
    if _has_own_tsconfig(subject):
        needed.append(TSCONFIG)
    existing = [path for path in needed if plugin.locate(path) and os.path.isfile(plugin.root / path)]
    return [path for path in dict.fromkeys(existing) if not is_made_by_tools(path)]


def _has_own_tsconfig(subject: Subject) -> bool:
    """Our .gitignore hides the tsconfig.json that Claude Code writes, and so would hide the author's too."""
    root = subject.plugin.root
    written_by_host = {"extends": f"./{HOST_TYPES}{TSCONFIG}"}
    return os.path.isfile(root / LOCK) and read_json(root / TSCONFIG).top.value != written_by_host


def _loaded_files(subject: Subject) -> Iterator[Path]:
    plugin = subject.plugin
    for file in (*plugin.hook_files, *plugin.mcp_files, *plugin.lsp_files):
        yield file.source.path
    for component in subject.components:
        yield component.path
        for path, _ in files_in_text(plugin, component):
            yield path
    yield from map(Path, list_folder(plugin.root / RUNTIME))
