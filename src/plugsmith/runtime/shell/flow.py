"""Follows the control flow of a script: sequences, `&&` and `||`, branches, loops and pipelines.

Every branch is taken, since a guard must see each command that may run. Each method takes the
scopes (the folder and the variables) that the shell may be in before a node of the tree, and
returns those that it may be in afterwards.
"""

from __future__ import annotations

from ..disk.places import Places
from .command import Command
from .expand import Expander
from .limits import Budget
from .scope import FAILED, SUCCEEDED, UNDECIDED, Scope, distinct
from .state import CallState
from .syntax import (
    Chain,
    Choice,
    Conditional,
    Function,
    Loop,
    Negation,
    Node,
    Pipeline,
    Sequence,
    Simple,
    Test,
    unquoted_text,
)
from .values import unknown

_TESTS = ("test", "[", "false", "grep")  # these are run to see whether they fail
_RARELY_FAIL = ("true", ":", "echo", "printf", "pwd", "export", "set", "unset", "rm", "touch")
_OPPOSITE = {SUCCEEDED: FAILED, FAILED: SUCCEEDED, UNDECIDED: UNDECIDED}


class _ChainState:
    """Where the shell may be after some of the steps of `a && b || c`."""

    def __init__(self, scopes: list[Scope]) -> None:
        self.passed = scopes  # the last step has worked, or may have
        # A step has failed, so the shell skips to the next `||` or past the chain.
        self.failed: list[Scope] = []
        # Any program may fail, but following that past the chain would double the scopes of every
        # script. So these count only for a `||`.
        self.possibly_failed: list[Scope] = []
        self.is_fallible = False  # a step since the last `||` is one that does fail in practice

    def add(self, step: Node, before: list[Scope], after: list[Scope]) -> None:
        """Record a step that has led from the scopes `before` to those `after`."""
        self.passed = _without(FAILED, after)
        self.failed += [scope for scope in after if scope.status == FAILED]
        # Of all that a failure leaves undone, a `cd` or a `mkdir` matters most:
        # `make && cd out; rm -r *`.
        may_be_skipped = self.is_fallible and _enters_or_makes_folder(before, after)
        if may_be_skipped or _last_program(step) in _TESTS:
            self.failed += [scope.with_status(FAILED) for scope in before]
        undecided = [scope for scope in after if scope.status == UNDECIDED]
        if undecided:
            self.possibly_failed = before
            if _folders(undecided) != _folders(before):  # `{ cd a; make; }` fails after its `cd`
                self.possibly_failed = before + undecided
            self.is_fallible = self.is_fallible or not _rarely_fails(step)


