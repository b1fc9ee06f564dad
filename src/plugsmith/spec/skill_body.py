"""Checks a new skill's text for a `$1` that the host would replace, and for its `!` commands."""

import re
from collections.abc import Iterator, Sequence

from plugsmith.host.skill_text import (
    is_approved,
    positionals_in_code,
    shell_texts,
    simple_commands,
    without_redirections,
)
from plugsmith.spec.base import Problem

# The host fills these in both in the command and in the rule, so an exact rule still matches.
_FIXED_VARIABLE = re.compile(r"\$\{CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR)\}")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
# An exact rule does not let these through: a compound command, a comment, or output to a file.
_SHELL_SYNTAX = re.compile(
    r"""
    ^(?: if|then|else|elif|fi|for|while|until|do|done|case|esac | [{}!] ) (?!\S)
    | \s\#
    | >
    """,
    re.VERBOSE,
)
_USE_A_SCRIPT = 'put the command into a script, and write !`sh "${CLAUDE_SKILL_DIR}/scripts/NAME.sh"`'


def refuse_shell_parameters(body: str) -> None:
    """In code, `$1` could be meant for the shell or for the skill. Each has a clear spelling."""
    for _, found in positionals_in_code(body):
        number = found[1]
        raise Problem(
            f"Claude Code would replace ${number} in the skill's code with a word of the request.",
            f"Write ${{{number}}} for a shell or $({number}) for awk. "
            f"For a word of the request write $ARGUMENTS[{number}]; the first is $ARGUMENTS[0].",
        )


def missing_rules(body: str, approved: Sequence[str]) -> list[str]:
    """The permission rules that the `!` commands still need. Without them the skill fails to load.

    Each rule allows one exact command. A command that varies needs a wider rule, which only the
    author may give, so it raises a `Problem`.
    """
    rules: list[str] = []
    for line in _command_lines(body):
        if f"Bash({line})" in approved:
            continue
        for command in simple_commands(line):
            if not is_approved(command, approved):
                rules.append(_exact_rule(command))
    return list(dict.fromkeys(rules))


def _exact_rule(command: str) -> str:
    what = f"the skill would fail to load, because no permission rule covers !`{command:.80}`."
    command = without_redirections(command)
    if _SHELL_SYNTAX.search(_QUOTED.sub("_", command)):
        raise Problem(what, f"To use the shell's own syntax, {_USE_A_SCRIPT}.")
    if re.search(r"[$*()\\`]", _FIXED_VARIABLE.sub("", command)):
        first_words = re.match(r"(?:[\w./-]+ ){1,3}", command)
        rule = f"Bash({first_words[0]}*)" if first_words else "Bash(PROGRAM *)"
        raise Problem(what, f"Add one under `approve`, such as {rule}. Or {_USE_A_SCRIPT}.")
    return f"Bash({command})"


def _command_lines(body: str) -> Iterator[str]:
    for text, _ in shell_texts(body):
        for line in map(str.strip, text.splitlines()):
            if line and not line.startswith("#"):
                yield line
