"""Works out which files grep, ripgrep and their like look at, and which lines they print."""

from __future__ import annotations

from ..disk.globs import matches
from .files import GREP_VALUED, RIPGREP_VALUED, searches_recursively
from .flags import Arguments
from .programs import GREPS, RIPGREPS
from .values import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

    from .command import Command


# With these options a search prints no lines of the files.
_NO_LINES = "-q -c -l --quiet --silent --count --count-matches --files-with-matches --files-without-match --files"
_NO_IGNORE = "-u --unrestricted --no-ignore --no-ignore-vcs"
_WITH_CONTEXT = "-A -B -C --context --after-context --before-context --passthru -z"
_EXTENDED_SYNTAX = "-E -P --extended-regexp --perl-regexp"
# What `[:alnum:]` and its like stand for.
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "lower": "a-z",
    "upper": "A-Z",
    "space": r"\s",
    "blank": r" \t",
    "xdigit": "0-9a-fA-F",
    "punct": r"!-/:-@\[-`{-~",
    "print": " -~",
}
# For ripgrep's `--type`, where the file ending differs from the type's name.
_TYPE_ENDINGS = {"sh": ("env", "envrc"), "yaml": ("yaml", "yml"), "tf": ("tfvars",), "config": ("cfg", "conf")}


def search_of(command: Command) -> Search | None:
    program, args = command.program, command.args
    if program in GREPS or program in RIPGREPS:
        return Search(program, args)
    if program == "git" and "grep" in args[:5]:
        return Search(program, args[args.index("grep") + 1 :])
    return None


