"""The exit statuses that a script spells out: directly, through a constant or a function, or by an uncaught error."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

MAX_MATCHES = 1000  # of one pattern in one script

# The words with which a message turns a call down.
REFUSAL = r"(?i:\b(?:blocked|denied|refus(?:ed|ing)|forbid|prohibit|not (?:allowed|permitted)))"

_EXIT = re.compile(
    r"(?:exit(?<![A-Za-z]exit)|SystemExit)\((?P<call>(?:[^()\n]|\([^()\n]{0,80}\)){0,120})\)?"
    r"|exitCode ?= ?(?P<set>[^;\n]{1,80})"
    r"|exit[ \t]{1,9}\"?\$?\{?(?P<word>\w{1,40})"
)
_THROWN = re.compile(r"""(?:throw new |raise (?!SystemExit)|assert )[^\n"'`]{0,160}+(["'`].{0,200})""")
_COMMAND_POSITION = re.compile(r"(?:^|[\n;&|({)'\"]|\bthen|\belse|\bdo)[ \t]*\Z")
_ASSIGNED = re.compile(r"(?<![\w.])(\w{1,40}) ?(?:: ?int ?)?= ?(\d{1,3})(?![\w.])")
_RETURNED = re.compile(r"return[ \t]{1,9}([^;\n]{1,160})")
_DEFINITION = re.compile(r"^(?:async )?(?:def|function) (\w+).*+(?:\n(?![^\s)]).*+)*+", re.MULTILINE)
_CHOICE = re.compile(r"(\w+) if .* else (\w+)|[^?]*\? ?(\w+) ?: ?(\w+)|(\w+)")


@dataclass(frozen=True)
class Exit:
    status: int
    start: int
    end: int


@lru_cache(maxsize=64)
def exits_in(code: str) -> list[Exit]:
    exits: list[Exit] = []
    called = set()
    for found in islice(_EXIT.finditer(code), MAX_MATCHES):
        argument = found["call"] or found["set"] or found["word"] or ""
        if found["word"] and not _COMMAND_POSITION.search(code[max(0, found.start() - 60) : found.start()]):
            continue
        if code.endswith("END { ", 0, found.start()):  # awk's own
            continue
        if re.match(r"f?[\"']", argument):  # Python prints a text and exits with 1
            exits.append(Exit(1, *found.span()))
        elif call := re.fullmatch(r"(?:await )?(\w+)\(.*\)", argument):
            called.add(call[1])
        else:
            exits += [Exit(status, *found.span()) for status in _statuses(argument or "0", code)]
    if not re.search(r"\b(?:except|catch)\b", code):
        thrown = islice(_THROWN.finditer(code), MAX_MATCHES)
        exits += [Exit(1, *found.span()) for found in thrown if re.search(REFUSAL, found[1])]
    for body in _DEFINITION.finditer(code if called else ""):
        for found in _RETURNED.finditer(code, *body.span()) if body[1] in called else ():
            exits += [Exit(status, *found.span()) for status in _statuses(found[1], code)]
    return exits[:MAX_MATCHES]


def _statuses(expression: str, code: str) -> list[int]:
    choice = _CHOICE.fullmatch(expression.strip())
    statuses: set[int] = set()
    for word in filter(None, choice.groups() if choice else ()):
        statuses |= {int(word)} if word.isdecimal() else _assigned(code).get(word, set())
    return sorted(statuses)


@lru_cache(maxsize=4)
def _assigned(code: str) -> dict[str, set[int]]:
    assigned: dict[str, set[int]] = {}
    for name, number in _ASSIGNED.findall(code):
        assigned.setdefault(name, set()).add(int(number))
    return assigned
