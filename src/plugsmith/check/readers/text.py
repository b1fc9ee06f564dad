"""Reads JSON that is written as text, such as an argument of `echo` or jq, and languages that have no reader."""

import re

from plugsmith.check.outline import Exit, Object, Outline

_KEY = r"""(?<![\w$-])(?P<key>[A-Za-z_]\w{0,40})(?:\\*["']\]?)?[ \t]{0,9}(?::(?![-=+?/])|=(?!=))\s{0,80}"""
_VALUE = r"""(?:(?P<opens>@?\{)|\\*["'](?P<word>\w{1,40})\\*["'])?"""
_TOKEN = re.compile(rf"\$\{{\w{{1,80}}\}}|[{{}}]|{_KEY}{_VALUE}")
_EXIT = re.compile(r"(?m)(?:^|[;{(&|]|\bthen)[ \t]{0,40}((?:process\.)?exit[ (](\d{1,3}))\b")


def read_objects(outline: Outline, text: str, start: int, end: int, at: int) -> list[Object]:
    """Add the keys between `start` and `end` to the outline, and return the outermost objects."""
    loose = Object(at, is_partial=True)
    tops: list[Object] = []
    within = loose
    for found in _TOKEN.finditer(text, start, end):
        is_quoted = text[found.start() - 1 : found.start()] in ('"', "'")
        if found["key"] and (within is not loose or is_quoted):
            outline.add_key(found["key"], found["word"] or "", bool(found["opens"]), within, *found.span())
        if found["opens"] or found[0] == "{":
            within = Object(at, found["key"] or "", None if within is loose else within)
            if not within.parent:
                tops.append(within)
        elif found[0] == "}":
            within = within.parent or loose
    return tops


def search(code: str, why: str) -> Outline:
    """Only what tells a guard from another hook: the exit statuses, and the keys of its answers."""
    outline = Outline(why_unparsed=why)
    outline.exits = [Exit(int(found[2]), *found.span(1)) for found in _EXIT.finditer(code)]
    read_objects(outline, code, 0, len(code), 0)
    for key in outline.keys:
        key.owner.is_partial = True
    return outline
