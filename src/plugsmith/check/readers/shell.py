"""Makes the outline of an sh or bash script by walking its syntax tree."""

import re
from dataclasses import replace

from plugsmith.check.outline import Block, BlockKind, CallSite, Exit, Range, ScriptProblem, parse_status
from plugsmith.check.readers.shell_outline import CommandContext, ShellOutline, SimpleCommand, word_text
from plugsmith.check.readers.shell_output import apply_redirects, read_command_objects, read_print
from plugsmith.check.readers.shell_parser import LocatingParser
from plugsmith.runtime.shell import syntax
from plugsmith.runtime.shell.limits import Budget, TooLarge
from plugsmith.runtime.shell.syntax import Node, Simple, Substitution, Variable, WordPart

_SHEBANG_WITH_ERREXIT = re.compile(r"#!.* -\w*e")
_SEARCH_PROGRAMS = ("grep", "sed", "[", "test")  # JSON in their arguments is looked for, not built


def read(text: str) -> ShellOutline:
    outline = ShellOutline(has_local_variables=False)
    parser = LocatingParser(text, Budget(len(text)))
    try:
        tree = parser.script()
    except (TooLarge, RecursionError):
        outline.why_unparsed = "is too long, or is nested too deeply"
        return outline
    if parser.syntax_error and "extglob" in text:  # the parser does not know its patterns in a `case`
        outline.why_unparsed = "uses extglob"
        return outline
    outline.syntax_error = parser.syntax_error
    _ShellReader(outline, parser).visit(tree, CommandContext())

    assert isinstance(tree, syntax.Sequence)
    if tree.steps:
        last = tree.steps[-1]
        _add_exits(outline, last)
        if isinstance(last, syntax.Chain) and all(operator == "&&" for operator, _ in last.steps):
            outline.ends_in_test = parser.ranges[last][0]
    outline.stops_on_error = outline.sets_option("e", "errexit") or bool(_SHEBANG_WITH_ERREXIT.match(text))
    return outline


def _add_exits(outline: ShellOutline, last_statement: Node) -> None:
    """If the script ends with a call such as `main "$@"`, a `return` from that function is an exit too."""
    main_function = None
    if isinstance(last_statement, Simple) and last_statement.words:
        main_function = word_text(last_statement.words[0])
    for command in outline.commands_named("exit", "return"):
        if command.name == "return" and outline.function_at(command.start).head != main_function:
            continue
        ends_only_a_subshell = command.context.in_subshell and command.context.stdout == "elsewhere"
        if ends_only_a_subshell:
            continue
        for status in _possible_statuses(outline, command):
            outline.exits.append(Exit(status, command.start, command.end))


def _possible_statuses(outline: ShellOutline, command: SimpleCommand) -> list[int | None]:
    if len(command.words) == 1:
        return [0]
    word = command.words[1]
    values = outline.values.get(word.strip("${}"), [word])
    return list(dict.fromkeys(parse_status(value) for value in values))


