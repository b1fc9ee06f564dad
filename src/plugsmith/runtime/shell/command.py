"""A `Command` is one program that a shell call would start.

A `Launch` is what that program starts in turn.
"""

from __future__ import annotations

from .programs import is_unknown_program
from .scope import Scope
from .values import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_LONGEST_BUNDLE = 6  # beyond this, `-abcdefg` is a long option or carries a value


def program_name(word: str) -> str:
    """Return `git` for `/usr/bin/git`, for `Git.exe` and for zsh's `=git`."""
    name = word.replace("\\", "/").rpartition("/")[2].removeprefix("=")
    if not is_known(name):
        return name
    return name.lower().removesuffix(".exe").removesuffix(".cmd")


def without_version(program: str) -> str:
    """Return the program without its version: `python` for `python3.12`, and `pip` for `pip3`."""
    if program.startswith(("python", "pip")):
        return program.rstrip("0123456789.")
    return program


class Command:
    """A simple command after expansion.

    A wrapper such as `sudo` is one command, and what it starts is another.

    In any of the texts, `⟦NAME⟧` stands for a value that only running the command would tell.
    """

    def __init__(self, words: list[str], scope: Scope, stdin: str | None = None) -> None:
        self.words = words
        self.program = program_name(words[0]) if words else ""  # empty for a redirection alone
        self.args = words[1:]
        self.is_known = is_known("".join(words))  # no word holds a placeholder
        self.scope = scope
        self.cwd = scope.cwd
        self.stdin = stdin  # from a pipe, a heredoc or a here-string
        self.redirects: list[tuple[str, str]] = []  # `<`, `>` or `>>`, and the file
        self.via: tuple[str, ...] = ()  # the wrappers that led to it
        # Earlier commands that have worked if it runs, as `&&` shows.
        self.succeeded: tuple[Command, ...] = ()
        self.assigns = False  # as in `export A=1`, whose assignment is not among the arguments
        self.wraps = False  # its arguments belong to the command that it starts
        # The wrapper, such as ssh or docker, behind which it runs on other files than ours.
        self.remote = scope.remote
        # The `Script` of walk.py sets this, since it follows the command's output.
        self.is_shown: Callable[[Command], bool] | None = None

    def __repr__(self) -> str:
        return f"Command({self.words!r})"

    @property
    def is_certain(self) -> bool:
        """Whether the text settles which program runs. `$GIT push` and `$SUDO git` do not."""
        return is_known(self.program) and not self.is_guessed

    @property
    def is_guessed(self) -> bool:
        """Whether it runs only if an unknown program before it is a wrapper, or empty."""
        return any(map(is_unknown_program, self.via))

    @property
    def lists_variables(self) -> bool:
        """Whether it is a builtin that prints every variable, as a bare `set` or `export` does."""
        if self.program in ("export", "declare", "typeset") and not self.assigns:
            return self.args in ([], ["-p"], ["-x"])
        return self.words == ["set"]

    @property
    def output_shown(self) -> bool:
        """Whether what it prints reaches the model, and not just a variable, file or program."""
        return self.is_shown is None or self.is_shown(self)

    def variable(self, name: str) -> str | None:
        """Return a variable's value, or None if this call does not set it."""
        values = self.scope.variables.get(name)
        if values is None:
            return None
        return " ".join(values)

    def has_flag(self, *flags: str) -> bool:
        """Whether any of the flags is given before `--`: alone, with `=value`, or as in `-fu`."""
        options = _enabled_options(self.args)
        names = {option.partition("=")[0] for option in options}
        letters = set("".join(name[1:] for name in names if _is_bundle(name)))
        for flag in flags:
            if flag in options or not names.isdisjoint(_spellings(flag)):
                return True
            if len(flag) <= 4 and letters.issuperset(flag[1:]):  # `-rf` is also given as `-f -r`
                return True
        return False


def _enabled_options(args: list[str]) -> list[str]:
    """Return the options before `--`, without those that `=false` switches off."""
    if "--" in args:
        args = args[: args.index("--")]
    return [arg for arg in args if arg.startswith("-") and not arg.lower().endswith("=false")]


def _spellings(flag: str) -> list[str]:
    """Return a long flag with one dash more and one less too, since Go programs take either."""
    spellings = [flag]
    if len(flag) > 2:
        spellings.append(f"-{flag}")
    if len(flag) > 3:
        spellings.append(flag[1:])
    return spellings


def _is_bundle(option: str) -> bool:
    """Whether the option may be several one-letter flags behind one dash, as `-fu` is."""
    return len(option) <= _LONGEST_BUNDLE and option[1:].rstrip("0123456789").isalpha()


class Launch:
    """What a wrapper starts: `what` is a list of words to run, or a text for a shell to read.

    With `same_shell`, a `cd` or an assignment in it still holds after the wrapper, as it does with
    `eval`.
    """

    def __init__(self, what: list[str] | str, scope: Scope, stdin: str | None, *, same_shell: bool = False) -> None:
        self.what = what
        self.scope = scope
        self.stdin = stdin
        self.same_shell = same_shell
        self.exits_on_failure = False  # as `sh -e` does
        # Whether `what` is PowerShell. None keeps the language of the wrapper's own shell.
        self.powershell: bool | None = None if same_shell else False
