"""Works out how a command changes its shell's folder, variables, options, traps and aliases."""

from __future__ import annotations

from .command import Command
from .flags import Arguments
from .grammar import DECLARERS
from .scope import ERREXIT, FAILED, Scope
from .state import CallState
from .values import first_word, glob_if_starred, is_known, unknown

_STACK = "pushd stack"  # kept among the variables, under a name that no script can use
_MAX_LINES_READ = 9

# These decide whether a later `cd` finds its folder.
_FOLDER_PROGRAMS = ("mkdir", "rm", "rmdir", "cp", "mv", "test", "[")
_GIT_MAKES_FOLDER = frozenset(("init", "clone", "worktree"))


def apply(command: Command, state: CallState) -> list[Scope]:
    """Return the scopes that the shell may be in after the command."""
    program = command.program
    if program in _VARIABLE_SETTERS:
        return [_VARIABLE_SETTERS[program](command)]
    if program in _FOLDER_CHANGERS:
        return _FOLDER_CHANGERS[program](command, state)
    if program in ("read", "mapfile", "readarray"):
        return _read(command)
    if _affects_folders(command):
        from . import folders

        return folders.apply(command, state)
    if program == "trap":
        _trap(command, state)
    elif program == "alias":
        _alias(command, state)
    return [command.scope]


def _affects_folders(command: Command) -> bool:
    if command.remote:
        return False
    if command.program == "git":
        return not _GIT_MAKES_FOLDER.isdisjoint(command.args)
    return command.program in _FOLDER_PROGRAMS


def _cd(command: Command, state: CallState) -> list[Scope]:
    from .folders import change_folder

    operands = Arguments(command.args).operands
    if operands and operands[0] != "-":
        scopes = change_folder(command.scope, operands[0], state)
    else:
        goes_home = command.program == "cd" and not operands
        name = "HOME" if goes_home else "OLDPWD"
        scopes = change_folder(command.scope, command.variable(name) or unknown(name), state)
    if len(operands) > 1:  # bash refuses a name with an unquoted space in it
        scopes.append(command.scope.with_status(FAILED))
    return scopes


def _pushd(command: Command, state: CallState) -> list[Scope]:
    stack = command.scope.variables.get(_STACK, [])
    scopes = []
    for scope in _cd(command, state):
        if scope.status == FAILED:
            scopes.append(scope.assign(_STACK, stack))
        else:
            scopes.append(scope.assign(_STACK, [*stack[-99:], command.cwd]))
    return scopes


def _popd(command: Command, state: CallState) -> list[Scope]:
    stack = command.scope.variables.get(_STACK, [unknown("OLDPWD")])
    if not stack:
        return [command.scope.with_status(FAILED)]
    return [command.scope.enter(stack[-1]).assign(_STACK, stack[:-1])]


def _declare(command: Command) -> Scope:
    """Apply quoted assignments, as in `export "A=1"`.

    The parser has already taken the plain ones.
    """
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
    scope, args = command.scope, command.args
    if first_word(args) == "--":
        return scope.assign("@", args[1:])  # the variable `@` holds `$1`, `$2` and so on
    for arg, following in zip(args, [*args[1:], ""]):
        if not arg.startswith(("-", "+")) or arg == "--":
            continue
        if "e" in arg or (arg.endswith("o") and following == "errexit"):
            scope = scope.assign(ERREXIT, ["on"] if arg.startswith("-") else [])
    return scope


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
    """Return one scope for each line of a short, known input.

    Otherwise the variables become unknown.
    """
    valued = "-a -d -i -n -N -p -u"
    if command.program == "read":
        valued += " -t"
    arguments = Arguments(command.args, valued)
    names = (arguments.operands + arguments.values("-a")) or ["REPLY"]
    scope = command.scope
    lines = (command.stdin or "").split("\n", _MAX_LINES_READ)
    is_short_input = len(lines) <= _MAX_LINES_READ and any(lines)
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


_FOLDER_CHANGERS = {"cd": _cd, "pushd": _pushd, "popd": _popd}
_VARIABLE_SETTERS = {
    **dict.fromkeys(DECLARERS, _declare),
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "printf": _printf,
}
