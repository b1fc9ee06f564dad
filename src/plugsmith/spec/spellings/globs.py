"""Patterns for paths."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Annotated

from plugsmith.runtime.disk.path_patterns import covers
from plugsmith.runtime.disk.paths import absolute
from plugsmith.runtime.disk.places import Places
from plugsmith.spec.base import Pattern, Problem, checked_by
from plugsmith.spec.spellings.path_lists import may_be_one_name, split_patterns
from plugsmith.spec.spellings.text import alternatives, as_typed

_PROJECT = re.compile(
    r"(?:\$\{(?:{0})\}|\$(?:env:)?(?:{0})|%(?:{0})%|\$\(pwd\))(?:/|$)".replace(
        "{0}", "CLAUDE_PROJECT_DIR|PWD|workspaceFolder"
    )
)
_HOME = re.compile(r"(?:\$\{(?:{0})\}|\$(?:env:)?(?:{0})|%(?:{0})%)(?:/|$)".replace("{0}", "HOME|USERPROFILE"))
# `$id.tsx` is a file's name in some frameworks, so only these count as variables.
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\([^)]*\)|\$(?:env:\w+|[A-Z][A-Z_]+\b)|%[A-Z_]+%")
_REGEX = re.compile(r"^\^|\$$|\.[*+]\\\.|\.\+|\(\?|\([^)]*\||\{[^}]*\||[\])][+]|\\[dwsb](?:[+{]|\*\\\.)")
_NAME_IN_BRACKETS = re.compile(r"\[(?=\[?(?:\.\.\.)?[A-Za-z_][\w=-]*\])")  # `[id]` and `[...slug]`
_CHOICE_IN_BRACKETS = re.compile(r"\[(\w+(?:[,|] ?\w+)+)\]")  # `*.[ts,js]`
# `.*sql` is a regular expression's way to say `*.sql`, whereas `.*rc` is a glob.
_ANY_WITH_SUFFIX = re.compile(r"(?<![^/])\.\*\.?(sql|py|go|rs|java|rb|php|tf|proto|tsx?|sh|md|csv|lock|pem)$")
_ODD_NAME = "\u2400\u2401\u2402"  # only a wildcard matches it


def read_globs(entries: Iterable[str]) -> list[str]:
    """The runtime's patterns for what was written, without a guess. An exception must not excuse more than it says."""
    patterns = []
    for entry in entries:
        for glob in _split(entry, in_doubt=False):
            patterns += [glob, *_other_readings(glob)]
        if may_be_one_name(entry):
            with contextlib.suppress(Problem):
                patterns += _read_one(as_typed(entry))
    return list(dict.fromkeys(patterns))


def guarded_globs(entries: Iterable[str]) -> list[str]:
    """Where a spelling can be read in two ways, both are guarded."""
    patterns = []
    for entry in entries:
        for glob in split_globs(entry):
            patterns += [glob, *_other_readings(glob)]
        with contextlib.suppress(Problem):  # what is clear in pieces need not be as one name
            patterns += read_globs([entry])
    return list(dict.fromkeys(patterns))


def split_globs(entry: str) -> list[str]:
    """The likeliest reading of one value, which may hold several patterns."""
    return [_ANY_WITH_SUFFIX.sub(r"**/*.\1", glob) for glob in _split(entry, in_doubt=True)]


def _split(entry: str, *, in_doubt: bool) -> list[str]:
    globs = [glob for pattern in split_patterns(entry, in_doubt=in_doubt) for glob in _read_one(pattern)]
    if not globs:
        raise Problem(f"{entry:.80} names no path.", "Write a pattern such as migrations/**.")
    return globs


def glob_remarks(entries: Iterable[str]) -> Iterator[str]:
    for glob in (glob for entry in entries for glob in split_globs(entry)):
        if found := re.search(r"(?<=\w/)\.\*", glob):
            everything = glob[: found.start()] + "**"
            yield f"{glob} takes in only names that start with a dot. For all names, write {everything}"


def _read_one(text: str) -> list[str]:
    _refuse_other_notations(text)
    text = _with_forward_slashes(text)
    if found := _PROJECT.match(text):
        text = "./" + text[found.end() :]
    elif found := _HOME.match(text):
        text = "~/" + text[found.end() :]
    if variable := _VARIABLE.search(text):
        fix = "Start at the project's top, or with ~/ for the home folder."
        raise Problem(f"{variable[0]} has no value in a path pattern.", fix)
    if re.search(r"[^/.]/\.\./", text):
        raise Problem(f"{text:.80} goes into a folder and out again.", "Write the path without the `..`.")
    return alternatives(_CHOICE_IN_BRACKETS.sub(lambda found: "{" + found[1].replace("|", ",") + "}", text))


