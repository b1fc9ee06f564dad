"""Reads and shows numbers as exact fractions. In floating point, 9.1 - 8.8 is less than 0.3."""

from __future__ import annotations

import re
from fractions import Fraction

# The lengths are bounded, because the exact value of 1e-999999999 does not fit in memory.
_DECIMAL = re.compile(
    r"""
    [+-]?
    ( [0-9]{1,30} (\.[0-9]{0,30})? | \.[0-9]{1,30} )  # 8, 8.5 or .5
    ( [eE] [+-]? [0-9]{1,2} )?
    """,
    re.VERBOSE,
)


def parse(text: str) -> Fraction | None:
    return Fraction(text) if _DECIMAL.fullmatch(text) else None


def show(value: Fraction) -> str:
    """Show up to three decimals and never round, so that 8.9999 reads `8.999...` and not `9.0`."""
    thousandths, remainder = divmod(abs(value) * 1000, 1)
    whole, decimals = divmod(thousandths, 1000)
    sign = "-" if value < 0 else ""
    if remainder:
        return f"{sign}{whole}.{decimals:03}..."
    digits = f"{decimals:03}".rstrip("0") or "0"
    return f"{sign}{whole}.{digits}"
