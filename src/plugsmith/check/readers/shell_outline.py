"""The outline of a shell script, which also lists its commands and how each is connected to the others."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from plugsmith.check.languages import language_run_by
from plugsmith.check.outline import COMPUTED, FileUse, Outline, Range, ScriptProblem, Stream
from plugsmith.languages import Language
from plugsmith.runtime.shell.syntax import Simple, Substitution, Variable, WordPart

TEXT_REDIRECTS = ("<<", "<<-", "<<<")

_FREE_TEXT_FIELD = re.compile(r"""[."'](command|content|new_string|file_path|prompt)\b""")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_OPERATORS_THAT_KEEP_THE_VALUE = ("", ":-", "-", ":?")
_MAX_EXPANSION_DEPTH = 4
_MAX_EXPANDED_LENGTH = 500


class InlineProgram(NamedTuple):
    language: Language
    code: str


@dataclass(frozen=True)
class CommandContext:
    """Where a command's input comes from, where its output goes, and what looks at its exit status."""

    stdout: Stream = "stdout"
    has_stdin: bool = True  # it gets the script's own standard input
    fed_by: "SimpleCommand | None" = None  # the stage before it in a pipeline
    in_subshell: bool = False
    is_piped: bool = False  # another stage follows, whose status is the pipeline's
    is_tested: bool = False  # `if`, `while`, `&&` or `||` looks at its status
    on_failure: Range | None = None  # the code that runs if it fails
    stored_in: str = ""  # the variable that gets its output
    writes: tuple[str, ...] = ()  # the files that its output is redirected to


@dataclass(eq=False)
class SimpleCommand:
    """A simple command. In `words`, a variable is `${NAME}` and any other expansion is `${}`."""

    node: Simple
    words: list[str]
    context: CommandContext
    start: int
    end: int
    heredoc: Range | None = None

    @property
    def name(self) -> str:
        """The program, without its folder. It is empty for a command that only sets variables."""
        if not self.words:
            return ""
        return self.words[0].rpartition("/")[2]

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    @property
    def fed_text(self) -> str:
        """The heredoc or the here-string that it reads."""
        for redirect in self.node.redirects:
            if redirect.operator in TEXT_REDIRECTS:
                return word_text(redirect.target)
        return ""

    @property
    def program(self) -> InlineProgram | None:
        """The code that it hands to an interpreter, as in `python3 -c CODE` or `node <<END`."""
        language = language_run_by(self.name)
        if not language:
            return None
        code_flags = ("-e", "--eval") if language == "js" else ("-c",)
        for flag, code in zip(self.words[1:], self.words[2:], strict=False):
            if flag in code_flags:
                return InlineProgram(language, code)
        reads_code_from_stdin = len(self.words) == 1 or self.words[1] == "-"
        if self.heredoc and reads_code_from_stdin:
            return InlineProgram(language, self.fed_text)
        return None

    @property
    def takes_stdin(self) -> bool:
        """Whether it reads the script's standard input. Only the programs that usually do are known."""
        if not self.context.has_stdin:
            return False
        if self.name == "cat":
            return self.operands in ([], ["/dev/stdin"])
        if self.name in ("jq", "grep", "sed", "awk"):
            return len(self.operands) == 1 and not self.is_jq_without_input
        if self.name == "timeout":
            return self.words[-1] == "cat"
        return self.name == "read"

    @property
    def is_jq_without_input(self) -> bool:
        return self.name == "jq" and (self.has_flag("n") or "--null-input" in self.words)

    @property
    def is_quiet(self) -> bool:
        return self.has_flag("q") or "--quiet" in self.words or "--silent" in self.words

    @property
    def files_written(self) -> list[str]:
        paths = list(self.context.writes)
        if self.name in ("touch", "tee"):
            paths += self.operands
        elif self.name in ("mv", "cp"):
            paths += self.operands[-1:]
        return paths

    @property
    def files_read(self) -> list[str]:
        paths = [word_text(each.target) for each in self.node.redirects if each.operator == "<"]
        if self.name in ("cat", "source", "."):
            paths += self.operands
        elif self.name in ("jq", "grep", "head", "tail") and len(self.operands) > 1:
            paths.append(self.operands[-1])
        return paths

    def has_flag(self, letter: str) -> bool:
        """Whether it has a short option, alone as in `-q` or among others as in `-Eq`."""
        groups = [word[1:] for word in self.words[1:] if word.startswith("-")]
        return any(group.isalpha() and letter in group for group in groups)


@dataclass(eq=False)
class ShellOutline(Outline):
    commands: list[SimpleCommand] = field(default_factory=list)
    programs: list[SimpleCommand] = field(default_factory=list)  # those whose `program` writes to the script's stdout
    values: dict[str, list[str]] = field(default_factory=dict)  # what each variable is set to
    variables: list[tuple[Variable, int]] = field(default_factory=list)  # each use, and its command's start
    bashisms: list[ScriptProblem] = field(default_factory=list)
    ends_in_test: int | None = None  # the start of the script's last statement, if that is `TEST && ...`
    stops_on_error: bool = False  # `set -e`

    def commands_named(self, *names: str) -> list[SimpleCommand]:
        return [command for command in self.commands if command.name in names]

    def sets_option(self, letter: str, option: str) -> bool:
        """Whether the script switches on a shell option, by its letter (if it has one) or by its name."""
        for command in self.commands_named("set", "shopt"):
            if letter and command.has_flag(letter):
                return True
            if option in command.words and "+o" not in command.words:
                return True
        return False

    def input_fields(self, command: SimpleCommand) -> set[str]:
        """Return the free-text fields of the hook's input that the command extracts, or gets through a variable."""
        variables = set(_VARIABLE.findall(" ".join([*command.words, command.fed_text])))
        fields = set()
        for each in self.commands:
            is_source = each is command or each.context.stored_in in variables
            if is_source and each.name != "echo":
                fields.update(_FREE_TEXT_FIELD.findall(" ".join(each.words)))
        return fields

    def has_whole_input(self, command: SimpleCommand) -> bool:
        """Whether the command prints all of the script's standard input, directly or from a variable."""
        readers = [each for each in self.commands_named("cat") if each.takes_stdin]
        variables = [each.context.stored_in for each in readers if each.context.stored_in]
        return command in readers or any(f"${{{name}}}" in command.words for name in variables)

    @cached_property
    def file_uses(self) -> list[FileUse]:
        uses = []
        for command in self.commands:
            written = command.files_written
            for path in written + command.files_read:
                uses.append(FileUse(self.expand(path), path in written, (command.start, command.end)))
        return uses

    def expand(self, word: str) -> str:
        """Fill in each variable of the word that the script sets only once."""
        for _ in range(_MAX_EXPANSION_DEPTH):
            if "${" not in word or len(word) >= _MAX_EXPANDED_LENGTH:
                break
            for name, values in self.values.items():
                variable = f"${{{name}}}"
                if len(values) == 1 and variable not in values[0]:
                    word = word.replace(variable, values[0][:_MAX_EXPANDED_LENGTH], 1)
        return word


def word_text(word: list[WordPart]) -> str:
    """Write a parsed word without its quotes, with `${NAME}` for a variable and `${}` for any other expansion."""
    return "".join(_part_text(part) for part in word)


def _part_text(part: WordPart) -> str:
    if isinstance(part, Variable) and part.operator in _OPERATORS_THAT_KEEP_THE_VALUE:
        return f"${{{part.text}}}"
    if isinstance(part, Variable | Substitution):
        return COMPUTED
    return part.text
