"""Finds the commands whose output reaches the model.

Output may get there directly, through filters such as `grep`, or by way of a variable or a file of
the same call.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .command import Command
from .flags import Arguments
from .programs import is_interpreter
from .search import search_of
from .state import SHOWN_STREAMS, CallState
from .values import first_word, unknown, unknowns

# These print what they read, or some form of it.
# Any other program is taken to use its input without showing it.
FILTERS = frozenset(
    "cat tac tee head tail less more bat nl grep egrep fgrep rg ag sed gsed awk gawk cut tr sort "
    "uniq column fold fmt paste rev jq yq gojq gron json.tool base64 base32 xxd od hexdump strings "
    "diff comm envsubst iconv gunzip zcat dd openssl".split()
)
_CHECKSUMMERS = ("md5sum", "sha1sum", "sha256sum", "sha512sum", "shasum", "cksum")


def shown_commands(state: CallState, printed: list[str]) -> set[Command]:
    """Work back from what the call prints.

    Each unknown output has its own placeholder, so it can be traced.
    """
    reaches_model = _fingerprints([*printed, *(state.files.get(stream, "") for stream in SHOWN_STREAMS)])
    shown = set()
    for command, output in reversed(state.outputs):
        if not reaches_model.isdisjoint(_fingerprints(output)):
            shown.add(command)
            reaches_model |= _fingerprints(_echoed_inputs(command, state))
    return shown


def _fingerprints(texts: list[str]) -> set[str]:
    """Return what the texts can be recognised by: their placeholders, or else their words."""
    pieces: set[str] = set()
    for text in texts:
        pieces.update([unknown(name) for name in unknowns(text)] or text.split())
    return pieces


def _echoed_inputs(command: Command, state: CallState) -> list[str]:
    """Return the texts that the command was given, and that its output may hold."""
    if command.program == "printf":
        return command.args
    is_filter = command.program in FILTERS or is_interpreter(command.program)
    if not is_filter or command.wraps or prints_no_values(command):
        return []
    files = command.args + [file for operator, file in command.redirects if operator == "<"]
    return [command.stdin or "", *(state.written_to(file, command.scope) for file in files)]


def prints_no_values(command: Command) -> bool:
    """Whether it prints only a count, a checksum, or the names from `NAME=value` lines or JSON."""
    program = command.program
    if program == "wc":
        return True
    if program in _CHECKSUMMERS:
        return not command.has_flag("-c", "--check")
    if program in _NAME_PRINTERS:
        return _NAME_PRINTERS[program](command.args)
    search = search_of(command)
    return search is not None and not search.prints_lines


def _cut_prints_names(args: list[str]) -> bool:
    arguments = Arguments(args, "-d -f")
    if arguments.has("--c[omplement]"):
        return False
    return arguments.values("-d") == ["="] and arguments.values("-f") == ["1"]


def _awk_prints_names(args: list[str]) -> bool:
    arguments = Arguments(args, "-F")
    script = first_word(arguments.operands).replace(" ", "")
    return arguments.values("-F") == ["="] and script == "{print$1}"


def _jq_prints_names(args: list[str]) -> bool:
    last_step = first_word(Arguments(args).operands).rpartition("|")[2]
    return last_step.strip() in ("keys", "keys[]", "length")


def _sed_prints_names(args: list[str]) -> bool:
    arguments = Arguments(args, "-e")
    scripts = arguments.values("-e") or arguments.operands[:1]
    return len(scripts) == 1 and _drops_values(scripts[0]) and not arguments.has("-i -f")


def _drops_values(script: str) -> bool:
    """Whether a sed script is `s/=.*/TEXT/`, with nothing of the line in its TEXT."""
    fields = script[2:].split(script[1:2] or "/")
    if not script.startswith("s") or len(fields) != 3:
        return False
    pattern, replacement, flags = fields
    takes_whole_value = pattern in ("=.*", "=.*$", "=.+", "=.+$")
    return takes_whole_value and "&" not in replacement and flags in ("", "g")


_NAME_PRINTERS = {
    "cut": _cut_prints_names,
    **dict.fromkeys(("awk", "gawk"), _awk_prints_names),
    **dict.fromkeys(("jq", "yq"), _jq_prints_names),
    **dict.fromkeys(("sed", "gsed"), _sed_prints_names),
}
