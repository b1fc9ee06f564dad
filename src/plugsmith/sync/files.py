"""Describes generated files and the changes to them, and hashes their content.

A generated file is of one of three classes:

- A managed file is ours. Every sync renews it, and the user's edit to it is a conflict.
- A seeded file is written once, and is the user's from then on.
- A shared file is JSON that holds both our entries and the user's.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.host.plugin import OVERRIDE_FILE
from plugsmith.jsontext import Place


@dataclass(frozen=True)
class File:
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Entry:
    """A value that we keep in a shared file, such as one server in .mcp.json."""

    place: Place  # the keys that lead to it
    value: Any
    listed: bool = False  # It is one item of the list at `place`.
    is_derived: bool = False  # It repeats what the user wrote elsewhere, so it is safe to replace.


def hook_entry(event: str, group: Any) -> Entry:
    """Return the entry for one matcher group of a hooks file."""
    return Entry(("hooks", event), group, listed=True)


@dataclass(frozen=True)
class Shared:
    """Our entries in one shared file."""

    entries: list[Entry]
    start: str = "{}\n"  # the text to which they are added if the file does not exist yet


@dataclass(frozen=True)
class Wanted:
    """The files that a plugin should have, by their paths in it."""

    managed: dict[str, File]
    seeded: dict[str, File]
    shared: dict[str, Shared]


@dataclass(frozen=True)
class PlannedChange:
    """What becomes of one path. `before` is None for a new file and `after` for a removed one."""

    path: Path
    before: bytes | None
    after: bytes | None
    executable: bool = False
    conflict: bool = False  # the user has edited what this would replace
    chmod: bool = False  # it is written even with the same content, to become executable

    @property
    def is_write(self) -> bool:
        return self.before != self.after or self.chmod

    @property
    def status(self) -> Literal["create", "update", "remove", "keep", "conflict"]:
        if self.conflict:
            return "conflict"
        if not self.is_write:
            return "keep"
        if self.before is None:
            return "create"
        return "remove" if self.after is None else "update"


def digest(content: bytes) -> str:
    """Hash the content without regard to line ends, which git and editors change on their own."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


def value_digest(value: Any) -> str:
    """Hash a JSON value without regard to the order of its keys."""
    return digest(json.dumps(value, sort_keys=True).encode())


def file_digest(path: str | Path, content: bytes) -> str:
    """Hash a file. For JSON and the override command, ignore what a formatter may change too."""
    if Path(path).match(OVERRIDE_FILE):
        return digest(_without_layout(content))
    data = _json_data(path, content)
    if data is None:
        return digest(content)
    return value_digest(data)


def is_recorded(path: str | Path, content: bytes, recorded: str | None) -> bool:
    """Say whether `recorded`, a digest from the lock, is that of this content."""
    if recorded in (file_digest(path, content), digest(content)):
        return True
    data = _json_data(path, content)
    if data is None:
        return False
    # A lock of format 1 hashed JSON with its layout, which a formatter may have changed since.
    layouts = (json.dumps(data, indent=indent, ensure_ascii=False) + "\n" for indent in (1, 2))
    return any(digest(text.encode(errors="replace")) == recorded for text in layouts)


def _without_layout(markdown: bytes) -> bytes:
    """Keep the front matter's lines, sorted and without comments or quotes, and the body's words."""
    front, fence, body = markdown.replace(b"\r\n", b"\n").partition(b"\n---\n")
    if not fence or not front.startswith(b"---\n"):
        return markdown
    lines = [line for line in front.splitlines() if not line.startswith(b"#")]
    unquoted = [line.rstrip().translate(None, b"\"'") for line in lines]
    return b"\n".join([*sorted(filter(None, unquoted)), *body.split()])


def _json_data(path: str | Path, content: bytes) -> Any:
    if not str(path).endswith(".json"):
        return None
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def resolve_inside(root: Path, path: str | Path) -> Path:
    """Follow the links in `path`, and refuse it if it leads out of `root` or into `.git`."""
    real = (root / path).resolve()
    if root not in real.parents or ".git" in map(str.lower, real.relative_to(root).parts):
        raise UserError(
            f"leads to {real}; plugsmith writes only below {root}, and never into .git.",
            where=str(path),
            fix="Replace the link on that path with a real file or folder.",
        )
    return real


def json_text(content: bytes, where: Path) -> str:
    """Decode a shared file, and refuse it unless it holds a JSON object."""
    fix = "Mend the file or restore it from git, then run the command again."
    try:
        text = content.decode()
        root = jsontext.parse(text)
    except UnicodeDecodeError:
        raise UserError("is not UTF-8 text.", where=shown(where), fix="Save it as UTF-8.", status=1) from None
    except json.JSONDecodeError as error:
        what = f"is not valid JSON ({error.msg}), so Claude Code cannot load it."
        raise UserError(what, where=f"{shown(where)}:{error.lineno}", fix=fix, status=1) from None
    if not isinstance(root.value, dict):
        raise UserError("must hold a JSON object.", where=f"{shown(where)}:1", fix=fix, status=1)
    return text
