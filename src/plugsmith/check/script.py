"""A program's text as rules read it: sh, Python, JavaScript and PowerShell alike, without running any of it.

Patterns here and in the rules repeat a bounded number of times, so that one long line costs linear time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from plugsmith.host.source import BOM, Part, Source, Spot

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

_ONE_LINE_TEXT = r""""(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'"""
_LONG_TEXT = r'''"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)'''
# Strings are matched too, so that a comment sign in one is stepped over.
_COMMENTS: dict[Language, re.Pattern[str]] = {
    "sh": re.compile(rf"(?P<blank>(?<!\S)#.*)|{_ONE_LINE_TEXT}"),
    "python": re.compile(rf"(?P<blank>#.*|^[ \t]*r?(?:{_LONG_TEXT}))|{_LONG_TEXT}|{_ONE_LINE_TEXT}", re.MULTILINE),
    "js": re.compile(rf"(?P<blank>(?<![:\\])//.*|(?<!\S)/\*(?s:.*?)(?:\*/|\Z))|{_ONE_LINE_TEXT}"),
    "powershell": re.compile(rf"(?P<blank><#(?s:.*?)(?:#>|\Z)|(?<!\S)#.*)|{_ONE_LINE_TEXT}"),
}
_MAIN_BLOCK = re.compile(r"^if __name__ ?== ?.__main__.:(?s:.*)", re.MULTILINE)

_EXIT = re.compile(
    r"(?:\b_?exit|\bSystemExit)\((?P<call>(?:[^()\n]|\([^()\n]{0,80}\)){0,120})"
    r"|\bexitCode ?= ?(?P<set>[^;\n]{1,80})"
    r"|(?:^|(?<=[;&|({)'\"])|\bthen|\belse|\bdo)[ \t]{0,40}(?P<word>exit[ \t]+\"?\$?\{?(?P<sh>\w{1,40}))",
    re.MULTILINE,
)
_ASSIGNED = re.compile(r"(?<![\w.])\$?(\w{1,40}) ?(?:: ?int ?)?= ?(\d{1,3})(?![\w.])")
_RETURNED = re.compile(r"\breturn[ \t]+(\w{1,40})(?:[ \t]+if\b.{0,120}\belse[ \t]+(\w{1,40}))?[ \t;\r]*$", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:async )?(?:def|function) (\w+).*(?:\n(?:[ \t\r)].*)?(?=\n|\Z))*", re.MULTILINE)
_VARIABLE = re.compile(
    r"""(?:(?<!\\)\$\{?(?:env:)?|\benv\.|\b(?:environ|env)(?:\[|\.get\()["']|getenv\(["'])(?P<name>[A-Z]\w{0,200})"""
    r"""(?P<fallback>:?[-=](?!\})|["'] ?, ?(?!["']{2})\S|["')\]]{0,2} ?(?:or\b|\|\||\?\?)(?! ?["']{2}))?"""
)


@dataclass(frozen=True)
class Read:
    """A look at an environment variable."""

    name: str
    has_fallback: bool
    spot: Spot


@dataclass(frozen=True)
class Exit:
    status: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Script:
    """`code` has its comments blanked, and is as long as the text. `inline` is the value that holds a hook's command."""

    source: Source
    language: Language
    code: str
    inline: Part | None = None

    def spot(self, start: int, end: int) -> Spot:
        return self.inline.find(self.code[start:end]) if self.inline else Spot(self.source, start, end)

    def has(self, pattern: str) -> bool:
        return re.search(pattern, self.code, re.MULTILINE) is not None

    def matches(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(pattern, self.code, re.MULTILINE)

    def before(self, offset: int, lines: int) -> str:
        """The line up to `offset`, and as many lines with code above it."""
        rows = self.code[max(0, offset - 1000) : offset].split("\n")
        return "\n".join([*[row for row in rows[:-1] if row.strip()][-lines:][:lines], rows[-1]])

    @cached_property
    def reads(self) -> list[Read]:
        """The first look at each variable that the script does not set itself."""
        own = set(re.findall(r"(?:^|[\s;(])([A-Z]\w{0,200})=(?!.{0,30}\b\1\b)", self.code))
        own.update(*(words.split() for words in re.findall(r"\b(?:read|for)\b([ \w-]{1,200})", self.code)))
        first = {found["name"]: found for found in reversed(list(_VARIABLE.finditer(self.code)))}
        return [
            Read(name, bool(found["fallback"]), self.spot(found.start(), found.end("name")))
            for name, found in first.items()
            if name not in own
        ]

    @cached_property
    def exits(self) -> list[Exit]:
        """Each status that the text spells out, also through a constant or the result of a function."""
        assigned: dict[str, set[int]] = {}
        for name, number in _ASSIGNED.findall(self.code):
            assigned.setdefault(name, set()).add(int(number))

        def statuses(*words: str) -> set[int]:
            return {n for word in words for n in ({int(word)} if word.isdecimal() else assigned.get(word, ()))}

        exits, called = [], set()
        for found in _EXIT.finditer(self.code):
            argument = found["call"] or found["set"] or found["sh"] or ""
            span = found.span("word") if found["word"] else found.span()
            if call := re.match(r"(?:await )?(\w+)\(", argument):
                called.add(call[1])
            elif re.match(r"f?[\"']", argument):  # Python prints a text and exits with 1
                exits.append(Exit(1, *span))
            else:
                results = re.sub(r" if .* else |^[^?]*\?", " ", argument)
                exits += [Exit(status, *span) for status in sorted(statuses(*re.findall(r"\w+", results)))]
        for body in _DEFINITION.finditer(self.code) if called else ():
            for found in _RETURNED.finditer(self.code, *body.span()) if body[1] in called else ():
                exits += [Exit(status, *found.span()) for status in sorted(statuses(*found.groups("")))]
        return exits


def language_run_by(program: str) -> Language | None:
    return next((language for language, names in _INTERPRETERS.items() if re.fullmatch(names, program)), None)


def shebang(source: Source) -> str:
    """The program that the first line names."""
    found = re.match(rf"{BOM}?#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+)*)?(\S+)", source.text[:200])
    return found[1].rpartition("/")[2] if found else ""


def file_script(source: Source, language: Language | None = None, *, imported: bool = False) -> Script | None:
    language = SUFFIXES.get(source.path.suffix) or language_run_by(shebang(source)) or language
    if language is None or source.unreadable or "\0" in source.text:
        return None
    code = _without_comments(source.text, language)
    return Script(source, language, _MAIN_BLOCK.sub("", code) if imported else code)


def inline_script(part: Part, text: str, language: Language = "sh") -> Script:
    return Script(part.source, language, _without_comments(text, language), part)


@lru_cache(maxsize=64)
def _without_comments(text: str, language: Language) -> str:
    return _COMMENTS[language].sub(lambda found: re.sub(".", " ", found[0]) if found["blank"] else found[0], text)
