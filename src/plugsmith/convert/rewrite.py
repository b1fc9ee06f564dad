"""Edits the copied files for their new place: secrets go, and paths and names become the plugin's."""

import codecs
import re
from typing import NamedTuple

from plugsmith.convert.conversion import Conversion
from plugsmith.convert.names import rename_agent_of_skill, rename_mcp_tools
from plugsmith.convert.paths import update_paths
from plugsmith.convert.secrets import PLACEHOLDER, remove_secrets
from plugsmith.languages import SCRIPT_SUFFIXES
from plugsmith.runtime.judge.secrets.tokens import token_spans
from plugsmith.sync.files import File

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_TEXT_SUFFIXES = (*SCRIPT_SUFFIXES, ".md", ".txt", ".json", ".yaml", ".yml", ".toml")
_KEY_IGNORED_IN_AGENTS = re.compile(r"^(hooks|mcpServers|permissionMode):", re.MULTILINE)


class _Codec(NamedTuple):
    encoding: str
    errors: str


def rewrite_files(conversion: Conversion) -> None:
    for path, file in list(conversion.files.items()):
        codec = _lossless_codec(path, file.content)
        if codec:
            text = _rewrite_text(conversion, path, file.content.decode(*codec))
            conversion.files[path] = File(text.encode(*codec), file.executable)
        elif any(token_spans(file.content.decode("latin-1"))):  # an edit would damage a binary file
            del conversion.files[path]
            conversion.not_moved.append(f"{path}: it holds a token or a key, and is no text file.")


def _lossless_codec(path: str, content: bytes) -> _Codec | None:
    """Return a codec with which the text encodes back to the same bytes, or None for a binary file."""
    if content[:2] in _UTF_16 and len(content) % 2 == 0:
        return _Codec(_UTF_16[content[:2]], "surrogatepass")
    is_surely_text = path.lower().endswith(_TEXT_SUFFIXES) or content.startswith(b"#!")
    looks_binary = b"\0" in content[:8000] or content.startswith(b"%PDF")
    if looks_binary and not is_surely_text:
        return None
    return _Codec("utf-8", "surrogateescape")


def _rewrite_text(conversion: Conversion, path: str, original: str) -> str:
    text = remove_secrets(path, original)
    if text != original:
        what = f"a token, key or password is replaced by {PLACEHOLDER}. Declare a secret for it."
        conversion.to_check.append(f"{path}: {what}")
    if path.startswith("agents/"):
        _note_ignored_keys(conversion, path, text)
    if path.startswith(("skills/", "commands/")) and path.endswith(".md"):
        text = rename_agent_of_skill(conversion, path, text)
    text = rename_mcp_tools(conversion, text)
    return update_paths(conversion, path, text)


def _note_ignored_keys(conversion: Conversion, path: str, text: str) -> None:
    frontmatter = text.partition("\n---")[0]
    keys = _KEY_IGNORED_IN_AGENTS.findall(frontmatter)
    if keys:
        conversion.not_moved.append(f"{', '.join(keys)} of .claude/{path}: a plugin's agent cannot have that.")
