"""Reads a team template's files from a commit, a working tree or a plain folder.

A file that cannot be read is an error, because leaving it out could drop a team's guard.
"""

import io
import os
import stat
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from subprocess import CompletedProcess

from plugsmith.errors import UserError
from plugsmith.git import SUBMODULE_MODE, ask_git, git, git_entries, git_records, git_unattended, unignored_files
from plugsmith.sync.files import File
from plugsmith.team.source import TemplateSource, scrub, submodule_location, without_credentials

MAX_BYTES = 20_000_000
MAX_FILES = 2_000
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:"
# A repository's own attributes could make `git archive` leave files out, or rewrite them.
_ARCHIVE_ATTRIBUTES = "* -export-ignore -export-subst\n"

_GitRunner = Callable[..., CompletedProcess[bytes]]


def committed_files(
    location: str, ref: str, parts: Sequence[str] = (), *, unattended: bool = False
) -> tuple[str, dict[str, File]]:
    """Return the commit that `ref` names, and its files below `parts`, with those of submodules."""
    where = without_credentials(location)
    run_git = git_unattended if unattended else git
    with tempfile.TemporaryDirectory() as clone:
        _clone(run_git, location, clone)
        commit = _resolve_ref(clone, ref, where)
        entries = list(git_entries("--git-dir", clone, "ls-tree", "-rlz", commit, *parts))
        if not entries:
            return commit, {}
        # Sizes come first, so that a huge repository is refused before it is read.
        _check_size([int(size) for (*_, size), _ in entries if size.isdigit()], where)
        present_parts = {path.partition("/")[0] for _, path in entries}.intersection(parts)
        files = _archived_files(run_git, location, clone, commit, present_parts)
        for (mode, _, pinned, _), path in entries:
            if mode == SUBMODULE_MODE:
                url = _submodule_url(clone, commit, path)
                files |= _submodule_files(location, path, url, pinned, unattended=unattended)
    _check_size([len(file.content) for file in files.values()], where)
    return commit, files


def _clone(run_git: _GitRunner, location: str, clone: str) -> None:
    done = run_git("clone", "--bare", "--quiet", "--", location, clone)
    if done.returncode:
        raise UserError(
            "the template cannot be reached.",
            where=without_credentials(location),
            detail=scrub(done.stderr.decode(errors="replace"), location),
            fix="Check the URL, and that `git clone` of it works here without asking for a password.",
        )


def _archived_files(run_git: _GitRunner, location: str, clone: str, commit: str, parts: set[str]) -> dict[str, File]:
    where = without_credentials(location)
    Path(clone, "info").mkdir(exist_ok=True)
    Path(clone, "info", "attributes").write_text(_ARCHIVE_ATTRIBUTES)
    done = run_git("--git-dir", clone, "-c", "core.autocrlf=false", "archive", commit, *parts)
    if done.returncode:
        detail = scrub(done.stderr.decode(errors="replace"), location)
        raise UserError("the template cannot be read.", where=where, detail=detail)
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        return unpack(archive, where)


def folder_files(folder: Path, parts: Sequence[str]) -> dict[str, File]:
    """Read every file below `parts`, whether git knows it or not."""
    tops = [folder / part for part in parts]
    paths = [path for top in tops for path in (top, *top.rglob("*"))]
    markers = {submodule / ".git" for submodule in _submodules(folder, parts)}
    return _read_files(folder, [path for path in paths if path not in markers])


def working_files(folder: Path, parts: Sequence[str]) -> dict[str, File]:
    """Read the files below `parts` that `git add --all` would commit. If git lists none, read them all."""
    paths = _unignored_paths(folder, parts)
    return _read_files(folder, paths) if paths else folder_files(folder, parts)


