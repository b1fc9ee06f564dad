"""The commands that change the shell itself: its folder and its variables."""

from __future__ import annotations

from .command import Command
from .flags import Arguments
from .grammar import DECLARERS
from .scope import Scope
from .state import CallState
from .values import first_word, glob_if_starred, is_known, unknown

_FOLDERS = "pushd stack"  # kept among the variables, under a name that no script can use


def apply(command: Command, state: CallState) -> list[Scope]:
    """The scopes that the shell may be in after the command."""
    program = command.program
    if program in _SCOPE_CHANGERS:
        return [_SCOPE_CHANGERS[program](command)]
    if program in ("read", "mapfile", "readarray"):
        return _read(command)
    if program == "trap":
        _trap(command, state)
    elif program == "alias":
        _alias(command, state)
    return [command.scope]


def _cd(command: Command) -> Scope:
    return command.scope.enter(_target_folder(command))


def _pushd(command: Command) -> Scope:
    stack = command.scope.variables.get(_FOLDERS, [])
    scope = command.scope.assign(_FOLDERS, [*stack[-99:], command.cwd])
    return scope.enter(_target_folder(command))


def _target_folder(command: Command) -> str:
    operands = Arguments(command.args).operands
    if operands and operands[0] != "-":
        return operands[0]
    name = "HOME" if command.program == "cd" and not operands else "OLDPWD"
    return command.variable(name) or unknown(name)


def _popd(command: Command) -> Scope:
    stack = command.scope.variables.get(_FOLDERS, [])
    folder = stack[-1] if stack else unknown("OLDPWD")
    return command.scope.enter(folder).assign(_FOLDERS, stack[:-1])


def _declare(command: Command) -> Scope:
    """Apply quoted assignments, as in `export "A=1"`. The parser has already taken the plain ones."""
    scope = command.scope
    for arg in command.args:
        name, equals, value = arg.partition("=")
        if equals:
            scope = scope.assign(name, [value])
    return scope


def _unset(command: Command) -> Scope:
    scope = command.scope
    for name in command.args:
        scope = scope.assign(name, [""])
    return scope


def _set(command: Command) -> Scope:
    if first_word(command.args) == "--":
        return command.scope.assign("@", command.args[1:])
    return command.scope


def _shift(command: Command) -> Scope:
    scope = command.scope
    given = scope.variables.get("@", [])
    if not given or not is_known(given[0]):
        return scope
    if command.args in ([], ["1"]):
        return scope.assign("@", given[1:])
    return scope.assign("@", [unknown("@")])


def _printf(command: Command) -> Scope:
    if len(command.args) < 2 or command.args[0] != "-v":
        return command.scope
    name = command.args[1]
    return command.scope.assign(name, [unknown(name)])


def _read(command: Command) -> list[Scope]:
    """One scope for each line of a short, known input. Otherwise the variables become unknown."""
    valued = "-a -d -i -n -N -p -u"
    if command.program == "read":
        valued += " -t"
    arguments = Arguments(command.args, valued)
    names = (arguments.operands + arguments.values("-a")) or ["REPLY"]
    scope = command.scope
    lines = (command.stdin or "").split("\n", 9)
    is_short_input = len(lines) < 10 and any(lines)
    if command.program == "read" and len(names) == 1 and is_short_input:
        return [scope.assign(names[0], [glob_if_starred(line)]) for line in lines if line]
    for name in names:
        scope = scope.assign(name, [unknown(name)])
    return [scope]


def _trap(command: Command, state: CallState) -> None:
    operands = Arguments(command.args).operands
    if len(operands) < 2:  # the code, and at least one signal
        return
    code = operands[0]
    if code not in state.traps:
        state.postponed.append(state.parse(code))
        state.traps.add(code)


def _alias(command: Command, state: CallState) -> None:
    for arg in command.args:
        name, equals, code = arg.partition("=")
        if equals:
            state.functions[name] = state.parse(code + ' "$@"')


_SCOPE_CHANGERS = {
    **dict.fromkeys(DECLARERS, _declare),
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "printf": _printf,
}
