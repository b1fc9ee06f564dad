"""The limits on how much of a shell call is read.

A call past a limit is refused, and never passed unread.
"""

MAX_CHARACTERS = 8_000_000
MAX_WORDS = 50_000
MAX_COMMANDS = 25_000
MAX_FILES = 10_000
MAX_DEPTH = 40
_MAX_STEPS = 400_000
NESTED_TOO_DEEPLY = f"is nested more than {MAX_DEPTH} levels deep"
_GROWS_TOO_LONG = "grows too long as its quotes, variables and loops unfold"


class TooLarge(Exception):
    """A shell call is past one of the limits. The message says which."""


class Budget:
    """The work that one call may still cause. Loops and `eval` can multiply a short text.

    `with budget:` counts one level of nesting.
    """

    def __init__(self, length: int) -> None:
        self.words = 2 * MAX_WORDS  # each is counted when it is read, and again when it is expanded
        # A heredoc in a substitution is handed on several times.
        self.characters = 4_000_000 + 12 * length
        self.steps = _MAX_STEPS
        self.depth = 0

    def spend(self, words: int, characters: int = 0) -> None:
        self.words -= words
        self.characters -= characters
        if self.words < 0:
            raise TooLarge(f"comes to more than {MAX_WORDS:,} words")
        if self.characters < 0:
            raise TooLarge(_GROWS_TOO_LONG)

    def step(self, count: int = 1) -> None:
        """Count small units of work, such as reading a quote or a variable, or taking a branch."""
        self.steps -= count
        if self.steps < 0:
            raise TooLarge(_GROWS_TOO_LONG)

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooLarge(NESTED_TOO_DEEPLY)

    def __exit__(self, *error: object) -> None:
        self.depth -= 1
