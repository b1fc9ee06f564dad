"""Matches commands against the compiled patterns of a `command` guard."""

from __future__ import annotations

from ..disk.globs import has_wildcard, matches, overlap
from ..disk.paths import absolute
from .command import Command, family
from .options import ABBREVIATING, FILE_UTILITIES, is_switch, long_name, runs_script, valued_options
from .scope import locate
from .values import OPEN, is_known, may_be_flag, may_be_subcommand, with_unknowns_as

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NotRequired, TypedDict

    class OptionPattern(TypedDict):
        name: str
        value: NotRequired[str]  # a glob
        bare: NotRequired[bool]  # it must be given without a value, as far as that can be told

    class CommandPattern(TypedDict):
        shown: str
        program: str  # a glob
        words: list[str]  # globs that must follow in this order
        options: list[list[OptionPattern]]  # of each list, one must be given


ANY_WORDS = "*"  # as a whole word of a pattern, it stands for any number of words
NO_OPERAND = "none"  # among a guard's operands, it stands for a call without any
_HELP = ("--help", "-help")
_OFF = ("false", "none")  # `--all=false`, `--dry-run=none`


class Match:
    """Ordered so that `min` is "all of these" and `max` is "any of these". Importing `enum` would take too long."""

    NO = 0
    MAYBE = 1  # only running the command would tell
    YES = 2


def match(pattern: CommandPattern, command: Command) -> int:
    """Whether a guard's pattern takes in the command. Asking for help is never guarded."""
    if not _has_word(pattern, command):
        return Match.NO
    call = ParsedCall(command, pattern)
    guards_help = any(option["name"] in _HELP for group in pattern["options"] for option in group)
    if call.asks_for_help and not guards_help:
        return Match.NO
    return call.match()


def is_excepted(exceptions: list[CommandPattern], command: Command) -> bool:
    """An exception must be certain. Each value of a repeated option must fit, and each target in a list of them."""
    excused: set[str] = set()
    for pattern in exceptions:
        call = ParsedCall(command, pattern)
        if not call.fits_apart_from_words():
            continue
        leading, targets = call.split_at_targets()
        fits_whole = call.match_words(call.operands) == Match.YES
        if len(targets) < 2 and fits_whole:
            return True
        for target in targets:
            if call.match_words([*leading, (target, False)]) == Match.YES or (fits_whole and call.names(target)):
                excused.add(target)
        if targets and excused.issuperset(targets):
            return True
    return False


def match_operands(globs: list[str], pattern: CommandPattern, command: Command) -> int:
    """Whether any operand fits one of the globs. So may the file after `<`, and that after `>` as `>FILE`."""
    words = [word for word, _ in ParsedCall(command, pattern).operands]
    if NO_OPERAND in globs and len(words) <= len(pattern["words"]):
        return Match.YES
    words += [file for operator, file in command.redirects if operator == "<"]
    spellings = {*words, *(_as_path(word, command) for word in words)}
    spellings.update(">" + _as_path(file, command) for operator, file in command.redirects if operator != "<")
    home = command.variable("HOME") or "~"
    globs = [home + glob[1:] if glob.startswith("~") else glob for glob in globs if glob != NO_OPERAND]
    return max((_match_operand(glob.lower(), word) for glob in globs for word in spellings), default=Match.NO)


def _as_path(word: str, command: Command) -> str:
    path = locate(command.cwd, word)
    return path if path.startswith(OPEN) else absolute("/", path)


def _match_operand(glob: str, word: str) -> int:
    """An unknown counts only below a known folder: `/dev/$DISK` may be a disk, and `$FILE` says too little."""
    if matches(_without_padding(glob), _without_padding(word.lower())):
        return Match.YES
    known_start = word.lower().partition(OPEN)[0]
    may_fit = not is_known(word) and "/" in known_start and glob.startswith(known_start) and glob.endswith("*")
    return Match.MAYBE if may_fit else Match.NO


def _has_word(pattern: CommandPattern, command: Command) -> bool:
    """A quick look for the pattern's last word, which rules most commands out."""
    if not pattern["words"] or not command.is_known or not pattern["words"][-1].replace("-", "").isalnum():
        return True
    return pattern["words"][-1].lower() in " ".join(command.args).lower()


