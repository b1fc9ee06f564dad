"""Follows a script as the shell would, and lists the commands that it may start.

Every branch is taken. `cd` and assignments are tracked, in each state that the branches may leave the shell in.
"""

from __future__ import annotations

from ..disk.places import Places
from . import builtins, output, wrappers
from .command import Command, Launch
from .expand import Expander
from .grammar import DECLARERS
from .limits import MAX_CHARACTERS, MAX_COMMANDS, Budget, TooLarge
from .scope import Scope, distinct
from .state import STDERR, CallState
from .syntax import Chain, Choice, Function, Loop, Node, Pipeline, Sequence, Simple, Substitution, Test, bare
from .values import unknown, unknown_output


class Script(CallState, Expander):
    """The commands of one shell call. `unclosed` and `exceeded_limit` say why some of it may have gone unread."""

    def __init__(self, text: str, cwd: str, places: Places, *, powershell: bool = False) -> None:
        super().__init__(Budget(len(text)), places, powershell=powershell)
        self.commands: list[Command] = []
        self.exceeded_limit = ""
        self.printed: list[str] = []  # the output so far of the script, stage or substitution being followed
        self.via: tuple[str, ...] = ()  # the wrappers around the command being followed
        self.succeeded: tuple[Command, ...] = ()  # the commands before `&&` that lead to the one being followed
        self.unexported: list[list[str]] = []  # the values of variables that were set for the shell alone
        self.called: set[Node] = set()
        self._shown: set[Command] | None = None
        try:
            if len(text) > MAX_CHARACTERS:
                raise TooLarge(f"is longer than {MAX_CHARACTERS:,} characters")
            variables = {name: [value] for name, value in places.variables().items()}
            scope = Scope(cwd, variables, has_absolute_cd=places.in_project(cwd) is None)
            scopes = self.run(self.parse(text), [scope], None)
            self._run_postponed(scopes)
        except TooLarge as error:
            self.exceeded_limit = str(error)
        except RecursionError:
            self.exceeded_limit = "is nested too deeply"

    def _is_shown(self, command: Command) -> bool:
        """Whether the command's output reaches the model. Few calls need to know, so it is worked out on demand."""
        if self._shown is None:
            from .shown import shown_commands

            self._shown = shown_commands(self, self.printed)
        return command in self._shown

    def _run_postponed(self, scopes: list[Scope]) -> None:
        """Run the traps, and the functions that nothing has called, with unknown arguments."""
        while self.postponed:
            body = self.postponed.pop()
            if body not in self.called:
                self.called.add(body)
                self.run(body, [scope.assign("@", [unknown("@")]) for scope in scopes], None)

    def run(self, node: Node, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        """Follow a node from each of the scopes. Returns the scopes that the shell may be in afterwards."""
        self.budget.step(len(scopes))
        if isinstance(node, Simple):
            return distinct([after for scope in scopes for after in self._expand_and_run(node, scope, stdin)])
        if isinstance(node, Chain):
            return self._chain(node, scopes, stdin)
        if isinstance(node, Choice):
            return self._choice(node, scopes, stdin)
        if isinstance(node, Loop):
            return distinct([after for scope in scopes for after in self._loop(node, scope, stdin)])
        if isinstance(node, Sequence):
            for step in node.steps:
                scopes = self.run(step, scopes, stdin)
        elif isinstance(node, Pipeline):
            self._pipeline(node, scopes, stdin)
        elif isinstance(node, Function):
            self.functions[node.name] = node.body
            self.postponed.append(node.body)
        elif isinstance(node, Test):
            self._test(node, scopes)
        return scopes

    def substitute(self, part: Substitution, scope: Scope) -> str:
        stdin = unknown("input") if part.text == ">" else None
        with self.budget:
            text = self._output_of(part.body, scope, stdin)
        if part.text == "$":
            return text.rstrip("\n")
        path = f"/dev/fd/{63 + len(self.files)}"
        self.files[path] = text
        return path

    def _output_of(self, node: Node, scope: Scope, stdin: str | None) -> str:
        outer = self.printed
        self.printed = []
        self.run(node, [scope], stdin)
        self.budget.spend(0, sum(map(len, self.printed)))
        text = "".join(self.printed)
        self.printed = outer
        return text

    def _pipeline(self, pipeline: Pipeline, scopes: list[Scope], stdin: str | None) -> None:
        for scope in scopes:
            piped = stdin
            for stage in pipeline.stages[:-1]:
                piped = self._output_of(stage, scope, piped)
            self.run(pipeline.stages[-1], [scope], piped)

    def _choice(self, choice: Choice, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        reached = []
        for branch in choice.branches:
            after = self.run(branch, scopes, stdin)
            if _last_program(branch) != "exit":
                reached += after
        return distinct(reached) or scopes

    def _test(self, test: Test, scopes: list[Scope]) -> None:
        """Expand the words of a test, for the sake of the substitutions in them."""
        for scope in scopes:
            for word in test.words:
                self.single(word, scope)

    def _chain(self, chain: Chain, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        """Follow `a && b || c`. A command is taken to succeed, unless it is a test or `||` follows it."""
        failed: list[Scope] = []  # where the shell is if the last command failed
        skipped: list[Scope] = []  # where it is if a test failed and the rest was skipped
        outer = self.succeeded
        for operator, step in chain.steps:
            if operator == "||":
                self.succeeded = outer
                after = self.run(step, failed, stdin)
                if not _jumps_away(step):
                    scopes = distinct(scopes + after)
                skipped = []
            else:
                failed = scopes
                if _is_test(step):
                    skipped = distinct(skipped + scopes)
                start = len(self.commands)
                scopes = self.run(step, scopes, stdin)
                own = [command for command in self.commands[start:] if command.via == self.via]
                if isinstance(step, Simple) and step.words and len(own) == 1:
                    self.succeeded = (*self.succeeded[-20:], *own)
        self.succeeded = outer
        return distinct(scopes + skipped)

    def _loop(self, loop: Loop, scope: Scope, stdin: str | None) -> list[Scope]:
        if loop.values is None:
            values = (stdin or "").splitlines()
            stdin = None
        else:
            values = self.fields(loop.values, scope)
        scopes = [scope]
        for value in values or [unknown(loop.name)]:
            scopes = [each.assign(loop.name, [value]) for each in scopes]
            scopes = self.run(loop.body, scopes, stdin)
        return scopes

    def _expand_and_run(self, node: Simple, scope: Scope, stdin: str | None) -> list[Scope]:
        """Run a simple command. With `${NAME:-default}` and an unknown NAME, run it once for each value."""
        outer_met_default = self.met_default
        self.met_default = False
        words = self.fields(node.words, scope)
        assigned = self.assign(node.assignments, scope)
        run_again = self.met_default and not self.takes_defaults
        self.met_default = outer_met_default
        scopes = self._simple(node, words, scope, assigned, stdin)
        if run_again:
            output_start = len(self.printed)
            self.takes_defaults = True
            scopes = scopes + self._expand_and_run(node, scope, stdin)
            self.takes_defaults = False
            del self.printed[output_start:]
        return scopes

    def _simple(self, node: Simple, words: list[str], scope: Scope, assigned: Scope, stdin: str | None) -> list[Scope]:
        """Run an expanded command. `assigned` is `scope` with the assignments that stand before the command."""
        command = Command(words, assigned, stdin)
        command.via = self.via
        command.assigns = bool(node.assignments)
        if not words or (command.program in DECLARERS and command.program != "export" and "-x" not in words):
            self.unexported += [assigned.lookup(each.name) for each in node.assignments if not each.exports]
        output_file = self._redirect(node, command, scope)
        output_start = len(self.printed)
        if node.body:
            scopes = self.run(node.body, [scope], command.stdin)
        elif words:
            scopes = self.start(command)
        else:
            scopes = [assigned]
        if words and command.program not in DECLARERS:  # `A=1 command` sets A for that command only
            for assignment in node.assignments:
                scopes = _restore_variable(assignment.name, scope, scopes)
        if not words and command.redirects:
            self.commands.append(command)
            if not node.body and command.stdin is not None:  # `$(< file)`
                self.printed.append(command.stdin)
        if output_file is not None:
            append = (">>", output_file) in command.redirects
            text = "".join(self.printed[output_start:])
            self.write_file(output_file, scope, text, append=append)
            self.budget.spend(0, len(text))
            del self.printed[output_start:]
        return scopes

    def _redirect(self, node: Simple, command: Command, scope: Scope) -> str | None:
        """Record the command's redirections and input. Returns the file that takes its output, if any."""
        output_file = None
        for redirect in node.redirects:
            operator = redirect.operator
            if operator.startswith("<<"):
                ending = "\n" if operator == "<<<" else ""
                command.stdin = self.single(redirect.target, scope) + ending
                continue
            for target in self.fields([redirect.target], scope):
                if _names_descriptor(operator, target):
                    if target == "2" and redirect.descriptor in ("", "1"):
                        output_file = output_file or STDERR
                    continue
                if "<" in operator:
                    command.redirects.append(("<", target))
                    command.stdin = self.text_of(target, scope) or unknown_output(["cat"])
                if ">" in operator:
                    command.redirects.append((">>" if ">>" in operator else ">", target))
                    if redirect.descriptor in ("", "1"):
                        output_file = target
        return output_file

    def start(self, command: Command) -> list[Scope]:
        """Record a command and all that it starts. Returns the scopes that it leaves the shell in."""
        self.commands.append(command)
        if len(self.commands) > MAX_COMMANDS:
            raise TooLarge(f"comes to more than {MAX_COMMANDS:,} commands")
        self.budget.spend(0, len(command.stdin or ""))  # every command of a group gets the group's input
        command.is_shown = self._is_shown
        command.succeeded = self.succeeded
        output_start = len(self.printed)
        scopes = self._follow(command)
        self.outputs.append((command, self.printed[output_start:]))
        return scopes

    def _follow(self, command: Command) -> list[Scope]:
        # The call still counts as a program's, since the definition may not be in force.
        if command.words[0] in self.functions:
            return self._call_function(command)
        launches = wrappers.launches(command, self)
        if not launches:
            self.printed.append(output.of(command, self))
            return builtins.apply(command, self)
        command.wraps = wrappers.only_wraps(command)
        scopes = []
        for launch in launches:
            if launch.scope.remote == command.remote:
                scopes += self._launch(launch, command)
            else:
                self._launch_remotely(launch, command)
        return distinct(scopes) if launches[0].same_shell else [command.scope]

    def _call_function(self, command: Command) -> list[Scope]:
        name = command.words[0]
        body = self.functions.pop(name)  # taken out while it runs, which ends a recursion
        self.called.add(body)
        with self.budget:
            scopes = self.run(body, [command.scope.assign("@", command.args)], command.stdin)
        self.functions[name] = body
        return _restore_variable("@", command.scope, scopes)

    def _launch_remotely(self, launch: Launch, wrapper: Command) -> None:
        """The shell over there has functions and traps of its own."""
        local = self.functions, self.postponed
        self.functions, self.postponed = {}, []
        self._run_postponed(self._launch(launch, wrapper))
        self.functions, self.postponed = local

    def _launch(self, launch: Launch, wrapper: Command) -> list[Scope]:
        outer = self.via, self.powershell
        self.via = (*wrapper.via, wrapper.program)
        if launch.powershell is not None:
            self.powershell = launch.powershell
        with self.budget:
            if isinstance(launch.what, str):
                scopes = self.run(self.parse(launch.what), [launch.scope], launch.stdin)
            else:
                self.budget.spend(len(launch.what))
                command = Command(launch.what, launch.scope, launch.stdin)
                command.via = self.via
                scopes = self.start(command)
        self.via, self.powershell = outer
        return scopes


def _restore_variable(name: str, earlier: Scope, scopes: list[Scope]) -> list[Scope]:
    """The scopes with the variable set back to its value in `earlier`."""
    return [scope.restore(name, earlier) for scope in scopes]


def _names_descriptor(operator: str, target: str) -> bool:
    """Whether a redirection copies or closes a descriptor, as `2>&1` and `>&-` do."""
    return operator.endswith("&") and (target == "-" or target.rstrip("-").isdigit())


def _last_program(node: Node) -> str:
    while True:
        if isinstance(node, Sequence) and node.steps:
            node = node.steps[-1]
        elif isinstance(node, Simple) and node.body:
            node = node.body
        elif isinstance(node, Simple) and node.words:
            return bare(node.words[0])
        else:
            return "test" if isinstance(node, Test) else ""


def _jumps_away(node: Node) -> bool:
    return _last_program(node) in ("exit", "return", "continue", "break")


def _is_test(node: Node) -> bool:
    return _last_program(node) in ("test", "[", "false", "grep")
