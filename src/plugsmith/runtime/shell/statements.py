"""The statements that a client, such as psql or mongosh, is given as arguments or as its input."""

from __future__ import annotations

import re

from .command import Command
from .state import CallState

_BLOCK = r"\bdo\s+\$\w*\$"  # PostgreSQL runs the text of `DO $$ … $$`, so that is no literal
_LITERAL = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\bas\s+(?P<tag>\$\w*\$).*?(?:(?P=tag)|\Z)"""
_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)|^[ \t]*(?://|#)[^\n]*"
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL


def has_statement(patterns: list[str], command: Command, state: CallState) -> bool:
    """Whether one of the regular expressions is found in a statement. ^ holds on each of its lines."""
    statements = {statement for text in _texts(command, state) for statement in _statements(text)}
    return any(re.search(pattern, statement, _FLAGS) for pattern in patterns for statement in statements)


def _texts(command: Command, state: CallState) -> list[str]:
    texts = [command.stdin or ""]
    for arg in command.args:
        value = re.sub(r"\A(?:--[\w-]+=|-[A-Za-z])", "", arg)  # `--execute=TEXT` and `-eTEXT`
        if re.search(r"[\s(.]", value):  # a single word is a name, as in `redis-cli get flushall`
            texts.append(value)
        texts.append(state.written_to(value, command.scope))
    return texts


def _statements(text: str) -> list[str]:
    """Without comments, indentation and empty lines, and with every quoted text emptied."""
    code = re.sub(f"(?P<block>{_BLOCK})|(?P<literal>{_LITERAL})|{_COMMENT}", _emptied, text, flags=_FLAGS)
    statements = []
    for statement in code.split(";"):
        lines = [line.strip() for line in statement.splitlines()]
        statements.append("\n".join(filter(None, lines)))
    return statements


def _emptied(found: re.Match[str]) -> str:
    if found["block"]:
        return ";"
    return "''" if found["literal"] else " "
