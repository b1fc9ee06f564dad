"""Works out what a wrapper starts. A wrapper is a program that runs another, such as `sudo`, `xargs` or `sh -c`.

A prefix is the simplest kind of wrapper: after its own options come the words of the command that it runs.
"""

from __future__ import annotations

from .command import Command, Launch, family, program_name
from .flags import Arguments
from .programs import (
    AFTER_DASHES,
    CHANGES_FOLDER,
    FRAMEWORK_SCRIPTS,
    PACKAGE_MANAGERS,
    PREFIXES,
    REMOTE_RUNNERS,
    SHELLS,
    STDIN_FILES,
    TAKE_CODE,
    is_interpreter,
    is_unknown_program,
)
from .scope import Scope
from .state import CallState
from .values import first_word, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SOURCE = ("source", ".")
_WITH_COMMAND_OPTION = ("su", "runuser", "script", "sg", "nix-shell")
_PACKAGE_RUNNERS = ("npx", "bunx", "uvx", "pnpx", "bun x", "npm x", "npm exec", "pnpm dlx", "yarn dlx")
_SAME_SHELL_PREFIXES = ("command", "builtin", "time")
_WINDOWS_PROGRAMS = frozenset(("rd", "rmdir", "del", "erase", "robocopy", "xcopy", "findstr", "forfiles"))


def launches(command: Command, state: CallState) -> list[Launch]:
    """Return what the command starts. The list is empty if its text shows nothing that it starts."""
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
    if not started and (state.powershell or command.program in ("pwsh", "powershell", "cmd")):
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
    """Whether the files among a wrapper's arguments are all for the program that it starts, and not its own."""
    program = command.program
    if is_interpreter(program):
        return bool(_python_module(command))
    return program != "find" and program not in _SOURCE and not is_unknown_program(program)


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
    if family(command.program) not in ("python", "py") and "PYTHON" not in command.program:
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
    """Return the command that follows a prefix such as `sudo`, `env` or `uv run`."""
    valued, own_operands = PREFIXES[name]
    arguments = Arguments(args, valued, in_order=True)
    if _runs_nothing(name, arguments):
        return []
    words = arguments.operands[own_operands:]
    scope = command.scope
    for folder in arguments.values(CHANGES_FOLDER.get(name, "")):
        scope = scope.enter(folder)
    launch = _prefix_with_code(name, arguments, words, scope, command.stdin)
    if launch:
        return [launch]
    if name == "uv run" and first_word(words) == "-":
        words = ["python", *words]
    words, scope = _take_assignments(words, scope)
    if not words:
        if name == "sudo" and arguments.has("-s -i"):  # it opens a shell, which reads the input
            return [Launch(["sh"], scope, command.stdin)]
        return []
    if name in _PACKAGE_RUNNERS and "@" in words[0][1:]:
        words[0] = words[0].rpartition("@")[0]  # drops the version
    return [Launch(words, scope, command.stdin, same_shell=name in _SAME_SHELL_PREFIXES)]


def _runs_nothing(name: str, arguments: Arguments) -> bool:
    if name == "command":
        return arguments.has("-v -V")
    return name == "sudo" and arguments.has("-l -e --list --edit")


def _prefix_with_code(
    name: str, arguments: Arguments, words: list[str], scope: Scope, stdin: str | None
) -> Launch | None:
    """Return the launch of a prefix that is given its command as one text, as in `npx -c TEXT`."""
    if name == "env":
        codes = arguments.values("-S --split-string")
        if codes:
            return Launch(f'env {codes[0]} "$@"', scope.assign("@", words), stdin)
    elif name in ("npx", "npm exec", "npm x"):
        codes = arguments.values("-c --call")
        if codes:
            return Launch(codes[0], scope, stdin)
    elif name == "flock" and first_word(words) in ("-c", "--command"):
        return Launch(first_word(words[1:]), scope, stdin)
    return None


def _take_assignments(words: list[str], scope: Scope) -> tuple[list[str], Scope]:
    """Move the leading `NAME=value` words into the scope. Returns the other words and the new scope."""
    for at, word in enumerate(words):
        if "=" not in word[1:] and word not in ("-", "--"):
            return words[at:], scope
        name, _, value = word.partition("=")
        scope = scope.assign(name, [value])
    return [], scope


def _shell(command: Command, state: CallState) -> list[Launch]:
    """Return the code that a shell or `source` runs: from `-c`, from its input, or from a file that the call wrote."""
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
    is_sourced = command.program in _SOURCE
    if arguments.has("-s") or not operands or operands[0] in STDIN_FILES:
        code, stdin = command.stdin, None
    else:
        code, stdin = state.text_of(operands[0], scope), command.stdin
        if code is None and not is_sourced and operands[0].endswith(".sh"):
            return [Launch(operands, scope, stdin)]  # so that a guard on `x.sh` also stops `bash x.sh`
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
    if not any(arg in ("foreach", "rebase", "bisect") or "alias." in arg.lower() for arg in command.args):
        return []
    from . import git

    return git.launches(command)


_LAUNCHERS: dict[str, Callable[[Command, CallState], list[Launch]]] = {
    **dict.fromkeys((*SHELLS, *_SOURCE), _shell),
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
