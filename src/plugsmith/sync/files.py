"""The three classes of generated file, and the changes that bring a folder in line with them."""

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
    """Our part of a shared JSON file: the value at `place`, or with `listed`, one item of the list there."""

    place: Place
    value: Any
    listed: bool = False
    is_derived: bool = False  # it follows from what the user wrote elsewhere, so replacing it loses nothing


@dataclass(frozen=True)
class Shared:
    start: str  # the file to begin with, where there is none yet
    entries: list[Entry]


@dataclass(frozen=True)
class Wanted:
    """What a plugin should hold, by path."""

    managed: dict[str, File]
    seeded: dict[str, File]
    shared: dict[str, Shared]


@dataclass(frozen=True)
class Change:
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
    """A hash that is blind to line ends, which git and editors change on their own."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:32]


def file_digest(path: str | Path, content: bytes) -> str:
    """As `digest`, and for a JSON file or the command for an override also blind to what formatters change."""
    if Path(path).match(OVERRIDE_FILE):
        return digest(_without_layout(content))
    data = _json_data(path, content)
    return digest(content if data is None else json.dumps(data, sort_keys=True).encode())


def is_recorded(path: str | Path, content: bytes, recorded: str | None) -> bool:
    """Whether a lock's digest is of this content. A lock of format 1 hashed JSON as it was laid out."""
    if recorded in (file_digest(path, content), digest(content)):
        return True
    data = _json_data(path, content)
    layouts = (json.dumps(data, indent=indent, ensure_ascii=False) + "\n" for indent in (1, 2))
    return data is not None and any(digest(text.encode(errors="replace")) == recorded for text in layouts)


def _without_layout(markdown: bytes) -> bytes:
    """The front matter's lines in any order, without comments and quotes, and then the body's words."""
    front, fence, body = markdown.replace(b"\r\n", b"\n").partition(b"\n---\n")
    if not fence or not front.startswith(b"---\n"):
        return markdown
    lines = [line.rstrip().translate(None, b"\"'") for line in front.splitlines() if not line.startswith(b"#")]
    return b"\n".join([*sorted(filter(None, lines)), *body.split()])


def _json_data(path: str | Path, content: bytes) -> Any:
    try:
        return json.loads(content) if str(path).endswith(".json") else None
    except (ValueError, RecursionError):
        return None


def read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def resolve_inside(root: Path, path: str | Path) -> Path:
    """Where a write to `path` really lands, which must be below `root` and not in `.git`."""
    real = (root / path).resolve()
    if root not in real.parents or any(part.lower() == ".git" for part in real.relative_to(root).parts):
        raise UserError(
            f"leads to {real}; plugsmith writes only below {root}, and never into .git.",
            where=str(path),
            fix="Replace the link on that path with a real file or folder.",
        )
    return real


def json_text(content: bytes, where: Path) -> str:
    """The text of a shared file, once it is known to be a JSON object."""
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
