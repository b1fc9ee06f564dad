"""Matches commands against the patterns of a `command` guard.

A pattern is a guard's command, such as `git push --force`, split into a program, words and options.
An exception is a pattern for commands that the guard lets through.
"""

from __future__ import annotations

from ..disk.globs import matches, overlap
from ..disk.paths import absolute
from .command import Command, without_version
from .parsed_call import HELP_OPTIONS, Operand, ParsedCall
from .scope import locate
from .values import PLACEHOLDER_START, is_known, may_be_flag, may_be_subcommand, with_unknowns_as

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NotRequired, TypedDict

    class OptionPattern(TypedDict):
        name: str
        value: NotRequired[str]  # a glob
        bare: NotRequired[bool]  # it must be given without a value, as far as that can be told

    class CommandPattern(TypedDict):
        shown: str  # how messages name it
        program: str  # a glob
        words: list[str]  # globs that must follow in this order
        options: list[list[OptionPattern]]  # of each list, one must be given


ANY_WORDS = "*"  # as a whole word of a pattern, it stands for any number of words
NO_OPERAND = "none"  # among a guard's operands, it stands for a call without any


class Match:
    """How well a pattern fits.

    `min` of several means "all of these", and `max` means "any of these".

    It is no enum because importing `enum` would slow every hook down.
    """

    NO = 0
    MAYBE = 1  # only running the command would tell
    YES = 2


def match(pattern: CommandPattern, command: Command) -> int:
    """Return how well a guard's pattern fits the command.

    Asking for help fits only a pattern with `--help`.
    """
    if _lacks_last_word(pattern, command):
        return Match.NO
    call = _parse(command, pattern)
    if call.asks_for_help and not _guards_help(pattern):
        return Match.NO
    results = [_match_program(pattern, command), _match_words(pattern, call.operands, command)]
    if results == [Match.MAYBE, Match.MAYBE]:  # `$PYTHON "$SCRIPT"` says too little to be anything
        return Match.NO
    for group in pattern["options"]:
        results.append(max(_match_option(option, call) for option in group))
    if not command.is_certain:
        results.append(Match.MAYBE)
    return min(results)


def is_excepted(exceptions: list[CommandPattern], command: Command) -> bool:
    """Whether the exceptions surely cover the command.

    Of `docker rm a b`, they must cover both `a` and `b`.
    """
    covered: set[str] = set()
    for pattern in exceptions:
        call = _parse(command, pattern)
        if not _has_excepted_program_and_options(pattern, call):
            continue
        leading, targets = call.split_at_targets()
        fits_whole = _match_words(pattern, call.operands, command) == Match.YES
        if fits_whole and len(targets) < 2:
            return True
        for target in targets:
            fits_alone = _match_words(pattern, [*leading, Operand(target)], command) == Match.YES
            if fits_alone or (fits_whole and _names_target(pattern, target, command)):
                covered.add(target)
        if targets and covered.issuperset(targets):
            return True
    return False


def match_operands(globs: list[str], pattern: CommandPattern, command: Command) -> int:
    """Return how well any operand fits any glob.

    The file after `<` counts too, and that after `>` as `>FILE`.
    """
    words = [operand.word for operand in _parse(command, pattern).operands]
    if NO_OPERAND in globs and len(words) <= len(pattern["words"]):
        return Match.YES
    spellings = _operand_spellings(words, command)
    result = Match.NO
    for glob in globs:
        if glob != NO_OPERAND:
            expanded = _expand_home(glob, command).lower()
            result = max([result, *(_match_operand(expanded, word) for word in spellings)])
    return result


def _parse(command: Command, pattern: CommandPattern) -> ParsedCall:
    return ParsedCall(command, pattern["program"], has_subcommand=bool(pattern["words"]))


def _lacks_last_word(pattern: CommandPattern, command: Command) -> bool:
    """Look for the pattern's last word, which rules most commands out before they are parsed."""
    if not pattern["words"] or not command.is_known:
        return False
    word = pattern["words"][-1].lower()
    return word.replace("-", "").isalnum() and word not in " ".join(command.args).lower()


def _guards_help(pattern: CommandPattern) -> bool:
    return any(option["name"] in HELP_OPTIONS for group in pattern["options"] for option in group)


def _match_program(pattern: CommandPattern, command: Command) -> int:
    if is_known(command.program):
        if matches(pattern["program"], without_version(command.program)):
            return Match.YES
    elif pattern["words"] and not command.wraps:  # `$GIT push`
        return Match.MAYBE
    return Match.NO


