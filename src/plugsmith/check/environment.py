"""Finds the environment variables that a script reads."""

import re
from functools import lru_cache
from typing import NamedTuple

from plugsmith.languages import Language

_READ = re.compile(
    r"""
    (?: \$ (?<!\\\$) (?<!'\$) \{? (?:env:)?             # $NAME, ${NAME} or $env:NAME, unless after \ or '
      | env\.                                           # process.env.NAME
      | env(?:iron)? (?: \[ | \.get\( | \( ) ["']       # environ["NAME"], environ.get("NAME") or getenv("NAME")
    )
    (?P<name> [A-Z]\w{0,200} )
    (?P<fallback>                                       # an empty one does not count
        :?[-=] (?!\})                                   # ${NAME:-value}
      | ["'] [ ]?,[ ]? (?!["']{2}) \S                   # get("NAME", value)
      | ["')\]]{0,2} (?: \?\.trim\(\) )? [ ]?           # ... or value, ... || value, ... ?? value
        (?: or\b | \|\| | \?\? ) (?![ ]?["']{2})
    )?
    """,
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(
    r"""
      (?: ^ | [\s;(] ) (?P<name> [A-Z]\w{0,200} ) =
      (?! .{0,30} \b(?P=name)\b )                       # NAME=${NAME:-value} still reads it
    | \b (?: read | for ) [ ] (?P<names> [ \w-]{1,200} )
    """,
    re.VERBOSE,
)
_BEFORE_A_FALLBACK = (":-", "|| process.", " or os.")


class VariableMatch(NamedTuple):
    name: str
    has_fallback: bool  # it has one, or is itself the fallback of another
    start: int
    end: int


@lru_cache(maxsize=64)
def find_variable_reads(code: str, language: Language) -> list[VariableMatch]:
    """Return the first read of each variable that the script does not set itself."""
    first_reads: dict[str, VariableMatch] = {}
    for found in _READ.finditer(code):
        is_only_text = found[0].startswith("$") and language in ("python", "js")
        if is_only_text:
            continue
        has_fallback = bool(found["fallback"]) or code.endswith(_BEFORE_A_FALLBACK, 0, found.start())
        read = VariableMatch(found["name"], has_fallback, found.start(), found.end("name"))
        first_reads.setdefault(read.name, read)
    if not first_reads:
        return []
    assigned = _find_assigned_names(code)
    return [read for read in first_reads.values() if read.name not in assigned]


def _find_assigned_names(code: str) -> set[str]:
    names: set[str] = set()
    for found in _ASSIGNMENT.finditer(code):
        names.update((found["name"] or found["names"]).split())
    return names
