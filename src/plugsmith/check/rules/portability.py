"""Rules on scripts that work on their author's system, and fail on another."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, note_if, rule
from plugsmith.check.rules.scope import programs_of, shell_commands
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import ShellOutline, SimpleCommand

TOPIC = "Scripts that work on some machines only"

_CHOOSES_PYTHON = r"version_info|\bpython3\.1\d|\b(?:uvx?|pipx|poetry|pixi|conda) |venv"
_TELLS_SYSTEMS_APART = r"\buname\b|OSTYPE|BASH_VERSINFO"
_PROGRAMS_NOT_ON_MACOS = ("timeout", "tac", "flock", "mapfile", "readarray")
# For each program, the options that a system's build of it lacks.
_MISSING_OPTIONS = {
    "grep": {"macOS": r"-[a-zA-Z]*P[a-zA-Z]*|--perl-regexp"},
    "date": {"macOS": r"-d|--date(?:=.*)?", "Linux": r"-j|-v[-+]\w+"},
    "stat": {"macOS": r"-c.*|--format.*|--printf.*", "Linux": r"-f.*"},
    "find": {"macOS": r"-printf|-regextype"},
    "xargs": {"macOS": r"-d.*"},
    "realpath": {"macOS": r"-m|--relative-to.*"},
    "readlink": {"macOS": r"-[em]"},
    "du": {"macOS": r"-s?b"},
    "declare": {"macOS": r"-[a-z]*[An][a-z]*"},
    "local": {"macOS": r"-[a-z]*[An][a-z]*"},
}
_COMPARES_URL_PROPERLY = r"fileURLToPath\(import\.meta\.url\) ?===|pathToFileURL\(process|decodeURI"
_CONVERTS_URL = r"URL(?:ToPath)?\(|basename|split\("
_PATHNAME_OF_URL = r"new URL\([^()\n]{0,80}import\.meta\.url\)\.pathname"


@rule(
    "python-too-new",
    "warning",
    title="A hook needs a newer Python than 3.9.",
    effect="macOS ships 3.9. The hook crashes there, so a guard without `onFailure` passes every call.",
    fix="Keep to Python 3.9. For `|` in annotations, add `from __future__ import annotations`.",
)
def python_too_new(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        scripts = [script for script in handler.scripts if script.python]
        shebangs = "".join(script.text[:80] for script in scripts)  # `has` skips comments
        if scripts and not handler.has(_CHOOSES_PYTHON) and not re.search(_CHOOSES_PYTHON, shebangs):
            for script in scripts:
                yield from islice(_newer_features(script), 1)


def _newer_features(script: ScriptCode) -> Iterator[Violation]:
    # Imported late, so that a plugin without Python does not wait for it.
    from plugsmith.check.readers.versions import find_newer_features

    if script.python and not script.outline.syntax_error:
        for feature in find_newer_features(script.python):
            yield Violation(script.span(feature.offset, feature.offset + 1), feature.what)


@rule(
    "shell-not-portable",
    "warning",
    title="A shell hook uses a program or an option that macOS or Linux lacks, with no fallback.",
    effect="The command fails there. If it is a guard's test, the guard passes every call.",
    fix="Use a form that both have, such as `grep -E` for `grep -P`, or try both. macOS has bash 3.2.",
)
def shell_not_portable(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for script in handler.scripts:
            if script.shell and not script.has(_TELLS_SYSTEMS_APART):
                commands = _unportable_commands(handler, script, script.shell)
                expansions = _case_changing_expansions(handler, script, script.shell)
                yield from islice(chain(commands, expansions), 1)


class _Unportable(NamedTuple):
    form: str  # grep -P
    missing_on: str  # macOS


def _unportable_commands(handler: Handler, script: ScriptCode, shell: "ShellOutline") -> Iterator[Violation]:
    provided_for = _programs_provided_for(shell)
    for command in shell.commands:
        unportable = _unportable_form(command)
        if not unportable or command.name in provided_for:
            continue
        fallback = ""
        if command.context.on_failure:
            start, end = command.context.on_failure
            fallback = script.code[start:end]
        # A failure of grep reads as "no match", so what follows it is no second attempt.
        is_grep = command.name == "grep"
        tries_again = re.search(rf"\b(?:{command.name}|cat|python3?|perl|sed)\b", fallback)
        if (tries_again and not is_grep) or not _may_run(handler, script, command.start):
            continue
        severity = note_if(bool(fallback) and not (is_grep and handler.is_guard))
        what = f"{unportable.missing_on} has no `{unportable.form}`."
        yield Violation(script.span(command.start, command.end), what, severity=severity)


def _programs_provided_for(shell: "ShellOutline") -> set[str]:
    """The programs that the script looks for, defines itself, or calls in both systems' forms."""
    lookups = shell.commands_named("command", "which", "type", "hash")
    looked_for = {word for lookup in lookups for word in lookup.words}
    defined = {block.head for block in shell.blocks if block.kind == "function"}
    missing: dict[str, set[str]] = {"macOS": set(), "Linux": set()}
    for command in shell.commands:
        unportable = _unportable_form(command)
        if unportable:
            missing[unportable.missing_on].add(command.name)
    return looked_for | defined | (missing["macOS"] & missing["Linux"])


