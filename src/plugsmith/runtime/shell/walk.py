"""Follows a shell call as the shell would, and lists the commands that it may start.

This module runs the simple commands: their words, assignments and redirections, and whatever they
start in turn. A wrapper is a program that starts another, such as `sudo` or `sh -c`. The compound
commands are in `flow`.
"""

from __future__ import annotations

from ..disk.places import Places
from . import builtins, output, wrappers
from .command import Command, Launch
from .flow import ControlFlow
from .grammar import DECLARERS
from .limits import MAX_CHARACTERS, MAX_COMMANDS, Budget, TooLarge
from .scope import ERREXIT, FAILED, Scope, distinct, merge
from .state import STDERR
from .syntax import Node, Redirect, Simple, Substitution
from .values import is_known, unknown, unknown_output


class Script(ControlFlow):
    """The commands of one shell call.

    If some of it went unread, `unclosed` or `exceeded_limit` says why.
    """

    def __init__(self, text: str, cwd: str, places: Places, *, powershell: bool = False) -> None:
        super().__init__(Budget(len(text)), places, powershell=powershell)
        self.exceeded_limit = ""
        # The values of variables that were set for the shell alone.
        self.unexported: list[list[str]] = []
        self._called_bodies: set[Node] = set()
        self._shown: set[Command] | None = None
        self._reads_last_word = "$_" in text  # as `mkdir a && cd $_` does
        try:
            if len(text) > MAX_CHARACTERS:
                raise TooLarge(f"is longer than {MAX_CHARACTERS:,} characters")
            scopes = self.run(self.parse(text), [_first_scope(cwd, places)], None)
            self._run_postponed(scopes)
        except TooLarge as error:
            self.exceeded_limit = str(error)
        except RecursionError:
            self.exceeded_limit = "is nested too deeply"

    def _is_shown(self, command: Command) -> bool:
        """Whether the command's output reaches the model.

        Few calls need to know, so it is worked out on demand.
        """
        if self._shown is None:
            from .shown import shown_commands

            self._shown = shown_commands(self, self.printed)
        return command in self._shown

    def _run_postponed(self, scopes: list[Scope]) -> None:
        """Run the traps, and the functions that nothing has called, with unknown arguments."""
        while self.postponed:
            body = self.postponed.pop()
            if body not in self._called_bodies:
                with_arguments = [scope.assign("@", [unknown("@")]) for scope in scopes]
                self._run_function(body, with_arguments, None)

    def substitute(self, part: Substitution, scope: Scope) -> str:
        stdin = unknown("input") if part.text == ">" else None
        had_uncertain_cd = self.has_uncertain_cd
        self.has_uncertain_cd = False
        with self.budget:
            text = self.capture_output(part.body, scope, stdin)
        # `$(cd a; pwd)` has printed both folders, and only one is true.
        prints_twice = self.has_uncertain_cd
        self.has_uncertain_cd = had_uncertain_cd or prints_twice
        if part.text != "$":
            path = f"/dev/fd/{63 + len(self.files)}"  # `<(…)` becomes such a file, as in bash
            self.files[path] = text
            return path
        if prints_twice and text and is_known(text):
            return unknown_output(["cd"])
        return text.rstrip("\n")

    def run_simple(self, node: Simple, scope: Scope, stdin: str | None) -> list[Scope]:
        """Run a simple command.

        With `${NAME:-default}` and an unknown NAME, run it once for each value.
        """
        outer_met_default = self.met_default
        self.met_default = False
        words = self.expand_words(node.words, scope)
        command = Command(words, self.assign(node.assignments, scope), stdin)
        run_again = self.met_default and not self.takes_defaults
        self.met_default = outer_met_default
        scopes = self._run_redirected(node, command, scope)
        if run_again:
            output_start = len(self.printed)
            self.takes_defaults = True
            scopes = scopes + self.run_simple(node, scope, stdin)
            self.takes_defaults = False
            del self.printed[output_start:]
        return scopes

    def _run_redirected(self, node: Simple, command: Command, scope: Scope) -> list[Scope]:
        """Run a command with its redirections.

        Unlike `command.scope`, `scope` lacks the command's own assignments.
        """
        command.via = self.via
        command.assigns = bool(node.assignments)
        self._note_unexported(node, command)
        output_file = None
        for redirect in node.redirects:
            output_file = self._apply_redirect(redirect, command, scope, output_file)
        output_start = len(self.printed)
        if command.words:
            scopes = self._run_program(node, command, scope)
        else:
            scopes = self._run_without_program(node, command, scope)
        if output_file is not None:
            text = "".join(self.printed[output_start:])
            del self.printed[output_start:]
            append = (">>", output_file) in command.redirects
            self.write_file(output_file, scope, text, append=append)
            self.budget.spend(0, len(text))
        return scopes

    def _note_unexported(self, node: Simple, command: Command) -> None:
        exports = command.program == "export" or "-x" in command.words
        if command.words and (exports or command.program not in DECLARERS):
            return
        for assignment in node.assignments:
            if not assignment.exports:
                self.unexported.append(command.scope.lookup(assignment.name))

    def _run_program(self, node: Simple, command: Command, scope: Scope) -> list[Scope]:
        scopes = self._start(command)
        if command.program not in DECLARERS:  # `A=1 command` sets A for that command only
            for assignment in node.assignments:
                scopes = [each.restore(assignment.name, scope) for each in scopes]
        if self._reads_last_word and not self.powershell:
            scopes = [each.assign("_", command.words[-1:]) for each in scopes]
        if scope.variables.get(ERREXIT) and not self.is_status_tested:
            return _exit_on_failure(scopes)
        return scopes

    def _run_without_program(self, node: Simple, command: Command, scope: Scope) -> list[Scope]:
        """Run a compound command, or a line that has only assignments and redirections."""
        scopes = [command.scope]
        if node.body:
            scopes = self.run(node.body, [scope], command.stdin)
        elif command.redirects and command.stdin is not None:  # `$(< file)` prints the file
            self.printed.append(command.stdin)
        if command.redirects:
            self.commands.append(command)
        return scopes

    def _apply_redirect(self, redirect: Redirect, command: Command, scope: Scope, output: str | None) -> str | None:
        """Record a redirection on the command.

        `output` is the file that takes what it prints; return the new one.
        """
        operator = redirect.operator
        if operator.startswith("<<"):
            command.stdin = self.expand_unsplit(redirect.target, scope)
            if operator == "<<<":
                command.stdin += "\n"
            return output
        is_stdout = redirect.descriptor in ("", "1")
        for target in self.expand_words([redirect.target], scope):
            if not _names_descriptor(operator, target):
                self._open_file(operator, target, command, scope)
                if is_stdout and ">" in operator:
                    output = target
            elif is_stdout and target == "2":
                output = output or STDERR
        return output

    def _open_file(self, operator: str, file: str, command: Command, scope: Scope) -> None:
        if "<" in operator:
            command.redirects.append(("<", file))
            command.stdin = self.text_of(file, scope) or unknown_output(["cat"])
        if ">>" in operator:
            command.redirects.append((">>", file))
        elif ">" in operator:
            command.redirects.append((">", file))

    def _start(self, command: Command) -> list[Scope]:
        """Record a command and all that it starts."""
        self.commands.append(command)
        if len(self.commands) > MAX_COMMANDS:
            raise TooLarge(f"comes to more than {MAX_COMMANDS:,} commands")
        # Every command of a group gets the group's input.
        self.budget.spend(0, len(command.stdin or ""))
        command.is_shown = self._is_shown
        command.succeeded = self.succeeded
        output_start = len(self.printed)
        scopes = self._execute(command)
        self.outputs.append((command, self.printed[output_start:]))
        return scopes

    def _call_function(self, command: Command) -> list[Scope]:
        name = command.words[0]
        body = self.functions.pop(name)  # it is taken out while it runs, which ends a recursion
        scopes = self._run_function(body, [command.scope.assign("@", command.args)], command.stdin)
        self.functions[name] = body
        return [scope.restore("@", command.scope) for scope in scopes]

    def _run_function(self, body: Node, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        self._called_bodies.add(body)
        outer = self.is_in_function
        self.is_in_function = True
        with self.budget:
            scopes = self.run_body(body, scopes, stdin)
        self.is_in_function = outer
        return scopes

    def _execute(self, command: Command) -> list[Scope]:
        # A function's call is listed as a command too, since the definition may not be in force.
        if command.words[0] in self.functions:
            return self._call_function(command)
        launches = wrappers.launches(command, self)
        if not launches:
            self.printed.append(output.printed_by(command, self))
            return builtins.apply(command, self)
        command.wraps = wrappers.only_wraps(command)
        scopes = []
        for launch in launches:
            if launch.scope.remote == command.remote:
                scopes += self._launch(launch, command)
            else:
                self._launch_remotely(launch, command)
        if launches[0].same_shell:
            return distinct(scopes)
        if len(launches) == 1 and scopes:  # the folder from `sudo mkdir` outlives its process
            return [command.scope.with_known_folders(merge(scopes).known_folders)]
        return [command.scope]

    def _launch_remotely(self, launch: Launch, wrapper: Command) -> None:
        """Follow a launch in a remote shell, which has functions and traps of its own."""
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
                scopes = self._run_code(launch.what, launch)
            else:
                self.budget.spend(len(launch.what))
                command = Command(launch.what, launch.scope, launch.stdin)
                command.via = self.via
                scopes = self._start(command)
        self.via, self.powershell = outer
        if launch.same_shell and launch.exits_on_failure:
            return _exit_on_failure(scopes)
        return scopes

    def _run_code(self, code: str, launch: Launch) -> list[Scope]:
        if launch.same_shell:
            return self.run(self.parse(code), [launch.scope], launch.stdin)
        scope = launch.scope.assign(ERREXIT, ["on"] if launch.exits_on_failure else [])
        outer = self.is_status_tested, self.is_in_function
        self.is_status_tested = self.is_in_function = False
        scopes = self.run_body(self.parse(code), [scope], launch.stdin)
        self.is_status_tested, self.is_in_function = outer
        return scopes


def _first_scope(cwd: str, places: Places) -> Scope:
    scope = Scope(cwd, {name: [value] for name, value in places.variables().items()})
    scope.has_absolute_cd = places.in_project(cwd) is None
    scope.known_folders = frozenset((cwd, places.project, places.home))
    return scope


def _exit_on_failure(scopes: list[Scope]) -> list[Scope]:
    """Drop the scopes in which the last command failed.

    If that is all of them, the rest is still read.
    """
    return [scope for scope in scopes if scope.status != FAILED] or scopes


def _names_descriptor(operator: str, target: str) -> bool:
    """Whether a redirection copies or closes a descriptor, as `2>&1` and `>&-` do."""
    return operator.endswith("&") and (target == "-" or target.rstrip("-").isdigit())
