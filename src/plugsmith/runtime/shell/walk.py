"""Follows a script as the shell would, and lists the commands that it may start.

Every branch is taken. `cd` and assignments are tracked, in each state that the branches may leave the shell in.
"""

from __future__ import annotations

from ..disk.paths import absolute
from ..disk.places import Places
from . import builtins, output, wrappers
from .command import Command, Launch
from .expand import Expander
from .grammar import DECLARERS
from .limits import MAX_CHARACTERS, MAX_COMMANDS, Budget, TooLarge
from .scope import Scope, distinct, locate
from .state import CallState
from .syntax import Chain, Choice, Function, Loop, Node, Pipeline, Sequence, Simple, Substitution, Test, bare
from .values import unknown, unknown_output


class Script(CallState, Expander):
    """The commands of one shell call. `unclosed` and `excess` say why some of it may have gone unread."""

    def __init__(self, text: str, cwd: str, places: Places, *, powershell: bool = False) -> None:
        super().__init__(Budget(len(text)), places, powershell=powershell)
        self.commands: list[Command] = []
        self.excess = ""
        self.printed: list[str] = []
        self.via: tuple[str, ...] = ()
        self.called: set[Node] = set()
        try:
            if len(text) > MAX_CHARACTERS:
                raise TooLarge(f"is longer than {MAX_CHARACTERS:,} characters")
            variables = {name: [value] for name, value in places.variables().items()}
            scopes = self.run(self.parse(text), [Scope(cwd, variables, places.in_project(cwd) is None)], None)
            while self.postponed:
                if (body := self.postponed.pop()) not in self.called:
                    self.called.add(body)
                    self.run(body, [scope.assign("@", [unknown("@")]) for scope in scopes], None)
        except TooLarge as error:
            self.excess = str(error)
        except RecursionError:
            self.excess = "is nested too deeply"

    def run(self, node: Node, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        self.budget.step(len(scopes))
        if isinstance(node, Simple):
            return distinct([after for scope in scopes for after in self._both_ways(node, scope, stdin)])
        if isinstance(node, Sequence):
            for step in node.steps:
                scopes = self.run(step, scopes, stdin)
        elif isinstance(node, Chain):
            return self._chain(node, scopes, stdin)
        elif isinstance(node, Pipeline):
            for scope in scopes:
                piped = stdin
                for stage in node.stages[:-1]:
                    piped = self._output_of(stage, scope, piped)
                self.run(node.stages[-1], [scope], piped)
        elif isinstance(node, Choice):
            ends = [(_last_program(branch), self.run(branch, scopes, stdin)) for branch in node.branches]
            return distinct([scope for last, after in ends if last != "exit" for scope in after]) or scopes
        elif isinstance(node, Loop):
            return distinct([after for scope in scopes for after in self._loop(node, scope, stdin)])
        elif isinstance(node, Function):
            self.functions[node.name] = node.body
            self.postponed.append(node.body)
        elif isinstance(node, Test):
            for scope in scopes:
                for word in node.words:
                    self.single(word, scope)
        return scopes

    def substitute(self, part: Substitution, scope: Scope) -> str:
        with self.budget:
            text = self._output_of(part.body, scope, unknown("input") if part.text == ">" else None)
        if part.text == "$":
            return text.rstrip("\n")
        path = f"/dev/fd/{63 + len(self.files)}"
        self.files[path] = text
        return path

    def _output_of(self, node: Node, scope: Scope, stdin: str | None) -> str:
        outer, self.printed = self.printed, []
        self.run(node, [scope], stdin)
        self.budget.spend(0, sum(map(len, self.printed)))
        text, self.printed = "".join(self.printed), outer
        return text

    def _chain(self, chain: Chain, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        """Commands are taken to succeed, unless they are tests or `||` provides for their failure."""
        failed: list[Scope] = []
        skipped: list[Scope] = []
        for operator, step in chain.steps:
            if operator == "||":
                after = self.run(step, failed, stdin)
                scopes, skipped = scopes if _leaves(step) else distinct(scopes + after), []
            else:
                failed = scopes
                skipped = distinct(skipped + scopes) if _is_test(step) else skipped
                scopes = self.run(step, scopes, stdin)
        return distinct(scopes + skipped)

    def _loop(self, loop: Loop, scope: Scope, stdin: str | None) -> list[Scope]:
        scopes = [scope]
        if loop.values is None:
            values, stdin = (stdin or "").splitlines(), None
        else:
            values = self.fields(loop.values, scope)
        for value in values or [unknown(loop.name)]:
            scopes = self.run(loop.body, [each.assign(loop.name, [value]) for each in scopes], stdin)
        return scopes

    def _both_ways(self, node: Simple, scope: Scope, stdin: str | None) -> list[Scope]:
        """A command with `${NAME:-default}` may get either value."""
        outer, self.met_default = self.met_default, False
        words, assigned = self.fields(node.words, scope), self.assign(node.assignments, scope)
        twice, self.met_default = self.met_default and not self.takes_defaults, outer
        scopes = self._simple(node, words, scope, assigned, stdin)
        if twice:
            printed, self.takes_defaults = len(self.printed), True
            scopes = scopes + self._both_ways(node, scope, stdin)
            self.takes_defaults = False
            del self.printed[printed:]
        return scopes

    def _simple(self, node: Simple, words: list[str], scope: Scope, assigned: Scope, stdin: str | None) -> list[Scope]:
        command = Command(words, assigned, stdin)
        command.via = self.via
        diverted = self._redirect(node, command, scope)
        first = len(self.printed)
        if node.body:
            scopes = self.run(node.body, [scope], command.stdin)
        else:
            scopes = self.start(command) if words else [assigned]
        if words and node.assignments and command.program not in DECLARERS:  # they last for this command
            for item in node.assignments:
                scopes = [
                    each.assign(item.name, scope.variables.get(item.name, [unknown(item.name)])) for each in scopes
                ]
        if not words and command.redirects:
            self.commands.append(command)
            self.printed += [] if node.body or command.stdin is None else [command.stdin]  # `$(< file)`
        if diverted is not None:
            path = absolute("/", locate(scope.cwd, diverted))
            kept = self.files.get(path, "") if (">>", diverted) in command.redirects else ""
            self.files[path] = kept + "".join(self.printed[first:])
            self.budget.spend(0, len(self.files[path]) - len(kept))
            del self.printed[first:]
        return scopes

    def _redirect(self, node: Simple, command: Command, scope: Scope) -> str | None:
        """Note the command's files and input. Returns the file that takes its output, if one does."""
        diverted = None
        for redirect in node.redirects:
            operator = redirect.operator
            if operator.startswith("<<"):
                command.stdin = self.single(redirect.target, scope) + ("\n" if operator == "<<<" else "")
                continue
            for target in self.fields([redirect.target], scope):
                if operator.endswith("&") and (target.rstrip("-").isdigit() or target == "-"):
                    continue
                if "<" in operator:
                    command.redirects.append(("<", target))
                    command.stdin = self.text_of(target, scope) or unknown_output(["cat"])
                if ">" in operator:
                    command.redirects.append((">>" if ">>" in operator else ">", target))
                    diverted = target if redirect.descriptor in ("", "1") else diverted
        return diverted

    def start(self, command: Command) -> list[Scope]:
        """Note a command and all that it starts. Returns the states that it leaves the shell in."""
        self.commands.append(command)
        if len(self.commands) > MAX_COMMANDS:
            raise TooLarge(f"comes to more than {MAX_COMMANDS:,} commands")
        self.budget.spend(0, len(command.stdin or ""))  # every command of a group gets the group's input
        scope = command.scope
        # The call still counts as a program's, since the definition may not be in force.
        if body := self.functions.pop(command.words[0], None):  # taken out meanwhile, which ends a recursion
            self.called.add(body)
            with self.budget:
                scopes = self.run(body, [scope.assign("@", command.args)], command.stdin)
            self.functions[command.words[0]] = body
            return [each.assign("@", scope.variables.get("@", [unknown("@")])) for each in scopes]
        if launches := wrappers.launches(command, self):
            command.wraps = wrappers.only_wraps(command)
            scopes = [after for launch in launches for after in self._launch(launch, command)]
            return distinct(scopes) if launches[0].same_shell else [scope]
        self.printed.append(output.of(command, self))
        return builtins.apply(command, self)

    def _launch(self, launch: Launch, wrapper: Command) -> list[Scope]:
        outer = self.via, self.powershell
        self.via = (*wrapper.via, wrapper.program)
        self.powershell = self.powershell if launch.powershell is None else launch.powershell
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


def _leaves(node: Node) -> bool:
    return _last_program(node) in ("exit", "return", "continue", "break")


def _is_test(node: Node) -> bool:
    return _last_program(node) in ("test", "[", "false", "grep")