class ParsedCall:
    """A command's options and operands, read as the pattern's program would read them."""

    def __init__(self, command: Command, pattern: CommandPattern) -> None:
        self.command = command
        self.pattern = pattern
        self.program = pattern["program"]
        self.options: list[tuple[str, str | None]] = []  # each with its value, or the word that may be its value
        self.flags: list[str] = []  # the options as they were written
        self.operands: list[tuple[str, bool]] = []  # each with whether it may be the value of an option
        if self.program == "git" and pattern["words"]:
            self._read_git()
        else:
            self._read()

    def _read(self) -> None:
        args, valued = self.command.args, valued_options(self.program)
        at = 0
        may_be_value = False
        while at < len(args):
            arg = args[at]
            at += 1
            if arg == "--":
                self.operands += [(word, False) for word in args[at:]]
                return
            if not arg.startswith("-") or arg == "-":
                self.operands.append((arg, may_be_value or arg.startswith("+")))
                may_be_value = False
                continue
            name, equals, value = arg.partition("=")
            following = args[at] if at < len(args) else None
            may_be_value = False
            if name not in valued and arg[:2] in valued:  # `-nAPP` is `-n APP`, and no bundle
                self._add_option(arg[:2], arg[2:], written=arg[:2])
            elif equals:
                self._add_option(name, value, written="" if value.lower() in _OFF else arg)
            elif name in valued:
                self._add_option(name, following, written=arg)
                at += 1
            else:
                may_be_value = not is_switch(self.program, name)
                has_value = may_be_value and following is not None and not following.startswith("-")
                self._add_option(name, following if has_value else None, written=arg)

    def _read_git(self) -> None:
        from .flags import Arguments
        from .git import Git

        git = Git(self.command)
        self.operands = [(word, False) for word in (git.subcommand, *git.arguments.operands)]
        for name, value in git.arguments.options:
            self._add_option(name, value or None, written=name)
        # Before the subcommand only options with values count: `git -p log` is not `git log -p`.
        before = self.command.args[: len(self.command.args) - len(git.args)]
        self.options += [(name, value) for name, value in Arguments(before, "-C -c").options if value]
        if any(arg in _HELP for arg in before):
            self.flags.append("--help")

    def _add_option(self, name: str, value: str | None, *, written: str) -> None:
        self.options.append((name, value))
        if written:
            self.flags.append(written)

    @property
    def asks_for_help(self) -> bool:
        command = self.command
        if not any(flag in _HELP for flag in self.flags):
            return False
        if command.args[0] in _HELP:
            return True
        # These hand the word on to another program, may know no such option, or take it for a file.
        hands_it_on = (
            command.wraps or self.program == "ssh" or any(word in ("exec", "run") for word in command.args[:-2])
        )
        is_relative = "/" in command.words[0] and not command.words[0].startswith("/")
        is_script = "." in command.program.rstrip("0123456789.") or is_relative
        starts_script = bool(self.operands) and runs_script(family(command.program), self.operands[0][0])
        follows_file = self.program in FILE_UTILITIES and bool(self.operands)
        return not (hands_it_on or is_script or starts_script or follows_file)

    def fits_apart_from_words(self) -> bool:
        """Whether an exception's program and options are certainly those of the call."""
        if not self.command.is_certain or self._match_program() != Match.YES:
            return False
        groups = self.pattern["options"]
        return all(Match.YES in (self._match_option(option, every_value=True) for option in group) for group in groups)

    def split_at_targets(self) -> tuple[list[tuple[str, bool]], list[str]]:
        """The operands that say what is done, and those that it is done to."""
        from .targets import first_target

        start = first_target(self.program, [word for word, _ in self.operands])
        targets = []
        for word, may_be_value in self.operands[start:]:
            is_amount = start > 0 and may_be_value and word.rstrip("smh").isdigit()  # `docker stop -t 5 web`
            if not is_amount:
                targets.append(word)
        return self.operands[:start], targets

    def names(self, operand: str) -> bool:
        globs = [glob.lower() for glob in self.pattern["words"] if glob != ANY_WORDS]
        return any(self._match_text(glob, operand, ignore_case=True) == Match.YES for glob in globs)

    def match(self) -> int:
        results = [self._match_program(), self.match_words(self.operands)]
        if results == [Match.MAYBE, Match.MAYBE]:  # `$PYTHON "$SCRIPT"` says too little to be anything
            return Match.NO
        for group in self.pattern["options"]:
            results.append(max(self._match_option(option, every_value=False) for option in group))
        if not self.command.is_certain:
            results.append(Match.MAYBE)
        return min(results)

    def _match_program(self) -> int:
        command = self.command
        if is_known(command.program):
            return Match.YES if matches(self.program, family(command.program)) else Match.NO
        return Match.MAYBE if self.pattern["words"] and not command.wraps else Match.NO

    def match_words(self, operands: list[tuple[str, bool]]) -> int:
        """The words must come in order. Only options, and words that may be their values, can stand between."""
        wanted = self.pattern["words"][::-1]
        result = Match.YES
        skipping = may_hide_more = False
        for word, may_be_value in operands:
            while wanted and wanted[-1] == ANY_WORDS:
                wanted.pop()
                skipping = True
            if not wanted:
                break
            found = self._match_text(wanted[-1].lower(), word, ignore_case=True)
            if found != Match.YES and may_be_value:
                continue
            if found != Match.YES and skipping and not may_be_subcommand(word):
                continue  # in `aws s3 ls "$BUCKET"`, the unknown is no `delete-*`
            if found != Match.YES and may_be_flag(word):
                may_hide_more = True  # as in `terraform "$@"`, unless another word follows
            elif found == Match.MAYBE and skipping:
                may_hide_more = True
            elif found != Match.NO:
                wanted.pop()
                result, skipping = min(result, found), False
            elif not skipping:
                return Match.NO
        if not wanted:
            return result
        return Match.MAYBE if may_hide_more else Match.NO

    def _match_option(self, option: OptionPattern, *, every_value: bool) -> int:
        values = self._values_of(option["name"])
        if every_value and option["name"] == "-h" and "-h" not in self.flags:
            return Match.NO  # the h of `-chdir` or `-Pship` must not make an exception
        if "value" in option and values:
            results = [self._match_text(option["value"], value or "") for value in values]
            return min(results) if every_value else max(results)
        if "value" not in option and self._has_flag(option["name"]):
            has_value = any(value is not None for value in values)
            # In `--debug web` the word need not be a value. Only of git's short options is that known.
            is_strict = every_value or (self.program == "git" and len(option["name"]) == 2)
            return Match.NO if is_strict and option.get("bare") and has_value else Match.YES
        return Match.MAYBE if any(map(may_be_flag, self.command.args)) else Match.NO

    def _values_of(self, wanted: str) -> list[str | None]:
        values = []
        for name, value in self.options:
            if self._is_named(name, wanted):
                values.append(value)
            elif len(wanted) == 2 and name.startswith(wanted):  # `-eprod`
                values.append(name[2:])
        return values

    def _is_named(self, given: str, wanted: str) -> bool:
        given, wanted = long_name(self.program, given), long_name(self.program, wanted)
        if len(wanted) > 2 and len(given) > 2:  # Go programs take one dash or two
            given, wanted = given.lstrip("-"), wanted.lstrip("-")
        return matches(wanted, given)

    def _has_flag(self, wanted: str) -> bool:
        names = [flag.partition("=")[0] for flag in self.flags]
        if any(self._is_named(name, wanted) for name in names):
            return True
        if self.program in ABBREVIATING and any(len(name) > 3 and wanted.startswith(name) for name in names):
            return True
        return not has_wildcard(wanted) and Command([self.program, *self.flags], self.command.scope).has_flag(wanted)

    def _match_text(self, glob: str, word: str, *, ignore_case: bool = False) -> int:
        if glob == "~" or glob.startswith("~/"):
            home = self.command.variable("HOME") or "~"
            glob = (home.lower() if ignore_case else home) + glob[1:]
        glob = _without_padding(glob)
        if not is_known(word):
            could_be = with_unknowns_as(word[:200], "*")
            if glob.endswith("*") and matches(glob, could_be.partition("*")[0]):
                return Match.YES  # `prod-$REGION` fits `prod*`, whatever the region
            return Match.MAYBE if overlap(could_be, glob) else Match.NO
        word = _without_padding(word.lower() if ignore_case else word)
        return Match.YES if word == glob or matches(glob, word) else Match.NO


def _without_padding(word: str) -> str:
    """`build` for `./build/`."""
    return word.removeprefix("./").rstrip("/") or word
