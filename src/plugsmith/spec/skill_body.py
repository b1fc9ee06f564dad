"""What the host does to a skill's text before the model sees it: it fills in `$1`, and runs `!` commands."""

import re
from collections.abc import Iterator, Sequence

from plugsmith.spec.base import Problem

_COMMAND = re.compile(r"```![ \t]*\n?(?P<block>.*?)\n?```|(?<!\S)!`(?P<line>[^`]+)`", re.DOTALL)
_CODE = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_POSITIONAL = re.compile(r"\$(\d+)(?!\w)")
_SIMPLE_COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|[<>]&|&>|[^;&|])+""")
# The host fills these in on both sides, in the command and in the rule.
_FIXED_VARIABLE = re.compile(r"\$\{CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR)\}")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
# An exact rule does not let these through: a compound command, a comment, or output to a file.
_SHELL_SYNTAX = re.compile(r"^(?:if|then|else|elif|fi|for|while|until|do|done|case|esac|[{}!])(?!\S)|\s#|>")
_USE_A_SCRIPT = 'put the command into a script, and write !`sh "${CLAUDE_SKILL_DIR}/scripts/NAME.sh"`'


def refuse_shell_parameters(body: str) -> None:
    """In code, `$1` could be the shell's or the skill's, and each has a spelling that leaves no doubt."""
    for code in _CODE.finditer(body):
        found = _POSITIONAL.search(code[0])
        if found and code[0] != f"`{found[0]}`":  # alone, it is only marked up as a placeholder
            number = found[1]
            raise Problem(
                f"Claude Code would replace ${number} in the skill's code with a word of the request.",
                f"Write ${{{number}}} for a shell or $({number}) for awk. "
                f"For a word of the request write $ARGUMENTS[{number}]; the first is $ARGUMENTS[0].",
            )


def missing_rules(body: str, approved: Sequence[str]) -> list[str]:
    """The permission rules that the `!` commands still need. Without them the whole skill fails to load.

    Each allows one exact command. A command that varies would need a wider rule, which is the author's to give.
    """
    rules: list[str] = []
    for line in _command_lines(body):
        commands = [each.strip() for each in _SIMPLE_COMMAND.findall(line) if each.strip()]
        unapproved = [command for command in commands if not _is_approved(command, approved)]
        if f"Bash({line})" in approved:
            continue
        rules += map(_exact_rule, unapproved)
    return list(dict.fromkeys(rules))


def _exact_rule(command: str) -> str:
    what = f"the skill would fail to load, because no permission rule covers !`{command:.80}`."
    command = _without_redirections(command)
    if _SHELL_SYNTAX.search(_QUOTED.sub("_", command)):
        raise Problem(what, f"To use the shell's own syntax, {_USE_A_SCRIPT}.")
    if re.search(r"[$*()\\`]", _FIXED_VARIABLE.sub("", command)):
        start = re.match(r"(?:[\w./-]+ ){1,3}", command)
        rule = f"Bash({start[0] if start else 'PROGRAM '}*)"
        raise Problem(what, f"Add one under `approve`, such as {rule}. Or {_USE_A_SCRIPT}.")
    return f"Bash({command})"


def _command_lines(body: str) -> Iterator[str]:
    for found in _COMMAND.finditer(body):
        text = (found["block"] or found["line"] or "").replace("\\\n", "")
        for line in map(str.strip, text.splitlines()):
            if line and not line.startswith("#"):
                yield line


def _without_redirections(command: str) -> str:
    """The host compares a command with a rule after it has taken these off."""
    return re.sub(r"(?: +\d?>(?:&\d| ?/dev/null))+$", "", command)


def _is_approved(command: str, rules: Sequence[str]) -> bool:
    for rule in rules:
        if rule == "Bash":
            return True
        for pattern in re.findall(r"\bBash\((.*?)\)(?=[\s,]|$)", rule):
            start = re.sub(r"[: ]\*$", "", pattern)
            regex = ".*".join(map(re.escape, start.split("*"))) + ("" if start == pattern else "(?: .*)?")
            if re.fullmatch(regex, command) or re.fullmatch(regex, _without_redirections(command)):
                return True
    return False