def _refuse_other_notations(text: str) -> None:
    if text.startswith("!"):
        raise Problem(f"{text:.80} would be taken for a file's name.", "List what to leave alone under `except`.")
    if rule := re.fullmatch(r"(Read|Edit|Write)\((.+)\)", text):
        access = ", with `access: any`" if rule[1] == "Read" else ""
        raise Problem(f"{text:.80} is a permission rule.", f"Write the pattern alone: {rule[2]:.80}{access}.")
    if _REGEX.search(text):
        glob = re.sub(r"\.[*+]", "**" if text.rstrip("$").endswith((".*", ".+")) else "*", text.strip("^$"))
        glob = glob.replace("\\.", ".").translate(str.maketrans("(|)", "{,}"))
        fix = f"Write a glob, such as {glob:.80}."
        raise Problem(f"{text:.80} looks like a regular expression, and paths are globs.", fix)
    if placeholder := re.search(r"<[\w -]+>|…|(?<![^/])\.\.\.(?![^/])", text):
        raise Problem(
            f"{placeholder[0]} would be taken for a file's name.", "Write * for any name, or ** for any path."
        )
    if re.match(r"\w\w+://", text):
        raise Problem(f"{text:.80} is an address.", "Write a path from the project's top, such as migrations/**.")


def _with_forward_slashes(text: str) -> str:
    """A backslash is an escape where a slash or an escaped bracket shows that, and else Windows' separator."""
    if "/" in text or re.search(r"\\[]) ,]|\*\\\.\w+$", text):
        text = re.sub(r"\\([][(){} ,.#!$*?])", _literal, text)
    return text.replace("\\", "/")


def _literal(escape: re.Match[str]) -> str:
    return f"[{escape[1]}]" if escape[1] in "[*?" else escape[1]


def _other_readings(glob: str) -> list[str]:
    readings = []
    if _NAME_IN_BRACKETS.search(glob):
        readings.append(_NAME_IN_BRACKETS.sub("[[]", glob))
    if re.search(r"/\*\*[^/*]", glob):  # `src/**.sql` is meant for any depth
        readings.append(re.sub(r"/\*\*(?=[^/*])", "/**/*", glob))
    if glob.startswith("@"):  # a mention in a chat, or a package's scope
        readings.append(glob[1:])
    return readings


def example_path(glob: str) -> str:
    """A path that someone could really write, and that the glob matches."""
    path = re.sub(r"(?<![^/])\[+(?:\.\.\.)?[A-Za-z_][\w=]*\]+(?=[./]|$)", _hide_brackets, glob.removeprefix("./"))
    path = re.sub(r"\[[!^][^\]]*\]", "?", path)
    path = re.sub(r"\[(.)[^\]]*\]", r"\1", path).replace("**/", "")
    path = re.sub(r"(?<=/)$|\*\*$|^$", "example.txt", path, count=1)
    return re.sub(r"\*+", "example", path).replace("?", "x").replace("\0", "[")


def _hide_brackets(name: re.Match[str]) -> str:
    """A folder such as `[id]` is meant literally."""
    return name[0].replace("[", "\0")


def refuse_excepting_all(patterns: list[str], exceptions: list[str]) -> None:
    if exceptions and all(pattern in exceptions or _is_covered(pattern, exceptions) for pattern in patterns):
        raise Problem("the exceptions take in all that is guarded.", "Narrow them, or remove the guard.", "except")


def _is_covered(pattern: str, exceptions: list[str]) -> bool:
    """Whether the exceptions take in paths of the pattern that they can only match by being as wide as it is."""
    places = Places("/plugsmith-examples/project", {"HOME": "/plugsmith-examples/home"})
    if "/" not in pattern.rstrip("/"):
        pattern = f"**/{pattern}"
    pattern = re.sub(r"/$", "/**", pattern)
    for depth in (0, 1, 3):
        path = pattern.replace("**/", f"{_ODD_NAME}/" * depth)
        path = re.sub(r"\*+", _ODD_NAME, re.sub(r"\[[^\]]*\]|\?", _ODD_NAME[0], path))
        if not covers(exceptions, absolute(places.project, places.expand_home(path)), places):
            return False
    return True


Glob = Annotated[Pattern, checked_by(split_globs)]
ExceptedGlob = Annotated[Pattern, checked_by(lambda text: read_globs([text]))]
