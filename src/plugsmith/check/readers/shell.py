"""Reads sh and bash with the parser that the guards use."""

import re
from dataclasses import replace
from typing import TypeVar

from plugsmith.check.outline import COMPUTED, Block, BlockKind, Call, Exit, Print, ScriptProblem, Stream
from plugsmith.check.readers.shell_outline import Command, ShellOutline, Wiring, spell
from plugsmith.check.readers.text import read_objects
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


def read(text: str) -> ShellOutline:
    outline = ShellOutline(has_local_variables=False)
    parser = _PlacingParser(text, Budget(len(text)))
    try:
        tree = parser.script()
    except (TooLarge, RecursionError):
        outline.why_unparsed = "is too long, or is nested too deeply"
        return outline
    if parser.unclosed:
        parser.flaws.append(
            ScriptProblem(f"The shell finds {parser.unclosed} that is never closed.", parser.last_statement)
        )
    if parser.flaws and "extglob" in text:  # the parser does not know its patterns in a `case`
        outline.why_unparsed = "uses extglob"
        return outline
    outline.syntax_error = next(iter(parser.flaws), None)
    _Reader(outline, parser).read(tree)
    outline.stops_on_error = outline.sets_option("e", "errexit") or re.match(r"#!.* -\w*e", text) is not None
    return outline


class _PlacingParser(Parser):
    """Also notes where each node stands, and the mistakes that the guards' parser steps over."""

    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.places: dict[Node, Place] = {}
        self.keywords: dict[Node, str] = {}  # `if`, `while`, `case` and so on
        self.bodies: dict[Redirect, Place] = {}  # of heredocs
        self.flaws: list[ScriptProblem] = []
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
            self.flaws.append(ScriptProblem(f"The shell finds no `{end}` for this.", min(start, self.last_statement)))
        return body

    def _cannot_start_command(self, keyword: str) -> bool:
        is_stray = super()._cannot_start_command(keyword)
        if is_stray and keyword not in (";", "&"):
            self.flaws.append(ScriptProblem(f"The shell does not expect `{keyword}` here.", self.at))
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
        for command in outline.commands_named("exit", "return"):
            is_exit = command.name == "exit" or outline.function_at(command.start).head == main
            is_kept = command.context.in_subshell and command.context.stdout == "elsewhere"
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
            self.outline.bashisms.append(ScriptProblem(keyword, self.place[0]))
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
                    self.outline.bashisms.append(ScriptProblem(part.text, self.place[0]))
                self._expansions([part.operand], wiring, stored_in)

    def _simple(self, node: Simple, wiring: Wiring) -> None:
        outline, (start, end) = self.outline, self.place
        known_keys = len(outline.keys)
        for each in node.assignments:
            outline.values.setdefault(each.name, []).append(" ".join(map(spell, each.values)))
            self._expansions(each.values, wiring, each.name)
            if each.array:
                outline.bashisms.append(ScriptProblem(f"{each.name}=(", start))
        self._expansions([*node.words, *(each.target for each in node.redirects)], wiring, wiring.stored_in)
        if any(each.operator == "<<<" for each in node.redirects):
            outline.bashisms.append(ScriptProblem("<<<", start))
        wiring = _redirected(node, wiring)
        if node.body:
            self._visit(node.body, wiring)
            return
        heredoc = next(filter(None, map(self.parser.bodies.get, node.redirects)), None)
        words = [spell(word) for word in node.words]
        command = Command(node, _without_prefix(words), wiring, start, end, heredoc)
        outline.commands.append(command)
        if command.name in ("source", "declare", "shopt") or (command.name == "set" and "pipefail" in words):
            outline.bashisms.append(ScriptProblem(" ".join(words[:3]), start))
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
        self.outline.prints.append(Print(says, command.context.stdout, command.start, command.end, json_of))
        return self.outline.prints[-1]

    def _objects(self, command: Command, statement: Print | None) -> None:
        start, end = command.heredoc or (command.start, command.end)
        is_json = statement is not None and statement.text.lstrip().startswith(("{", COMPUTED))
        for top in read_objects(self.outline, self.text, start, end, command.start):
            if is_json and command.context.stdout != "elsewhere":
                top.printed_by = statement
            elif not command.words:
                top.given_to = next((each.name for each in command.node.assignments), "")
            elif is_json and not command.context.is_piped:
                top.given_to = command.context.stored_in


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
