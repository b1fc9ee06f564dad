"""Works out the commands that xargs, parallel, find and fd run for the items of a list."""

from __future__ import annotations

from .command import Command, Launch
from .flags import Arguments
from .limits import Budget
from .values import glob_if_starred, keep_glob, unknown

_XARGS_VALUED = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
_FD_EXEC = ("-x", "-X", "--exec", "--exec-batch")
_FD_VALUED = "-t -e -E -d --type --extension --exclude --max-depth"


def launches(command: Command, budget: Budget) -> list[Launch]:
    if command.program == "xargs":
        return _xargs(command, budget)
    if command.program == "parallel":
        return _parallel(command, budget)
    if command.program == "find":
        return _find(command, budget)
    return _fd(command, budget)


def _xargs(command: Command, budget: Budget) -> list[Launch]:
    arguments = Arguments(command.args, _XARGS_VALUED, attached="iel", in_order=True)
    words = arguments.operands or ["echo"]
    items = _input_items(command, arguments)
    placeholders = arguments.values("-I -J -i --replace")
    if placeholders:
        return _for_each(words, placeholders[0] or "{}", items, command, budget)
    return [Launch(words + items, command.scope, None)]


def _parallel(command: Command, budget: Budget) -> list[Launch]:
    arguments = Arguments(command.args, f"{_XARGS_VALUED} -j --jobs", attached="iel", in_order=True)
    words = arguments.operands or ["echo"]
    if ":::" in words:
        separator = words.index(":::")
        items = words[separator + 1 :]
        words = words[:separator]
    else:
        items = _input_items(command, arguments)
    code = " ".join(words)
    if "{}" not in code:
        code += " {}"
    return _for_each(["sh", "-c", code], "{}", items, command, budget)


def _input_items(command: Command, arguments: Arguments) -> list[str]:
    """Return the items that xargs or parallel reads from its input."""
    text = command.stdin
    if text is None or arguments.has("-a --arg-file"):
        text = unknown("input")
    by_line = arguments.has("-I -J -i --replace -0 -d --null")
    items = text.replace("\0", "\n").splitlines() if by_line else text.split()
    return [glob_if_starred(item) for item in items]


def _find(command: Command, budget: Budget) -> list[Launch]:
    from .find import Find

    find = Find(command.args)
    started = []
    for words in find.commands:
        started += _for_each(words, "{}", find.found, command, budget)
    return started


def _fd(command: Command, budget: Budget) -> list[Launch]:
    args = command.args
    exec_at = next((at for at, arg in enumerate(args) if arg in _FD_EXEC), len(args))
    words = args[exec_at + 1 :]
    if not words:
        return []
    if not any("{}" in word for word in words):
        words.append("{}")
    roots = Arguments(args[:exec_at], _FD_VALUED).operands[1:] or ["."]
    found = [keep_glob(root, root + "/{}") for root in roots]
    return _for_each(words, "{}", found, command, budget)


def _for_each(words: list[str], placeholder: str, items: list[str], command: Command, budget: Budget) -> list[Launch]:
    """Return one launch for each item, with the item in the place of the placeholder."""
    started = []
    for item in items:
        size = sum(len(word) + word.count(placeholder) * len(item) for word in words)
        budget.spend(len(words), size)
        filled = [_fill(word, placeholder, item) for word in words]
        started.append(Launch(filled, command.scope, None))
    return started


def _fill(word: str, placeholder: str, item: str) -> str:
    if placeholder not in word:
        return word
    return keep_glob(item, word.replace(placeholder, item))
