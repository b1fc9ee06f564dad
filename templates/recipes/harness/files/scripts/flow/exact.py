"""Numbers as fractions. In floating point, 9.1 - 8.8 is less than 0.3."""

from __future__ import annotations

import re
from fractions import Fraction

# Bounded, because the exact value of 1e-999999999 does not fit in memory.
_DECIMAL = re.compile(r"[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([eE][+-]?[0-9]{1,2})?")


def parse(text: str) -> Fraction | None:
    return Fraction(text) if _DECIMAL.fullmatch(text) else None


def show(value: Fraction) -> str:
    """Cut after three places and never rounded, so that a near miss does not read as the threshold."""
    thousandths, rest = divmod(abs(value) * 1000, 1)
    whole, places = divmod(thousandths, 1000)
    digits = f"{places:03}..." if rest else f"{places:03}".rstrip("0") or "0"
    return f"{'-' if value < 0 else ''}{whole}.{digits}"
