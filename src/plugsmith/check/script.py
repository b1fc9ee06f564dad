"""A script as the rules read it: as text with its comments blanked, and as an outline. None of it is run.

Patterns here and in the rules repeat a bounded number of times, so that one long line costs linear time.
"""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, cast

from plugsmith.check.environment import find_variable_reads
from plugsmith.check.languages import blank_comments, language_run_by, shebang
from plugsmith.check.outline import ENVELOPE, Exit, Key, Outline, Print
from plugsmith.host.source import Source, Span, Value
from plugsmith.languages import SUFFIXES, Language

if TYPE_CHECKING:
    from plugsmith.check.readers.javascript import JavaScriptOutline
    from plugsmith.check.readers.python_outline import PythonOutline
    from plugsmith.check.readers.shell_outline import ShellOutline

MAX_MATCHES = 1000  # of one kind in one script
_MAX_EMBEDDED = 20  # programs in one shell script
_ANSWER_KEYS = (
    ENVELOPE,
    "hookEventName",
    "permissionDecision",
    "permissionDecisionReason",
    "additionalContext",
    "updatedInput",
    "updatedToolOutput",
    "decision",
    "behavior",
    "reason",
    "systemMessage",
)
_SCRIPT_SUFFIX = re.compile("|".join(rf"{re.escape(suffix)}\b" for suffix in SUFFIXES))
_PATH_CHARACTERS = f"{string.ascii_letters}{string.digits}_./-"
_MAIN_BLOCK = re.compile(r"^if __name__ ?== ?.__main__.:(?s:.*)", re.MULTILINE)


@dataclass(frozen=True)
class VariableRead:
    """A place where a script reads an environment variable."""

    name: str
    has_fallback: bool
    span: Span


class Embedding(NamedTuple):
    """The shell script that holds a program's code, as in `python3 -c CODE`, and the start of that command."""

    script: "ScriptCode"
    offset: int


@dataclass(frozen=True, eq=False)
class ScriptCode:
    source: Source
    language: Language
    code: str  # the text with its comments blanked
    inline: Value | None = None  # the JSON or YAML value that holds it, if it is a hook's command and no file
    text: str = ""
    imported: bool = False  # a Python module that is not the main one
    embedded_in: Embedding | None = None

    def span(self, start: int, end: int) -> Span:
        """Return the place in the user's file that a stretch of the code comes from."""
        if self.embedded_in:
            outer, offset = self.embedded_in
            found = outer.text.find(self.text[start:end], offset)
            if found < 0:  # the shell script spells it with escapes
                return outer.span(offset, offset + 1)
            return outer.span(found, found + end - start)
        if self.inline:
            return self.inline.find(self.code[start:end])
        return Span(self.source, start, end)

    def span_of(self, part: Exit | Key | Print) -> Span:
        return self.span(part.start, part.end)

    def has(self, pattern: str) -> bool:
        return _has_match(pattern, self.code)

    def matches(self, pattern: str) -> Iterator[re.Match[str]]:
        if self.has(pattern):  # that answer is cached, and it is usually no
            yield from islice(re.finditer(pattern, self.code, re.MULTILINE), MAX_MATCHES)

    def before(self, offset: int, lines: int) -> str:
        """Return the offset's line up to the offset, preceded by the nearest `lines` lines that are not blank."""
        *above, current = self.code[max(0, offset - 1000) : offset].split("\n")
        if not lines:
            return current
        above = [line for line in above if line.strip()]
        return "\n".join([*above[-lines:], current])

    @cached_property
    def outline(self) -> Outline:
        why_unparsed = self._why_no_reader()
        if why_unparsed:
            from plugsmith.check.readers.text import read_roughly

            return read_roughly(self.code, why_unparsed)
        return _read_outline(self.text, self.language, self.imported)

    def _why_no_reader(self) -> str:
        if self.language == "powershell":
            return "is PowerShell"
        if self.inline or self.embedded_in:
            return ""
        if self.source.path.suffix in (".rb", ".pl", ".zsh"):
            return f"is a {self.source.path.suffix} file"
        program = shebang(self.source)
        if self.language == "sh" and program and (program == "zsh" or not language_run_by(program)):
            return f"is written for {program}"
        return ""

    @property
    def shell(self) -> "ShellOutline | None":
        return cast("ShellOutline | None", self._outline_if("sh"))

    @property
    def python(self) -> "PythonOutline | None":
        return cast("PythonOutline | None", self._outline_if("python"))

    @property
    def javascript(self) -> "JavaScriptOutline | None":
        return cast("JavaScriptOutline | None", self._outline_if("js"))

    def _outline_if(self, language: Language) -> Outline | None:
        if self.language == language and not self.outline.why_unparsed:
            return self.outline
        return None

    @cached_property
    def embedded(self) -> list["ScriptCode"]:
        """The programs that a shell script spells out and lets write to its stdout, such as `python3 -c CODE`."""
        if not self.shell:
            return []
        scripts = []
        for command in self.shell.programs[:_MAX_EMBEDDED]:
            assert command.program
            language, text = command.program
            code = blank_comments(text, language)
            embedding = Embedding(self, command.start)
            scripts.append(ScriptCode(self.source, language, code, self.inline, text, embedded_in=embedding))
        return scripts

    @cached_property
    def exits(self) -> list[Exit]:
        return sorted(self.outline.exits, key=attrgetter("start"))[:MAX_MATCHES]

    @cached_property
    def keys(self) -> list[Key]:
        """The keys that a hook's JSON answer may have."""
        keys = [key for key in self.outline.keys if key.name in _ANSWER_KEYS]
        return sorted(keys, key=attrgetter("start"))[:MAX_MATCHES]

    @cached_property
    def prints(self) -> list[Print]:
        """The statements that write to the hook's own streams, and so not those that feed a pipe or a file."""
        prints = [each for each in self.outline.prints if each.stream != "elsewhere"]
        return sorted(prints, key=attrgetter("start"))[:MAX_MATCHES]

    @cached_property
    def refusals(self) -> list[int]:
        """The offsets where it exits with 2, or builds an answer that refuses."""
        by_status = [each.start for each in self.exits_with(2)]
        by_answer = [key.owner.statement_start for key in self.keys if key.refuses]
        return by_status + by_answer

    @property
    def refuses(self) -> bool:
        return bool(self.refusals)

    def exits_with(self, status: int | None) -> list[Exit]:
        return [each for each in self.exits if each.status == status]

    @cached_property
    def reads(self) -> list[VariableRead]:
        """The first read of each environment variable that the script does not set itself."""
        found = find_variable_reads(self.code, self.language)
        return [VariableRead(each.name, each.has_fallback, self.span(each.start, each.end)) for each in found]


