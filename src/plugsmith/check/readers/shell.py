"""Reads sh and bash with the parser that the guards use."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from plugsmith.check.outline import COMPUTED, Block, BlockKind, Call, Exit, Flaw, Outline, Print, Stream
from plugsmith.check.readers.text import read_objects
from plugsmith.check.script import Language, language_run_by
from plugsmith.runtime.shell import syntax
from plugsmith.runtime.shell.grammar import Parser
from plugsmith.runtime.shell.limits import Budget, TooLarge
from plugsmith.runtime.shell.syntax import Node, Redirect, Simple, Substitution, Variable, WordPart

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
    wiring: Wiring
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
        if not self.wiring.has_stdin:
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
    bashisms: list[Flaw] = field(default_factory=list)
    ends_in_test: int | None = None  # where the script's last statement is `TEST && ...`
    stops_on_error: bool = False  # `set -e`

    def named(self, *names: str) -> list[Command]:
        return [command for command in self.commands if command.name in names]

    def sets(self, letter: str, option: str) -> bool:
        return any(
            (letter and each.has_flag(letter)) or (option in each.words and "+o" not in each.words)
            for each in self.named("set", "shopt")
        )

    def input_fields(self, command: Command) -> set[str]:
        """The fields of free text in the hook's input that the command takes out, or is given through a variable."""
        names = {name for word in [*command.words, command.fed_text] for name in re.findall(r"\$\{(\w+)\}", word)}
        cutters = [each for each in self.commands if each is command or each.wiring.stored_in in names]
        return {name for each in cutters if each.name != "echo" for name in _FIELD.findall(" ".join(each.words))}

    def has_whole_input(self, command: Command) -> bool:
        """Whether the command prints all of the script's standard input, directly or from a variable."""
        readers = [each for each in self.named("cat") if each.takes_stdin]
        copies = {f"${{{each.wiring.stored_in}}}" for each in readers if each.wiring.stored_in}
        return command in readers or not copies.isdisjoint(command.words)

    @cached_property
    def file_uses(self) -> list[tuple[str, bool, Place]]:
        """Each file that it plainly reads or writes, with whether it writes it."""
        uses = []
        for command in self.commands:
            place = (command.start, command.end)
            written = [*command.wiring.writes, *(command.operands if command.name in ("touch", "tee") else ())]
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


def read(text: str) -> ShellOutline:
    outline = ShellOutline(has_local_variables=False)
    parser = _PlacingParser(text, Budget(len(text)))
    try:
        tree = parser.script()
    except (TooLarge, RecursionError):
        outline.unread = "is too long, or is nested too deeply"
        return outline
    if parser.unclosed:
        parser.flaws.append(Flaw(f"The shell finds {parser.unclosed} that is never closed.", parser.last_statement))
    if parser.flaws and "extglob" in text:  # the parser does not know its patterns in a `case`
        outline.unread = "uses extglob"
        return outline
    outline.syntax_error = next(iter(parser.flaws), None)
    _Reader(outline, parser).read(tree)
    outline.stops_on_error = outline.sets("e", "errexit") or re.match(r"#!.* -\w*e", text) is not None
    return outline


class _PlacingParser(Parser):
    """Also notes where each node stands, and the mistakes that the guards' parser steps over."""

    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.places: dict[Node, Place] = {}
        self.keywords: dict[Node, str] = {}  # `if`, `while`, `case` and so on
        self.bodies: dict[Redirect, Place] = {}  # of heredocs
        self.flaws: list[Flaw] = []
        self.last_statement = 0
        self._unplaced: list[Redirect] = []

    def _placed(self, start: int, node: N) -> N:
        self.places.setdefault(node, (start, self.at))
        return node

    def _sequence(self, ends: tuple[str, ...]) -> Node:
        return self._placed(self.at, super()._sequence(ends))

    def _chain(self) -> Node:
        if self.budget.depth == 1 and not self.unclosed:
            self.last_statement = self.at
        return self._placed(self.at, super()._chain())

    def _pipeline(self) -> Node:
        return self._placed(self.at, super()._pipeline())

    def _command(self) -> Node:
        return self._placed(self.at, super()._command())

    def _compound(self, keyword: str) -> Node:
        node = self._placed(self.at, super()._compound(keyword))
        self.keywords[node] = keyword
        return node

    def _block(self, end: str) -> Node:
        start = self.at
        body = self._sequence((end,))
        if not self.take(end):
            self.flaws.append(Flaw(f"The shell finds no `{end}` for this.", min(start, self.last_statement)))
        return body

    def _cannot_start_command(self, keyword: str) -> bool:
        is_stray = super()._cannot_start_command(keyword)
        if is_stray and keyword not in (";", "&"):
            self.flaws.append(Flaw(f"The shell does not expect `{keyword}` here.", self.at))
        return is_stray

    def _heredoc_bodies(self) -> None:
        self._unplaced = list(self.heredocs)
        super()._heredoc_bodies()

    def _heredoc_text(self, delimiter: str, *, strip_tabs: bool) -> str:
        start = self.at
        body = super()._heredoc_text(delimiter, strip_tabs=strip_tabs)
        self.bodies[self._unplaced.pop(0)] = (start, max(start, self.text.rfind(delimiter, start, self.at)))
        return body


