"""Lists the files that a command reads, writes or removes, from its redirections and arguments.

Well-known programs are described by the tables here. Any other is left to `guessed_files`.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ..disk.globs import has_wildcard
from ..disk.paths import name_of, parent_of
from .access import READ, REMOVE, TOUCH, WRITE, Access
from .command import Command
from .flags import Arguments
from .programs import GREPS, RIPGREPS, is_interpreter
from .scope import locate
from .values import Glob, first_word, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# These never open the files that they name.
_OPENS_NOTHING = frozenset(
    "echo printf ls ll dir tree stat file du df test [ cd pushd popd pwd basename dirname realpath "
    "readlink which type whereis command export local declare unset set alias read true false : "
    "exit return sleep kill mktemp man help getfacl lsattr lsof locate fd trap venv virtualenv ssh "
    "sftp ssh-add ssh-keygen ssh-copy-id tr seq wait history".split()
)
# These are so common that it pays to answer them without importing git_files.py.
_GIT_OPENS_NOTHING = ("status", "branch", "fetch", "push", "rev-parse")
# These use all their operands alike.
# Each is listed with that mode, and with its options that take a value.
_OPERAND_MODES = {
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
    "-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir --exclude-from "
    "--max-count --context --after-context --before-context --directories"
)
RIPGREP_VALUED = (
    f"{GREP_VALUED} -g -t -T -r -j -M --glob --iglob --type --type-not --replace --ignore --max-depth --sort"
)
_JQ_VALUED = "-f --from-file --arg --argjson --indent"
# These take a pattern or a script, and then files.
# Each is listed with its options that take a value.
_TEXT_TOOLS = {
    **dict.fromkeys(GREPS, GREP_VALUED),
    **dict.fromkeys(RIPGREPS, RIPGREP_VALUED),
    **dict.fromkeys(("sed", "gsed"), "-e -f --expression --file"),
    **dict.fromkeys(("awk", "gawk", "mawk"), "-F -v -f -i -e"),
    **dict.fromkeys(("perl", "ruby"), "-e -E -I -M -r"),
    **dict.fromkeys(("jq", "yq"), _JQ_VALUED),
}
_STREAM_EDITORS = ("sed", "gsed", "perl", "ruby")
# These copy, move or link files. Each is listed with its options that take a value.
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t -S --target-directory"),
    "install": "-t -m -o -g --target-directory --mode",
    "rsync": "-e -f --rsh --filter --exclude --include --exclude-from",
    "scp": "-i -F -o -P -J",
}


def accesses(command: Command) -> Iterator[Access]:
    """Yield the files that the command's redirections and arguments name, with absolute paths."""
    found = []
    for operator, file in command.redirects:
        mode = READ if operator == "<" else WRITE
        found.append(Access(file, mode))
    if command.program and not command.wraps:
        found += _argument_accesses(command)
    for access in found:
        if access.word in ("", "-") or access.word.startswith("/dev/"):
            continue
        access.path = locate(command.cwd, access.path)
        access.command = command
        yield access


def _argument_accesses(command: Command) -> Iterator[Access]:
    program = command.program
    if is_interpreter(program):
        from .inline import opened_files

        yield from opened_files(command)
    if program in _OPENS_NOTHING or first_word(command.args) == "venv":
        return
    find_accesses = _BY_PROGRAM.get(program, _guess)
    yield from find_accesses(command)


def _operand_accesses(command: Command) -> Iterator[Access]:
    """Yield the accesses of a program that treats all its operands alike, such as cat or rm."""
    mode, valued = _OPERAND_MODES[command.program]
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


def _text_tool_accesses(command: Command) -> Iterator[Access]:
    """Yield the accesses of a program such as grep or sed, whose files follow a pattern."""
    program = command.program
    attached = "i" if program in _STREAM_EDITORS else ""  # `-i.bak`
    arguments = Arguments(command.args, _TEXT_TOOLS[program], attached=attached)
    if arguments.has("--files"):  # ripgrep then only lists names
        return
    files = _input_files(program, arguments)
    if searches_recursively(program, arguments):
        yield from _recursive_search(command, arguments, files)
    else:
        mode = WRITE if _edits_in_place(program, arguments) else READ
        yield from (Access(file, mode) for file in files)
    for file in arguments.values("-f --file"):
        yield Access(file, READ)


def _recursive_search(command: Command, arguments: Arguments, roots: list[str]) -> Iterator[Access]:
    if not roots and command.stdin is None:
        roots = ["."]
    for root in roots:
        yield Access(root, READ, tree=True)
    for glob in arguments.values("--include -g --glob --iglob"):
        yield from files_picked_by_glob(roots or ["."], glob)


def _input_files(program: str, arguments: Arguments) -> list[str]:
    """Return the operands without the pattern or script."""
    operands = arguments.operands
    if program in _STREAM_EDITORS and operands[:1] == [""] and arguments.has("-i"):
        operands = operands[1:]  # BSD sed takes `-i ''`
    if _TEXT_TOOLS[program] is _JQ_VALUED:
        # `--arg NAME VALUE` leaves its value among the operands.
        operands = operands[len(arguments.values("--arg --argjson")) :]
        script_options = "-f --from-file"
    else:
        script_options = "-e -f --regexp --expression --file"
    if program == "perl":
        script_options += " -E"
    if arguments.has(script_options):
        return operands
    return operands[1:]


def _edits_in_place(program: str, arguments: Arguments) -> bool:
    if "inplace" in arguments.values("-i"):  # gawk's `-i inplace`
        return True
    can_edit = program in _STREAM_EDITORS or program == "yq"
    return can_edit and arguments.has("-i --in[-place] --inplace")


def searches_recursively(program: str, arguments: Arguments) -> bool:
    if program not in GREPS:
        return program in RIPGREPS
    if "recurse" in arguments.values("-d --directories"):
        return True
    return arguments.has("-r -R --recursive --dereference-recursive")


def files_picked_by_glob(folders: list[str], pattern: str) -> Iterator[Access]:
    """Yield the files that a search of these folders picks by a glob, as in `--include=*.env`."""
    from .braces import expand_braces

    for choice in expand_braces(pattern):
        if choice.startswith("!"):  # it leaves files out
            continue
        for folder in folders[:100]:
            path = f"{folder}/{choice.replace('**/', '')}"
            if has_wildcard(path):
                path = Glob(path)
            yield Access(path, READ)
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
    if first_word(command.args) in _GIT_OPENS_NOTHING:
        return
    from .git_files import git_accesses

    yield from git_accesses(command)


def _guess(command: Command) -> Iterator[Access]:
    from .guessed_files import guess_accesses

    return guess_accesses(command)


_BY_PROGRAM = {
    **dict.fromkeys(_OPERAND_MODES, _operand_accesses),
    **dict.fromkeys(_TEXT_TOOLS, _text_tool_accesses),
    **dict.fromkeys(_COPIERS, _copy),
    "git": _git,
    "find": _find,
    "dd": _dd,
    "source": _source,
    ".": _source,
}
