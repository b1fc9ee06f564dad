"""Which files a command reads and writes."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..disk.globs import has_wildcard
from ..disk.paths import name_of, on_windows, parent_of
from .access import READ, REMOVE, TOUCH, WRITE, Access
from .command import Command
from .flags import Arguments
from .programs import is_interpreter
from .scope import locate
from .values import Glob, first_word, is_known, keep_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .git import Git

# These never open the files that they name.
_OPENS_NOTHING = frozenset(
    "echo printf ls ll dir tree stat file du df test [ cd pushd popd pwd basename dirname realpath readlink which type "
    "whereis command export local declare unset set alias read true false : exit return sleep kill mktemp man help "
    "getfacl lsattr lsof locate fd trap venv virtualenv ssh sftp ssh-add ssh-keygen ssh-copy-id tr seq wait "
    "history".split()
)
# The mode in which every operand is used, and the options that take a value.
_PLAIN = {
    **dict.fromkeys("cat tac less more bat nl od xxd hexdump strings base64 wc cmp rev paste".split(), (READ, "")),
    **dict.fromkeys("vi vim nvim nano emacs ed ex code sudoedit tee sponge dos2unix unix2dos".split(), (WRITE, "")),
    **dict.fromkeys("rm grm unlink rmdir shred trash trash-put rimraf".split(), (REMOVE, "")),
    **dict.fromkeys("touch mkdir chmod chown chgrp chattr".split(), (TOUCH, "-m -d -t -r")),
    **dict.fromkeys(("head", "tail"), (READ, "-n -c")),
    "diff": (READ, "-x -U -C -I --exclude"),
    "cut": (READ, "-d -f -c -b"),
    "truncate": (WRITE, "-s -r --size"),
}
GREP_VALUED = (
    "-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir --exclude-from --max-count --context "
    "--after-context --before-context --directories"
)
RIPGREP_VALUED = (
    f"{GREP_VALUED} -g -t -T -r -j -M --glob --iglob --type --type-not --replace --ignore --max-depth --sort"
)
_JQ = "-f --from-file --arg --argjson --indent"
# Their first operand is a pattern or a program, unless an option gives that.
_SCRIPTED = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "zgrep"), GREP_VALUED),
    **dict.fromkeys(("rg", "ag", "ack"), RIPGREP_VALUED),
    **dict.fromkeys(("sed", "gsed"), "-e -f --expression --file"),
    **dict.fromkeys(("awk", "gawk", "mawk"), "-F -v -f -i -e"),
    **dict.fromkeys(("perl", "ruby"), "-e -E -I -M -r"),
    **dict.fromkeys(("jq", "yq"), _JQ),
}
_STREAM_EDITORS = ("sed", "gsed", "perl", "ruby")
# These copy, move or link files. Each is listed with its options that take a value.
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t -S --target-directory"),
    "install": "-t -m -o -g --target-directory --mode",
    "rsync": "-e -f --rsh --filter --exclude --include --exclude-from",
    "scp": "-i -F -o -P -J",
}
# The options whose value is a file or folder that the program writes.
_OUTPUTS = {
    **dict.fromkeys(("curl", "sort", "pandoc"), "-o --output --output-dir"),
    "wget": "-O -P --output-document --directory-prefix",
    "unzip": "-d",
    "pg_dump": "-f --file",
}
_USUAL_OUTPUTS = "--output --out-file --outfile -out -keyout"
# They rewrite the files that they name: always, or with these options.
_REWRITERS = frozenset(("patch", "gzip", "gunzip", "sd", "rename"))
_REWRITE_WITH = {**dict.fromkeys(("gofmt", "goimports", "shfmt", "prettier"), "-w"), "clang-format": "-i"}
# Their values are text, or files that the program uses without showing them.
_NOT_SHOWN = (
    "-m --message --body --title --description --name --query --filter --exclude --ignore --ignore-pattern "
    "--env-file --envFile --identity --key --private-key --key-file --keyfile --kubeconfig --cert --cacert"
)
_ALSO_NOT_SHOWN = {"gh": "-t -b -q", "tar": "-C", "curl": "-H -u -E"}
_GIT_READERS = ("add", "diff", "show", "blame", "cat-file", "grep")
_TREE_READERS = frozenset(("tar", "zip", "7z"))


def accesses(command: Command) -> Iterator[Access]:
    """The files that the command's redirections and arguments name, with absolute paths."""
    found = []
    for operator, file in command.redirects:
        found.append(Access(file, READ if operator == "<" else WRITE))
    if command.program and not command.wraps:
        found += _of_program(command)
    for access in found:
        if access.word in ("", "-") or access.word.startswith("/dev/"):
            continue
        access.path = locate(command.cwd, access.path)
        access.command = command
        yield access


