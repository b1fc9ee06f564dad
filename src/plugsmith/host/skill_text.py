"""What the host does to a skill's text before the model sees it.

It replaces `$0`, `$1` and so on, which we call positionals, with the words of the request. It also
runs each !`command` and each ```! block, if a permission rule allows it.
"""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

_SHELL_TEXT = re.compile(
    r"""
    ```! [ \t]* \n? (?P<block>.*?) \n? ```
    | (?<!\S) !` (?P<line>[^`]+) `
    """,
    re.DOTALL | re.VERBOSE,
)
_CODE = re.compile(
    r"""
    ^[ \t]* (?P<fence>`{3,}|~{3,}) .*? (?: ^[ \t]* (?P=fence) | \Z )  # a block, closed or not
    | `[^`\n]+`                                                       # code within a line
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_POSITIONAL = re.compile(r"\$(\d+)(?!\w)")
_SIMPLE_COMMAND = re.compile(
    r"""
    (?: "[^"]*" | '[^']*'  # quoted text
      | [<>]& | &>         # redirections, whose & ends no command
      | [^;&|\n]
    )+
    """,
    re.VERBOSE,
)
_HARMLESS_REDIRECTIONS = re.compile(r"(?: {1,9}\d?>(?:&\d| ?/dev/null)){1,9}$")
_BASH_RULE = re.compile(r"\bBash\((.*?)\)(?=[\s,]|$)")

# A `!` command that starts with one of these always needs a permission rule.
# So does a program that is named by its path.
NEEDS_APPROVAL = (
    "sh",
    "bash",
    "python",
    "python3",
    "node",
    "npm",
    "npx",
    "uv",
    "uvx",
    "make",
    "curl",
    "gh",
    "touch",
    "mkdir",
    "rm",
    "cp",
    "mv",
    "git add",
    "git commit",
    "git fetch",
    "git pull",
    "git push",
)


def shell_texts(body: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each `!` command or block, with its place. The host runs even those in a code example."""
    for found in _SHELL_TEXT.finditer(body):
        yield (found["block"] or found["line"] or "").replace("\\\n", ""), found


def simple_commands(text: str) -> list[str]:
    """The commands between `;`, `&` and `|`. The host needs a permission for each of them."""
    return [each.strip() for each in _SIMPLE_COMMAND.findall(text) if each.strip()]


def positionals_in_code(body: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """Each positional that stands in Markdown code, as (the code around it, the positional)."""
    for code in _CODE.finditer(body):
        if re.fullmatch(r"`\$\d+`", code[0]):
            continue  # `$1` alone is only marked up as a placeholder
        for positional in _POSITIONAL.finditer(body, *code.span()):
            yield code, positional


def positionals(body: str) -> Iterator[re.Match[str]]:
    """Each positional that the host fills in, which is each that no backslash escapes."""
    for positional in _POSITIONAL.finditer(body):
        if not body.endswith("\\", 0, positional.start()):
            yield positional


def without_redirections(command: str) -> str:
    """The command without a closing `2>&1` or `>/dev/null`, as the host compares it with a rule."""
    return _HARMLESS_REDIRECTIONS.sub("", command)


def is_approved(command: str, rules: Sequence[str]) -> bool:
    """Whether a rule allows the command. One text may hold several, as `allowed-tools` does."""
    for rule in rules:
        if "Bash" in re.split(r"[\s,]+", rule):
            return True
        for pattern in _BASH_RULE.findall(rule):
            if _fits(command, pattern) or _fits(without_redirections(command), pattern):
                return True
    return False


def _fits(command: str, pattern: str) -> bool:
    """`git log *` and `git log:*` both allow `git log`, with or without more words."""
    prefix = re.sub(r"[: ]\*$", "", pattern)
    glob = re.sub(r"[?\[]", r"[\g<0>]", prefix)  # only the star is a wildcard
    if fnmatchcase(command, glob):
        return True
    return prefix != pattern and fnmatchcase(command, f"{glob} *")
