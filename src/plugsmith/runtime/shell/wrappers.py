"""Programs that start other programs, and what they start."""

from __future__ import annotations

from .command import Command, Launch, family
from .flags import Arguments
from .programs import (
    AFTER_DASHES,
    CHANGES_FOLDER,
    INTERPRETERS,
    PREFIXES,
    SHELLS,
    STDIN_FILES,
    TAKE_CODE,
    XARGS,
    is_stand_in,
)
from .state import CallState
from .values import Glob, is_known, like, unknown


def launches(command: Command, state: CallState) -> list[Launch]:
    program, args, scope, stdin = command.program, command.args, command.scope, command.stdin
    if state.powershell or program in ("pwsh", "powershell", "cmd"):
        from . import cmdlets

        if found := cmdlets.launches(command, state):
            return found
    if program in ("su", "runuser", "script", "sg", "nix-shell") and (
        code := Arguments(args, "-c --command --run").values("-c --command --run")
    ):
        return [Launch(code[0], scope, stdin)]
    if program in PREFIXES:
        return _prefix(command, program, args)
    if args and f"{program} {args[0][:9]}" in PREFIXES:
        return _prefix(command, f"{program} {args[0]}", args[1:])
    if program in SHELLS or program in ("source", "."):
        return _shell(command, state)
    if program == "eval":
        return [Launch(" ".join(args[args[:1] == ["--"] :]), scope, stdin, same_shell=True)]
    if program == "su" and stdin:
        return [Launch(stdin, scope, None)]
    if program == "nix" and (flag := next((arg for arg in args[:-1] if arg in ("-c", "--command")), "")):
        return [Launch(args[args.index(flag) + 1 :], scope, stdin)]
    if program == "tmux" and args[:1] and args[0].startswith(("new", "split")):
        return [Launch(" ".join(Arguments(args[1:], "-s -t -n -c -e -x -y", in_order=True).operands), scope, None)]
    if program == "watch":
        return [Launch(" ".join(Arguments(args, "-n --interval", in_order=True).operands), scope, None)]
    if program in TAKE_CODE:
        return [Launch(code, scope, None) for code in Arguments(args, TAKE_CODE[program]).operands]
    if program in AFTER_DASHES and "--" in args[:-1]:
        return [Launch(args[args.index("--") + 1 :], scope, stdin)]
    if program in ("xargs", "parallel"):
        return _xargs(command, state)
    if program == "find":
        from .find import Find

        find = Find(args)
        return _for_each(find.commands, "{}", find.found, command, state)
    if program in ("fd", "fdfind"):
        return _fd(command, state)
    if program == "git":
        return _git(command)
    if program.startswith("git-") and is_known(program):
        return [Launch(["git", program[4:], *args], scope, stdin)]
    if module := _module(command):
        return [Launch(module, scope, stdin)]
    if program.startswith(INTERPRETERS):
        from .inline import started

        return [Launch(what, scope, None) for what in started(command)]
    if is_stand_in(program) and args and args[0].isalpha():  # `$SUDO git push`: it may be a wrapper, or empty
        return [Launch(args, scope, stdin)]
    if "/" in command.words[0] and (text := state.text_of(command.words[0], scope)):
        first_line = text.partition("\n")[0]
        return [Launch(text, scope.assign("@", args), stdin)] if first_line[:2] != "#!" or "sh" in first_line else []
    return []


def only_wraps(command: Command) -> bool:
    """Whether a program that starts another leaves the files among its arguments to that one."""
    if command.program.startswith(INTERPRETERS):
        return bool(_module(command))
    return command.program not in ("find", "source", ".") and not is_stand_in(command.program)


def _module(command: Command) -> list[str]:
    """`pip install x` for `python -u -m pip install x`."""
    if family(command.program) not in ("python", "py") and "PYTHON" not in command.program:
        return []
    for at, arg in enumerate(command.args[:8]):
        if not arg.startswith("-") and command.args[at - 1] not in ("-W", "-X"):
            break
        if arg.startswith("-") and arg[1:].lstrip("BEIOPSbqsuv") == "m":
            return command.args[at + 1 :]
    return []


def _prefix(command: Command, name: str, args: list[str]) -> list[Launch]:
    valued, skipped = PREFIXES[name]
    arguments = Arguments(args, valued, in_order=True)
    words, scope = arguments.operands[skipped:], command.scope
    if (name == "command" and arguments.has("-v -V")) or (name == "sudo" and arguments.has("-l -e --list --edit")):
        return []
    for folder in arguments.values(CHANGES_FOLDER.get(name, "")):
        scope = scope.enter(folder)
    if name == "env" and (split := arguments.values("-S --split-string")):
        return [Launch(f'env {split[0]} "$@"', scope.assign("@", words), command.stdin)]
    if name in ("npx", "npm exec") and (code := arguments.values("-c --call")):
        return [Launch(code[0], scope, command.stdin)]
    if name == "flock" and words[:1] in (["-c"], ["--command"]):
        return [Launch(" ".join(words[1:2]), scope, command.stdin)]
    if name == "uv run" and words[:1] == ["-"]:
        words = ["python", *words]
    at = 0
    while at < len(words) and ("=" in words[at][1:] or words[at] in ("-", "--")):
        variable, _, value = words[at].partition("=")
        scope, at = scope.assign(variable, [value]), at + 1
    words = words[at:]
    if not words:
        return [Launch(["sh"], scope, command.stdin)] if name == "sudo" and arguments.has("-s -i") else []
    if name in ("npx", "bunx", "uvx", "npm exec", "pnpm dlx", "yarn dlx") and "@" in words[0][1:]:
        words[0] = words[0].rpartition("@")[0]  # a version
    return [Launch(words, scope, command.stdin, same_shell=name in ("command", "builtin", "time"))]


