"""What grep, ripgrep and their kin would look at, and which lines they would print."""

from __future__ import annotations

from ..disk.globs import matches
from .files import GREP_VALUED, RIPGREP_VALUED
from .flags import Arguments
from .programs import GREPS, RIPGREPS
from .values import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .command import Command


_NO_LINES = "-q -c -l --quiet --silent --count --count-matches --files-with-matches --files-without-match --files"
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
_TYPE_ENDINGS = {"sh": ("env", "envrc"), "yaml": ("yaml", "yml"), "tf": ("tfvars",), "config": ("cfg", "conf")}


def search_of(command: Command) -> Search | None:
    program, args = command.program, command.args
    if program in GREPS or program in RIPGREPS:
        return Search(program, args)
    if program == "git" and "grep" in args[:5]:
        return Search(program, args[args.index("grep") + 1 :])
    return None


class Search:
    """`program` is `git` for `git grep`. `operands` are the files and folders, without the pattern."""

    def __init__(self, program: str, args: list[str]) -> None:
        self.program = program
        self.is_ripgrep = program in RIPGREPS
        self.arguments = arguments = Arguments(args, RIPGREP_VALUED if self.is_ripgrep else GREP_VALUED)
        self.patterns = arguments.values("-e --regexp")
        self.operands = arguments.operands
        if not arguments.has("-e --regexp -f --file --files"):
            self.patterns, self.operands = self.operands[:1], self.operands[1:]
        recurses = arguments.has("-r -R --recursive --dereference-recursive")
        self.is_recursive = program not in GREPS or recurses or "recurse" in arguments.values("-d --directories")
        self.prints_lines = not arguments.has(_NO_LINES) and (self.is_ripgrep or not arguments.has("-L"))
        self.only_matching = arguments.has("-o --only-matching")

    @property
    def skips_ignored(self) -> bool:
        """Whether it leaves out what git ignores, unless a glob picks that."""
        if self.program == "git":
            return self.arguments.has("--untracked --exclude-standard")
        return self.program in ("rg", "ag") and not self.arguments.has("-u --unrestricted --no-ignore --no-ignore-vcs")

    @property
    def only_tracked(self) -> bool:
        return self.program == "git" and not self.arguments.has("--untracked --no-index")

    def picks_by_glob(self, below: str) -> bool:
        """A ripgrep glob that fits a file takes it in, even if it is hidden or ignored."""
        globs = self.arguments.values("-g --glob --iglob") if self.is_ripgrep else []
        return any(_fits(glob, below) for glob in globs if not glob.startswith("!"))

    def looks_at(self, below: str) -> bool:
        """Whether its options leave in the file at this path below an operand."""
        if self.is_ripgrep:
            return self._ripgrep_looks_at(below)
        *folders, name = below.split("/")
        left_out = self.arguments.values("--exclude-dir")
        if any(matches(glob.rstrip("/"), folder) for glob in left_out for folder in folders):
            return False
        choices = [option for option in self.arguments.options if option[0] in ("--include", "--exclude")]
        fitting = [option for option, glob in choices if matches(glob, name)]
        if fitting:
            return fitting[-1] == "--include"
        return not choices or choices[0][0] == "--exclude"

    def _ripgrep_looks_at(self, below: str) -> bool:
        arguments = self.arguments
        if any(depth.isdigit() and int(depth) <= below.count("/") for depth in arguments.values("-d --max-depth")):
            return False
        globs = arguments.values("-g --glob --iglob")
        names = below.split("/")
        folders = ["/".join(names[:count]) for count in range(1, len(names))]
        for path in [*folders, below]:
            fitting = [glob for glob in globs if _fits(glob.removeprefix("!"), path)]
            if fitting and fitting[-1].startswith("!"):
                return False
        if self.picks_by_glob(below):
            return True
        if any(not glob.startswith("!") for glob in globs):
            return False
        ending = below.rpartition(".")[2]
        if types := arguments.values("-t --type"):
            return any(ending in _TYPE_ENDINGS.get(each, (each,)) for each in types)
        takes_hidden = self.program == "ack" or arguments.has("--hidden -.") or len(arguments.values("-u")) > 1
        return takes_hidden or "/." not in f"/{below}"

    def printed(self, lines: list[str]) -> list[str] | None:
        """What it prints of these lines, or None if the pattern is not known."""
        return self.selected(lines) if self.prints_lines else []

    def selected(self, lines: list[str]) -> list[str] | None:
        """As `printed`, even if it goes on to print only a count or the file's name."""
        find = self._finder()
        if find is None:
            return None
        if self.arguments.has("-v --invert-match"):
            return [line for line in lines if not find(line)]
        if self.only_matching:
            return [part for line in lines for part in find(line) if part]
        matching = [line for line in lines if find(line)]
        has_context = self.arguments.has("-A -B -C --context --after-context --before-context --passthru -z")
        return lines if matching and has_context else matching

    def _finder(self) -> Callable[[str], list[str]] | None:
        if not self.patterns or not is_known("".join(self.patterns)):
            return None
        import re
        import warnings

        arguments = self.arguments
        patterns = [line for pattern in self.patterns for line in pattern.split("\n")]
        is_fixed = self.program == "fgrep" or arguments.has("-F --fixed-strings")
        regex = "|".join(map(re.escape if is_fixed else self._in_python, patterns))
        if arguments.has("-x --line-regexp"):
            regex = f"^(?:{regex})$"
        elif arguments.has("-w --word-regexp"):
            regex = rf"(?<!\w)(?:{regex})(?!\w)"
        is_smart = (self.program == "ag" or arguments.has("-S --smart-case")) and "".join(patterns).islower()
        warnings.simplefilter("ignore")  # about sets that a later Python may read differently
        try:
            compiled = re.compile(regex, re.IGNORECASE if is_smart or arguments.has("-i --ignore-case") else 0)
        except (re.error, OverflowError):
            return None
        return lambda line: [found[0] for found in compiled.finditer(line)]

    def _in_python(self, pattern: str) -> str:
        import re

        for name, members in _CLASSES.items():
            pattern = pattern.replace(f"[:{name}:]", members)
        pattern = pattern.replace(r"\<", r"\b").replace(r"\>", r"\b").replace(r"\K", "")
        if self.is_ripgrep or self.program == "egrep" or self.arguments.has("-E -P --extended-regexp --perl-regexp"):
            return pattern
        # In a basic expression these are plain characters, and a backslash makes them special.
        return re.sub(r"\\[|(){}+?]|(\\.)|[|(){}+?]", lambda found: found[1] or _swapped(found[0]), pattern)


def _swapped(symbol: str) -> str:
    return symbol[1:] or f"\\{symbol}"


def _fits(glob: str, path: str) -> bool:
    """As in .gitignore: a glob without a slash is for the name alone."""
    from .braces import expand_braces

    for choice in expand_braces(glob.rstrip("/")):
        if "/" not in choice.removeprefix("**/"):
            if matches(choice.removeprefix("**/"), path.rpartition("/")[2]):
                return True
        elif matches(choice.lstrip("/").replace("**/", "*"), path):
            return True
    return False
