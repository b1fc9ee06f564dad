"""Read all of a template's files from a commit, a working tree or a plain folder. What cannot be read is an error."""

import io
import os
import stat
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from plugsmith.errors import UserError
from plugsmith.git import ask_git, git, git_unattended
from plugsmith.sync.files import File
from plugsmith.team.source import TemplateSource, scrub, submodule_location, without_credentials

MAX_BYTES = 20_000_000
MAX_FILES = 2_000
_SUBMODULE_MODE = "160000"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:"
# These outrank the repository's own attributes, with which `git archive` would leave files out or rewrite them.
_ARCHIVE_ATTRIBUTES = "* -export-ignore -export-subst\n"


def committed_files(
    location: str, ref: str, parts: Sequence[str] = (), *, unattended: bool = False
) -> tuple[str, dict[str, File]]:
    """The commit that `ref` names, and its files below `parts`, those of its submodules included."""
    shown = without_credentials(location)
    run_git = git_unattended if unattended else git
    with tempfile.TemporaryDirectory() as clone:
        done = run_git("clone", "--bare", "--quiet", "--", location, clone)
        if done.returncode:
            raise UserError(
                "the template cannot be reached.",
                where=shown,
                detail=scrub(done.stderr.decode(errors="replace"), location),
                fix="Check the URL, and that `git clone` of it works here without asking for a password.",
            )
        commit = _resolve_ref(clone, ref, shown)
        entries = list(_entries("--git-dir", clone, "ls-tree", "-rlz", commit, *parts))
        # Sizes come first, so that a huge repository is refused before it is read.
        _check_size([int(fields[3]) for fields, _ in entries if fields[3].isdigit()], shown)
        if not entries:
            return commit, {}
        Path(clone, "info").mkdir(exist_ok=True)
        Path(clone, "info", "attributes").write_text(_ARCHIVE_ATTRIBUTES)
        present = {path.partition("/")[0] for _, path in entries}.intersection(parts)
        done = run_git("--git-dir", clone, "-c", "core.autocrlf=false", "archive", commit, *present)
        if done.returncode:
            detail = scrub(done.stderr.decode(errors="replace"), location)
            raise UserError("the template cannot be read.", where=shown, detail=detail)
        with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
            files = unpack(archive, shown)
        for (mode, _, pinned, _), path in entries:
            if mode == _SUBMODULE_MODE:
                url = _submodule_url(clone, commit, path)
                files |= _submodule_files(location, path, url, pinned, unattended=unattended)
    _check_size([len(file.content) for file in files.values()], shown)
    return commit, files


def folder_files(folder: Path, parts: Sequence[str]) -> dict[str, File]:
    """Every file below `parts`, whether git knows it or not."""
    tops = [folder / part for part in parts]
    paths = [path for top in tops for path in (top, *top.rglob("*"))]
    markers = {submodule / ".git" for submodule in _submodules(folder, parts)}
    return _read(folder, [path for path in paths if path not in markers])


def working_files(folder: Path, parts: Sequence[str]) -> dict[str, File]:
    """The files below `parts` that `git add --all` would commit."""
    paths = _unignored(folder, parts)
    return _read(folder, paths) if paths else folder_files(folder, parts)


