"""Whose output reaches the model: at once, through filters, or by way of a variable or a file of the same call."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .command import Command
from .flags import Arguments
from .programs import is_interpreter
from .search import search_of
from .state import SCREENS, CallState
from .values import first_word, unknown, unknowns

# They print what they read, or some form of it. Any other program is taken to use its input without showing it.
FILTERS = frozenset(
    "cat tac tee head tail less more bat nl grep egrep fgrep rg ag sed gsed awk gawk cut tr sort uniq column fold fmt "
    "paste rev jq yq gojq gron json.tool base64 base32 xxd od hexdump strings diff comm envsubst iconv gunzip zcat "
    "dd openssl".split()
)
_SUMMARISERS = ("wc", "md5sum", "sha1sum", "sha256sum", "sha512sum", "shasum", "cksum")


def shown_commands(state: CallState, printed: list[str]) -> set[Command]:
    """Works back from what the call prints. Each unknown output has a placeholder of its own, so it can be traced."""
    seen = _pieces([*printed, *(state.files.get(screen, "") for screen in SCREENS)])
    shown = set()
    for command, output in reversed(state.outputs):
        if not seen.isdisjoint(_pieces(output)):
            shown.add(command)
            seen |= _pieces(_passed_on(command, state))
    return shown


def _pieces(texts: list[str]) -> set[str]:
    """What a text is recognised by: its placeholders, or else its words."""
    pieces: set[str] = set()
    for text in texts:
        pieces.update([unknown(name) for name in unknowns(text)] or text.split())
    return pieces


def _passed_on(command: Command, state: CallState) -> list[str]:
    """The texts that the command was given, and that its output may hold."""
    if command.program == "printf":
        return command.args
    is_filter = command.program in FILTERS or is_interpreter(command.program)
    if not is_filter or command.wraps or prints_no_values(command):
        return []
    files = command.args + [file for operator, file in command.redirects if operator == "<"]
    return [command.stdin or "", *(state.written_to(file, command.scope) for file in files)]


def prints_no_values(command: Command) -> bool:
    """Whether it prints only a count, a checksum, or the names from `NAME=value` lines or from JSON."""
    if command.program in _SUMMARISERS:
        return not command.has_flag("-c", "--check") or command.program == "wc"
    if search := search_of(command):
        return not search.prints_lines
    if command.program == "cut":
        arguments = Arguments(command.args, "-d -f")
        return (
            arguments.values("-d") == ["="] and arguments.values("-f") == ["1"] and not arguments.has("--c[omplement]")
        )
    if command.program in ("sed", "gsed"):
        arguments = Arguments(command.args, "-e")
        scripts = arguments.values("-e") or arguments.operands[:1]
        return len(scripts) == 1 and _drops_values(scripts[0]) and not arguments.has("-i -f")
    if command.program in ("awk", "gawk"):
        arguments = Arguments(command.args, "-F")
        return arguments.values("-F") == ["="] and first_word(arguments.operands).replace(" ", "") == "{print$1}"
    if command.program in ("jq", "yq"):
        last_step = first_word(Arguments(command.args).operands).rpartition("|")[2]
        return last_step.strip() in ("keys", "keys[]", "length")
    return False


def _drops_values(script: str) -> bool:
    """Whether a sed script is `s/=.*/TEXT/`, with nothing of the line in its TEXT."""
    fields = script[2:].split(script[1:2] or "/")
    if not script.startswith("s") or len(fields) != 3:
        return False
    return fields[0] in ("=.*", "=.*$", "=.+", "=.+$") and "&" not in fields[1] and fields[2] in ("", "g")
