"""A program's text as rules read it: sh, Python, JavaScript and PowerShell alike, without running any of it.

Patterns here and in the rules repeat a bounded number of times, so that one long line costs linear time.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal

from plugsmith.check.exits import MAX_MATCHES, Exit, exits_in
from plugsmith.check.output import Key, Print, keys_in, prints_in
from plugsmith.host.source import BOM, Source, Span, Value

Language = Literal["sh", "python", "js", "powershell"]

SUFFIXES: dict[str, Language] = {
    **dict.fromkeys((".sh", ".bash", ".zsh"), "sh"),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts", ".mts"), "js"),
    ".py": "python",
    ".ps1": "powershell",
}
_INTERPRETERS: dict[Language, str] = {
    "sh": r"(?:ba|da|z|k)?sh",
    "python": r"python[\d.]*|py",
    "js": r"node|bun|deno|tsx",
    "powershell": r"pwsh|powershell",
}

_ONE_LINE_TEXT = r"""\\.|"(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'"""
_LONG_TEXT = r'''"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)'''
# Strings are matched too, so that a comment sign in one is stepped over.
_COMMENTS: dict[Language, str] = {
    "sh": rf"(?P<blank>#(?<!\S#).*)|{_ONE_LINE_TEXT}",
    "python": rf"(?m)(?P<blank>#.*|^[ \t]*+r?(?:{_LONG_TEXT}))|{_LONG_TEXT}|{_ONE_LINE_TEXT}",
    "js": rf"(?P<blank>//(?<!://).*|/\*(?<!\S/\*)(?s:.*?)(?:\*/|\Z))|{_ONE_LINE_TEXT}",
    "powershell": rf"(?P<blank><#(?s:.*?)(?:#>|\Z)|#(?<!\S#).*)|{_ONE_LINE_TEXT}",
}
_SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, SUFFIXES))})\b")
_IN_PATHS = f"{string.ascii_letters}{string.digits}_./-"
_MAIN_BLOCK = re.compile(r"^if __name__ ?== ?.__main__.:(?s:.*)", re.MULTILINE)

_VARIABLE = re.compile(
    r"""(?:\$(?<!\\\$)(?<!'\$)\{?(?:env:)?|env\.|env(?:iron)?(?:\[|\.get\(|\()["'])(?P<name>[A-Z]\w{0,200})"""
    r"""(?P<fallback>:?[-=](?!\})|["'] ?, ?(?!["']{2})\S"""
    r"""|["')\]]{0,2}(?:\?\.trim\(\))? ?(?:or\b|\|\||\?\?)(?! ?["']{2}))?"""
)
_SET = re.compile(r"(?:^|[\s;(])([A-Z]\w{0,200})=(?!.{0,30}\b\1\b)|\b(?:read|for) ([ \w-]{1,200})")


@dataclass(frozen=True)
class Read:
    """A look at an environment variable."""

    name: str
    has_fallback: bool
    span: Span


@dataclass(frozen=True, eq=False)
class ScriptCode:
    """`code` is the text with its comments blanked. `inline` is the value that holds it, if it is a hook's command."""

    source: Source
    language: Language
    code: str
    inline: Value | None = None

    def span(self, start: int, end: int) -> Span:
        return self.inline.find(self.code[start:end]) if self.inline else Span(self.source, start, end)

    def has(self, pattern: str) -> bool:
        return _has(pattern, self.code)

    def matches(self, pattern: str) -> Iterator[re.Match[str]]:
        return islice(re.finditer(pattern, self.code if self.has(pattern) else "", re.MULTILINE), MAX_MATCHES)

    def before(self, offset: int, lines: int) -> str:
        """The line up to `offset`, and as many lines with code above it."""
        *above, last = self.code[max(0, offset - 1000) : offset].split("\n")
        return "\n".join([*[row for row in above if row.strip()][-lines:][:lines], last])

    @property
    def exits(self) -> list[Exit]:
        return exits_in(self.code)

    @property
    def keys(self) -> list[Key]:
        return keys_in(self.code)

    @property
    def prints(self) -> list[Print]:
        return prints_in(self.code)

    @property
    def refuses(self) -> bool:
        return any(each.status == 2 for each in self.exits) or any(key.refuses for key in self.keys)

    @cached_property
    def reads(self) -> list[Read]:
        """The first look at each variable that the script does not set itself."""
        return [
            Read(each["name"], _is_optional(each), self.span(each.start(), each.end("name")))
            for each in _reads(self.code)
        ]


def _is_optional(read: re.Match[str]) -> bool:
    """It has a fallback, or is one."""
    return bool(read["fallback"]) or read.string.endswith((":-", "|| process.", " or os."), 0, read.start())


def language_run_by(program: str) -> Language | None:
    return next((language for language, names in _INTERPRETERS.items() if re.fullmatch(names, program)), None)


def scripts_named_in(code: str) -> list[str]:
    """Relative paths of scripts, without whatever variable they follow."""
    names = []
    for found in _SUFFIX.finditer(code):
        before = code[max(0, found.end() - 200) : found.end()]
        head = before.rstrip(_IN_PATHS)
        path = before[len(head) :]
        names.append((path.partition("/")[2] if head.endswith("$") else path).lstrip("/"))
    return list(dict.fromkeys(filter(None, names)))


def shebang(source: Source) -> str:
    """The program that the first line names."""
    found = re.match(rf"{BOM}?#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(\S+)", source.text[:200])
    return found[1].rpartition("/")[2] if found else ""


@lru_cache(maxsize=256)
def file_script(source: Source, language: Language | None = None, *, imported: bool = False) -> ScriptCode | None:
    language = SUFFIXES.get(source.path.suffix) or language_run_by(shebang(source)) or language
    language = language or ("sh" if shebang(source) else None)  # Ruby and Perl comment and exit as sh does
    if language is None or source.unreadable or "\0" in source.text[:20]:
        return None
    code = _without_comments(source.text, language)
    return ScriptCode(source, language, _MAIN_BLOCK.sub("", code) if imported else code)


def inline_script(part: Value, text: str, language: Language = "sh") -> ScriptCode:
    return ScriptCode(part.source, language, _without_comments(text, language), part)


# The plugins of a marketplace, and the hooks of a plugin, often share their scripts: each text is searched once.
@lru_cache(maxsize=4096)
def _has(pattern: str, code: str) -> bool:
    return re.search(pattern, code, re.MULTILINE) is not None


@lru_cache(maxsize=64)
def _reads(code: str) -> list[re.Match[str]]:
    first = {found["name"]: found for found in reversed(list(_VARIABLE.finditer(code)))}
    own = {word for found in _SET.finditer(code if first else "") for word in (found[1] or found[2]).split()}
    return [found for name, found in first.items() if name not in own]


@lru_cache(maxsize=64)
def _without_comments(text: str, language: Language) -> str:
    return re.sub(_COMMENTS[language], lambda found: re.sub(".", " ", found[0]) if found["blank"] else found[0], text)
