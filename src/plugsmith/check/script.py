"""A program's text as rules read it: with its comments blanked, and as an outline. None of it is run.

Patterns here and in the rules repeat a bounded number of times, so that one long line costs linear time.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Literal, cast

from plugsmith.check.outline import ENVELOPE, Exit, Key, Outline, Print
from plugsmith.host.source import BOM, Source, Span, Value

if TYPE_CHECKING:
    from plugsmith.check.readers.javascript import JavaScriptOutline
    from plugsmith.check.readers.python import PythonOutline
    from plugsmith.check.readers.shell_outline import ShellOutline

Language = Literal["sh", "python", "js", "powershell"]

MAX_MATCHES = 1000  # of one kind in one script
_ANSWER_KEYS = (
    *(ENVELOPE, "hookEventName", "permissionDecision", "permissionDecisionReason", "additionalContext"),
    *("updatedInput", "updatedToolOutput", "decision", "behavior", "reason", "systemMessage"),
)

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
    text: str = ""
    imported: bool = False
    embedded_in: "tuple[ScriptCode, int] | None" = None  # the shell script that holds this code, and where

    def span(self, start: int, end: int) -> Span:
        if self.embedded_in:
            script, offset = self.embedded_in
            found = script.text.find(self.text[start:end], offset)
            return script.span(found, found + end - start) if found >= 0 else script.span(offset, offset + 1)
        return self.inline.find(self.code[start:end]) if self.inline else Span(self.source, start, end)

    def span_of(self, part: Exit | Key | Print) -> Span:
        return self.span(part.start, part.end)

    def has(self, pattern: str) -> bool:
        return _has(pattern, self.code)

    def matches(self, pattern: str) -> Iterator[re.Match[str]]:
        return islice(re.finditer(pattern, self.code if self.has(pattern) else "", re.MULTILINE), MAX_MATCHES)

    def before(self, offset: int, lines: int) -> str:
        """The line up to `offset`, and as many lines with code above it."""
        *above, last = self.code[max(0, offset - 1000) : offset].split("\n")
        return "\n".join([*[row for row in above if row.strip()][-lines:][:lines], last])

    @cached_property
    def outline(self) -> Outline:
        is_file = not self.inline and not self.embedded_in
        program = shebang(self.source) if is_file else ""
        if self.language == "powershell":
            return _search(self.code, "is PowerShell")
        if is_file and self.source.path.suffix in (".rb", ".pl", ".zsh"):
            return _search(self.code, f"is a {self.source.path.suffix} file")
        if self.language == "sh" and program and (program == "zsh" or not language_run_by(program)):
            return _search(self.code, f"is written for {program}")
        return _outline(self.text, self.language, self.imported)

    @property
    def shell(self) -> "ShellOutline | None":
        return cast("ShellOutline", self.outline) if self._is_read_as("sh") else None

    @property
    def python(self) -> "PythonOutline | None":
        return cast("PythonOutline", self.outline) if self._is_read_as("python") else None

    @property
    def javascript(self) -> "JavaScriptOutline | None":
        return cast("JavaScriptOutline", self.outline) if self._is_read_as("js") else None

    def _is_read_as(self, language: Language) -> bool:
        return self.language == language and not self.outline.why_unparsed

    @cached_property
    def embedded(self) -> list["ScriptCode"]:
        """The programs that a shell script spells out and lets write to its stdout, such as `python3 -c CODE`."""
        scripts = []
        for command in self.shell.programs[:20] if self.shell else ():
            assert command.program
            language, text = command.program
            code = _without_comments(text, language)
            scripts.append(
                ScriptCode(self.source, language, code, self.inline, text, embedded_in=(self, command.start))
            )
        return scripts

    @cached_property
    def exits(self) -> list[Exit]:
        return sorted(self.outline.exits, key=lambda each: each.start)[:MAX_MATCHES]

    @cached_property
    def keys(self) -> list[Key]:
        """Those that an answer to the host may have."""
        keys = (key for key in self.outline.keys if key.name in _ANSWER_KEYS)
        return sorted(keys, key=lambda key: key.start)[:MAX_MATCHES]

    @cached_property
    def prints(self) -> list[Print]:
        """The statements that write to the hook's own streams, and so not those that feed a pipe or a file."""
        prints = (each for each in self.outline.prints if each.stream != "elsewhere")
        return sorted(prints, key=lambda each: each.start)[:MAX_MATCHES]

    @cached_property
    def refusals(self) -> list[int]:
        """Where it exits 2, or builds an answer that refuses."""
        by_status = [each.start for each in self.exits if each.status == 2]
        return by_status + [key.owner.statement_start for key in self.keys if key.refuses]

    @property
    def refuses(self) -> bool:
        return bool(self.refusals)

    def exits_with(self, status: int | None) -> list[Exit]:
        return [each for each in self.exits if each.status == status]

    @cached_property
    def reads(self) -> list[Read]:
        """The first look at each variable that the script does not set itself."""
        return [
            Read(each["name"], _is_optional(each), self.span(each.start(), each.end("name")))
            for each in _reads(self.code, self.language)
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
    language = language or ("sh" if shebang(source) else None)  # Ruby and Perl have the comments of sh
    if language is None or source.unreadable or "\0" in source.text[:20]:
        return None
    code = _without_comments(source.text, language)
    return ScriptCode(source, language, _MAIN_BLOCK.sub("", code) if imported else code, None, source.text, imported)


def inline_script(part: Value, text: str, language: Language = "sh") -> ScriptCode:
    return ScriptCode(part.source, language, _without_comments(text, language), part, text)


def _search(code: str, why: str) -> Outline:
    from plugsmith.check.readers.text import search

    return search(code, why)


@lru_cache(maxsize=256)
def _outline(text: str, language: Language, imported: bool) -> Outline:
    if language == "python":
        from plugsmith.check.readers import python

        return python.read(text, imported=imported)
    if language == "js":
        from plugsmith.check.readers import javascript

        return javascript.read(text)
    from plugsmith.check.readers import shell

    return shell.read(text)


# The plugins of a marketplace, and the hooks of a plugin, often share their scripts: each text is searched once.
@lru_cache(maxsize=4096)
def _has(pattern: str, code: str) -> bool:
    return re.search(pattern, code, re.MULTILINE) is not None


@lru_cache(maxsize=64)
def _reads(code: str, language: Language) -> list[re.Match[str]]:
    # In Python and JavaScript, `$NAME` is only text.
    looks = [found for found in _VARIABLE.finditer(code) if language in ("sh", "powershell") or found[0][0] != "$"]
    first = {found["name"]: found for found in reversed(looks)}
    own = {word for found in _SET.finditer(code if first else "") for word in (found[1] or found[2]).split()}
    return [found for name, found in first.items() if name not in own]


@lru_cache(maxsize=64)
def _without_comments(text: str, language: Language) -> str:
    if language == "js":
        from plugsmith.check.readers.javascript import blanked

        return blanked(text)[0]
    return re.sub(_COMMENTS[language], lambda found: re.sub(".", " ", found[0]) if found["blank"] else found[0], text)
