"""Whose output reaches the model: at once, through filters, or by way of a variable or a file of the same call."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .command import Command
from .flags import Arguments
from .programs import is_interpreter
from .state import SCREENS, CallState
from .values import first_word, unknown, unknowns

# They print what they read, or some form of it. Any other program is taken to use its input without showing it.
_FILTERS = frozenset(
    "cat tac tee head tail less more bat nl grep egrep fgrep rg ag sed gsed awk gawk cut tr sort uniq column fold fmt "
    "paste rev jq yq gojq gron json.tool base64 base32 xxd od hexdump strings diff comm envsubst iconv gunzip zcat "
    "dd openssl".split()
)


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
    is_filter = command.program in _FILTERS or is_interpreter(command.program)
    if not is_filter or command.wraps or _prints_no_values(command):
        return []
    files = command.args + [file for operator, file in command.redirects if operator == "<"]
    return [command.stdin or "", *(state.written_to(file, command.scope) for file in files)]


def _prints_no_values(command: Command) -> bool:
    """Whether a filter prints only a count, or the names from `NAME=value` lines or from JSON."""
    if command.program in ("grep", "egrep", "fgrep", "rg"):
        return command.has_flag("-c", "--count", "-q", "--quiet")
    if command.program == "cut":
        arguments = Arguments(command.args, "-d -f")
        return arguments.values("-d") == ["="] and arguments.values("-f") == ["1"]
    if command.program in ("jq", "yq"):
        last_step = first_word(Arguments(command.args).operands).rpartition("|")[2]
        return last_step.strip() in ("keys", "keys[]", "length")
    return False
