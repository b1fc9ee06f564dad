"""The commands that change the shell itself: its folder and its variables."""

from __future__ import annotations

from .command import Command
from .flags import Arguments
from .grammar import DECLARERS
from .scope import Scope
from .state import CallState
from .values import Glob, is_known, unknown

_FOLDERS = "pushd stack"  # kept among the variables, under a name that no script can use


def apply(command: Command, state: CallState) -> list[Scope]:
    """The states that the shell may be in after the command."""
    program, scope = command.program, command.scope
    if program in ("cd", "pushd", "popd"):
        return [_change_folder(command)]
    if program in ("read", "mapfile", "readarray"):
        return _read(command)
    if program in DECLARERS:  # the parser has taken the plain assignments; these were quoted
        for name, equals, value in (arg.partition("=") for arg in command.args):
            scope = scope.assign(name, [value]) if equals else scope
    elif program == "unset":
        for name in command.args:
            scope = scope.assign(name, [""])
    elif program == "set" and command.args[:1] == ["--"]:
        scope = scope.assign("@", command.args[1:])
    elif program == "shift" and (given := scope.variables.get("@", [])) and is_known(given[0]):
        scope = scope.assign("@", given[1:] if command.args in ([], ["1"]) else [unknown("@")])
    elif program == "printf" and command.args[:1] == ["-v"] and command.args[1:]:
        scope = scope.assign(command.args[1], [unknown(command.args[1])])
    elif program == "trap" and (code := Arguments(command.args).operands[:-1]):
        state.postponed += [] if code[0] in state.traps else [state.parse(code[0])]
        state.traps.add(code[0])
    elif program == "alias":
        for name, equals, code_text in (arg.partition("=") for arg in command.args):
            if equals:
                state.functions[name] = state.parse(code_text + ' "$@"')
    return [scope]


def _change_folder(command: Command) -> Scope:
    scope = command.scope
    stack = scope.variables.get(_FOLDERS, [])
    if command.program == "popd":
        return scope.enter(stack[-1] if stack else unknown("OLDPWD")).assign(_FOLDERS, stack[:-1])
    operands = Arguments(command.args).operands
    if command.program == "pushd":
        scope = scope.assign(_FOLDERS, [*stack[-99:], scope.cwd])
    if operands and operands[0] != "-":
        return scope.enter(operands[0])
    name = "HOME" if command.program == "cd" and not operands else "OLDPWD"
    return scope.enter(command.variable(name) or unknown(name))


def _read(command: Command) -> list[Scope]:
    arguments = Arguments(command.args, "-a -d -i -n -N -p -u" + (" -t" if command.program == "read" else ""))
    names = arguments.operands + arguments.values("-a") or ["REPLY"]
    scope = command.scope
    lines = (command.stdin or "").split("\n", 9)
    if command.program == "read" and len(names) == 1 and len(lines) < 10 and any(lines):
        return [scope.assign(names[0], [Glob(line) if "*" in line else line]) for line in lines if line]
    for name in names:
        scope = scope.assign(name, [unknown(name)])
    return [scope]
