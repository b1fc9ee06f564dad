"""Searches the statements that a database client, such as psql, gets as arguments or input."""

from __future__ import annotations

import re

from .command import Command
from .state import CallState

_NOT_CODE = re.compile(
    r"""
    (?P<block> \bdo\s+\$\w*\$ )  # PostgreSQL runs the text of `DO $$ … $$`, so that is no literal
    | (?P<literal>
        '(?:[^'\\]|\\.)*'
        | "(?:[^"\\]|\\.)*"
        | `[^`]*`
        | \bas\s+ (?P<tag>\$\w*\$) .*? (?:(?P=tag)|\Z)  # the body of a function
    )
    | --[^\n]*                   # comments of SQL
    | /\*.*?(?:\*/|\Z)
    | ^[ \t]*(?://|\#)[^\n]*     # comments of JavaScript and MySQL
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL


def has_statement(patterns: list[str], command: Command, state: CallState) -> bool:
    """Whether one of the regular expressions is found in a statement.

    `^` matches at the start of each line.
    """
    statements = set()
    for text in _possible_code(command, state):
        statements.update(_split_statements(text))
    for pattern in patterns:
        for statement in statements:
            if re.search(pattern, statement, _FLAGS):
                return True
    return False


def _possible_code(command: Command, state: CallState) -> list[str]:
    texts = [command.stdin or ""]
    for arg in command.args:
        value = re.sub(r"\A(?:--[\w-]+=|-[A-Za-z])", "", arg)  # `--execute=TEXT` and `-eTEXT`
        if re.search(r"[\s(.]", value):  # a single word is a name, as in `redis-cli get flushall`
            texts.append(value)
        texts.append(state.written_to(value, command.scope))
    return texts


def _split_statements(text: str) -> list[str]:
    """Split code at `;`.

    Comments, indentation and empty lines are dropped, and quoted texts are emptied.
    """
    code = _NOT_CODE.sub(_replacement, text)
    statements = []
    for statement in code.split(";"):
        lines = [line.strip() for line in statement.splitlines()]
        statements.append("\n".join(filter(None, lines)))
    return statements


def _replacement(found: re.Match[str]) -> str:
    if found["block"]:
        return ";"
    if found["literal"]:
        return "''"
    return " "
