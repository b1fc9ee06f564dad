"""Which files a command reads and writes."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..disk.globs import has_wildcard
from ..disk.paths import absolute, is_folder, name_of, parent_of
from .access import READ, REMOVE, TOUCH, WRITE, Access
from .command import Command
from .flags import Arguments
from .programs import INTERPRETERS
from .scope import locate
from .values import Glob, is_known, like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# These never open the files that they name.
_BLIND = frozenset(
    "echo printf ls ll dir tree stat file du df test [ cd pushd popd pwd basename dirname realpath readlink which type "
    "whereis command export local declare unset set alias read true false : exit return sleep kill mktemp man help "
    "getfacl lsattr lsof locate fd trap venv virtualenv ssh sftp ssh-add ssh-keygen ssh-copy-id tr seq wait "
    "history".split()
)
# The mode in which every operand is used, and the options that take a value.
_PLAIN = {
    **dict.fromkeys("cat tac less more bat nl od xxd hexdump strings base64 wc diff cmp rev paste".split(), (READ, "")),
    **dict.fromkeys("vi vim nvim nano emacs ed ex code sudoedit tee sponge dos2unix unix2dos".split(), (WRITE, "")),
    **dict.fromkeys("rm grm unlink rmdir shred trash trash-put rimraf".split(), (REMOVE, "")),
    **dict.fromkeys("touch mkdir chmod chown chgrp chattr".split(), (TOUCH, "-m -d -t -r")),
    **dict.fromkeys(("head", "tail"), (READ, "-n -c")),
    "cut": (READ, "-d -f -c -b"),
    "truncate": (WRITE, "-s -r --size"),
}
_GREP = "-e -f -m -A -B -C --regexp --file --include --exclude --exclude-dir"
_RIPGREP = f"{_GREP} -g -t -T -r -j -M --glob --iglob --type --type-not --replace --ignore"
_JQ = "-f --from-file --arg --argjson --indent"
# Their first operand is a pattern or a program, unless an option gives that.
_SCRIPTED = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep"), _GREP),
    **dict.fromkeys(("rg", "ag", "ack"), _RIPGREP),
    **dict.fromkeys(("sed", "gsed"), "-e -f --expression --file"),
    **dict.fromkeys(("awk", "gawk", "mawk"), "-F -v -f -i -e"),
    **dict.fromkeys(("perl", "ruby"), "-e -E -I -M -r"),
    **dict.fromkeys(("jq", "yq"), _JQ),
}
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t -S --target-directory"),
    "install": "-t -m -o -g --target-directory --mode",
    "rsync": "-e -f --rsh --filter --exclude --include --exclude-from",
    "scp": "-i -F -o -P -J",
}
_OUTPUTS = {
    **dict.fromkeys(("curl", "sort", "pandoc"), "-o --output --output-dir"),
    "wget": "-O -P --output-document --directory-prefix",
    "unzip": "-d",
    "pg_dump": "-f --file",
}
# They rewrite the files that they name: always, or with these options.
_REWRITERS = frozenset(("patch", "gzip", "gunzip", "sd", "rename"))
_REWRITE_WITH = {**dict.fromkeys(("gofmt", "goimports", "shfmt", "prettier"), "-w"), "clang-format": "-i"}
# Their values are text, or files that the program uses without showing them.
_NOT_SHOWN = (
    "-m --message --body --title --description --name --query --filter --exclude --ignore --ignore-pattern "
    "--env-file --envFile --identity --key --private-key --key-file --keyfile --kubeconfig --cert --cacert"
)
_ALSO_NOT_SHOWN = {"gh": "-t -b -q", "tar": "-C", "curl": "-H -u -E"}
_TREE_READERS = frozenset(("tar", "zip", "7z"))


def accesses(command: Command) -> Iterator[Access]:
    found = [Access(file, READ if operator == "<" else WRITE) for operator, file in command.redirects]
    if command.program and not command.wraps:
        found += _of_program(command)
    for access in found:
        if access.word and access.word != "-" and not access.word.startswith("/dev/"):
            access.path, access.command = locate(command.cwd, access.path), command
            yield access


def _of_program(command: Command) -> Iterator[Access]:
    program, args = command.program, command.args
    if program.startswith(INTERPRETERS):
        from .inline import opened_files

        yield from opened_files(command)
    if program in _BLIND or args[:1] == ["venv"]:
        return
    if program in _PLAIN:
        yield from _plain(command)
    elif program in _SCRIPTED:
        yield from _scripted(command)
    elif program in _COPIERS:
        yield from _copy(command)
    elif program == "git":
        yield from _git(command)
    elif program == "find":
        from .find import Find

        find = Find(args)
        yield from (Access(path, REMOVE, tree=True) for path in find.found if find.deletes)
    elif program == "dd":
        operands = (arg.partition("=") for arg in args)
        yield from (Access(file, READ if key == "if" else WRITE) for key, _, file in operands if key in ("if", "of"))
    elif program in ("source", "."):
        yield from (Access(file, READ) for file in args[:1])
    else:
        yield from _guess(program, args)


def _plain(command: Command) -> Iterator[Access]:
    mode, valued = _PLAIN[command.program]
    arguments = Arguments(command.args, "" if command.program == "chmod" else valued)
    recursive = arguments.has("-r -R --r[ecursive]") or command.program == "rimraf"
    for file in arguments.operands:
        # Removing all that `find` comes up with is as good as a recursive delete.
        found = "find" in command.via or ("xargs" in command.via and isinstance(file, Glob))
        if recursive or (mode == REMOVE and found):
            yield Access(file, mode, tree=True)
        elif mode == REMOVE and is_known(file) and arguments.unsettled:
            yield Access(file, mode, tree=True, guessed=True)
        else:
            yield Access(file, mode)


def _scripted(command: Command) -> Iterator[Access]:
    program, args = command.program, command.args
    edits = program in ("sed", "gsed", "perl", "ruby")
    arguments = Arguments(args, _SCRIPTED[program], attached="i" if edits else "")
    operands = arguments.operands
    if edits and operands[:1] == [""] and arguments.has("-i"):  # BSD sed takes `-i ''`
        operands = operands[1:]
    if _SCRIPTED[program] is _JQ:  # `--arg NAME VALUE` leaves its value among the operands
        files = operands[len(arguments.values("--arg --argjson")) + (not arguments.has("-f --from-file")) :]
    else:
        given = arguments.has("-e -f --regexp --expression --file" + (" -E" if program == "perl" else ""))
        files = operands if given else operands[1:]
    if arguments.has("--files"):
        return
    in_place = (edits or program == "yq") and arguments.has("-i --in[-place] --inplace")
    mode = WRITE if in_place or "inplace" in arguments.values("-i") else READ
    tree = _SCRIPTED[program] is _RIPGREP or (_SCRIPTED[program] is _GREP and arguments.has("-r -R --recursive"))
    files = files or ["."] * (tree and command.stdin is None)
    yield from (Access(file, mode, tree=tree) for file in files)
    yield from (Access(file, READ) for file in arguments.values("-f --file"))
    for pattern in arguments.values("--include -g --glob --iglob") if tree else ():
        yield from searched(files or ["."], pattern)


def searched(folders: list[str], pattern: str) -> Iterator[Access]:
    """The files that a search reads when a glob picks them."""
    from .braces import expand_braces

    for choice in expand_braces(pattern):
        for folder in folders[:100] if not choice.startswith("!") else ():
            path = f"{folder}/{choice.replace('**/', '')}"
            yield Access(Glob(path) if has_wildcard(path) else path, READ)
            if name_of(path).startswith("*") and name_of(path).strip("*."):  # here `*` takes a leading dot too
                yield Access(Glob(f"{parent_of(path)}/.{name_of(path)}"), READ)


def _copy(command: Command) -> Iterator[Access]:
    program = command.program
    arguments = Arguments(command.args, _COPIERS[program])
    folders = [] if program in ("rsync", "scp") else arguments.values("-t --target-directory")
    *sources, target = arguments.operands + folders[-1:] or [""]
    if program == "ln" and not sources:
        sources, target = [target], "."
    into = folders or len(sources) > 1 or target.endswith("/") or is_folder(absolute("/", locate(command.cwd, target)))
    remote = program in ("rsync", "scp") and ":" in target.partition("/")[0]
    for source in sources:
        yield Access(source, READ, tree=True)
        if program == "mv":
            yield Access(source, WRITE, tree=True)
        if not remote:
            yield Access(like(source, f"{target}/{name_of(source)}") if into else target, WRITE)
    if program == "install" and arguments.has("-d"):
        yield Access(target, TOUCH)
    if program == "rsync" and not remote and not arguments.has("-n --dry-run"):
        prunes = any(name.startswith("--del") for name, _ in arguments.options)
        for source in sources if prunes else ():
            # It mirrors the source, so only a stranger's files are at risk: as if it removed some below the target.
            folder = target if source.endswith(("/", ".")) else f"{target}/{name_of(source)}"
            yield Access(f"{folder}/{{}}", REMOVE, tree=True)


def _git(command: Command) -> Iterator[Access]:
    from .git import Git

    git = Git(command)
    name, arguments = git.subcommand, git.arguments
    files, mode = arguments.operands, ""
    if name in ("add", "diff", "show", "blame", "cat-file", "grep") or (name == "log" and arguments.has("-p --patch")):
        listing = arguments.has("--stat --name-only --name-status --quiet --dry-run")
        files = files[name == "grep" and not arguments.has("-e") :]
        files = [like(file, file.rpartition(":")[2]) for file in files if not file.startswith((":!", ":^", ":(ex"))]
        mode = "" if listing else READ
    elif name in ("mv", "rm"):
        mode = "" if arguments.has("--cached -n --dry-run") else WRITE
    elif name == "restore":
        mode = WRITE if arguments.has("-W --worktree") or not arguments.has("-S --staged") else ""
    elif name == "checkout" and (arguments.separator is not None or len(files) > 1):
        files, mode = files[1 if arguments.separator is None else arguments.separator :], WRITE
    for file in files if mode else ():
        yield Access(locate(git.scope.cwd, file), mode, tree=mode == WRITE, guessed=mode == READ)
    yield from (Access(locate(git.scope.cwd, file), READ) for file in arguments.values("-F"))


def _guess(program: str, args: list[str]) -> Iterator[Access]:
    """Any other program may read whatever its arguments name, as in `--data=@file` or `-F key=@file`."""
    outputs = _OUTPUTS.get(program, "--output --out-file --outfile -out -keyout")
    skipped = f"{_NOT_SHOWN} {outputs} {_ALSO_NOT_SHOWN.get(program, '')}"
    arguments = Arguments(args, skipped + " -d -F -T" * (program == "curl"))
    yield from (Access(file, WRITE) for file in arguments.values(outputs))
    if program == "curl" and arguments.has("-O --remote-name"):
        yield from (Access(name_of(address), WRITE) for address in arguments.operands if "://" in address)
    if program == "tar" and ("x" in "".join(args[:1])[:6] or arguments.has("-x --extract")):
        yield from (Access(folder, WRITE) for folder in arguments.values("-C --directory"))
    fixes = program in _REWRITERS or arguments.has(f"--write --fix --in-place {_REWRITE_WITH.get(program, '')}")
    words = arguments.operands + [value for name, value in arguments.options if value and name not in skipped.split()]
    if program == "zip" and "-x" in args:
        words = [word for word in args[: args.index("-x")] if not word.startswith("-")]
    for word in words:
        file = word.partition("=@")[2] or word.partition("=<")[2] or word.removeprefix("@").removeprefix("file://")
        if "=" not in file and ":" not in file[2:] and "\n" not in file:  # a setting, an address, or text
            yield Access(like(word, file), WRITE if fixes else READ, tree=program in _TREE_READERS, guessed=True)