def _match_words(pattern: CommandPattern, operands: list[Operand], command: Command) -> int:
    """Find the pattern's words in order.

    Only words that may be an option's value can stand between them.
    """
    wanted = pattern["words"][::-1]  # the next one is the last
    result = Match.YES
    if_incomplete = Match.NO  # the result if the operands run out first
    may_skip = False  # the pattern has `*` before the next word
    for operand in operands:
        while wanted and wanted[-1] == ANY_WORDS:
            wanted.pop()
            may_skip = True
        if not wanted:
            break
        found = _match_word(wanted[-1], operand.word, command)
        if found != Match.YES:
            if operand.may_be_value or (may_skip and not may_be_subcommand(operand.word)):
                continue  # in `aws s3 ls "$BUCKET"`, the unknown is no `delete-*`
            if may_be_flag(operand.word) or (may_skip and found == Match.MAYBE):
                if_incomplete = Match.MAYBE  # the unknown may hold the rest, as in `terraform "$@"`
                continue
        if found != Match.NO:
            wanted.pop()
            result = min(result, found)
            may_skip = False
        elif not may_skip:
            return Match.NO
    if wanted:
        return if_incomplete
    return result


def _match_option(option: OptionPattern, call: ParsedCall) -> int:
    """Match an option of a guard. Any one use of a repeated option is enough."""
    values = call.values_of(option["name"])
    if "value" in option and values:
        return max(_match_text(option["value"], value or "", call.command) for value in values)
    if "value" not in option and call.has_flag(option["name"]):
        # In `--debug web` the word need not be a value. Only of git's short options is that known.
        values_are_sure = call.program == "git" and len(option["name"]) == 2
        if values_are_sure and _has_unwanted_value(option, values):
            return Match.NO
        return Match.YES
    if any(map(may_be_flag, call.command.args)):
        return Match.MAYBE
    return Match.NO


def _has_excepted_program_and_options(pattern: CommandPattern, call: ParsedCall) -> bool:
    if not call.command.is_certain or _match_program(pattern, call.command) != Match.YES:
        return False
    return all(_has_one_of(group, call) for group in pattern["options"])


def _has_one_of(options: list[OptionPattern], call: ParsedCall) -> bool:
    return any(_has_excepted_option(option, call) for option in options)


def _has_excepted_option(option: OptionPattern, call: ParsedCall) -> bool:
    """Whether the call surely has an exception's option.

    Every use of a repeated option must fit.
    """
    if option["name"] == "-h" and "-h" not in call.flags:
        return False  # the h of `-chdir` or `-Pship` must not make an exception
    values = call.values_of(option["name"])
    if "value" in option:
        results = {_match_text(option["value"], value or "", call.command) for value in values}
        return results == {Match.YES}
    return call.has_flag(option["name"]) and not _has_unwanted_value(option, values)


def _has_unwanted_value(option: OptionPattern, values: list[str | None]) -> bool:
    return option.get("bare", False) and any(value is not None for value in values)


def _names_target(pattern: CommandPattern, target: str, command: Command) -> bool:
    globs = [glob for glob in pattern["words"] if glob != ANY_WORDS]
    return any(_match_word(glob, target, command) == Match.YES for glob in globs)


def _operand_spellings(words: list[str], command: Command) -> set[str]:
    """Return each operand and redirected file as it was written and as an absolute path."""
    spellings = set()
    for word in words:
        spellings |= {word, _as_path(word, command)}
    for operator, file in command.redirects:
        if operator == "<":
            spellings |= {file, _as_path(file, command)}
        else:
            spellings.add(">" + _as_path(file, command))
    return spellings


def _as_path(word: str, command: Command) -> str:
    path = locate(command.cwd, word)
    if path.startswith(PLACEHOLDER_START):
        return path
    return absolute("/", path)


def _match_operand(glob: str, word: str) -> int:
    """Match one operand against a glob.

    A placeholder counts only below a known folder: `/dev/$DISK` may be a disk, but `$FILE` says too
    little.
    """
    word = word.lower()
    if matches(_without_padding(glob), _without_padding(word)):
        return Match.YES
    known_start, has_unknown, _ = word.partition(PLACEHOLDER_START)
    if has_unknown and "/" in known_start and glob.startswith(known_start) and glob.endswith("*"):
        return Match.MAYBE
    return Match.NO


def _match_word(glob: str, word: str, command: Command) -> int:
    """Match an operand, in any letter case."""
    return _match_text(_expand_home(glob, command).lower(), word.lower(), command)


def _match_text(glob: str, word: str, command: Command) -> int:
    glob = _without_padding(_expand_home(glob, command))
    if is_known(word):
        word = _without_padding(word)
        if word == glob or matches(glob, word):
            return Match.YES
        return Match.NO
    could_be = with_unknowns_as(word[:200], "*")
    if glob.endswith("*") and matches(glob, could_be.partition("*")[0]):
        return Match.YES  # `prod-$REGION` fits `prod*`, whatever the region
    if overlap(could_be, glob):
        return Match.MAYBE
    return Match.NO


def _expand_home(glob: str, command: Command) -> str:
    if glob == "~" or glob.startswith("~/"):
        return (command.variable("HOME") or "~") + glob[1:]
    return glob


def _without_padding(word: str) -> str:
    """Return `build` for `./build/`."""
    return word.removeprefix("./").rstrip("/") or word
