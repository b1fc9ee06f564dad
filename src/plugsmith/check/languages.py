"""Finds the language that an interpreter or a `#!` line stands for, and blanks the comments of a script."""

import re
from functools import lru_cache

from plugsmith.host.source import BOM, Source
from plugsmith.languages import Language

_INTERPRETERS: dict[Language, str] = {
    "sh": r"sh|bash|dash|zsh|ksh",
    "python": r"python[\d.]*|py",
    "js": r"node|bun|deno|tsx",
    "powershell": r"pwsh|powershell",
}
_SHEBANG = rf"""(?x)
    {BOM}? \#! [ \t]*
    (?: \S*/env [ \t]+ (?: -\S+ [ \t]+ )* )?    # /usr/bin/env, with its options
    (?P<program> \S+ )
"""

_ESCAPE_OR_STRING = r"""
      \\.
    | " (?: [^"\\\n] | \\. ){0,2000}+ "
    | ' (?: [^'\\\n] | \\. ){0,2000}+ '
"""
_TRIPLE_QUOTED = r"""
      "{3} (?s:.*?) (?: "{3} | \Z )
    | '{3} (?s:.*?) (?: '{3} | \Z )
"""
_SHELL_COMMENT = r"\# (?<!\S\#) .*"  # a `#` inside a word starts none
_DOCSTRING = rf"^ [ \t]*+ r? (?: {_TRIPLE_QUOTED} )"
_POWERSHELL_BLOCK_COMMENT = r"<\# (?s:.*?) (?: \#> | \Z )"
# Strings are matched too, so that a comment sign in one is stepped over.
_COMMENT_OR_STRING: dict[Language, str] = {
    "sh": rf"(?P<comment> {_SHELL_COMMENT} ) | {_ESCAPE_OR_STRING}",
    "python": rf"(?P<comment> \#[^\r\n]* | {_DOCSTRING} ) | {_TRIPLE_QUOTED} | {_ESCAPE_OR_STRING}",
    "powershell": rf"(?P<comment> {_POWERSHELL_BLOCK_COMMENT} | {_SHELL_COMMENT} ) | {_ESCAPE_OR_STRING}",
}


def language_run_by(program: str) -> Language | None:
    for language, names in _INTERPRETERS.items():
        if re.fullmatch(names, program):
            return language
    return None


def shebang(source: Source) -> str:
    """Return the name of the program in the file's `#!` line, or an empty string."""
    found = re.match(_SHEBANG, source.text[:200])
    if not found:
        return ""
    return found["program"].rpartition("/")[2]


@lru_cache(maxsize=64)
def blank_comments(text: str, language: Language) -> str:
    """Replace comments and docstrings by spaces, so that every offset and line number stays the same."""
    if language == "js":
        from plugsmith.check.readers.javascript_text import blank

        return blank(text).code
    return re.sub(_COMMENT_OR_STRING[language], _blank_if_comment, text, flags=re.VERBOSE | re.MULTILINE)


def _blank_if_comment(found: re.Match[str]) -> str:
    if found["comment"]:
        return re.sub(".", " ", found[0])
    return found[0]
