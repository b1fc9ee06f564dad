"""Copies the files of `.claude/` into the conversion, and lists those that must stay behind."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from plugsmith.convert.conversion import Conversion
from plugsmith.errors import UserError, shown
from plugsmith.git import git, unignored_files
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.languages import SHELL_SUFFIXES
from plugsmith.layout import MADE_BY_TOOLS, RUNTIME
from plugsmith.runtime.judge.secrets.names import kind_of
from plugsmith.sync.files import File

FOLDERS = ("skills", "commands", "agents", "output-styles", "hooks", "scripts")
MAX_FILES = 5000
MAX_BYTES = 100 * 10**6

_NEVER_DATA = ("settings", "CLAUDE", "plugin.", "README")  # how such files' names begin


def copy_entry(conversion: Conversion, name: str) -> None:
    """Copy one folder or file at the top of `.claude/`."""
    top = conversion.project / ".claude"
    paths = list(_walk(conversion, top / name))
    ignored = _ignored_by_git(conversion.project, paths)
    for path in paths:
        relative = path.relative_to(top).as_posix()
        reason = "git ignores it" if path in ignored else _why_it_stays(path, relative)
        if reason:
            conversion.not_moved.append(f".claude/{relative}: {reason}.")
        else:
            copy_file(conversion, path, relative)


def copy_file(conversion: Conversion, path: Path, path_in_plugin: str) -> None:
    conversion.size += path.stat().st_size
    if conversion.size > MAX_BYTES or len(conversion.files) >= MAX_FILES:
        what = f"would make a plugin of more than {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB."
        raise UserError(what, where=shown(path), fix="Move what is no part of the set-up out of .claude/.")
    content = path.read_bytes()
    without_bom = content.removeprefix(codecs.BOM_UTF8)
    has_shebang = without_bom.startswith(b"#!")
    if has_shebang or path_in_plugin.endswith(SHELL_SUFFIXES):  # with a BOM or CRLF it could not run
        content = without_bom.replace(b"\r\n", b"\n")
    conversion.files[path_in_plugin] = File(content, executable=has_shebang or os.access(path, os.X_OK))


def copy_data_files(conversion: Conversion) -> None:
    """Copy the files at the top of `.claude/` that a script names, such as a list of rules."""
    code = b"\n".join(file.content for path, file in conversion.files.items() if not path.endswith(".md"))
    for path in sorted((conversion.project / ".claude").glob("[!.]*")):
        if path.is_file() and not path.name.startswith(_NEVER_DATA) and os.fsencode(path.name) in code:
            copy_entry(conversion, path.name)


def _walk(conversion: Conversion, path: Path, parents: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield the files at or below a path. Links are followed as long as they stay in the project and make no loop."""
    if not path.exists() or path.name in (".git", *MADE_BY_TOOLS):
        return
    real = path.resolve()
    if not real.is_relative_to(conversion.project):
        conversion.not_moved.append(f"{path.relative_to(conversion.project)}: it is a link out of the project.")
    elif real.is_file():
        yield path
    elif real.is_dir() and real not in parents:
        for child in sorted(path.iterdir()):
            yield from _walk(conversion, child, parents | {real})


def _ignored_by_git(project: Path, paths: list[Path]) -> set[Path]:
    # Many projects ignore all of .claude/, which says nothing about a single file.
    if not unignored_files(project, ".claude"):
        return set()
    real_paths = {path: os.fsencode(path.resolve()) for path in paths}
    listed = git("-C", project, "check-ignore", "-z", "--stdin", stdin=b"\0".join(real_paths.values())).stdout
    ignored = set(listed.split(b"\0"))
    return {path for path in paths if real_paths[path] in ignored}


def _why_it_stays(path: Path, relative: str) -> str:
    if kind_of(path.as_posix(), "") or kind_of(path.resolve().as_posix(), ""):
        return "it holds secrets"
    if relative == HOOKS_FILE or relative.startswith(RUNTIME):
        return "the plugin needs that path for itself"
    folder = relative.partition("/")[0]
    if folder in ("agents", "commands") and path.name.lower() == "readme.md":
        return f"it would load as one of the {folder}"
    return ""