def pack(files: dict[str, File]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, file in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(file.content)
            member.mode = 0o755 if file.executable else 0o644
            archive.addfile(member, io.BytesIO(file.content))
    return packed.getvalue()


def unpack(archive: tarfile.TarFile, shown: str) -> dict[str, File]:
    files = {}
    for member in archive:
        if member.isdir() or "__pycache__" in member.name:
            continue
        opened = archive.extractfile(member) if member.isfile() or member.islnk() else None
        files[member.name] = _checked(member.name, opened.read() if opened else None, member.mode, shown)
    return files


def _read(folder: Path, paths: list[Path]) -> dict[str, File]:
    found = {path.relative_to(folder).as_posix(): path.lstat() for path in paths if os.path.lexists(path)}
    found = {name: info for name, info in found.items() if not stat.S_ISDIR(info.st_mode) and "__pycache__" not in name}
    _check_size([info.st_size for info in found.values()], str(folder))
    files = {}
    for name, info in found.items():
        content = (folder / name).read_bytes() if stat.S_ISREG(info.st_mode) else None
        files[name] = _checked(name, content, info.st_mode, str(folder))
    return files


def _checked(name: str, content: bytes | None, mode: int, shown: str) -> File:
    """`content` is None for what is no regular file."""
    segments = name.lower().split("/")
    if content is None or ".." in segments or ".git" in segments:
        what = f"{name} is a link or leads out of the plugin's own files."
        raise UserError(what, where=shown, fix="Keep only plain files under files/, and none in .git.")
    if content.replace(b"\r\n", b"\n", 1).startswith(_LFS_POINTER):
        fix = "Install Git LFS and run `git lfs install`, or commit the file itself in the template."
        raise UserError(f"{name} is kept in Git LFS, and only its pointer has come.", where=shown, fix=fix)
    return File(content, executable=bool(mode & stat.S_IXUSR))


def _check_size(sizes: list[int], shown: str) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        what = f"the template has more than {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB."
        raise UserError(what, where=shown, fix="Keep only what plugins need under files/.")


def _resolve_ref(clone: str, ref: str, shown: str) -> str:
    commit = ask_git("--git-dir", clone, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if commit:
        return commit
    refs = ask_git("--git-dir", clone, "for-each-ref", "--count=10", "--format=%(refname:short)").split()
    fix = "Commit to it first."
    if refs:
        fix = f"Use a branch, tag or commit that it has: {', '.join(refs)}."
    raise UserError(f"the template has no {ref}.", where=shown, fix=fix)


def _records(*args: str | Path) -> list[str]:
    """The output of a git command that was given -z."""
    return [os.fsdecode(record) for record in git(*args).stdout.split(b"\0") if record]


def _entries(*args: str | Path) -> Iterator[tuple[list[str], str]]:
    """Of each line of `git ls-tree` or `git ls-files --stage`, the fields and the path."""
    for record in _records(*args):
        fields, _, path = record.partition("\t")
        yield fields.split(), path


def _submodule_url(clone: str, commit: str, path: str) -> str:
    records = _records("--git-dir", clone, "config", "--blob", f"{commit}:.gitmodules", "--list", "-z")
    settings = {key: value for key, _, value in (record.partition("\n") for record in records)}
    for key, value in settings.items():
        if key.endswith(".path") and value.rstrip("/") == path:
            return settings.get(key.removesuffix(".path") + ".url", "")
    return ""


def _submodule_files(parent: str, path: str, url: str, commit: str, *, unattended: bool) -> dict[str, File]:
    shown = without_credentials(parent)
    if not url:
        fix = "Add it with `git submodule add`, or commit its files in the template."
        raise UserError(f"{path} is a repository of its own, and .gitmodules has no URL for it.", where=shown, fix=fix)
    is_folder = TemplateSource(parent).is_folder
    origin = ask_git("-C", parent, "config", "--local", "remote.origin.url") if is_folder else ""
    location = submodule_location(origin or parent, url)
    if TemplateSource(location).is_local and not TemplateSource(origin or parent).is_local:
        # A fetched template must not get to copy this machine's repositories into a plugin.
        raise UserError(f"the submodule {path} is a local folder.", where=shown, fix="Give it a URL in .gitmodules.")
    checkout = Path(parent, path)
    is_checked_out = is_folder and os.path.lexists(checkout / ".git")
    if is_checked_out and git("-C", checkout, "merge-base", "--is-ancestor", commit, "HEAD").returncode == 0:
        location = str(checkout)  # it needs no network
    try:
        files = committed_files(location, commit, unattended=unattended)[1]
    except UserError as error:
        error.what = f"in the submodule {path}: {error.what}"
        raise
    return {f"{path}/{name}": file for name, file in files.items()}


def _submodules(folder: Path, parts: Sequence[str]) -> list[Path]:
    """Those in a working tree. One that is not checked out would pass for an empty folder."""
    entries = _entries("-C", folder, "ls-files", "--stage", "-z", "--", *parts)
    submodules = [folder / path for fields, path in entries if fields[0] == _SUBMODULE_MODE]
    for submodule in submodules:
        if not os.path.lexists(submodule / ".git"):
            what = f"the submodule {submodule.relative_to(folder).as_posix()} is not checked out."
            raise UserError(what, where=str(folder), fix="Run `git submodule update --init --recursive`.")
    return submodules


def _unignored(folder: Path, parts: Sequence[str]) -> list[Path]:
    names = _records("-C", folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *parts)
    paths = [folder / name for name in names]
    for submodule in _submodules(folder, parts):
        paths += _unignored(submodule, ())
    return paths
