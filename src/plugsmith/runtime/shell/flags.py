"""Splits arguments into options and operands, as getopt does."""

from __future__ import annotations

from .values import keep_glob, may_be_flag

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Arguments:
    """A program's options and operands.

    Options may be bundled, abbreviated and mixed with operands.

    `valued` lists the options that take a value, with spaces between them. `attached` has the
    letters whose value is optional, as in sed's `-i.bak`. With `in_order`, the first operand ends
    the options, as it does for `sudo`.
    """

    def __init__(self, args: list[str], valued: str = "", *, attached: str = "", in_order: bool = False) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.separator: int | None = None  # how many operands came before `--`
        takes_value = valued.split()
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.separator = len(self.operands)
                self.operands += rest
            elif arg.startswith("--") or (len(arg) > 2 and arg in takes_value):
                self._add_long_option(arg, rest, takes_value)
            elif arg.startswith("-") and arg != "-":
                self._add_short_options(arg, rest, takes_value, attached)
            else:
                self.operands.append(arg)
                if in_order:
                    self.operands += rest

    def _add_long_option(self, arg: str, rest: Iterator[str], takes_value: list[str]) -> None:
        name, equals, value = arg.partition("=")
        if name in takes_value and not equals:
            self.options.append((name, next(rest, "")))
        else:
            self.options.append((name, keep_glob(arg, value)))

    def _add_short_options(self, arg: str, rest: Iterator[str], takes_value: list[str], attached: str) -> None:
        """Add each letter of a bundle such as `-xvf`, up to the first that takes a value."""
        for end, letter in enumerate(arg[1:64], 2):
            name = "-" + letter
            if name not in takes_value and letter not in attached:
                self.options.append((name, ""))
                continue
            value = keep_glob(arg, arg[end:])
            if not value and letter not in attached:
                value = next(rest, "")
            self.options.append((name, value))
            return

    def values(self, names: str) -> list[str]:
        """Return the values of the options with these names.

        In `--fo[rce]`, the part in brackets is optional.
        """
        if not self.options:
            return []
        spellings = [_shortest_and_full(name) for name in names.split()]
        values = []
        for option, value in self.options:
            for shortest, full in spellings:
                if option.startswith(shortest) and full.startswith(option):
                    values.append(value)
                    break
        return values

    def has(self, names: str) -> bool:
        """Whether any of these options is given, as in `has("-f --force")`."""
        return bool(self.values(names))

    def is_on(self, names: str, negation: str) -> bool:
        """Whether an option is given, and not taken back by a later `negation`."""
        later = Arguments([])
        for name, value in self.options:
            if name == negation:
                later.options.clear()
            else:
                later.options.append((name, value))
        return later.has(names)

    @property
    def may_hide_options(self) -> bool:
        """Whether more options may hide in a variable."""
        words = self.operands[: self.separator] + [name for name, _ in self.options]
        return any(map(may_be_flag, words))


def _shortest_and_full(name: str) -> tuple[str, str]:
    """Split `--fo[rce]` into `--fo` and `--force`."""
    shortest, _, optional = name.partition("[")
    return shortest, shortest + optional.rstrip("]")