def _shell(command: Command, state: CallState) -> list[Launch]:
    args = ["-" + arg[1:] if arg.startswith("+") and at < 4 else arg for at, arg in enumerate(command.args)]
    arguments = Arguments(args, "-o -O --rcfile --init-file", in_order=True)
    operands, scope = arguments.operands, command.scope
    if arguments.has("-n --version --help"):
        return []
    if arguments.has("-c --command"):
        return (
            [Launch(operands[0], scope.assign("@", operands[2:]).assign("0", operands[1:2]), command.stdin)]
            if operands
            else []
        )
    sourced = command.program in ("source", ".")
    if arguments.has("-s") or not operands or operands[0] in STDIN_FILES:
        code, stdin = command.stdin, None
    else:
        code, stdin = state.text_of(operands[0], scope), command.stdin
        if code is None and not sourced and operands[0].endswith(".sh"):  # so that `bash x.sh` is also `x.sh`
            return [Launch(operands, scope, stdin)]
    given = operands if arguments.has("-s") else operands[1:]
    return [Launch(code, scope if sourced else scope.assign("@", given), stdin, same_shell=sourced)] if code else []


def _xargs(command: Command, state: CallState) -> list[Launch]:
    parallel = command.program == "parallel"
    arguments = Arguments(command.args, XARGS + (" -j --jobs" if parallel else ""), attached="iel", in_order=True)
    words = arguments.operands or ["echo"]
    text = command.stdin if command.stdin is not None and not arguments.has("-a --arg-file") else unknown("input")
    marks = [mark or "{}" for mark in arguments.values("-I -J -i --replace")]
    lines = text.replace("\0", "\n").splitlines() if marks or arguments.has("-0 -d --null") else text.split()
    items = [Glob(item) if "*" in item else item for item in lines]
    if parallel:
        if ":::" in words:
            words, items = words[: words.index(":::")], words[words.index(":::") + 1 :]
        words = ["sh", "-c", " ".join(words) + ("" if any("{}" in word for word in words) else " {}")]
        marks = ["{}"]
    if marks:
        return _for_each([words], marks[0], items, command, state)
    return [Launch(words + items, command.scope, None)]


def _fd(command: Command, state: CallState) -> list[Launch]:
    args = command.args
    at = next((at for at, arg in enumerate(args) if arg in ("-x", "-X", "--exec", "--exec-batch")), len(args))
    words = args[at + 1 :]
    roots = Arguments(args[:at], "-t -e -E -d --type --extension --exclude --max-depth").operands[1:] or ["."]
    found = [like(root, f"{root}/{{}}") for root in roots] if words else []
    return _for_each([words if "{}" in " ".join(words) else [*words, "{}"]], "{}", found, command, state)


def _for_each(
    commands: list[list[str]], mark: str, items: list[str], command: Command, state: CallState
) -> list[Launch]:
    found = []
    for words in commands:
        for item in items:
            state.budget.spend(len(words), sum(len(word) + word.count(mark) * len(item) for word in words))
            filled = [like(item, word.replace(mark, item)) if mark in word else word for word in words]
            found.append(Launch(filled, command.scope, None))
    return found


def _git(command: Command) -> list[Launch]:
    if not any(arg in ("foreach", "rebase", "bisect") or "alias." in arg.lower() for arg in command.args):
        return []
    from .git import Git

    git = Git(command)
    if alias := git.config.get(f"alias.{git.subcommand.lower()}"):
        code = alias[1:] if alias.startswith("!") else f"git {alias}"
        return [Launch(f'{code} "$@"', git.scope.assign("@", git.args), command.stdin)]
    if git.subcommand == "submodule" and "foreach" in git.args:
        words = Arguments(git.args[git.args.index("foreach") + 1 :], in_order=True).operands
        return [Launch(" ".join(words), git.scope.enter("submodule"), None)]
    if git.subcommand == "bisect" and git.args[:1] == ["run"] and git.args[1:]:
        return [Launch(git.args[1:], git.scope, None)]
    codes = git.arguments.values("-x --exec") if git.subcommand == "rebase" else []
    return [Launch(code, git.scope, None) for code in codes]