class ControlFlow(CallState, Expander):
    """Follows the compound commands. A subclass says what a simple command does."""

    def __init__(self, budget: Budget, places: Places, *, powershell: bool) -> None:
        super().__init__(budget, places, powershell=powershell)
        self.commands: list[Command] = []
        # The output so far of the script, stage or substitution being followed.
        self.printed: list[str] = []
        self.via: tuple[str, ...] = ()  # the wrappers around the command being followed
        # The commands before `&&` that lead to the one being followed.
        self.succeeded: tuple[Command, ...] = ()
        self.is_in_function = False
        self.has_uncertain_cd = False  # some command may run in either of two folders
        # A shell ignores `set -e` in a command whose status is tested, as before `&&` or after
        # `if`. That holds for the call as a whole, because Claude Code runs it as
        # `eval CALL && pwd`.
        self.is_status_tested = True
        # Where `break`, `continue` or `return` has left a loop or a function.
        self._left_early: list[Scope] = []

    def run_simple(self, node: Simple, scope: Scope, stdin: str | None) -> list[Scope]:
        raise NotImplementedError

    def run(self, node: Node, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        self.budget.step(len(scopes))
        scopes = _forget_status(scopes)
        if isinstance(node, Chain):
            return self._run_chain(node, scopes, stdin)
        if isinstance(node, Conditional):
            return self._run_conditional(node, scopes, stdin)
        if isinstance(node, Negation):
            return self._run_negation(node, scopes, stdin)
        if isinstance(node, Sequence):
            for step in node.steps:
                scopes = self.run(step, scopes, stdin)
            return scopes
        if isinstance(node, Choice):
            branches = [(branch, scopes) for branch in node.branches]
            return self._run_branches(branches, stdin) or scopes
        if len(scopes) > 1 and len(_folders(scopes)) > 1:
            self.has_uncertain_cd = True
        after = []
        for scope in scopes:
            after += self._run_in_scope(node, scope, stdin)
        return distinct(after)

    def _run_in_scope(self, node: Node, scope: Scope, stdin: str | None) -> list[Scope]:
        if isinstance(node, Simple):
            return self.run_simple(node, scope, stdin)
        if isinstance(node, Loop):
            return self._run_loop(node, scope, stdin)
        if isinstance(node, Test):
            return self._run_test(node, scope)
        if isinstance(node, Pipeline):
            for stage in node.stages[:-1]:
                stdin = self.capture_output(stage, scope, stdin)
            self.run(node.stages[-1], [scope], stdin)
        elif isinstance(node, Function):
            self.functions[node.name] = node.body
            self.postponed.append(node.body)
        return [scope]

    def capture_output(self, node: Node, scope: Scope, stdin: str | None) -> str:
        """Run a node in a subshell, and return what it prints."""
        outer = self.printed
        self.printed = []
        # bash does not pass `set -e` on to a substitution.
        self._run_without_errexit(node, [scope], stdin)
        self.budget.spend(0, sum(map(len, self.printed)))
        text = "".join(self.printed)
        self.printed = outer
        return text

    def run_body(self, body: Node, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        """Run the body of a loop or a function, which `break` or `return` may leave early."""
        outer = self._left_early
        self._left_early = []
        scopes = self.run(body, scopes, stdin) + self._left_early
        self._left_early = outer
        return distinct(scopes)

    def _run_without_errexit(self, node: Node, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        outer = self.is_status_tested
        self.is_status_tested = True
        scopes = self.run(node, scopes, stdin)
        self.is_status_tested = outer
        return scopes

    def _run_negation(self, node: Negation, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        scopes = self._run_without_errexit(node.steps[0], scopes, stdin)
        return [scope.with_status(_OPPOSITE[scope.status]) for scope in scopes]

    def _run_test(self, test: Test, scope: Scope) -> list[Scope]:
        # This runs the substitutions in them.
        words = [self.expand_unsplit(word, scope) for word in test.words]
        if "-d" not in words:
            return [scope]
        from .folders import apply_test

        return apply_test(words, scope)

    def _run_loop(self, loop: Loop, scope: Scope, stdin: str | None) -> list[Scope]:
        if loop.values is None:
            values = (stdin or "").splitlines()
            stdin = None
        else:
            values = self.expand_words(loop.values, scope)
        scopes = [scope]
        for value in values or [unknown(loop.name)]:
            scopes = [each.assign(loop.name, [value]) for each in scopes]
            scopes = self.run_body(loop.body, scopes, stdin)
        return scopes

    def _run_conditional(self, node: Conditional, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        """Run each branch where its condition may hold and the earlier ones may not."""
        starts = []
        for condition in node.conditions:
            tested = self._run_without_errexit(condition, scopes, stdin)
            starts.append(_without(FAILED, tested) or tested)
            scopes = _without(SUCCEEDED, tested) or tested
        starts.append(scopes)
        return self._run_branches(list(zip(node.branches, starts)), stdin) or scopes

    def _run_branches(self, branches: list[tuple[Node, list[Scope]]], stdin: str | None) -> list[Scope]:
        """Run each branch from its scopes.

        Return where the shell is after those that do not exit.
        """
        reached = []
        for branch, scopes in branches:
            after = self.run(branch, scopes, stdin)
            if _last_program(branch) != "exit":
                reached += after
        return distinct(reached)

    def _run_chain(self, chain: Chain, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        outer_succeeded = self.succeeded
        state = _ChainState(scopes)
        for operator, step in chain.steps:
            run_step = self.run if step is chain.steps[-1][1] else self._run_inner_step
            if operator == "||":
                self.succeeded = outer_succeeded
                before = distinct(state.failed + state.possibly_failed)
            else:
                before = state.passed
            # A step that cannot be reached is still read.
            after = run_step(step, before or scopes, stdin)
            if operator == "||":
                self.succeeded = outer_succeeded
                state = self._after_fallback(state.passed, step, before, after)
            elif before:
                state.add(step, before, after)
            scopes = state.passed or scopes
        self.succeeded = outer_succeeded
        return distinct(state.passed + state.failed) or scopes

    def _after_fallback(self, passed: list[Scope], step: Node, before: list[Scope], after: list[Scope]) -> _ChainState:
        """Return the state after `|| step`.

        `passed` are the scopes in which the shell skips that step.
        """
        state = _ChainState([])
        if before and not self._jumps_away(step, after):
            state.add(step, before, after)
        state.passed = distinct(passed + state.passed)
        return state

    def _run_inner_step(self, step: Node, scopes: list[Scope], stdin: str | None) -> list[Scope]:
        """Run a step before the last of a chain, and tell later steps that it has succeeded."""
        start = len(self.commands)
        scopes = self._run_without_errexit(step, scopes, stdin)
        own = [command for command in self.commands[start:] if command.via == self.via]
        if isinstance(step, Simple) and step.words and len(own) == 1:
            self.succeeded = (*self.succeeded[-20:], *own)
        return scopes

    def _jumps_away(self, step: Node, scopes: list[Scope]) -> bool:
        """Whether the step keeps the next command from running.

        If it only leaves a body, remember its scopes.
        """
        program = _last_program(step)
        # Outside a function, bash complains about `return` and goes on.
        if program in ("break", "continue") or (program == "return" and self.is_in_function):
            self._left_early += [scope.with_status(FAILED) for scope in scopes]
            return True
        return program == "exit"


def _forget_status(scopes: list[Scope]) -> list[Scope]:
    for scope in scopes:
        if scope.status != UNDECIDED:
            return distinct([each.with_status(UNDECIDED) for each in scopes])
    return scopes


def _without(status: str, scopes: list[Scope]) -> list[Scope]:
    return [scope for scope in scopes if scope.status != status]


def _folders(scopes: list[Scope]) -> set[str]:
    return {scope.cwd for scope in scopes}


def _enters_or_makes_folder(before: list[Scope], after: list[Scope]) -> bool:
    known_before = {scope.known_folders for scope in before}
    known_after = {scope.known_folders for scope in after}
    return known_after != known_before or _folders(after) != _folders(before)


def _rarely_fails(step: Node) -> bool:
    only_assigns = isinstance(step, Simple) and not step.words and not step.body
    return only_assigns or _last_program(step) in _RARELY_FAIL


def _last_program(node: Node) -> str:
    """Return the program that gives a node its exit status, or "" if the text names none."""
    while True:
        if isinstance(node, Sequence) and node.steps:
            node = node.steps[-1]
        elif isinstance(node, Simple) and node.body:
            node = node.body
        elif isinstance(node, Simple) and node.words:
            return unquoted_text(node.words[0])
        elif isinstance(node, Test):
            return "test"
        else:
            return ""
