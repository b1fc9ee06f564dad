"""The rules of plugin-check on scripts that work on their author's machine only."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from plugsmith.check.handler import Handler
from plugsmith.check.rule import Severity, Violation, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import Command

TOPIC = "Scripts that work on some machines only"

_CHOOSES_PYTHON = r"version_info|\bpython3\.1\d|\b(?:uvx?|pipx|poetry|pixi|conda) |venv"
_TELLS_SYSTEMS_APART = r"\buname\b|OSTYPE|BASH_VERSINFO"
# For each program, the words that only one system's build of it takes, and the system that lacks them.
_ONE_SYSTEM = {
    "grep": [(r"-[a-zA-Z]*P[a-zA-Z]*|--perl-regexp", "macOS")],
    "date": [(r"-d|--date(?:=.*)?", "macOS"), (r"-j|-v[-+]\w+", "Linux")],
    "stat": [(r"-c.*|--format.*|--printf.*", "macOS"), (r"-f.*", "Linux")],
    "find": [(r"-printf|-regextype", "macOS")],
    "xargs": [(r"-d.*", "macOS")],
    "realpath": [(r"-m|--relative-to.*", "macOS")],
    "readlink": [(r"-[em]", "macOS")],
    "du": [(r"-s?b", "macOS")],
    "declare": [(r"-[a-z]*[An][a-z]*", "macOS")],
    "local": [(r"-[a-z]*[An][a-z]*", "macOS")],
}
_NOT_ON_MACOS = ("timeout", "tac", "flock", "mapfile", "readarray")
_CONVERTS = r"URL(?:ToPath)?\(|basename|split\("
_URL_AS_PATH = r"new URL\([^()\n]{0,80}import\.meta\.url\)\.pathname"


@rule(
    "python-too-new",
    "warning",
    title="A hook needs a newer Python than the plain `python3` of many machines.",
    effect="macOS comes with Python 3.9, where the hook crashes, and a guard without `onFailure` then passes all.",
    fix="Keep to Python 3.9. For `|` in annotations, add `from __future__ import annotations`.",
)
def python_too_new(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        scripts = [each for each in handler.scripts if each.python and not each.outline.syntax_error]
        first_lines = "".join(each.text[:80] for each in scripts)
        if not scripts or handler.has(_CHOOSES_PYTHON) or re.search(_CHOOSES_PYTHON, first_lines):
            continue
        from plugsmith.check.readers.versions import find_newer_features

        for script in scripts:
            assert script.python
            for flaw in islice(find_newer_features(script.python), 1):
                yield Violation(script.span(flaw.offset, flaw.offset + 1), flaw.what)


@rule(
    "shell-not-portable",
    "warning",
    title="A shell hook uses a program or an option that macOS or Linux lacks, with nothing to fall back on.",
    effect="The command fails there. Where it is a guard's test, the guard passes every call.",
    fix="Use a form that both have, such as grep -E for grep -P, or try one and then the other. macOS has bash 3.2.",
)
def shell_not_portable(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script in (each for each in handler.scripts if each.shell and not each.has(_TELLS_SYSTEMS_APART)):
            yield from islice(_unportable(handler, script), 1)


def _unportable(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    shell = script.shell
    assert shell
    lacks = {command: lacked for command in shell.commands if (lacked := _lacked(command))}
    forms = {(command.name, system) for command, (_, system) in lacks.items()}
    looked_for = {word for each in shell.commands_named("command", "which", "type", "hash") for word in each.words}
    provided_for = looked_for | {block.head for block in shell.blocks if block.kind == "function"}
    for command, (form, system) in lacks.items():
        has_both_forms = {(command.name, "macOS"), (command.name, "Linux")} <= forms
        fallback = script.code[slice(*command.context.on_failure)] if command.context.on_failure else ""
        is_test = command.name == "grep"  # its failure reads as "no match", and is no sign to try another way
        tries_again = re.search(rf"\b(?:{command.name}|cat|python3?|perl|sed)\b", fallback) and not is_test
        if has_both_forms or tries_again or command.name in provided_for:
            continue
        if not _is_reached(handler, script, command.start):
            continue
        level: Severity = "note" if fallback and not (is_test and handler.is_guard) else "warning"
        yield Violation(script.span(command.start, command.end), f"{system} has no `{form}`.", severity=level)
    for variable, start in shell.variables:
        changes_case = variable.operator == "other" and variable.operand[0].text in (",,", "^^", ",", "^")
        if changes_case and _is_reached(handler, script, start):
            form = f"${{{variable.text}{variable.operand[0].text}}}"
            yield Violation(script.span(start, start + 1), f"The bash of macOS has no `{form}`.")


def _is_reached(handler: Handler, script: ScriptCode, offset: int) -> bool:
    """In one of the hook's programs, or in what they use of a file that they source."""
    if script in handler.programs:
        return True
    sourced = (each.shell.commands_named("source", ".") for each in handler.programs if each.shell)
    names = {word.rpartition("/")[2] for commands in sourced for each in commands for word in each.operands}
    return script.source.path.name in names and handler.may_reach(script, offset)


def _lacked(command: "Command") -> tuple[str, str] | None:
    """The form that one system lacks, and that system."""
    if command.name in _NOT_ON_MACOS:
        return command.name, "macOS"
    for flag, following in pairwise(command.words) if command.name == "sed" else ():
        if re.fullmatch(r"-[Enr]*i|--in-place", flag):
            return ("sed -i ''", "Linux") if following == "" else ("sed -i SCRIPT", "macOS")
    if command.name == "head" and re.search(r" -[nc] ?-\d", " ".join(command.words)):
        return "head -n -NUMBER", "macOS"
    for pattern, system in _ONE_SYSTEM.get(command.name, ()):
        for word in (each for each in command.words[1:] if re.fullmatch(pattern, each)):
            return f"{command.name} {word[:14]}", system
    return None


@rule(
    "url-taken-for-path",
    "warning",
    title="A Node script treats `import.meta.url` as a plain path.",
    effect="A URL escapes spaces and non-ASCII letters. In a folder with those, and on Windows, the hook fails.",
    fix="Convert with fileURLToPath or pathToFileURL, from node:url.",
)
def url_taken_for_path(subject: Subject) -> Iterator[Violation]:
    for script in (script for handler in subject.handlers for script in handler.programs if script.javascript):
        if script.has(r"fileURLToPath\(import\.meta\.url\) ?===|pathToFileURL\(process|decodeURI"):
            continue
        for found in script.matches(r"import\.meta\.url"):
            line = script.before(found.start(), 0) + script.code[found.end() : found.end() + 200].partition("\n")[0]
            if "process.argv[1]" in line and not re.search(_CONVERTS, line):
                yield Violation(script.span(*found.span()), "Where the two spellings differ, the hook does nothing.")
        for found in script.matches(_URL_AS_PATH):
            yield Violation(script.span(*found.span()), "This path keeps the URL's escapes, such as %20.")
