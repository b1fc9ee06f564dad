"""Reads the code in `python -c CODE`, `node -e CODE` and their like.

Only calls that open a file or start a shell command are found, and only if their first argument is
a literal.
"""

from __future__ import annotations

from .access import READ, REMOVE, WRITE, Access
from .command import Command
from .flags import Arguments
from .values import unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_FILE_CALLS = {
    READ: ("open", "readFile", "readFileSync", "File.read", "file_get_contents", "dotenv_values"),
    WRITE: ("writeFile", "writeFileSync", "appendFileSync", "File.write", "file_put_contents"),
    REMOVE: ("rmtree", "rmSync", "rm_rf"),
}
_SHELL_CALLS = ("system", "popen", "execSync", "subprocess.run", "subprocess.call", "check_call", "check_output")
_WRITE_MODES = ("'w", '"w', "'a", '"a')

# Patterns, compiled only when some code holds one of the calls.
_TRIPLE_QUOTED = r"""(?s:"{3}.*?(?:"{3}|\Z)|'{3}.*?(?:'{3}|\Z))"""
_DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*"?'
_SINGLE_QUOTED = r"'(?:[^'\\\n]|\\.)*'?"
_STRING_OR_COMMENT = f"{_TRIPLE_QUOTED}|{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|#.*"
_LITERAL = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_FIRST_ARGUMENT = rf"(?:(?P<string>{_LITERAL})|\[(?P<list>(?:\s*{_LITERAL},?)+))"


def opened_files(command: Command) -> Iterator[Access]:
    for code in _inline_code(command):
        for mode, calls in _FILE_CALLS.items():
            for file, after in _literal_arguments(code, calls):
                second_argument = after.lstrip(", ").removeprefix("mode=")
                if second_argument.startswith(_WRITE_MODES):
                    yield Access(file, WRITE)
                else:
                    yield Access(file, mode, tree=mode == REMOVE)
        for file, after in _literal_arguments(code, ("Path",)):
            if after.startswith(").read_"):
                yield Access(file, READ)
            elif after.startswith(").write_"):
                yield Access(file, WRITE)


def started_commands(command: Command) -> list[str]:
    """Return the commands that an interpreter's inline code starts, each as text for a shell."""
    texts = []
    for code in _inline_code(command):
        texts += [text for text, _ in _literal_arguments(code, _SHELL_CALLS)]
    return texts


def _inline_code(command: Command) -> list[str]:
    """Return the code that an interpreter is given in its arguments, or else as its input."""
    arguments = Arguments(command.args, "-c -e -r -m --eval --print", in_order=True)
    given = arguments.values("-c -e -r --eval --print")
    if arguments.has("-p"):
        given += arguments.operands[:1]
    if given:
        return given
    names_script = arguments.operands and arguments.operands[0] != "-"
    if names_script or arguments.has("-m"):
        return []
    return [command.stdin or ""]


def _literal_arguments(code: str, calls: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Yield the text of each `call("text"`, with the few characters after it.

    A call inside a string is skipped.

    For `call(["a", "b"`, the text is `"a" "b"`.
    """
    if not any(f"{call}(" in code for call in calls):
        return
    import re

    names = "|".join(map(re.escape, calls))
    # Strings and comments are matched too, so that the search steps over them.
    for found in re.finditer(rf"\b(?:{names})\({_FIRST_ARGUMENT}|{_STRING_OR_COMMENT}", code):
        if found["string"]:
            text = found["string"][1:-1]
        elif found["list"]:
            text = " ".join(re.findall(_LITERAL, found["list"]))
        else:
            continue
        after = code[found.end() : found.end() + 12]
        if after.lstrip().startswith("+"):
            text += unknown("text")
        yield text, after