def pack(files: dict[str, File]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, file in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(file.content)
            member.mode = 0o755 if file.executable else 0o644
            archive.addfile(member, io.BytesIO(file.content))
    return packed.getvalue()


def unpack(archive: tarfile.TarFile, where: str) -> dict[str, File]:
    files = {}
    for member in archive:
        if member.isdir() or "__pycache__" in member.name:
            continue
        opened = archive.extractfile(member) if member.isfile() or member.islnk() else None
        content = opened.read() if opened else None
        files[member.name] = _checked_file(member.name, content, member.mode, where)
    return files


def _read_files(folder: Path, paths: list[Path]) -> dict[str, File]:
    stats = {}
    for path in filter(os.path.lexists, paths):
        name, info = path.relative_to(folder).as_posix(), path.lstat()
        if not stat.S_ISDIR(info.st_mode) and "__pycache__" not in name:
            stats[name] = info
    _check_size([info.st_size for info in stats.values()], str(folder))
    files = {}
    for name, info in stats.items():
        content = (folder / name).read_bytes() if stat.S_ISREG(info.st_mode) else None
        files[name] = _checked_file(name, content, info.st_mode, str(folder))
    return files


def _checked_file(name: str, content: bytes | None, mode: int, where: str) -> File:
    """Refuse what must not go into a plugin. `content` is None for a link or a device."""
    segments = name.lower().split("/")
    if content is None or ".." in segments or ".git" in segments:
        what = f"{name} is a link or leads out of the plugin's own files."
        raise UserError(what, where=where, fix="Keep only plain files under files/, and none in .git.")
    if content.replace(b"\r\n", b"\n", 1).startswith(_LFS_POINTER):
        fix = "Install Git LFS and run `git lfs install`, or commit the file itself in the template."
        raise UserError(f"{name} is kept in Git LFS, and only its pointer has come.", where=where, fix=fix)
    return File(content, executable=bool(mode & stat.S_IXUSR))


def _check_size(sizes: list[int], where: str) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        what = f"the template has more than {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB."
        raise UserError(what, where=where, fix="Keep only what plugins need under files/.")


def _resolve_ref(clone: str, ref: str, where: str) -> str:
    commit = ask_git("--git-dir", clone, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if commit:
        return commit
    refs = ask_git("--git-dir", clone, "for-each-ref", "--count=10", "--format=%(refname:short)").split()
    fix = "Commit to it first."
    if refs:
        fix = f"Use a branch, tag or commit that it has: {', '.join(refs)}."
    raise UserError(f"the template has no {ref}.", where=where, fix=fix)


def _submodule_url(clone: str, commit: str, path: str) -> str:
    records = git_records("--git-dir", clone, "config", "--blob", f"{commit}:.gitmodules", "--list", "-z")
    settings = {}
    for record in records:
        key, _, value = record.partition("\n")
        settings[key] = value
    for key, value in settings.items():
        if key.endswith(".path") and value.rstrip("/") == path:
            return settings.get(key.removesuffix(".path") + ".url", "")
    return ""


def _submodule_files(parent: str, path: str, url: str, commit: str, *, unattended: bool) -> dict[str, File]:
    location = _submodule_source(parent, path, url)
    checkout = Path(parent, path)
    if TemplateSource(parent).is_folder and _has_commit(checkout, commit):
        location = str(checkout)  # it needs no network
    try:
        _, files = committed_files(location, commit, unattended=unattended)
    except UserError as error:
        error.what = f"in the submodule {path}: {error.what}"
        raise
    return {f"{path}/{name}": file for name, file in files.items()}


def _submodule_source(parent: str, path: str, url: str) -> str:
    where = without_credentials(parent)
    if not url:
        what = f"{path} is a repository of its own, and .gitmodules has no URL for it."
        fix = "Add it with `git submodule add`, or commit its files in the template."
        raise UserError(what, where=where, fix=fix)
    origin = parent
    if TemplateSource(parent).is_folder:
        origin = ask_git("-C", parent, "config", "--local", "remote.origin.url") or parent
    location = submodule_location(origin, url)
    # A fetched template must not get to copy this machine's repositories into a plugin.
    if TemplateSource(location).is_local and not TemplateSource(origin).is_local:
        what = f"the submodule {path} is a local folder."
        raise UserError(what, where=where, fix="Give it a URL in .gitmodules.")
    return location


def _has_commit(checkout: Path, commit: str) -> bool:
    if not os.path.lexists(checkout / ".git"):
        return False
    return git("-C", checkout, "merge-base", "--is-ancestor", commit, "HEAD").returncode == 0


def _submodules(folder: Path, parts: Sequence[str]) -> list[Path]:
    """List a working tree's submodules. Refuse one that is not checked out, as it would seem empty."""
    entries = git_entries("-C", folder, "ls-files", "--stage", "-z", "--", *parts)
    submodules = [folder / path for fields, path in entries if fields[0] == SUBMODULE_MODE]
    for submodule in submodules:
        if not os.path.lexists(submodule / ".git"):
            what = f"the submodule {submodule.relative_to(folder).as_posix()} is not checked out."
            raise UserError(what, where=str(folder), fix="Run `git submodule update --init --recursive`.")
    return submodules


def _unignored_paths(folder: Path, parts: Sequence[str]) -> list[Path]:
    paths = unignored_files(folder, *parts)
    for submodule in _submodules(folder, parts):
        paths += _unignored_paths(submodule, ())
    return paths
