"""Splits a command into options and operands for the `command` guards, which may name any program.

For most programs we do not know which options take a value. In `tool --env prod deploy`, the word
`prod` may be the value of `--env` or an operand, so it is recorded as both.
"""

from __future__ import annotations

from ..disk.globs import has_wildcard, matches
from .command import Command, without_version
from .options import ABBREVIATING, FILE_UTILITIES, is_switch, long_name, runs_script, valued_options

HELP_OPTIONS = ("--help", "-help")
_OFF = ("false", "none")  # `--all=false` and `--dry-run=none` switch the option off


class Operand:
    def __init__(self, word: str, *, may_be_value: bool = False) -> None:
        self.word = word
        self.may_be_value = may_be_value  # it follows an option that may take a value


class ParsedCall:
    """A command's options and operands, as `program` would read them.

    With `has_subcommand`, a git command is read by git's own rules, which depend on the subcommand.
    """

    def __init__(self, command: Command, program: str, *, has_subcommand: bool) -> None:
        self.command = command
        self.program = program
        # Each option with its value, or the word that may be its value.
        self.options: list[tuple[str, str | None]] = []
        self.flags: list[str] = []  # the options that are switched on, as they were written
        self.operands: list[Operand] = []
        if program == "git" and has_subcommand:
            self._parse_git()
        else:
            self._parse()

    def _parse(self) -> None:
        valued = valued_options(self.program)
        rest = self.command.args[::-1]  # the next argument is the last
        may_be_value = False
        while rest:
            arg = rest.pop()
            if arg == "--":
                self.operands += [Operand(word) for word in reversed(rest)]
                return
            if arg.startswith("-") and arg != "-":
                may_be_value = self._parse_option(arg, rest, valued)
            else:
                self.operands.append(Operand(arg, may_be_value=may_be_value or arg.startswith("+")))
                may_be_value = False

    def _parse_option(self, arg: str, rest: list[str], valued: list[str]) -> bool:
        """Record an option, and take its value off `rest`.

        Return whether it is unclear if it has one.
        """
        name, equals, value = arg.partition("=")
        if name not in valued and arg[:2] in valued:  # `-nAPP` is `-n APP`, and no bundle
            self._add_option(arg[:2], arg[2:], written=arg[:2])
        elif equals and value.lower() in _OFF:
            self.options.append((name, value))
        elif equals:
            self._add_option(name, value, written=arg)
        elif name in valued and rest:
            self._add_option(name, rest.pop(), written=arg)
        elif is_switch(self.program, name) or not rest or rest[-1].startswith("-"):
            self._add_option(name, None, written=arg)
            return not is_switch(self.program, name)
        else:
            self._add_option(name, rest[-1], written=arg)
            return True
        return False

    def _parse_git(self) -> None:
        from .flags import Arguments
        from .git import Git

        git = Git(self.command)
        self.operands = [Operand(word) for word in (git.subcommand, *git.arguments.operands)]
        for name, value in git.arguments.options:
            self._add_option(name, value or None, written=name)
        # Before the subcommand only options with values count: `git -p log` is not `git log -p`.
        before = self.command.args[: len(self.command.args) - len(git.args)]
        global_options = Arguments(before, "-C -c").options
        self.options += [(name, value) for name, value in global_options if value]
        if any(arg in HELP_OPTIONS for arg in before):
            self.flags.append("--help")

    def _add_option(self, name: str, value: str | None, *, written: str) -> None:
        self.options.append((name, value))
        self.flags.append(written)

    @property
    def asks_for_help(self) -> bool:
        """Whether the program will only print its help."""
        if not any(flag in HELP_OPTIONS for flag in self.flags):
            return False
        if self.command.args[0] in HELP_OPTIONS:
            return True
        may_take_it_for_a_file = self.program in FILE_UTILITIES and bool(self.operands)
        return not (may_take_it_for_a_file or self._passes_options_on() or _is_script(self.command))

    def _passes_options_on(self) -> bool:
        """Whether later options go to another program, as in `ssh host tool --help`."""
        command = self.command
        if command.wraps or self.program == "ssh":
            return True
        if "exec" in command.args[:-2] or "run" in command.args[:-2]:
            return True
        return bool(self.operands) and runs_script(without_version(command.program), self.operands[0].word)

    def split_at_targets(self) -> tuple[list[Operand], list[str]]:
        """Split the operands of `docker stop a b` into the verb `stop` and its targets."""
        from .targets import first_target

        start = first_target(self.program, [operand.word for operand in self.operands])
        targets = []
        for operand in self.operands[start:]:
            # The 5 of `docker stop -t 5 web` is no target.
            is_amount = start > 0 and operand.may_be_value and operand.word.rstrip("smh").isdigit()
            if not is_amount:
                targets.append(operand.word)
        return self.operands[:start], targets

    def values_of(self, wanted: str) -> list[str | None]:
        """Return the value of each use of an option, with None for a use that has no value."""
        values = []
        for name, value in self.options:
            if self._is_same_option(name, wanted):
                values.append(value)
            elif len(wanted) == 2 and name.startswith(wanted):  # `-eprod`
                values.append(name[2:])
        return values

    def has_flag(self, wanted: str) -> bool:
        """Whether an option is given: in full, abbreviated or in a bundle.

        `wanted` may have wildcards.
        """
        names = [flag.partition("=")[0] for flag in self.flags]
        if any(self._is_same_option(name, wanted) for name in names):
            return True
        if self.program in ABBREVIATING and _has_abbreviation(names, wanted):
            return True
        if has_wildcard(wanted):
            return False
        return Command([self.program, *self.flags], self.command.scope).has_flag(wanted)

    def _is_same_option(self, given: str, wanted: str) -> bool:
        given = long_name(self.program, given)
        wanted = long_name(self.program, wanted)
        if len(wanted) > 2 and len(given) > 2:  # Go programs take one dash or two
            return matches(wanted.lstrip("-"), given.lstrip("-"))
        return matches(wanted, given)


def _has_abbreviation(names: list[str], option: str) -> bool:
    """Whether one of the names is the option cut short, as `--forc` is for `--force`."""
    return any(len(name) > 3 and option.startswith(name) for name in names)


def _is_script(command: Command) -> bool:
    """Whether it is a project's own script, such as `./deploy`, which may ignore `--help`."""
    path = command.words[0]
    is_relative = "/" in path and not path.startswith("/")
    has_suffix = "." in command.program.rstrip("0123456789.")
    return is_relative or has_suffix
