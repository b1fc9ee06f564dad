"""How much of a shell call is read. Past a limit the call is refused, never passed unread."""

MAX_CHARACTERS = 4_000_000
MAX_WORDS = 50_000
MAX_COMMANDS = 25_000
MAX_DEPTH = 40
STEP = 40  # what a quote, a variable or a branch costs, in characters


class TooLarge(Exception):
    """Its text says which limit was passed."""


class Budget:
    """Shared by everything that one call leads to, since loops, variables and `eval` can multiply a short text."""

    def __init__(self) -> None:
        self.words = self.characters = self.depth = 0

    def spend(self, words: int, characters: int = 0) -> None:
        self.words += words
        self.characters += characters
        # Each word is counted when it is read, and again when it is expanded.
        if self.words > 2 * MAX_WORDS:
            raise TooLarge(f"comes to more than {MAX_WORDS:,} words")
        if self.characters > 4 * MAX_CHARACTERS:
            raise TooLarge("grows too long as its variables and loops unfold")

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooLarge(f"is nested more than {MAX_DEPTH} levels deep")

    def __exit__(self, *error: object) -> None:
        self.depth -= 1
