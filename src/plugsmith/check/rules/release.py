"""The rules of plugin-check on releases."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.references import files_in_text
from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.errors import UserError, shown
from plugsmith.host.plugin import MANIFEST
from plugsmith.host.source import BOM, Value, list_folder, read_json
from plugsmith.layout import LOCK, RUNTIME, SCHEMA, WIRING, is_shipped

TOPIC = "Releases"

_INSTALLED = re.compile(r"(?:^|/)(?:node_modules|\.?venv|__pycache__)/")  # made on the user's machine


@rule(
    "version-not-raised",
    "error",
    title="With `--since REF`: files changed, and the version did not.",
    effect="Those who have that version installed keep the old copy.",
    fix="Raise the version.",
)
def version_not_raised(subject: Subject) -> Iterator[Violation]:
    plugin, since = subject.plugin, subject.since
    version = plugin.manifest["version"] or (plugin.entry and plugin.entry["version"])
    # With no version at all, the host goes by the commit.
    if since is None or not version or not (changed := _changed(plugin.root, since, subject.used_files)):
        return
    if _earlier(version, plugin.name, since) == version.value:
        more = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
        what = (
            f"{quote(changed[0])}{more} changed since {quote(since)}, and the version is still {quote(version.value)}."
        )
        yield Violation(version.span, what)


@rule(
    "file-ignored",
    "error",
    title="Git ignores a file that the plugin needs.",
    effect="It works for its author, and is missing for everyone who installs or clones it.",
    fix="Take the pattern out of .gitignore (`git check-ignore -v FILE` shows it), or run `git add --force FILE`.",
)
def file_ignored(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    if not any(os.path.lexists(folder / ".git") for folder in (root, *root.parents)):
        return
    needed = _needed_files(subject)
    flags = ("--others", "--ignored", "--exclude-standard", "-z")
    listed = _git(root, "--literal-pathspecs", "ls-files", *flags, "--", *needed) if needed else ""
    ignored = list(filter(None, (listed or "").split("\0")))
    if ignored and _git(root, "check-ignore", "--quiet", ".") is not None:
        # An installed copy or a trial lies in such a folder, and is not meant to be shipped from there.
        ignored = [WIRING] if WIRING in ignored else []
    for path in ignored:
        yield Violation(file_span(root / path), f"Git ignores {quote(path)}.")


def _needed_files(subject: Subject) -> list[str]:
    plugin = subject.plugin
    paths = [each.source.path for each in (*plugin.hook_files, *plugin.mcp_files, *plugin.lsp_files)]
    paths += [path for each in subject.components for path, _ in files_in_text(plugin, each)]
    paths += [each.path for each in subject.components]
    paths += [Path(entry) for entry in list_folder(plugin.root / RUNTIME)]
    needed = [MANIFEST, WIRING, LOCK, SCHEMA, *(path.relative_to(plugin.root).as_posix() for path in paths)]
    needed += [*subject.used_files, *_lock_paths(subject)]
    needed = [path for path in needed if not _INSTALLED.search(path)]
    return [path for path in dict.fromkeys(needed) if plugin.locate(path) and os.path.isfile(plugin.root / path)]


def _lock_paths(subject: Subject) -> list[str]:
    """The files that plugsmith keeps current, such as a recipe's scripts."""
    return list(read_json(subject.plugin.root / LOCK).top["managed"].entries)


def _git(folder: Path, *args: str) -> str | None:
    from plugsmith.git import git  # only a plugin in a repository pays for starting programs

    # A checked repository's own configuration must not make git run anything.
    done = git("-C", folder, "-c", "core.fsmonitor=false", *args)
    return None if done.returncode else done.stdout.decode(errors="replace")


def _changed(root: Path, since: str, used: list[str]) -> list[str]:
    commit = _git(root, "rev-parse", "--verify", "--end-of-options", f"{since}^{{commit}}")
    if commit is None:
        fix = "Name a commit, branch or tag of the plugin's git repository. In CI, fetch the history first."
        raise UserError(f"{since} is no revision in {shown(root)}.", where="--since", fix=fix)
    edited = _git(root, "diff", "--name-only", "--no-renames", "--relative", "-z", commit.strip(), "--", ".")
    added = _git(root, "ls-files", "--others", "--exclude-standard", "-z")
    return sorted(path for path in f"{edited or ''}{added or ''}".split("\0") if path and is_shipped(path, used))


def _earlier(version: Value, name: str, since: str) -> object:
    """The value that stood in the same file: the manifest, or the plugin's entry in its marketplace."""
    path = version.source.path
    text = _git(path.parent, "cat-file", "blob", "--end-of-options", f"{since}:./{path.name}") or ""
    try:
        data = json.loads(text.removeprefix(BOM))
        owners = [data] if path.match(MANIFEST) else [each for each in data["plugins"] if each["name"] == name]
        return owners[0]["version"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
