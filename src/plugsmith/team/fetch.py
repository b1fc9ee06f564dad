"""Get a team template's files at a commit, from the cache where possible."""

import contextlib
import io
import os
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


def fetch(source: TemplateSource, commit: str | None = None) -> tuple[str, dict[str, File]]:
    """The commit and its files: the pinned one if given, else the one that the source names now.

    A folder that is no repository has no commit; a hash of its files stands in.
    """
    shown = without_credentials(source.location)
    if commit and _cached(commit).exists() and tarfile.is_tarfile(_cached(commit)):
        with contextlib.suppress(tarfile.TarError):  # a damaged copy is fetched again
            return commit, _unpack(_cached(commit).read_bytes(), shown)
    folder = Path(source.location)
    if source.is_folder and not folder.is_dir():
        fix = f"Give --template a git URL, or a folder with a {POLICY}."
        raise UserError("no such template folder.", where=shown, fix=fix)
    if (commit and commit.startswith("folder-")) or (source.is_folder and not _is_repository(folder)):
        if source.ref:
            raise UserError(f"is no git repository, so it has no {source.ref}.", where=shown, fix="Leave the @REF out.")
        archive = _pack(folder)
        files = _unpack(archive, shown)
        found = "folder-" + digest(repr(sorted((path, digest(file.content)) for path, file in files.items())).encode())
        if commit not in (None, found):
            what = "the template has changed since it was pinned, and the earlier files are not in the cache."
            raise UserError(what, where=shown, fix="Run plugin-sync --upgrade.", status=1)
    else:
        found, archive = _from_git(source, commit or source.ref or "HEAD")
        files = _unpack(archive, shown)
    _cached(found).parent.mkdir(parents=True, exist_ok=True)
    draft = _cached(found).with_suffix(f".{os.getpid()}")
    draft.write_bytes(archive)
    draft.replace(_cached(found))
    return found, files


def has_uncommitted_work(source: TemplateSource) -> bool:
    folder = Path(source.location)
    if source.ref or not source.is_folder or not _is_repository(folder):
        return False
    return bool(ask_git("-C", folder, "status", "--porcelain", "--", *_PARTS))


def _cached(commit: str) -> Path:
    return cache_folder() / "templates" / f"{commit}.tar"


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
        commit = ask_git("--git-dir", clone, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if not commit:
            refs = ask_git("--git-dir", clone, "for-each-ref", "--count=10", "--format=%(refname:short)").split()
            fix = f"Use a branch, tag or commit that it has: {', '.join(refs)}." if refs else "Commit to it first."
            raise UserError(f"the template has no {ref}.", where=shown, fix=fix)
        # Sizes come first, so that a huge repository is refused before it is read.
        listing = ask_git("--git-dir", clone, "ls-tree", "-rl", commit, *_PARTS).splitlines()
        _check_size([int(size) for line in listing if (size := line.split()[3]).isdigit()], shown)
        present = ask_git("--git-dir", clone, "ls-tree", "--name-only", commit, *_PARTS).split()
        done = git("--git-dir", clone, "-c", "core.autocrlf=false", "archive", commit, *present or [POLICY])
        if done.returncode and present:
            raise UserError("the template cannot be read.", where=shown, detail=done.stderr.decode(errors="replace"))
        return commit, done.stdout


def _pack(folder: Path) -> bytes:
    paths = [path for part in _PARTS for path in (folder / part, *(folder / part).rglob("*")) if os.path.lexists(path)]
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
                if member.isdir() or "__pycache__" in member.name:
                    continue
                content = archive.extractfile(member) if member.isfile() or member.islnk() else None
                if content is None or {"..", ".git"} & set(member.name.lower().split("/")):
                    what = f"{member.name} is a link or leads out of the plugin's own files."
                    raise UserError(what, where=shown, fix="Keep only plain files under files/, and none in .git.")
                files[member.name] = File(content.read(), bool(member.mode & 0o100))
    if POLICY not in files:
        fix = "Commit one at its top. `plugin-new --kind template` makes a template."
        raise UserError(f"the template has no {POLICY}.", where=shown, fix=fix)
    return files