def _unportable_form(command: "SimpleCommand") -> _Unportable | None:
    if command.name in _PROGRAMS_NOT_ON_MACOS:
        return _Unportable(command.name, "macOS")
    if command.name == "sed":
        return _unportable_sed(command)
    if command.name == "head" and re.search(r" -[nc] ?-\d", " ".join(command.words)):
        return _Unportable("head -n -NUMBER", "macOS")
    for system, pattern in _MISSING_OPTIONS.get(command.name, {}).items():
        for option in _options_of(command):
            if re.fullmatch(pattern, option):
                return _Unportable(f"{command.name} {option[:14]}", system)
    return None


def _options_of(command: "SimpleCommand") -> Iterator[str]:
    """The words that may be options. In `grep -e -P` and `grep -- -P`, `-P` is the text to find."""
    for previous, word in pairwise(command.words):
        if word == "--":
            return
        is_pattern = command.name == "grep" and re.fullmatch(r"-[a-zA-Z]*e|--regexp", previous)
        if not is_pattern:
            yield word


def _unportable_sed(command: "SimpleCommand") -> _Unportable | None:
    """On macOS `-i` needs a suffix as the next word, and on Linux it must not have one."""
    for option, next_word in pairwise(command.words):
        if re.fullmatch(r"-[Enr]*i|--in-place", option):
            if next_word == "":
                return _Unportable("sed -i ''", "Linux")
            return _Unportable("sed -i SCRIPT", "macOS")
    return None


def _case_changing_expansions(handler: Handler, script: ScriptCode, shell: "ShellOutline") -> Iterator[Violation]:
    """Finds `${name,,}` and its like, which bash has only from version 4."""
    for variable, start in shell.variables:
        if variable.operator != "other":
            continue
        operator = variable.operand[0].text
        if operator in (",,", "^^", ",", "^") and _may_run(handler, script, start):
            what = f"The bash of macOS has no `${{{variable.text}{operator}}}`."
            yield Violation(script.span(start, start + 1), what)


def _may_run(handler: Handler, script: ScriptCode, offset: int) -> bool:
    """Whether the place is in one of the hook's programs, or in sourced code that they use."""
    if script in handler.programs:
        return True
    sourced = []
    for program in handler.programs:
        for command in shell_commands(program):
            if command.name in ("source", "."):
                sourced += [path.rpartition("/")[2] for path in command.operands]
    return script.source.path.name in sourced and handler.may_reach(script, offset)


@rule(
    "url-taken-for-path",
    "warning",
    title="A Node script treats `import.meta.url` as a plain path.",
    effect="The hook fails on Windows, and in a folder with spaces or non-ASCII letters in its path.",
    fix="Convert it with `fileURLToPath` or `pathToFileURL`, from `node:url`.",
)
def url_taken_for_path(subject: Subject) -> Iterator[Violation]:
    for script in programs_of(subject.handlers):
        if not script.javascript or script.has(_COMPARES_URL_PROPERLY):
            continue
        for found in script.matches(r"import\.meta\.url"):
            rest_of_line = script.code[found.end() : found.end() + 200].partition("\n")[0]
            line = script.before(found.start(), 0) + rest_of_line
            if "process.argv[1]" in line and not re.search(_CONVERTS_URL, line):
                what = "Where the URL and the path differ, the hook does nothing."
                yield Violation(script.span(*found.span()), what)
        for found in script.matches(_PATHNAME_OF_URL):
            what = "This path keeps the URL's escapes, such as %20."
            yield Violation(script.span(*found.span()), what)
