"""The rules of plugin-check on scripts that no interpreter takes."""

import ast
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from plugsmith.check.launch import MAX_COMMAND
from plugsmith.check.rule import Violation, rule
from plugsmith.check.script import ScriptCode, language_run_by
from plugsmith.check.subject import Subject
from plugsmith.host.source import BOM, Span
from plugsmith.runtime.shell.grammar import Parser
from plugsmith.runtime.shell.limits import Budget, TooLarge

TOPIC = "Scripts that no interpreter takes"

_OTHER_MODULES = {".mjs": r"^(?:const|let|var) [^=\n]{1,200}= (require)\(", ".cjs": r"^(import) .{0,200}\bfrom "}


@rule(
    "script-broken",
    "warning",
    title="A hook's script is empty or has a syntax error, or its command has.",
    effect="The hook does nothing, and a guard without `onFailure` passes every call.",
    fix="Correct or restore the script.",
)
def script_broken(subject: Subject) -> Iterator[Violation]:
    for launch in (handler.launch for handler in subject.handlers if handler.command):
        if launch.args is None and not launch.powershell and (what := _unclosed(launch.command)):
            yield Violation(launch.entry["command"].span, f"The command leaves {what} open.")
        for start in (each for each in launch.starts if each.inside and language_run_by(each.interpreter)):
            source = launch.source(start.inside or "")
            # bash takes a NUL byte below the first line, and PowerShell reads UTF-16.
            if source and "\0" in source.text.partition("\n")[0] and source.path.suffix != ".ps1":
                yield Violation(Span(source), "The script is not text, or is saved as UTF-16.", "Save it as UTF-8.")
        for script in launch.files[:1]:
            yield from _faults(script)


def _faults(script: ScriptCode) -> Iterator[Violation]:
    source, text = script.source, script.source.text
    if not script.code.strip():
        yield Violation(Span(source), "The script is empty.")
    elif script.language == "python" and (span := source.find("\0")):
        yield Violation(span, "Python does not run a file with a NUL byte.")
    elif script.language == "python" and (line := _syntax_error(text)):
        start = sum(len(row) + 1 for row in text.split("\n")[: line - 1])
        yield Violation(Span(source, min(start, len(text)), len(text)), "Python cannot compile this.")
    elif source.path.suffix in _OTHER_MODULES and not script.has(r"createRequire|\brequire ?="):
        for found in islice(script.matches(_OTHER_MODULES[source.path.suffix]), 1):
            yield Violation(script.span(*found.span(1)), f"A {source.path.suffix} file cannot use `{found[1]}`.")


@lru_cache(maxsize=256)
def _unclosed(text: str) -> str:
    """What the shell would still be waiting to see closed at the end."""
    if len(text) > MAX_COMMAND or "[[" in text:  # a pattern in there has rules of its own
        return ""
    parser = Parser(text.replace("\0", ""), Budget(len(text)))
    try:
        parser.script()
    except (TooLarge, RecursionError):
        return ""
    return parser.unclosed


@lru_cache(maxsize=64)
def _syntax_error(text: str) -> int | None:
    """The line of the first one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text.removeprefix(BOM))
    except SyntaxError as error:
        return None if "f-string" in error.msg else error.lineno  # a newer Python takes more of them
    except (ValueError, RecursionError, MemoryError):
        pass
    return None
