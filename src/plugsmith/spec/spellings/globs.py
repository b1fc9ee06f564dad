"""Patterns for paths."""

import re
from collections.abc import Iterable
from typing import Annotated

from plugsmith.spec.base import Pattern, Problem, checked_by
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

_PROJECT = re.compile(
    r"(?:\$\{(?:{0})\}|\$(?:env:)?(?:{0})|%(?:{0})%|\$\(pwd\))(?:/|$)".replace(
        "{0}", "CLAUDE_PROJECT_DIR|PWD|workspaceFolder"
    )
)
_HOME = re.compile(r"(?:\$\{(?:{0})\}|\$(?:env:)?(?:{0})|%(?:{0})%)(?:/|$)".replace("{0}", "HOME|USERPROFILE"))
# `$id.tsx` is a file's name in some frameworks, so only these count as variables.
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$\([^)]*\)|\$(?:env:\w+|[A-Z][A-Z_]+\b)|%[A-Z_]+%")
_REGEX = re.compile(r"^\^|\$$|\.[*+]\\\.|\.\+|\(\?|\([^)]*\||\{[^}]*\||[\])][+]|\\[dwsb](?:[+{]|\*\\\.)|\w/\.\*$")
_ENDS_LIKE_A_PATH = re.compile(r"[*/]$|\.[A-Za-z]\w*$")
_NAME_IN_BRACKETS = re.compile(r"\[(?=\[?(?:\.\.\.)?[A-Za-z_][\w=-]+\])")  # `[id]` and `[...slug]`


def read_globs(entries: Iterable[str]) -> list[str]:
    """The runtime's patterns for what was written. Where a spelling can be read in two ways, both are guarded."""
    patterns = []
    for entry in entries:
        for glob in split_globs(entry):
            patterns += [glob, *_other_readings(glob)]
        whole = as_typed(entry)
        if _may_be_one_name(whole):
            patterns += _read_one(whole)
    return list(dict.fromkeys(patterns))


def split_globs(entry: str) -> list[str]:
    """The plain reading of one value, which may hold several patterns."""
    globs = []
    for piece in split_at(",;|\n", as_typed(entry)):
        for word in _split_at_spaces(as_typed(piece)):
            globs += _read_one(word)
    if not globs:
        raise Problem(f"{entry:.80} names no path.", "Write a pattern such as migrations/**.")
    return globs


def _may_be_one_name(text: str) -> bool:
    """`Smith, John/**` may be one folder."""
    pieces = split_at(",", text)
    return len(pieces) > 1 and not _ENDS_LIKE_A_PATH.search(pieces[0]) and "\n" not in text


def _split_at_spaces(text: str) -> list[str]:
    """`db/** *.sql` is two patterns, and `My Documents/**` is one."""
    quoted = re.fullmatch(r"""(["'])([^"']+)\1""", text)
    if quoted:
        return [quoted[2]]
    words = split_at(" \t", text)
    if not any(_ENDS_LIKE_A_PATH.search(word.strip("\"'")) for word in words[:-1]):
        return [text]
    words = [word.strip("\"'") for word in words]
    if all(_ENDS_LIKE_A_PATH.search(word) for word in words) and all(map(_is_whole_pattern, words[:-1])):
        return words
    one_name = "[ ]".join(words)
    fix = f"For several, write a list: [{', '.join(map(repr, words)):.100}]. For one name, write {one_name:.100}"
    raise Problem(f"{text:.80} could be one name with a space, or several patterns.", fix)


def _is_whole_pattern(word: str) -> bool:
    """Unlike the first half of `* copy.md` or `Node.js Docs/`."""
    name = word.rpartition("/")[2]
    return word != "*" and (not name or "*" in name or not name[0].isupper())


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
    return alternatives(text)


def _refuse_other_notations(text: str) -> None:
    if text.startswith("!"):
        raise Problem(f"{text:.80} would be taken for a file's name.", "List what to leave alone under `except`.")
    if rule := re.fullmatch(r"(Read|Edit|Write)\((.+)\)", text):
        access = ", with `access: any`" if rule[1] == "Read" else ""
        raise Problem(f"{text:.80} is a permission rule.", f"Write the pattern alone: {rule[2]:.80}{access}.")
    if _REGEX.search(text):
        glob = re.sub(r"\.[*+]", "**" if text.rstrip("$").endswith((".*", ".+")) else "*", text.strip("^$"))
        glob = glob.replace("\\.", ".").translate(str.maketrans("(|)", "{,}"))
        fix = f"Write a glob, such as {glob:.80}. For names that start with a dot, write .?*"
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
    path = re.sub(r"(?<![^/])\[+(?:\.\.\.)?[A-Za-z_][\w=]+\]+(?=[./]|$)", _hide_brackets, glob.removeprefix("./"))
    path = re.sub(r"\[[!^][^\]]*\]", "?", path)
    path = re.sub(r"\[(.)[^\]]*\]", r"\1", path).replace("**/", "")
    path = re.sub(r"(?<=/)$|\*\*$|^$", "example.txt", path, count=1)
    return re.sub(r"\*+", "example", path).replace("?", "x").replace("\0", "[")


def _hide_brackets(name: re.Match[str]) -> str:
    """A folder such as `[id]` is meant literally."""
    return name[0].replace("[", "\0")


def refuse_excepting_all(patterns: list[str], exceptions: list[str]) -> None:
    if {"*", "**", "**/*"} & set(exceptions) or (patterns and set(patterns) <= set(exceptions)):
        raise Problem("the exceptions take in all that is guarded.", "Narrow them, or remove the guard.", "except")


Glob = Annotated[Pattern, checked_by(lambda text: read_globs([text]))]
