"""Reads sh and bash with the parser that the guards use."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from plugsmith.check.outline import COMPUTED, Outline, ScriptProblem, Stream
from plugsmith.check.script import Language, language_run_by
from plugsmith.runtime.shell.syntax import Node, Simple, Substitution, Variable, WordPart

Place = tuple[int, int]
N = TypeVar("N", bound=Node)

_OUTPUTS = (">", ">>", ">|", "&>", "&>>", ">&")
_INPUTS = ("<", "<<", "<<-", "<<<")
_FIELD = re.compile(r"""[."'](command|content|new_string|file_path|prompt)\b""")
_DEVICES: dict[str, Stream] = {"/dev/stderr": "stderr", "/dev/stdout": "stdout"}


@dataclass(frozen=True)
class Wiring:
    """How a command is connected to what stands around it."""

    stdout: Stream = "stdout"
    has_stdin: bool = True  # it reads the script's own standard input
    fed_by: "Command | None" = None  # the stage before it in a pipeline
    in_subshell: bool = False
    is_piped: bool = False  # another stage follows, whose status is the pipeline's
    is_tested: bool = False  # `if`, `while`, `&&` or `||` looks at its status
    on_failure: Place | None = None
    stored_in: str = ""  # the variable that gets its output
    writes: tuple[str, ...] = ()  # the files that its output is redirected to


@dataclass(eq=False)
class Command:
    """A simple command. In `words`, a variable is `${NAME}` and any other expansion is `${}`."""

    node: Simple
    words: list[str]
    context: Wiring
    start: int
    end: int
    heredoc: Place | None = None

    @property
    def name(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def fed_text(self) -> str:
        """The heredoc or the here-string that it reads."""
        return next((spell(each.target) for each in self.node.redirects if each.operator in _INPUTS[1:]), "")

    @property
    def program(self) -> tuple[Language, str] | None:
        """The code that it hands to an interpreter, as in `python3 -c CODE` or `node <<END`."""
        language = language_run_by(self.name)
        if not language:
            return None
        for flag, code in zip(self.words[1:], self.words[2:], strict=False):
            if flag in (("-e", "--eval") if language == "js" else ("-c",)):
                return language, code
        reads_code = self.words[1:2] in ([], ["-"])
        return (language, self.fed_text) if self.heredoc and reads_code else None

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    @property
    def takes_stdin(self) -> bool:
        """Whether it reads the script's standard input, as far as it is one of the usual readers."""
        if not self.context.has_stdin:
            return False
        if self.name == "cat":
            return self.operands in ([], ["/dev/stdin"])
        if self.name in ("jq", "grep", "sed", "awk"):
            return len(self.operands) == 1 and not self.is_jq_without_input
        return self.name == "read" or (self.name == "timeout" and self.words[-1] == "cat")

    @property
    def is_jq_without_input(self) -> bool:
        return self.name == "jq" and (self.has_flag("n") or "--null-input" in self.words)

    @property
    def is_quiet(self) -> bool:
        return self.has_flag("q") or "--quiet" in self.words or "--silent" in self.words

    def has_flag(self, letter: str) -> bool:
        return any(word[:1] == "-" and word[1:].isalpha() and letter in word for word in self.words[1:])


@dataclass(eq=False)
class ShellOutline(Outline):
    commands: list[Command] = field(default_factory=list)
    programs: list[Command] = field(default_factory=list)  # those whose `program` writes to the script's stdout
    values: dict[str, list[str]] = field(default_factory=dict)  # what each variable is given
    variables: list[tuple[Variable, int]] = field(default_factory=list)  # each use, and its command's start
    bashisms: list[ScriptProblem] = field(default_factory=list)
    ends_in_test: int | None = None  # where the script's last statement is `TEST && ...`
    stops_on_error: bool = False  # `set -e`

    def commands_named(self, *names: str) -> list[Command]:
        return [command for command in self.commands if command.name in names]

    def sets_option(self, letter: str, option: str) -> bool:
        return any(
            (letter and each.has_flag(letter)) or (option in each.words and "+o" not in each.words)
            for each in self.commands_named("set", "shopt")
        )

    def input_fields(self, command: Command) -> set[str]:
        """The fields of free text in the hook's input that the command takes out, or is given through a variable."""
        names = {name for word in [*command.words, command.fed_text] for name in re.findall(r"\$\{(\w+)\}", word)}
        cutters = [each for each in self.commands if each is command or each.context.stored_in in names]
        return {name for each in cutters if each.name != "echo" for name in _FIELD.findall(" ".join(each.words))}

    def has_whole_input(self, command: Command) -> bool:
        """Whether the command prints all of the script's standard input, directly or from a variable."""
        readers = [each for each in self.commands_named("cat") if each.takes_stdin]
        copies = {f"${{{each.context.stored_in}}}" for each in readers if each.context.stored_in}
        return command in readers or not copies.isdisjoint(command.words)

    @cached_property
    def file_uses(self) -> list[tuple[str, bool, Place]]:
        """Each file that it plainly reads or writes, with whether it writes it."""
        uses = []
        for command in self.commands:
            place = (command.start, command.end)
            written = [*command.context.writes, *(command.operands if command.name in ("touch", "tee") else ())]
            written += command.operands[-1:] if command.name in ("mv", "cp") else ()
            read = [spell(each.target) for each in command.node.redirects if each.operator == "<"]
            read += command.operands if command.name in ("cat", "source", ".") else ()
            read += command.operands[1:][-1:] if command.name in ("jq", "grep", "head", "tail") else ()
            uses += [(self.expand(path), path in written, place) for path in [*written, *read]]
        return uses

    def expand(self, word: str) -> str:
        """The word, with each variable that has only one value filled in."""
        for _ in range(4):
            for name, values in self.values.items() if "${" in word and len(word) < 500 else ():
                if len(values) == 1 and f"${{{name}}}" not in values[0]:
                    word = word.replace(f"${{{name}}}", values[0][:500], 1)
        return word


def spell(word: list[WordPart]) -> str:
    pieces = []
    for part in word:
        if isinstance(part, Variable):
            pieces.append(f"${{{part.text}}}" if part.operator in ("", ":-", "-", ":?") else COMPUTED)
        else:
            pieces.append(COMPUTED if isinstance(part, Substitution) else part.text)
    return "".join(pieces)
