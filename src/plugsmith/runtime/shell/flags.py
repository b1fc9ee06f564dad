"""Splits arguments into options and operands, as getopt does."""

from __future__ import annotations

from .values import like, may_be_flag


class Arguments:
    """Options may be bundled, abbreviated and mixed with operands.

    `valued` lists, with spaces between them, the options that take a value; `attached` the letters whose value is
    optional. With `in_order`, the first operand ends the options, as it does for a wrapper.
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
                name, equals, value = arg.partition("=")
                self.options.append((name, next(rest, "") if not equals and name in takes_value else like(arg, value)))
            elif arg.startswith("-") and arg != "-":
                for at, letter in enumerate(arg[1:64], 2):
                    if "-" + letter in takes_value or letter in attached:
                        value = like(arg, arg[at:]) or ("" if letter in attached else next(rest, ""))
                        self.options.append(("-" + letter, value))
                        break
                    self.options.append(("-" + letter, ""))
            else:
                self.operands.append(arg)
                if in_order:
                    self.operands += rest

    def values(self, names: str) -> list[str]:
        """The values of the options with these names. In `--fo[rce]`, what is in brackets may be left off."""
        spellings = [(name.partition("[")[0], name.replace("[", "").rstrip("]")) for name in names.split()]
        return [
            value
            for option, value in self.options
            if any(option.startswith(shortest) and full.startswith(option) for shortest, full in spellings)
        ]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def is_on(self, names: str, negation: str) -> bool:
        """Whether an option is given, and not taken back by a later `negation`."""
        last = max((at for at, (option, _) in enumerate(self.options) if option == negation), default=-1)
        later = Arguments([])
        later.options = self.options[last + 1 :]
        return later.has(names)

    @property
    def unsettled(self) -> bool:
        """Whether more options may hide in a variable."""
        return any(map(may_be_flag, [*self.operands[: self.separator], *(name for name, _ in self.options)]))
