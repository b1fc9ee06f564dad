"""The little that can be read of code in another language: literal arguments of calls that open a file or a shell."""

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


def opened_files(command: Command) -> Iterator[Access]:
    for code in _code(command):
        for mode, calls in _FILE_CALLS.items():
            for file, after in _literal_arguments(code, calls):
                writes = after.lstrip(", ").removeprefix("mode=")[:2] in ("'w", '"w', "'a", '"a')
                yield Access(file, WRITE if writes else mode, tree=mode == REMOVE)
        for file, after in _literal_arguments(code, ("Path",)):
            if after.startswith((").read_", ").write_")):
                yield Access(file, WRITE if after.startswith(").w") else READ)


def started(command: Command) -> list[str]:
    """What it hands to a shell, or starts from a list of words, as text for a shell."""
    return [text for code in _code(command) for text, _ in _literal_arguments(code, _SHELL_CALLS)]


def _code(command: Command) -> list[str]:
    arguments = Arguments(command.args, "-c -e -r -m --eval --print", in_order=True)
    given = arguments.values("-c -e -r --eval --print") + arguments.operands[: arguments.has("-p")]
    reads_input = arguments.operands[:1] in ([], ["-"]) and not arguments.has("-m")
    return given or [command.stdin or ""] * reads_input


def _literal_arguments(code: str, calls: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """For each `call("text"`, the text and the few characters after it. A call inside a string is not one.

    Of `call(["a", "b"`, the text is those words in their quotes.
    """
    if not any(f"{call}(" in code for call in calls):
        return
    import re

    string = r"""(?s:"{3}.*?(?:"{3}|\Z)|'{3}.*?(?:'{3}|\Z))|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
    names = "|".join(map(re.escape, calls))
    literal = r"""(?:"[^"\n]*"|'[^'\n]*')"""
    for found in re.finditer(rf"\b(?:{names})\((?:({literal})|\[((?:\s*{literal},?)+))|{string}|#.*", code):
        if found[1] or found[2]:
            text = found[1][1:-1] if found[1] else " ".join(re.findall(literal, found[2]))
            after = code[found.end() : found.end() + 12]
            yield text + unknown("text") * after.lstrip().startswith("+"), after
