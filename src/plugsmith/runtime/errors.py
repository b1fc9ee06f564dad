"""The error that the runtime reports in words."""


class Failure(Exception):
    """Why the runtime cannot do its work, in words for the person who has to mend it."""