def _of_program(command: Command) -> Iterator[Access]:
    program = command.program
    if is_interpreter(program):
        from .inline import opened_files

        yield from opened_files(command)
    if program in _OPENS_NOTHING or first_word(command.args) == "venv":
        return
    find_accesses = _BY_PROGRAM.get(program, _guess)
    yield from find_accesses(command)


def _plain(command: Command) -> Iterator[Access]:
    """The accesses of a program that treats all its operands alike, such as cat or rm."""
    mode, valued = _PLAIN[command.program]
    if command.program == "chmod":  # its `-r` and `-t` are modes
        valued = ""
    arguments = Arguments(command.args, valued)
    recursive = arguments.has("-r -R --r[ecursive]") or command.program == "rimraf"
    for file in arguments.operands:
        # Removing all that `find` comes up with is as good as a recursive delete.
        if recursive or (mode == REMOVE and _comes_from_find(file, command)):
            yield Access(file, mode, tree=True)
        elif mode == REMOVE and is_known(file) and arguments.may_hide_options:
            yield Access(file, mode, tree=True, guessed=True)
        else:
            yield Access(file, mode)


def _comes_from_find(file: str, command: Command) -> bool:
    return "find" in command.via or ("xargs" in command.via and isinstance(file, Glob))


def _scripted(command: Command) -> Iterator[Access]:
    """The accesses of a program that takes a pattern or a script and then files, such as grep or sed."""
    program = command.program
    attached = "i" if program in _STREAM_EDITORS else ""
    arguments = Arguments(command.args, _SCRIPTED[program], attached=attached)
    if arguments.has("--files"):
        return
    files = _input_files(program, arguments)
    mode = WRITE if _edits_in_place(program, arguments) else READ
    recursive = _searches_recursively(program, arguments)
    if recursive and not files and command.stdin is None:
        files = ["."]
    for file in files:
        yield Access(file, mode, tree=recursive)
    for file in arguments.values("-f --file"):
        yield Access(file, READ)
    if recursive:
        for pattern in arguments.values("--include -g --glob --iglob"):
            yield from files_picked_by_glob(files or ["."], pattern)


def _input_files(program: str, arguments: Arguments) -> list[str]:
    """The operands without the pattern or script."""
    operands = arguments.operands
    if program in _STREAM_EDITORS and operands[:1] == [""] and arguments.has("-i"):
        operands = operands[1:]  # BSD sed takes `-i ''`
    if _SCRIPTED[program] is _JQ:
        # `--arg NAME VALUE` leaves its value among the operands.
        operands = operands[len(arguments.values("--arg --argjson")) :]
        script_options = "-f --from-file"
    else:
        script_options = "-e -f --regexp --expression --file"
    if program == "perl":
        script_options += " -E"
    return operands if arguments.has(script_options) else operands[1:]


def _edits_in_place(program: str, arguments: Arguments) -> bool:
    if "inplace" in arguments.values("-i"):  # gawk's `-i inplace`
        return True
    can_edit = program in _STREAM_EDITORS or program == "yq"
    return can_edit and arguments.has("-i --in[-place] --inplace")


def _searches_recursively(program: str, arguments: Arguments) -> bool:
    if _SCRIPTED[program] is GREP_VALUED:
        return arguments.has("-r -R --recursive")
    return _SCRIPTED[program] is RIPGREP_VALUED


def files_picked_by_glob(folders: list[str], pattern: str) -> Iterator[Access]:
    """The files that a search of these folders reads when a glob picks them."""
    from .braces import expand_braces

    for choice in expand_braces(pattern):
        if choice.startswith("!"):  # it leaves files out
            continue
        for folder in folders[:100]:
            path = f"{folder}/{choice.replace('**/', '')}"
            yield Access(Glob(path) if has_wildcard(path) else path, READ)
            name = name_of(path)
            if name.startswith("*") and name.strip("*."):  # here `*` takes a leading dot too
                yield Access(Glob(f"{parent_of(path)}/.{name}"), READ)


def _copy(command: Command) -> Iterator[Access]:
    from .copying import copied_files

    return copied_files(command, Arguments(command.args, _COPIERS[command.program]))


def _find(command: Command) -> Iterator[Access]:
    from .find import Find

    find = Find(command.args)
    if find.deletes:
        for path in find.found:
            yield Access(path, REMOVE, tree=True)


def _dd(command: Command) -> Iterator[Access]:
    for arg in command.args:
        key, _, file = arg.partition("=")
        if key == "if":
            yield Access(file, READ)
        elif key == "of":
            yield Access(file, WRITE)


