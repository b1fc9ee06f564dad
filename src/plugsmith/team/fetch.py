"""Get a team template's files at a commit, from the cache where possible."""

import io
import os
import stat
import tarfile
import tempfile
from pathlib import Path

from plugsmith.cache import cache_folder
from plugsmith.errors import UserError
from plugsmith.git import ask_git, git
from plugsmith.sync.files import File, digest
from plugsmith.team.source import TemplateSource, scrub, without_credentials

MAX_BYTES = 20_000_000
MAX_FILES = 2_000
POLICY = "policy.yaml"
_PARTS = (POLICY, "files", "seeds")
_FOLDER_PREFIX = "folder-"  # marks a hash that stands in for a commit


def fetch(source: TemplateSource, commit: str | None = None) -> tuple[str, dict[str, File]]:
    """Return a commit and its files: `commit` if given, else the one that the source names now.

    A folder that is no repository has no commit; a hash of its files stands in.
    """
    shown = without_credentials(source.location)
    if commit:
        cached_files = _read_cache(commit, shown)
        if cached_files is not None:
            return commit, cached_files
    folder = Path(source.location)
    if source.is_folder and not folder.is_dir():
        fix = f"Give --template a git URL, or a folder with a {POLICY}."
        raise UserError("no such template folder.", where=shown, fix=fix)
    if _is_plain_folder(source, commit):
        if source.ref:
            what = f"is no git repository, so it has no {source.ref}."
            raise UserError(what, where=shown, fix="Leave the @REF out.")
        archive = _pack(folder)
        files = _unpack(archive, shown)
        found = _folder_hash(files)
        if commit not in (None, found):
            what = "the template has changed since it was pinned, and the earlier files are not in the cache."
            raise UserError(what, where=shown, fix="Run plugin-sync --upgrade.", status=1)
    else:
        found, archive = _from_git(source, commit or source.ref or "HEAD")
        files = _unpack(archive, shown)
    _write_cache(found, archive)
    return found, files


def has_uncommitted_work(source: TemplateSource) -> bool:
    folder = Path(source.location)
    if source.ref or not source.is_folder or not _is_repository(folder):
        return False
    return bool(ask_git("-C", folder, "status", "--porcelain", "--", *_PARTS))


def _cache_path(commit: str) -> Path:
    return cache_folder() / "templates" / f"{commit}.tar"


def _read_cache(commit: str, shown: str) -> dict[str, File] | None:
    """The commit's files, or None if the cached copy is missing or damaged."""
    path = _cache_path(commit)
    if not path.exists() or not tarfile.is_tarfile(path):
        return None
    try:
        return _unpack(path.read_bytes(), shown)
    except tarfile.TarError:
        return None


def _write_cache(commit: str, archive: bytes) -> None:
    path = _cache_path(commit)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(archive)
    draft.replace(path)


def _is_plain_folder(source: TemplateSource, commit: str | None) -> bool:
    """Whether the template is a folder without git history, or was one when it was pinned."""
    if commit and commit.startswith(_FOLDER_PREFIX):
        return True
    return source.is_folder and not _is_repository(Path(source.location))


def _folder_hash(files: dict[str, File]) -> str:
    digests = sorted((path, digest(file.content)) for path, file in files.items())
    return _FOLDER_PREFIX + digest(repr(digests).encode())


def _is_repository(folder: Path) -> bool:
    if (folder / ".git").exists():
        return bool(ask_git("-C", folder, "rev-parse", "--verify", "HEAD"))
    return (folder / "HEAD").is_file()  # a bare repository


def _from_git(source: TemplateSource, ref: str) -> tuple[str, bytes]:
    shown = without_credentials(source.location)
    with tempfile.TemporaryDirectory() as clone:
        done = git("clone", "--bare", "--quiet", "--", source.location, clone)
        if done.returncode:
            raise UserError(
                "the template cannot be reached.",
                where=shown,
                detail=scrub(done.stderr.decode(errors="replace"), source.location),
                fix="Check the URL, and that `git clone` of it works here without asking for a password.",
            )
        commit = _resolve_ref(clone, ref, shown)
        return commit, _archive_commit(clone, commit, shown)


def _resolve_ref(clone: str, ref: str, shown: str) -> str:
    commit = ask_git("--git-dir", clone, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if commit:
        return commit
    refs = ask_git("--git-dir", clone, "for-each-ref", "--count=10", "--format=%(refname:short)").split()
    fix = "Commit to it first."
    if refs:
        fix = f"Use a branch, tag or commit that it has: {', '.join(refs)}."
    raise UserError(f"the template has no {ref}.", where=shown, fix=fix)


def _archive_commit(clone: str, commit: str, shown: str) -> bytes:
    # Sizes come first, so that a huge repository is refused before it is read.
    listing = ask_git("--git-dir", clone, "ls-tree", "-rl", commit, *_PARTS).splitlines()
    sizes = [line.split()[3] for line in listing]
    _check_size([int(size) for size in sizes if size.isdigit()], shown)  # a submodule has no size
    present = ask_git("--git-dir", clone, "ls-tree", "--name-only", commit, *_PARTS).split()
    paths = present or [POLICY]  # without a path, git would archive the whole repository
    done = git("--git-dir", clone, "-c", "core.autocrlf=false", "archive", commit, *paths)
    if done.returncode and present:
        detail = done.stderr.decode(errors="replace")
        raise UserError("the template cannot be read.", where=shown, detail=detail)
    return done.stdout


def _pack(folder: Path) -> bytes:
    paths = []
    for part in _PARTS:
        top = folder / part
        paths += [path for path in (top, *top.rglob("*")) if os.path.lexists(path)]
    _check_size([path.lstat().st_size for path in paths], str(folder))
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path in paths:
            archive.add(path, path.relative_to(folder).as_posix(), recursive=False)
    return packed.getvalue()


def _check_size(sizes: list[int], shown: str) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        what = f"the template has more than {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB."
        raise UserError(what, where=shown, fix="Keep only what plugins need under files/.")


def _unpack(packed: bytes, shown: str) -> dict[str, File]:
    files = {}
    if packed:
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            for member in archive:
                if not member.isdir() and "__pycache__" not in member.name:
                    files[member.name] = _extract(archive, member, shown)
    if POLICY not in files:
        fix = "Commit one at its top. `plugin-new --kind template` makes a template."
        raise UserError(f"the template has no {POLICY}.", where=shown, fix=fix)
    return files


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, shown: str) -> File:
    is_regular = member.isfile() or member.islnk()
    content = archive.extractfile(member) if is_regular else None
    segments = member.name.lower().split("/")
    if content is None or ".." in segments or ".git" in segments:
        what = f"{member.name} is a link or leads out of the plugin's own files."
        fix = "Keep only plain files under files/, and none in .git."
        raise UserError(what, where=shown, fix=fix)
    is_executable = bool(member.mode & stat.S_IXUSR)
    return File(content.read(), is_executable)
