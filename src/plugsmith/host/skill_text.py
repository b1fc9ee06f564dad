"""What the host does to a skill's text before the model sees it: it fills in `$1`, and runs `!` commands."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

_SHELL_TEXT = re.compile(r"```![ \t]*\n?(?P<block>.*?)\n?```|(?<!\S)!`(?P<line>[^`]+)`", re.DOTALL)
_CODE = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_POSITIONAL = re.compile(r"\$(\d+)(?!\w)")
_SIMPLE_COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|[<>]&|&>|[^;&|\n])+""")

# A `!` command that starts with one of these always needs a permission rule. So does a program named by its path.
NEEDS_APPROVAL = (
    *("sh", "bash", "python", "python3", "node", "npm", "npx", "uv", "uvx", "make", "curl", "gh"),
    *("touch", "mkdir", "rm", "cp", "mv", "git add", "git commit", "git fetch", "git pull", "git push"),
)


def shell_texts(body: str) -> Iterator[tuple[str, re.Match[str]]]:
    """The text of each `!` command or block, with its place. The host also runs those in a code example."""
    for found in _SHELL_TEXT.finditer(body):
        yield (found["block"] or found["line"] or "").replace("\\\n", ""), found


def simple_commands(text: str) -> list[str]:
    """The host asks for permission for each of these separately."""
    return [each.strip() for each in _SIMPLE_COMMAND.findall(text) if each.strip()]


def positionals_in_code(body: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Each block or stretch of code, with each `$1` in it that the host fills in. Both are placed in `body`."""
    for code in _CODE.finditer(body):
        if not re.fullmatch(r"`\$\d+`", code[0]):  # alone, it is only marked up as a placeholder
            yield from ((code, found) for found in _POSITIONAL.finditer(body, *code.span()))


def positionals(body: str) -> Iterator[re.Match[str]]:
    """Each `$1` that the host fills in. They count from `$0`."""
    return (found for found in _POSITIONAL.finditer(body) if body[found.start() - 1 : found.start()] != "\\")


def without_redirections(command: str) -> str:
    """The host compares a command with a rule after it has taken these off."""
    return re.sub(r"(?: {1,9}\d?>(?:&\d| ?/dev/null)){1,9}$", "", command)


def is_approved(command: str, rules: Sequence[str]) -> bool:
    """`rules` are permission rules, or lists of them as `allowed-tools` has."""
    for rule in rules:
        if "Bash" in re.split(r"[\s,]+", rule):
            return True
        for pattern in re.findall(r"\bBash\((.*?)\)(?=[\s,]|$)", rule):
            if _fits(command, pattern) or _fits(without_redirections(command), pattern):
                return True
    return False


def _fits(command: str, pattern: str) -> bool:
    start = re.sub(r"[: ]\*$", "", pattern)
    literal = re.sub(r"[?\[]", r"[\g<0>]", start)  # only the star is a wildcard
    return fnmatchcase(command, literal) or (start != pattern and fnmatchcase(command, f"{literal} *"))
