"""Chooses the severity of one finding, for a rule whose cases differ in weight."""

from plugsmith.check.rule import Severity


def error_if(is_certain: bool) -> Severity:
    """A mistake that we cannot be sure of is only a warning."""
    return "error" if is_certain else "warning"


def note_if(is_harmless: bool) -> Severity:
    """A warning becomes a note where the author probably chose this, or little comes of it."""
    return "note" if is_harmless else "warning"