class _Reader:
    def __init__(self, outline: ShellOutline, parser: _PlacingParser) -> None:
        self.outline = outline
        self.parser = parser
        self.text = parser.text
        self.place: Place = (0, 0)  # the parser has none for what stands in backticks or in a heredoc

    def read(self, tree: Node) -> None:
        outline = self.outline
        self._visit(tree, Wiring())
        assert isinstance(tree, syntax.Sequence)
        last = tree.steps[-1] if tree.steps else None
        if isinstance(last, syntax.Chain) and all(operator == "&&" for operator, _ in last.steps):
            outline.ends_in_test = self.parser.places[last][0]
        main = spell(last.words[0]) if isinstance(last, Simple) and last.words else None
        for command in outline.named("exit", "return"):
            is_exit = command.name == "exit" or outline.function_at(command.start).head == main
            is_kept = command.wiring.in_subshell and command.wiring.stdout == "elsewhere"
            if is_exit and not is_kept:
                outline.exits += [Exit(status, command.start, command.end) for status in self._statuses(command)]

    def _statuses(self, command: Command) -> list[int | None]:
        word = command.words[1] if len(command.words) > 1 else "0"
        values = self.outline.values.get(word.strip("${}"), [word])
        return list(dict.fromkeys(int(each) if each.isdecimal() and len(each) < 4 else None for each in values))

    def _visit(self, node: Node, wiring: Wiring) -> None:
        outer, self.place = self.place, self.parser.places.get(node, self.place)
        keyword = self.parser.keywords.get(node, "")
        if keyword in ("[[", "function"):
            self.outline.bashisms.append(Flaw(keyword, self.place[0]))
        if isinstance(node, Simple):
            self._simple(node, wiring)
        elif isinstance(node, syntax.Sequence) and node.steps and isinstance(node.steps[-1], syntax.Choice):
            self._choice(keyword, node.steps[:-1], node.steps[-1].branches, wiring)
        elif isinstance(node, syntax.Sequence):
            for step in node.steps:
                self._visit(step, wiring)
                if isinstance(step, Simple) and [spell(word) for word in step.words] == ["exec"]:
                    wiring = _redirected(step, wiring)
        elif isinstance(node, syntax.Chain):
            self._chain(node, wiring)
        elif isinstance(node, syntax.Pipeline):
            self._pipeline(node, wiring)
        elif isinstance(node, syntax.Loop):
            self._expansions(node.values or [], wiring)
            self.outline.values.setdefault(node.name, []).extend(map(spell, node.values or []))
            self._block("loop", node.body, "", wiring)
        elif isinstance(node, syntax.Function):
            self._block("function", node.body, node.name, Wiring())
        elif isinstance(node, syntax.Test):
            self._expansions(node.words, wiring)
        self.place = outer

    def _block(self, kind: BlockKind, body: Node, head: str, wiring: Wiring) -> None:
        start, end = self.parser.places.get(body, (0, 0))
        if start < end:
            self.outline.blocks.append(Block(kind, start, end, head, self.place[0]))
        self._visit(body, wiring)

    def _source(self, node: Node) -> str:
        start, end = self.parser.places.get(node, (0, 0))
        return self.text[start:end].strip()

    def _choice(self, keyword: str, tests: list[Node], branches: list[Node], wiring: Wiring) -> None:
        places = self.parser.places
        if keyword == "case":
            self._visit(tests[0], wiring)
            previous_end = self.place[0]
            for branch in branches[1:]:
                pattern = self.text[previous_end : places[branch][0]].rpartition("\n")[2].strip()
                self._block("otherwise" if pattern.split()[-1:] == ["*)"] else "branch", branch, pattern, wiring)
                previous_end = places[branch][1]
            return
        for test, branch in zip(tests, branches, strict=False):
            after_failure = branch if self._source(test).startswith("!") else branches[-1]
            self._visit(test, replace(wiring, is_tested=True, on_failure=places.get(after_failure)))
            self._block("branch" if keyword == "if" else "loop", branch, self._source(test), wiring)
        for branch in branches[len(tests) :]:
            self._block("otherwise", branch, self._source(tests[-1]), wiring)

    def _chain(self, chain: syntax.Chain, wiring: Wiring) -> None:
        fallback = None
        fallbacks = []
        for operator, step in reversed(chain.steps):
            fallbacks.append(fallback or wiring.on_failure)
            fallback = self.parser.places.get(step) if operator == "||" else fallback
        head = None
        for operator, step in chain.steps:
            is_tested = wiring.is_tested or step is not chain.steps[-1][1]
            inner = replace(wiring, is_tested=is_tested, on_failure=fallbacks.pop())
            if head is None:
                self._visit(step, inner)
            else:
                self._block("branch" if operator == "&&" else "otherwise", step, head, inner)
            head = self._source(step)

    def _pipeline(self, pipeline: syntax.Pipeline, wiring: Wiring) -> None:
        wiring = replace(wiring, in_subshell=True)
        for stage in pipeline.stages[:-1]:
            self._visit(stage, replace(wiring, stdout="elsewhere", is_piped=True))
            wiring = replace(wiring, has_stdin=False, fed_by=next(reversed(self.outline.commands), None))
        self._visit(pipeline.stages[-1], wiring)

    def _expansions(self, words: list[list[WordPart]], wiring: Wiring, stored_in: str = "") -> None:
        for part in (part for word in words for part in word):
            if isinstance(part, Substitution):
                inner = replace(wiring, stdout="elsewhere", in_subshell=True, stored_in=stored_in, writes=())
                self._visit(part.body, inner)
            elif isinstance(part, Variable):
                self.outline.variables.append((part, self.place[0]))
                if part.text == "BASH_SOURCE":
                    self.outline.bashisms.append(Flaw(part.text, self.place[0]))
                self._expansions([part.operand], wiring, stored_in)

    def _simple(self, node: Simple, wiring: Wiring) -> None:
        outline, (start, end) = self.outline, self.place
        known_keys = len(outline.keys)
        for each in node.assignments:
            outline.values.setdefault(each.name, []).append(" ".join(map(spell, each.values)))
            self._expansions(each.values, wiring, each.name)
            if each.array:
                outline.bashisms.append(Flaw(f"{each.name}=(", start))
        self._expansions([*node.words, *(each.target for each in node.redirects)], wiring, wiring.stored_in)
        if any(each.operator == "<<<" for each in node.redirects):
            outline.bashisms.append(Flaw("<<<", start))
        wiring = _redirected(node, wiring)
        if node.body:
            self._visit(node.body, wiring)
            return
        heredoc = next(filter(None, map(self.parser.bodies.get, node.redirects)), None)
        words = [spell(word) for word in node.words]
        command = Command(node, _without_prefix(words), wiring, start, end, heredoc)
        outline.commands.append(command)
        if command.name in ("source", "declare", "shopt") or (command.name == "set" and "pipefail" in words):
            outline.bashisms.append(Flaw(" ".join(words[:3]), start))
        outline.calls.append(Call(command.name, start, wiring.stdout == "stdout"))
        if command.name in ("return", "break", "continue") or (words[:1] == ["exec"] and command.words):
            outline.jumps.append(start)
        statement = self._print(command)
        # The text of a command in backticks is read once, with the command around it.
        is_unread = node in self.parser.places and len(outline.keys) == known_keys
        if command.program and wiring.stdout == "stdout":
            outline.programs.append(command)
        elif is_unread and command.name not in ("grep", "sed", "[", "test"):
            self._objects(command, statement)

    def _print(self, command: Command) -> Print | None:
        operands = [word for word in command.words[1:] if word not in ("-e", "-n", "--")]
        if command.name == "echo":
            says = " ".join(operands)
        elif command.name == "printf" and operands and operands[0] != "-v":
            says = operands[0].removesuffix("\\n")
            for operand in operands[1:]:
                says = says.replace("%s", operand, 1)
            says = says.replace("%", COMPUTED)
        elif command.name == "cat" and command.fed_text:
            says = command.fed_text
        elif command.is_jq_without_input and not re.search(r"\}\s*\|", "".join(operands)):  # no filter follows
            says = COMPUTED
        else:
            return None
        json_of = says[2:-1] if says.startswith("${") and says[2:-1].isidentifier() else ""
        self.outline.prints.append(Print(says, command.wiring.stdout, command.start, command.end, json_of))
        return self.outline.prints[-1]

    def _objects(self, command: Command, statement: Print | None) -> None:
        start, end = command.heredoc or (command.start, command.end)
        is_json = statement is not None and statement.says.lstrip().startswith(("{", COMPUTED))
        for top in read_objects(self.outline, self.text, start, end, command.start):
            if is_json and command.wiring.stdout != "elsewhere":
                top.printed_by = statement
            elif not command.words:
                top.given_to = next((each.name for each in command.node.assignments), "")
            elif is_json and not command.wiring.is_piped:
                top.given_to = command.wiring.stored_in


def _without_prefix(words: list[str]) -> list[str]:
    """`exec grep` and `command grep` start grep, but `command -v grep` does not."""
    starts_the_rest = words[:1] == ["command"] and not "".join(words[1:2]).startswith("-")
    return words[1:] if starts_the_rest or words[:1] == ["exec"] else words


def _redirected(command: Simple, wiring: Wiring) -> Wiring:
    for each in command.redirects:
        target = spell(each.target)
        if each.operator in _INPUTS and target != "/dev/stdin":
            wiring = replace(wiring, has_stdin=False)
        elif each.operator in _OUTPUTS and each.descriptor in ("", "1"):
            if each.operator == ">&" and target == "2":
                target = "/dev/stderr"
            wiring = replace(wiring, stdout=_DEVICES.get(target, "elsewhere"), writes=(target,))
    return wiring
