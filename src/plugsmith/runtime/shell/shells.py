"""Finds the code for a shell or `source`: after `-c`, as input, or in a file the call wrote."""

from __future__ import annotations

from .command import Command, Launch
from .flags import Arguments
from .programs import SOURCE_COMMANDS, STDIN_FILES
from .state import CallState


def launches(command: Command, state: CallState) -> list[Launch]:
    arguments = _shell_arguments(command.args)
    if arguments.has("-n --version --help"):
        return []
    if arguments.has("-c --command"):
        started = _code_in_argument(command, arguments.operands)
    else:
        started = _code_in_file_or_input(command, arguments, state)
    for launch in started:
        launch.exits_on_failure = arguments.has("-e") and "+e" not in command.args
    return started


def _code_in_argument(command: Command, operands: list[str]) -> list[Launch]:
    """In `sh -c CODE NAME A B`, NAME becomes `$0`, and A and B become `$@`."""
    if not operands:
        return []
    scope = command.scope.assign("@", operands[2:]).assign("0", operands[1:2])
    return [Launch(operands[0], scope, command.stdin)]


def _code_in_file_or_input(command: Command, arguments: Arguments, state: CallState) -> list[Launch]:
    operands, scope = arguments.operands, command.scope
    is_sourced = command.program in SOURCE_COMMANDS
    if arguments.has("-s") or not operands or operands[0] in STDIN_FILES:
        code, stdin = command.stdin, None
    else:
        code, stdin = state.text_of(operands[0], scope), command.stdin
        if code is None and not is_sourced and operands[0].endswith(".sh"):
            # The script counts as a program, so that a guard on `x.sh` also stops `bash x.sh`.
            return [Launch(operands, scope, stdin)]
    if not code:
        return []
    if not is_sourced:
        script_args = operands if arguments.has("-s") else operands[1:]
        scope = scope.assign("@", script_args)
    return [Launch(code, scope, stdin, same_shell=is_sourced)]


def _shell_arguments(args: list[str]) -> Arguments:
    """Parse a shell's arguments, reading an early `+x` as the option `-x`."""
    args = list(args)
    for at, arg in enumerate(args[:4]):
        if arg.startswith("+"):
            args[at] = "-" + arg[1:]
    return Arguments(args, "-o -O --rcfile --init-file", in_order=True)
