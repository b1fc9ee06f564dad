"""The error that the runtime reports in words."""


class Failure(Exception):
    """Why the runtime cannot do its work, in words for the person who has to mend it."""


def cause_of(error: BaseException) -> str:
    """An error as part of a sentence. One that we did not expect is named by its type."""
    if isinstance(error, Failure):
        return str(error).rstrip(".")
    return f"{type(error).__name__}: {error}".rstrip(".")