def scripts_named_in(code: str) -> list[str]:
    """Return the relative paths of the scripts that the code names. For `$DIR/lib/a.sh` that is `lib/a.sh`."""
    paths = []
    for suffix in _SCRIPT_SUFFIX.finditer(code):
        # The path is found backwards from its suffix, because a pattern for all of it is slow on long lines.
        text = code[max(0, suffix.end() - 200) : suffix.end()]
        before_path = text.rstrip(_PATH_CHARACTERS)
        path = text.removeprefix(before_path)
        if before_path.endswith("$"):
            _variable, _, path = path.partition("/")
        path = path.lstrip("/")
        if path:
            paths.append(path)
    return list(dict.fromkeys(paths))


@lru_cache(maxsize=256)
def file_script(source: Source, language: Language | None = None, *, imported: bool = False) -> ScriptCode | None:
    """Return None for a file that is no script. `language` counts only if the suffix and the `#!` line tell none."""
    program = shebang(source)
    language = SUFFIXES.get(source.path.suffix) or language_run_by(program) or language
    if program and not language:
        language = "sh"  # Ruby and Perl have the comments of sh
    if not language or source.unreadable or "\0" in source.text[:20]:
        return None
    code = blank_comments(source.text, language)
    if imported:
        code = _MAIN_BLOCK.sub("", code)
    return ScriptCode(source, language, code, text=source.text, imported=imported)


def inline_script(part: Value, language: Language) -> ScriptCode:
    """Read a string in a JSON or YAML file, such as a hook's command, as a script."""
    return ScriptCode(part.source, language, blank_comments(part.text, language), inline=part, text=part.text)


# The plugins of a marketplace, and the hooks of a plugin, often share their scripts, so these two are cached.
@lru_cache(maxsize=256)
def _read_outline(text: str, language: Language, imported: bool) -> Outline:
    if language == "python":
        from plugsmith.check.readers import python

        return python.read(text, imported=imported)
    if language == "js":
        from plugsmith.check.readers import javascript

        return javascript.read(text)
    from plugsmith.check.readers import shell

    return shell.read(text)


@lru_cache(maxsize=4096)
def _has_match(pattern: str, code: str) -> bool:
    return re.search(pattern, code, re.MULTILINE) is not None
