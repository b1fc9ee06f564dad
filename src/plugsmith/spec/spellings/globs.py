"""Reads patterns for paths into the globs that the runtime matches."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Annotated

from plugsmith.runtime.disk.path_patterns import covers
from plugsmith.runtime.disk.paths import absolute
from plugsmith.runtime.disk.places import Places
from plugsmith.spec.base import Pattern, Problem, checked_by, everything_excepted
from plugsmith.spec.spellings.glob_samples import fill_wildcards
from plugsmith.spec.spellings.path_lists import may_be_one_name, split_patterns
from plugsmith.spec.spellings.text import alternatives, as_typed, groups_as_braces


def _leading_variable(names: str) -> re.Pattern[str]:
    """Matches a first folder that is one of these variables, as any shell spells it."""
    spellings = (
        rf"\$\{{(?:{names})\}}",  # ${HOME}
        rf"\$(?:env:)?(?:{names})",  # $HOME and $env:HOME
        rf"%(?:{names})%",
    )
    return re.compile(f"(?:{'|'.join(spellings)})(?:/|$)")


_PROJECT = _leading_variable(r"CLAUDE_PROJECT_DIR|PWD|\(pwd\)|workspaceFolder")
_HOME = _leading_variable("HOME|USERPROFILE")
# `$id.tsx` is a file's name in some frameworks, so only these count as variables.
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\([^)]*\)|\$(?:env:\w+|[A-Z][A-Z_]+\b)|%[A-Z_]+%")
_REGEX_SIGNS = re.compile(
    r"""
    ^\^ | \$$                          # anchors
    | \.[*+]\\\. | \.\+                # any text, as in .*\.sql
    | \(\? | \([^)]*\| | \{[^}]*\|     # a group, or a choice with a bar
    | [\])][+]                         # a repeated class or group
    | \\[dwsb] (?: [+{] | \*\\\. )     # a repeated escape, unlike the folder in src\data
    """,
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"<[\w -]+>|…|(?<![^/])\.\.\.(?![^/])")
_NAME_IN_BRACKETS = re.compile(r"\[(?=\[?(?:\.\.\.)?[A-Za-z_][\w=-]*\])")  # `[id]`, `[...slug]`
_ROUTE_NAME = re.compile(r"(?<![^/])\[+(?:\.\.\.)?[A-Za-z_][\w=]*\]+(?=[./]|$)")
_CHOICE_IN_BRACKETS = re.compile(r"\[(\w+(?:[,|] ?\w+)+)\]")  # `*.[ts,js]`
# `.*sql` is a regular expression's way to say `*.sql`, whereas `.*rc` is a glob.
_SUFFIXES = "sql|py|go|rs|java|rb|php|tf|proto|tsx?|sh|md|csv|lock|pem"
_ANY_WITH_SUFFIX = re.compile(rf"(?<![^/])\.\*\.?({_SUFFIXES})$")
_ODD_NAME = "\u2400\u2401\u2402"  # only a wildcard matches it


def read_globs(entries: Iterable[str]) -> list[str]:
    """The globs for exceptions, which get fewer readings than guarded paths, so as to excuse less.

    An entry is not split where that is in doubt, and `.*sql` is not taken for `*.sql`.
    """
    patterns = []
    for entry in entries:
        for glob in _split(entry, split_if_unsure=False):
            patterns += [glob, *_other_readings(glob)]
        if may_be_one_name(entry):
            with contextlib.suppress(Problem):
                patterns += _read_pattern(as_typed(entry))
    return list(dict.fromkeys(patterns))


def guarded_globs(entries: Iterable[str]) -> list[str]:
    """The globs for guarded paths. Where a spelling can be read in two ways, both are guarded."""
    patterns = []
    for entry in entries:
        for glob in split_globs(entry):
            patterns += [glob, *_other_readings(glob)]
        # The entry may be valid as several patterns, and not as one name.
        with contextlib.suppress(Problem):
            patterns += read_globs([entry])
    return list(dict.fromkeys(patterns))


def split_globs(entry: str) -> list[str]:
    """The likeliest reading of one value, which may hold several patterns."""
    return [_ANY_WITH_SUFFIX.sub(r"**/*.\1", glob) for glob in _split(entry, split_if_unsure=True)]


def _split(entry: str, *, split_if_unsure: bool) -> list[str]:
    globs = []
    for pattern in split_patterns(entry, split_if_unsure=split_if_unsure):
        globs += _read_pattern(pattern)
    if not globs:
        raise Problem(f"{entry:.80} names no path.", "Write a pattern such as migrations/**.")
    return globs


def glob_remarks(entries: Iterable[str]) -> Iterator[str]:
    for entry in entries:
        for glob in split_globs(entry):
            found = re.search(r"(?<=\w/)\.\*", glob)
            if found:
                everything = glob[: found.start()] + "**"
                yield f"{glob} takes in only names that start with a dot. For all names, write {everything}"


def _read_pattern(text: str) -> list[str]:
    _refuse_other_notations(text)
    text = _with_forward_slashes(text)
    if _PROJECT.match(text):
        text = _PROJECT.sub("./", text, count=1)
    elif _HOME.match(text):
        text = _HOME.sub("~/", text, count=1)
    variable = _VARIABLE.search(text)
    if variable:
        fix = "Start at the project's top, or with ~/ for the home folder."
        raise Problem(f"{variable[0]} has no value in a path pattern.", fix)
    if re.search(r"[^/.]/\.\./", text):
        what = f"{text:.80} goes into a folder and out again."
        raise Problem(what, "Write the path without the `..`.")
    text = _CHOICE_IN_BRACKETS.sub(lambda found: groups_as_braces(f"({found[1]})"), text)
    return alternatives(text)


def _refuse_other_notations(text: str) -> None:
    """Refuse text that is clearly no glob, and would match no file."""
    if text.startswith("!"):
        fix = "List what to leave alone under `except`."
        raise Problem(f"{text:.80} would be taken for a file's name.", fix)
    rule = re.fullmatch(r"(?P<tool>Read|Edit|Write)\((?P<path>.+)\)", text)
    if rule:
        access = ", with `access: any`" if rule["tool"] == "Read" else ""
        fix = f"Write the pattern alone: {rule['path']:.80}{access}."
        raise Problem(f"{text:.80} is a permission rule.", fix)
    if _REGEX_SIGNS.search(text):
        fix = f"Write a glob, such as {_regex_as_glob(text):.80}."
        raise Problem(f"{text:.80} looks like a regular expression, and paths are globs.", fix)
    placeholder = _PLACEHOLDER.search(text)
    if placeholder:
        fix = "Write * for any name, or ** for any path."
        raise Problem(f"{placeholder[0]} would be taken for a file's name.", fix)
    if re.match(r"\w\w+://", text):
        fix = "Write a path from the project's top, such as migrations/**."
        raise Problem(f"{text:.80} is an address.", fix)


def _regex_as_glob(regex: str) -> str:
    """For a message: `^db/.*` gives `db/**`."""
    regex = regex.strip("^$")
    wildcard = "**" if regex.endswith((".*", ".+")) else "*"
    glob = re.sub(r"\.[*+]", wildcard, regex).replace("\\.", ".")
    return groups_as_braces(glob)


def _with_forward_slashes(text: str) -> str:
    """A backslash is Windows' separator, unless the rest of the text shows that it is an escape."""
    has_escapes = "/" in text or re.search(r"\\[]) ,]|\*\\\.\w+$", text)
    if has_escapes:
        text = re.sub(r"\\([][(){} ,.#!$*?])", _unescape, text)
    return text.replace("\\", "/")


def _unescape(escape: re.Match[str]) -> str:
    return f"[{escape[1]}]" if escape[1] in "[*?" else escape[1]


def _other_readings(glob: str) -> list[str]:
    """The other things that the glob may have been meant to say."""
    readings = []
    if _NAME_IN_BRACKETS.search(glob):  # a folder of a web framework's routes
        readings.append(_NAME_IN_BRACKETS.sub("[[]", glob))
    if re.search(r"/\*\*[^/*]", glob):  # `src/**.sql` is meant for any depth
        readings.append(re.sub(r"/\*\*(?=[^/*])", "/**/*", glob))
    if glob.startswith("@"):  # a mention in a chat, or a package's scope
        readings.append(glob[1:])
    return readings


def example_path(glob: str) -> str:
    """A path that someone could really write, and that the glob matches."""
    path = glob.removeprefix("./").replace("**/", "")
    path = re.sub(r"(?<=/)$|\*\*$|^$", "example.txt", path, count=1)
    # A name such as `[id]` is meant literally, so hide its bracket while wildcards are filled in.
    path = _ROUTE_NAME.sub(lambda name: name[0].replace("[", "\0"), path)
    return fill_wildcards(path).replace("\0", "[")


def refuse_excepting_all(patterns: list[str], exceptions: list[str]) -> None:
    if exceptions and all(_is_covered(pattern, exceptions) for pattern in patterns):
        raise everything_excepted()


def _is_covered(pattern: str, exceptions: list[str]) -> bool:
    """Whether the exceptions match every path that the pattern does.

    Its wildcards are filled with a name so odd that only an equally wide wildcard can match it.
    """
    if pattern in exceptions:
        return True
    places = Places("/plugsmith-examples/project", {"HOME": "/plugsmith-examples/home"})
    if "/" not in pattern.rstrip("/"):
        pattern = f"**/{pattern}"
    pattern = re.sub(r"/$", "/**", pattern)
    for depth in (0, 1, 3):
        path = pattern.replace("**/", f"{_ODD_NAME}/" * depth)
        path = re.sub(r"\[[^\]]*\]|\?", _ODD_NAME[0], path)
        path = re.sub(r"\*+", _ODD_NAME, path)
        if not covers(exceptions, absolute(places.project, places.expand_home(path)), places):
            return False
    return True


Glob = Annotated[Pattern, checked_by(split_globs)]
ExceptedGlob = Annotated[Pattern, checked_by(lambda text: read_globs([text]))]