def _source(command: Command) -> Iterator[Access]:
    if command.args:
        yield Access(command.args[0], READ)


def _git(command: Command) -> Iterator[Access]:
    from .git import Git

    git = Git(command)
    cwd = git.scope.cwd
    for file in _read_by_git(git):
        yield Access(locate(cwd, file), READ, guessed=True)  # it may be a revision
    for file in _written_by_git(git):
        yield Access(locate(cwd, file), WRITE, tree=True)
    for file in git.arguments.values("-F"):
        yield Access(locate(cwd, file), READ)


def _read_by_git(git: Git) -> list[str]:
    arguments = git.arguments
    shows_patches = git.subcommand == "log" and arguments.has("-p --patch")
    if git.subcommand not in _GIT_READERS and not shows_patches:
        return []
    if arguments.has("--stat --name-only --name-status --quiet --dry-run"):
        return []
    operands = arguments.operands
    if git.subcommand == "grep" and not arguments.has("-e"):
        operands = operands[1:]  # the first is the pattern
    included = [word for word in operands if not word.startswith((":!", ":^", ":(ex"))]
    return [keep_glob(word, word.rpartition(":")[2]) for word in included]  # the path of `REVISION:path`


def _written_by_git(git: Git) -> list[str]:
    arguments = git.arguments
    operands = arguments.operands
    if git.subcommand in ("mv", "rm"):
        return [] if arguments.has("--cached -n --dry-run") else operands
    if git.subcommand == "restore":
        only_index = arguments.has("-S --staged") and not arguments.has("-W --worktree")
        return [] if only_index else operands
    if git.subcommand == "checkout":
        if arguments.separator is None:
            return operands[1:]  # the first is the revision
        return operands[arguments.separator :]
    return []


def _guess(command: Command) -> Iterator[Access]:
    """The accesses of a program that no table describes. It may read whatever its arguments name."""
    program = command.program
    output_options = _OUTPUTS.get(program, _USUAL_OUTPUTS)
    unread_options = f"{_NOT_SHOWN} {output_options} {_ALSO_NOT_SHOWN.get(program, '')}"
    valued = f"{unread_options} -d -F -T" if program == "curl" else unread_options
    arguments = Arguments(command.args, valued)
    for file in arguments.values(output_options) + _implied_outputs(command, arguments):
        yield Access(file, WRITE)
    mode = WRITE if _rewrites_files(program, arguments) else READ
    for word in _possible_inputs(command, arguments, unread_options.split()):
        file = _file_named_in(word)
        if _looks_like_path(file):
            yield Access(keep_glob(word, file), mode, tree=program in _TREE_READERS, guessed=True)


def _implied_outputs(command: Command, arguments: Arguments) -> list[str]:
    """What `curl -O` and `tar -x` write, though no output option names it."""
    if command.program == "curl" and arguments.has("-O --remote-name"):
        return [name_of(url) for url in arguments.operands if "://" in url]
    if command.program == "tar":
        bundled_letters = first_word(command.args)[:6]  # as in `tar xzf`
        if "x" in bundled_letters or arguments.has("-x --extract"):
            return arguments.values("-C --directory")
    return []


def _rewrites_files(program: str, arguments: Arguments) -> bool:
    own_option = _REWRITE_WITH.get(program, "")
    return program in _REWRITERS or arguments.has(f"--write --fix --in-place {own_option}")


def _possible_inputs(command: Command, arguments: Arguments, unread_options: list[str]) -> list[str]:
    args = command.args
    if command.program == "zip" and "-x" in args:  # what follows `-x` is left out
        return [word for word in args[: args.index("-x")] if not word.startswith("-")]
    values = [value for name, value in arguments.options if value and name not in unread_options]
    return arguments.operands + values


def _file_named_in(word: str) -> str:
    """The file in `key=@file`, `key=<file`, `@file` or `file://file`; otherwise the word itself."""
    for marker in ("=@", "=<"):
        file = word.partition(marker)[2]
        if file:
            return file
    return word.removeprefix("@").removeprefix("file://")


def _looks_like_path(word: str) -> bool:
    """Whether the word is not a setting, a URL or several lines of text. A drive letter's colon is allowed."""
    if on_windows():
        word = word.replace("\\", "/").removeprefix("//?/").removeprefix("//./").partition("::$")[0]
    return "=" not in word and ":" not in word[2:] and "\n" not in word


_BY_PROGRAM = {
    **dict.fromkeys(_PLAIN, _plain),
    **dict.fromkeys(_SCRIPTED, _scripted),
    **dict.fromkeys(_COPIERS, _copy),
    "git": _git,
    "find": _find,
    "dd": _dd,
    "source": _source,
    ".": _source,
}