class _ShellReader:
    def __init__(self, outline: ShellOutline, parser: LocatingParser) -> None:
        self.outline = outline
        self.parser = parser
        # The range of the node that is being visited. A node that has none takes that of the node around it.
        self.start = 0
        self.end = 0

    def visit(self, node: Node, context: CommandContext) -> None:
        outer_range = (self.start, self.end)
        self.start, self.end = self.parser.ranges.get(node, outer_range)
        keyword = self.parser.keywords.get(node, "")
        if keyword in ("[[", "function"):
            self._add_bashism(keyword)
        if isinstance(node, Simple):
            self._visit_simple(node, context)
        elif isinstance(node, syntax.Sequence):
            self._visit_sequence(keyword, node.steps, context)
        elif isinstance(node, syntax.Chain):
            self._visit_chain(node, context)
        elif isinstance(node, syntax.Pipeline):
            self._visit_pipeline(node, context)
        elif isinstance(node, syntax.Loop):
            self._visit_loop(node, context)
        elif isinstance(node, syntax.Function):
            self._visit_block("function", node.body, node.name, CommandContext())
        elif isinstance(node, syntax.Test):
            self._visit_words(node.words, context)
        self.start, self.end = outer_range

    def _add_bashism(self, what: str) -> None:
        self.outline.bashisms.append(ScriptProblem(what, self.start))

    def _visit_block(self, kind: BlockKind, body: Node, head: str, context: CommandContext) -> None:
        start, end = self.parser.ranges.get(body, (0, 0))
        if start < end:
            self.outline.blocks.append(Block(kind, start, end, head, self.start))
        self.visit(body, context)

    def _visit_sequence(self, keyword: str, steps: list[Node], context: CommandContext) -> None:
        """The parser gives `if`, `while` and `case` as a sequence of their tests, followed by a choice of branches."""
        if steps and isinstance(steps[-1], syntax.Choice):
            if keyword == "case":
                self._visit_case(steps[0], steps[-1].branches, context)
            else:
                self._visit_conditional(keyword, steps[:-1], steps[-1].branches, context)
            return
        for step in steps:
            self.visit(step, context)
            if isinstance(step, Simple) and [word_text(word) for word in step.words] == ["exec"]:
                context = apply_redirects(step, context)  # `exec >&2` holds for all that follows

    def _visit_case(self, subject: Node, branches: list[Node], context: CommandContext) -> None:
        self.visit(subject, context)
        previous_end = self.start
        for branch in branches[1:]:  # the first is the empty one, for when no pattern matches
            start, end = self.parser.ranges[branch]
            pattern = self.parser.text[previous_end:start].rpartition("\n")[2].strip()
            kind: BlockKind = "otherwise" if pattern.split()[-1:] == ["*)"] else "branch"
            self._visit_block(kind, branch, pattern, context)
            previous_end = end

    def _visit_conditional(
        self, keyword: str, tests: list[Node], branches: list[Node], context: CommandContext
    ) -> None:
        kind: BlockKind = "branch" if keyword == "if" else "loop"
        head = ""
        for test, branch in zip(tests, branches, strict=False):
            head = self.parser.source_of(test)
            after_failure = branch if head.startswith("!") else branches[-1]
            on_failure = self.parser.ranges.get(after_failure)
            self.visit(test, replace(context, is_tested=True, on_failure=on_failure))
            self._visit_block(kind, branch, head, context)
        for branch in branches[len(tests) :]:
            self._visit_block("otherwise", branch, head, context)

    def _visit_loop(self, loop: syntax.Loop, context: CommandContext) -> None:
        words = loop.values or []
        self._visit_words(words, context)
        self.outline.values.setdefault(loop.name, []).extend(word_text(word) for word in words)
        self._visit_block("loop", loop.body, "", context)

    def _visit_chain(self, chain: syntax.Chain, context: CommandContext) -> None:
        """In `a && b || c`, b is a branch that tests a, and c is the other branch after b."""
        fallbacks = self._fallbacks_in(chain)
        _, last_step = chain.steps[-1]
        previous = None
        for operator, step in chain.steps:
            is_tested = context.is_tested or step is not last_step
            on_failure = fallbacks[step] or context.on_failure
            step_context = replace(context, is_tested=is_tested, on_failure=on_failure)
            if previous is None:
                self.visit(step, step_context)
            else:
                kind: BlockKind = "branch" if operator == "&&" else "otherwise"
                self._visit_block(kind, step, self.parser.source_of(previous), step_context)
            previous = step

    def _fallbacks_in(self, chain: syntax.Chain) -> dict[Node, Range | None]:
        """Return for each step the one that runs if it fails, which is the one after the next `||`."""
        fallbacks: dict[Node, Range | None] = {}
        fallback = None
        for operator, step in reversed(chain.steps):
            fallbacks[step] = fallback
            if operator == "||":
                fallback = self.parser.ranges.get(step)
        return fallbacks

    def _visit_pipeline(self, pipeline: syntax.Pipeline, context: CommandContext) -> None:
        context = replace(context, in_subshell=True)
        for stage in pipeline.stages[:-1]:
            self.visit(stage, replace(context, stdout="elsewhere", is_piped=True))
            writer = self.outline.commands[-1] if self.outline.commands else None
            context = replace(context, has_stdin=False, fed_by=writer)
        self.visit(pipeline.stages[-1], context)

    def _visit_words(self, words: list[list[WordPart]], context: CommandContext, stored_in: str = "") -> None:
        """Visit the variables and the `$(...)` in words. `stored_in` is the variable that the words are assigned to."""
        for word in words:
            for part in word:
                if isinstance(part, Substitution):
                    inner = replace(context, stdout="elsewhere", in_subshell=True, stored_in=stored_in, writes=())
                    self.visit(part.body, inner)
                elif isinstance(part, Variable):
                    self.outline.variables.append((part, self.start))
                    if part.text == "BASH_SOURCE":
                        self._add_bashism(part.text)
                    self._visit_words([part.operand], context, stored_in)

    def _visit_simple(self, node: Simple, context: CommandContext) -> None:
        """The parser also gives a compound command with redirections as a `Simple`, which then has a body."""
        key_count = len(self.outline.keys)
        self._visit_assignments(node, context)
        targets = [redirect.target for redirect in node.redirects]
        self._visit_words([*node.words, *targets], context, context.stored_in)
        if any(redirect.operator == "<<<" for redirect in node.redirects):
            self._add_bashism("<<<")
        context = apply_redirects(node, context)
        if node.body:
            self.visit(node.body, context)
            return

        command = self._add_command(node, context)
        statement = read_print(command)
        if statement:
            self.outline.prints.append(statement)
        # Text is searched for objects once: in `$(...)` with the inner command, and in backticks with the outer one.
        is_searched_elsewhere = node not in self.parser.ranges or len(self.outline.keys) > key_count
        if command.program and context.stdout == "stdout":
            self.outline.programs.append(command)
        elif not is_searched_elsewhere and command.name not in _SEARCH_PROGRAMS:
            read_command_objects(self.outline, self.parser.text, command, statement)

    def _visit_assignments(self, node: Simple, context: CommandContext) -> None:
        for assignment in node.assignments:
            value = " ".join(word_text(word) for word in assignment.values)
            self.outline.values.setdefault(assignment.name, []).append(value)
            self._visit_words(assignment.values, context, assignment.name)
            if assignment.array:
                self._add_bashism(f"{assignment.name}=(")

    def _add_command(self, node: Simple, context: CommandContext) -> SimpleCommand:
        words = [word_text(word) for word in node.words]
        command = SimpleCommand(node, _without_prefix(words), context, self.start, self.end, self._heredoc_of(node))
        self.outline.commands.append(command)
        self.outline.calls.append(CallSite(command.name, self.start, reaches_stdout=context.stdout == "stdout"))
        sets_pipefail = command.name == "set" and "pipefail" in words
        if sets_pipefail or command.name in ("source", "declare", "shopt"):
            self._add_bashism(" ".join(words[:3]))
        replaces_the_shell = len(words) > 1 and words[0] == "exec"
        if replaces_the_shell or command.name in ("return", "break", "continue"):
            self.outline.jumps.append(self.start)
        return command

    def _heredoc_of(self, node: Simple) -> Range | None:
        for redirect in node.redirects:
            if redirect in self.parser.heredoc_ranges:
                return self.parser.heredoc_ranges[redirect]
        return None


def _without_prefix(words: list[str]) -> list[str]:
    """`exec grep` and `command grep` start grep, but `command -v grep` does not."""
    match words:
        case ["command", option, *_] if option.startswith("-"):
            return words
        case ["command" | "exec", *rest]:
            return rest
    return words
