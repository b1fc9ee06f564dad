"""Works out what a wrapper starts.

A wrapper is a program that runs another, such as `sudo`, `xargs` or `sh -c`.

Each larger family of wrappers has a module of its own, which is imported only when a call uses one
of them.
"""

from __future__ import annotations

from .command import Command, Launch, program_name, without_version
from .flags import Arguments
from .programs import (
    AFTER_DASHES,
    FRAMEWORK_SCRIPTS,
    PACKAGE_MANAGERS,
    PREFIXES,
    REMOTE_RUNNERS,
    SHELLS,
    SOURCE_COMMANDS,
    TAKE_CODE,
    WINDOWS_SHELLS,
    is_interpreter,
    is_unknown_program,
)
from .state import CallState
from .values import first_word, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_WITH_COMMAND_OPTION = ("su", "runuser", "script", "sg", "nix-shell")
_WINDOWS_PROGRAMS = frozenset(("rd", "rmdir", "del", "erase", "robocopy", "xcopy", "findstr", "forfiles"))


def launches(command: Command, state: CallState) -> list[Launch]:
    """Return what the command starts.

    The list is empty if its text shows nothing that it starts.
    """
    program = command.program
    started = _windows_counterparts(command, state) or _code_in_option(command)
    if started:
        return started
    if program in PREFIXES:
        return _after_prefix(command, program, command.args)
    with_subcommand = f"{program} {first_word(command.args)[:20]}"  # as in `uv run`
    if with_subcommand in PREFIXES:
        return _after_prefix(command, with_subcommand, command.args[1:])
    if program in _LAUNCHERS:
        started = _LAUNCHERS[program](command, state)
    return started or _unlisted_program(command, state)


def _windows_counterparts(command: Command, state: CallState) -> list[Launch]:
    """Translate a command of PowerShell, cmd or Windows into the sh commands that do the same."""
    started = []
    if command.program in _WINDOWS_PROGRAMS:
        from . import windows_programs

        started = windows_programs.launches(command)
    if not started and (state.powershell or command.program in WINDOWS_SHELLS):
        from . import cmdlets

        started = cmdlets.launches(command)
    return started


def _code_in_option(command: Command) -> list[Launch]:
    """Return the code in `su -c CODE` and its like."""
    if command.program not in _WITH_COMMAND_OPTION:
        return []
    options = "-c --command --run"
    codes = Arguments(command.args, options).values(options)
    return [Launch(code, command.scope, command.stdin) for code in codes[:1]]


def only_wraps(command: Command) -> bool:
    """Whether the files among a wrapper's arguments are all for the program that it starts."""
    program = command.program
    if is_interpreter(program):
        return bool(_python_module(command))
    return program != "find" and program not in SOURCE_COMMANDS and not is_unknown_program(program)


def _unlisted_program(command: Command, state: CallState) -> list[Launch]:
    """Return what a program starts that no table lists, going by the form of its name."""
    program, args = command.program, command.args
    if program.startswith("git-") and is_known(program):
        return [Launch(["git", program.removeprefix("git-"), *args], command.scope, command.stdin)]
    module = _python_module(command)
    if module:
        return [Launch(module, command.scope, command.stdin)]
    if is_interpreter(program):
        return _interpreter(command)
    if is_unknown_program(program) and first_word(args).isalpha():
        # In `$SUDO git push`, the variable may hold a wrapper or be empty.
        return [Launch(args, command.scope, command.stdin)]
    return _written_script(command, state)


def _interpreter(command: Command) -> list[Launch]:
    script = _framework_script(command.args)
    if script:
        return [Launch(script, command.scope, command.stdin)]
    from .inline import started_commands

    return [Launch(code, command.scope, None) for code in started_commands(command)]


def _framework_script(args: list[str]) -> list[str]:
    """Return `artisan migrate` for the arguments of `php -d memory_limit=1G artisan migrate`."""
    words = Arguments(args, "-c -d -e -r -W -X", in_order=True).operands
    script = first_word(words)
    if program_name(script) in FRAMEWORK_SCRIPTS or "node_modules/.bin/" in script:
        return words
    return []


def _written_script(command: Command, state: CallState) -> list[Launch]:
    """Return the text of a shell script that this call has written and now runs by its path."""
    path = command.words[0]
    if "/" not in path:
        return []
    text = state.text_of(path, command.scope)
    if not text:
        return []
    first_line = text.partition("\n")[0]
    if first_line.startswith("#!") and "sh" not in first_line:
        return []
    return [Launch(text, command.scope.assign("@", command.args), command.stdin)]


