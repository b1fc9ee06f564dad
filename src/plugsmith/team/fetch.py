"""Get a team template's files at a commit, from the cache where possible."""

import contextlib
import functools
import io
import os
import tarfile
from pathlib import Path

from plugsmith.cache import cache_folder
from plugsmith.errors import UserError
from plugsmith.git import ask_git, git, git_unattended
from plugsmith.sync.files import File, digest
from plugsmith.team.locate import POLICY
from plugsmith.team.source import TemplateSource, without_credentials
from plugsmith.team.trees import committed_files, folder_files, pack, unpack, working_files

PARTS = (POLICY, "files", "seeds")
_FOLDER_PREFIX = "folder-"  # marks a hash that stands in for a commit


def fetch(source: TemplateSource, commit: str | None = None) -> tuple[str, dict[str, File]]:
    """Return a commit and its files: `commit` if given, or else the one that the source names now.

    A working tree or a folder without git has no commit, so a hash of its files stands in.
    """
    where = without_credentials(source.location)
    if commit:
        cached_files = _read_cache(commit, where)
        if cached_files is not None:
            return commit, cached_files
    commit, files = _read_source(source, commit)
    if POLICY not in files:
        fix = "Commit one at its top. `plugin-new --kind template` makes a template."
        raise UserError(f"the template has no {POLICY}.", where=where, fix=fix)
    _write_cache(commit, files)
    return commit, files


def _read_source(source: TemplateSource, commit: str | None) -> tuple[str, dict[str, File]]:
    where = without_credentials(source.location)
    folder = Path(source.location)
    if source.is_folder and not folder.is_dir():
        fix = f"Give --template a git URL, or a folder with a {POLICY}."
        raise UserError("no such template folder.", where=where, fix=fix)
    if source.is_working_tree:
        files = working_files(folder, PARTS)
        return _folder_hash(files), files
    if not _is_plain_folder(source, commit):
        return committed_files(source.location, commit or source.ref or "HEAD", PARTS)
    if source.ref:
        what = f"is no git repository, so it has no {source.ref}."
        raise UserError(what, where=where, fix="Leave the @REF out.")
    files = folder_files(folder, PARTS)
    folder_hash = _folder_hash(files)
    if commit not in (None, folder_hash):
        what = "the template has changed since it was pinned, and the earlier files are not in the cache."
        raise UserError(what, where=where, fix="Run plugin-sync --upgrade.", status=1)
    return folder_hash, files


def has_uncommitted_work(source: TemplateSource) -> bool:
    folder = Path(source.location)
    if source.ref or not source.is_folder or not _is_repository(folder):
        return False
    return bool(ask_git("-C", folder, "status", "--porcelain", "--", *PARTS))


def newer_commit(source: TemplateSource, pinned: str) -> str | None:
    """Return the commit that an upgrade would move to, or None if that is unknown or has the same files."""
    latest = latest_commit(source)
    if latest is None or latest == pinned:
        return None
    # A commit to the template's README or its own tests changes nothing for a plugin.
    where = without_credentials(source.location)
    return None if _read_cache(latest, where) == _read_cache(pinned, where) else latest


@functools.cache  # a marketplace's plugins wait for a slow server only once
def latest_commit(source: TemplateSource) -> str | None:
    """Ask which commit the source names now, and cache its files if they come in time."""
    latest = None
    with contextlib.suppress(UserError, OSError):
        if _is_plain_folder(source, None):
            return fetch(source)[0]
        latest = _advertised_commit(source)
        if latest and not _cache_path(latest).exists():
            _write_cache(*committed_files(source.location, latest, PARTS, unattended=True))
    return latest


def _advertised_commit(source: TemplateSource) -> str | None:
    """Look the ref up on the server. A ref that is itself a commit never moves, and gives None."""
    ref = source.ref or "HEAD"
    done = git_unattended("ls-remote", "--", source.location, ref, f"{ref}^{{}}")
    commits = {}
    for line in done.stdout.decode(errors="replace").splitlines():
        commit, _, name = line.partition("\t")
        commits[name.removesuffix("^{}")] = commit  # an annotated tag's commit follows the tag's own line
    return commits.get(ref) or commits.get(f"refs/tags/{ref}") or commits.get(f"refs/heads/{ref}")


def _cache_path(commit: str) -> Path:
    # Earlier releases left COMMIT.tar, which may lack submodules and export-ignore files.
    name = f"{commit}.tar" if commit.startswith(_FOLDER_PREFIX) else f"{commit}.whole.tar"
    return cache_folder() / "templates" / name


def _read_cache(commit: str, where: str) -> dict[str, File] | None:
    """Return the commit's files, or None if the cached copy is missing or damaged."""
    try:
        with tarfile.open(fileobj=io.BytesIO(_cache_path(commit).read_bytes())) as archive:
            files = unpack(archive, where)
    except (FileNotFoundError, tarfile.TarError):
        return None
    return files if POLICY in files else None


def _write_cache(commit: str, files: dict[str, File]) -> None:
    path = _cache_path(commit)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(pack(files))
    draft.replace(path)


def _is_plain_folder(source: TemplateSource, commit: str | None) -> bool:
    """Check if the template is a folder without git history, or was one when it was pinned."""
    if commit and commit.startswith(_FOLDER_PREFIX):
        return True
    return source.is_folder and not _is_repository(Path(source.location))


def _folder_hash(files: dict[str, File]) -> str:
    digests = sorted((path, digest(file.content)) for path, file in files.items())
    return _FOLDER_PREFIX + digest(repr(digests).encode())


def _is_repository(folder: Path) -> bool:
    """Check if the folder has commits. One that git refuses to open must not pass for a plain folder."""
    if not os.path.lexists(folder / ".git"):
        return (folder / "HEAD").is_file()  # a bare repository
    done = git("-C", folder, "rev-list", "--max-count=1", "--all")
    if done.returncode:
        raise UserError(
            "is a git repository that git will not open, so its committed files cannot be told from the rest.",
            where=str(folder),
            detail=done.stderr.decode(errors="replace"),
            fix="If it is another user's and you trust it, add it to git's safe.directory. Or give the template's URL.",
        )
    return bool(done.stdout)