class Search:
    """One search command.

    `program` is `git` for `git grep`. `operands` are its files and folders.
    """

    def __init__(self, program: str, args: list[str]) -> None:
        self.program = program
        self.is_ripgrep = program in RIPGREPS
        valued = RIPGREP_VALUED if self.is_ripgrep else GREP_VALUED
        self.arguments = arguments = Arguments(args, valued)
        self.patterns = arguments.values("-e --regexp")
        self.operands = arguments.operands
        if not arguments.has("-e --regexp -f --file --files"):
            self.patterns, self.operands = self.operands[:1], self.operands[1:]
        self.is_recursive = program == "git" or searches_recursively(program, arguments)
        # To ripgrep, -L means to follow links.
        lists_other_files = arguments.has("-L") and not self.is_ripgrep
        self.prints_lines = not arguments.has(_NO_LINES) and not lists_other_files
        self.only_matching = arguments.has("-o --only-matching")

    @property
    def skips_ignored(self) -> bool:
        """Whether it leaves out what git ignores, unless a glob picks that."""
        if self.program == "git":
            return self.arguments.has("--untracked --exclude-standard")
        return self.program in ("rg", "ag") and not self.arguments.has(_NO_IGNORE)

    @property
    def only_tracked(self) -> bool:
        return self.program == "git" and not self.arguments.has("--untracked --no-index")

    def picks_by_glob(self, below: str) -> bool:
        """Whether a ripgrep glob fits the file. It is then searched even if hidden or ignored."""
        return any(_fits(glob, below) for glob in self._globs if not glob.startswith("!"))

    @property
    def _globs(self) -> list[str]:
        if not self.is_ripgrep:
            return []
        return self.arguments.values("-g --glob --iglob")

    def looks_at(self, below: str) -> bool:
        """Whether the options let a file be searched.

        `below` is its path from one of the operands.
        """
        if self.is_ripgrep:
            return self._ripgrep_looks_at(below)
        *folders, name = below.split("/")
        left_out = self.arguments.values("--exclude-dir")
        if any(matches(glob.rstrip("/"), folder) for glob in left_out for folder in folders):
            return False
        options = self.arguments.options
        choices = [option for option in options if option[0] in ("--include", "--exclude")]
        fitting = [option for option, glob in choices if matches(glob, name)]
        if fitting:
            return fitting[-1] == "--include"
        return not choices or choices[0][0] == "--exclude"

    def _ripgrep_looks_at(self, below: str) -> bool:
        if self._is_too_deep(below) or self._is_excluded_by_glob(below):
            return False
        if any(not glob.startswith("!") for glob in self._globs):
            return self.picks_by_glob(below)
        types = self.arguments.values("-t --type")
        if types:
            ending = below.rpartition(".")[2]
            return any(ending in _TYPE_ENDINGS.get(each, (each,)) for each in types)
        is_hidden = "/." in f"/{below}"
        return not is_hidden or self._searches_hidden_files()

    def _is_too_deep(self, below: str) -> bool:
        depths = self.arguments.values("-d --max-depth")
        return any(depth.isdecimal() and int(depth) <= below.count("/") for depth in depths)

    def _is_excluded_by_glob(self, below: str) -> bool:
        """Whether, for the file or a folder around it, the last glob that fits starts with `!`."""
        names = below.split("/")
        for count in range(1, len(names) + 1):
            path = "/".join(names[:count])
            fitting = [glob for glob in self._globs if _fits(glob.removeprefix("!"), path)]
            if fitting and fitting[-1].startswith("!"):
                return True
        return False

    def _searches_hidden_files(self) -> bool:
        has_uu = len(self.arguments.values("-u")) > 1
        return self.program == "ack" or has_uu or self.arguments.has("--hidden -.")

    def printed(self, lines: list[str]) -> list[str] | None:
        """Return what it prints of these lines, or None if the pattern is not known."""
        if not self.prints_lines:
            return []
        return self.selected(lines)

    def selected(self, lines: list[str]) -> list[str] | None:
        """Return what it finds in these lines, even if it prints only a count.

        None if the pattern is not known.
        """
        regex = self._compile()
        if regex is None:
            return None
        if self.arguments.has("-v --invert-match"):
            return [line for line in lines if not regex.search(line)]
        if self.only_matching:
            return _matching_parts(regex, lines)
        matching = [line for line in lines if regex.search(line)]
        if matching and self.arguments.has(_WITH_CONTEXT):
            return lines  # any of them may be near enough to a match
        return matching

    def _compile(self) -> re.Pattern[str] | None:
        if not self.patterns or not is_known("".join(self.patterns)):
            return None
        import re
        import warnings

        patterns = "\n".join(self.patterns).split("\n")  # each line of a pattern is one of its own
        regex = "|".join(map(self._to_python, patterns))
        if self.arguments.has("-x --line-regexp"):
            regex = f"^(?:{regex})$"
        elif self.arguments.has("-w --word-regexp"):
            regex = rf"(?<!\w)(?:{regex})(?!\w)"
        flags = re.IGNORECASE if self._ignores_case() else 0
        warnings.simplefilter("ignore")  # about sets that a later Python may read differently
        try:
            return re.compile(regex, flags)
        except (re.error, OverflowError):
            return None

    def _ignores_case(self) -> bool:
        if self.arguments.has("-i --ignore-case"):
            return True
        has_smart_case = self.program == "ag" or self.arguments.has("-S --smart-case")
        return has_smart_case and "".join(self.patterns).islower()

    def _to_python(self, pattern: str) -> str:
        """Translate one of the program's patterns into a regular expression for Python."""
        import re

        if self.program == "fgrep" or self.arguments.has("-F --fixed-strings"):
            return re.escape(pattern)
        for name, members in _CLASSES.items():
            pattern = pattern.replace(f"[:{name}:]", members)
        pattern = pattern.replace(r"\<", r"\b").replace(r"\>", r"\b").replace(r"\K", "")
        if self.is_ripgrep or self.program == "egrep" or self.arguments.has(_EXTENDED_SYNTAX):
            return pattern
        return re.sub(r"\\?.", _from_basic_syntax, pattern)


def _from_basic_syntax(found: re.Match[str]) -> str:
    """Translate one character of grep's basic syntax, where `|` is special only if escaped."""
    text = found[0]
    if text[-1] not in "|(){}+?":
        return text
    if text.startswith("\\"):
        return text[1:]
    return "\\" + text


def _matching_parts(regex: re.Pattern[str], lines: list[str]) -> list[str]:
    parts = []
    for line in lines:
        parts += [found[0] for found in regex.finditer(line) if found[0]]
    return parts


def _fits(glob: str, path: str) -> bool:
    """Whether a glob fits a path as in .gitignore, where one without a slash is for the name."""
    from .braces import expand_braces

    for choice in expand_braces(glob.rstrip("/")):
        if "/" not in choice.removeprefix("**/"):
            if matches(choice.removeprefix("**/"), path.rpartition("/")[2]):
                return True
        elif matches(choice.lstrip("/").replace("**/", "*"), path):
            return True
    return False