def _python_module(command: Command) -> list[str]:
    """Return the words after `-m`: `pip install x` for `python -u -m pip install x`."""
    if without_version(command.program) not in ("python", "py") and "PYTHON" not in command.program:
        return []
    args = command.args
    for at, arg in enumerate(args[:8]):
        is_option = arg.startswith("-")
        if is_option and arg[1:].lstrip("BEIOPSbqsuv") == "m":
            return args[at + 1 :]
        if not is_option and (at == 0 or args[at - 1] not in ("-W", "-X")):
            break
    return []


def _after_prefix(command: Command, name: str, args: list[str]) -> list[Launch]:
    from . import prefixes

    return prefixes.launches(command, name, args)


def _shell(command: Command, state: CallState) -> list[Launch]:
    from . import shells

    return shells.launches(command, state)


def _eval(command: Command, state: CallState) -> list[Launch]:
    args = command.args
    if first_word(args) == "--":
        args = args[1:]
    return [Launch(" ".join(args), command.scope, command.stdin, same_shell=True)]


def _su(command: Command, state: CallState) -> list[Launch]:
    if not command.stdin:
        return []
    return [Launch(command.stdin, command.scope, None)]


def _nix(command: Command, state: CallState) -> list[Launch]:
    return _words_after(command, ("-c", "--command"))


def _after_dashes(command: Command, state: CallState) -> list[Launch]:
    return _words_after(command, ("--",))


def _aws_vault(command: Command, state: CallState) -> list[Launch]:
    """`aws-vault exec PROFILE COMMAND` needs no `--` before a command without options."""
    if "--" not in command.args and command.args[:1] == ["exec"] and len(command.args) > 2:
        return [Launch(command.args[2:], command.scope, command.stdin)]
    return _after_dashes(command, state)


def _words_after(command: Command, markers: tuple[str, ...]) -> list[Launch]:
    for at, arg in enumerate(command.args[:-1]):
        if arg in markers:
            return [Launch(command.args[at + 1 :], command.scope, command.stdin)]
    return []


def _tmux(command: Command, state: CallState) -> list[Launch]:
    if not first_word(command.args).startswith(("new", "split")):
        return []
    arguments = Arguments(command.args[1:], "-s -t -n -c -e -x -y", in_order=True)
    return [Launch(" ".join(arguments.operands), command.scope, None)]


def _watch(command: Command, state: CallState) -> list[Launch]:
    arguments = Arguments(command.args, "-n --interval", in_order=True)
    return [Launch(" ".join(arguments.operands), command.scope, None)]


def _code_operands(command: Command, state: CallState) -> list[Launch]:
    arguments = Arguments(command.args, TAKE_CODE[command.program])
    return [Launch(code, command.scope, None) for code in arguments.operands]


def _foreach(command: Command, state: CallState) -> list[Launch]:
    from . import foreach

    return foreach.launches(command, state.budget)


def _remote(command: Command, state: CallState) -> list[Launch]:
    from . import remote

    return remote.launches(command)


def _package_manager(command: Command, state: CallState) -> list[Launch]:
    if len(command.args) < 2:
        return []
    from . import workspaces

    return workspaces.launches(command)


def _git(command: Command, state: CallState) -> list[Launch]:
    # Most git commands start nothing, and those are not worth an import.
    if not any(map(_may_make_git_launch, command.args)):
        return []
    from . import git

    return git.launches(command)


def _may_make_git_launch(arg: str) -> bool:
    return arg in ("foreach", "rebase", "bisect") or "alias." in arg.lower()


_LAUNCHERS: dict[str, Callable[[Command, CallState], list[Launch]]] = {
    **dict.fromkeys((*SHELLS, *SOURCE_COMMANDS), _shell),
    **dict.fromkeys(TAKE_CODE, _code_operands),
    **dict.fromkeys(AFTER_DASHES, _after_dashes),
    **dict.fromkeys(("xargs", "parallel", "find", "fd", "fdfind"), _foreach),
    **dict.fromkeys(REMOTE_RUNNERS, _remote),
    **dict.fromkeys(PACKAGE_MANAGERS, _package_manager),
    "aws-vault": _aws_vault,
    "eval": _eval,
    "su": _su,
    "nix": _nix,
    "tmux": _tmux,
    "watch": _watch,
    "git": _git,
}
