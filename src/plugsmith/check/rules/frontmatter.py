"""Frontmatter."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import rename_key
from plugsmith.check.keys import near_word, same_word
from plugsmith.check.rule import Hit, Repair, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.check.syntax import bom
from plugsmith.host.shapes import AGENT_KEYS, SKILL_KEYS
from plugsmith.host.source import BOM, Spot
from plugsmith.host.versions import OLDEST

_LOST = "an agent gets every tool, and a skill loses its description and restrictions"
_FIRST_KEY = r"[ \t]*\r?\n[\w-]+:"


@rule(
    "frontmatter-invalid",
    "error",
    effect=f"The file loads with no frontmatter at all: {_LOST}.",
    fix="Put the value in double quotes, or write `|` after the key and indent the text below it.",
)
def frontmatter_invalid(subject: Subject) -> Iterator[Hit]:
    """The frontmatter is YAML that the host cannot parse."""
    for each in subject.components:
        front = each.frontmatter
        if front.flaw and _ends_on_its_own_line(each.source.text, front.end):
            at = front.flaw.offset
            yield Hit(Spot(each.source, at, front.end), f"The frontmatter is not valid YAML: {front.flaw.what}.")


def _ends_on_its_own_line(text: str, end: int) -> bool:
    return text[end - 1] == "\n"


@rule(
    "frontmatter-cut-short",
    "error",
    effect=f"Even in quotes it ends the frontmatter, and the keys after it are lost: {_LOST}.",
    fix="Reword the value, or write the dashes as \\u002d\\u002d\\u002d inside double quotes.",
)
def frontmatter_cut_short(subject: Subject) -> Iterator[Hit]:
    """A frontmatter value holds three dashes."""
    for each in subject.components:
        text, end = each.source.text, each.frontmatter.end
        if end and not _ends_on_its_own_line(text, end) and "\n---" in text[end:]:
            yield Hit(Spot(each.source, end, end + 3), "A value holds `---`.")


@rule(
    "frontmatter-not-found",
    "error",
    effect=f"The host reads it as part of the text: {_LOST}.",
    fix="Save the file as UTF-8, with --- as its very first line and another --- after the keys.",
    repairs=True,
)
def frontmatter_not_found(subject: Subject) -> Iterator[Hit]:
    """The frontmatter does not open the file, or is never closed."""
    for each in (each for each in subject.components if not each.frontmatter.end):
        source = each.source
        if found := re.match(rf"{BOM}?(\s+)---{_FIRST_KEY}", source.text):
            repair = Repair(*found.span(1))
            yield Hit(
                Spot(source, found.end(1), found.end(1) + 3), "Blank space precedes the frontmatter.", repair=repair
            )
        elif re.match(rf"{BOM}?---{_FIRST_KEY}", source.text):
            yield Hit(Spot(source, 0, 3), "The frontmatter is never closed.")
        elif found := re.match(
            r"(?:<!--(?s:.{0,500}?)-->|#.{0,200})\s{1,9}(---)\r?\n(?:name|description):", source.text
        ):
            yield Hit(Spot(source, *found.span(1)), "Text precedes the frontmatter.")
        elif "-\0-\0-" in source.text[:9]:
            yield Hit(Spot(source), "The file is saved as UTF-16.")


@rule(
    "frontmatter-bom",
    "warning",
    effect=f"Old hosts do not see the frontmatter: {_LOST}.",
    fix="Save it as UTF-8 without a byte-order mark.",
    hosts=(OLDEST,),
    repairs=True,
)
def frontmatter_bom(subject: Subject) -> Iterator[Hit]:
    """A file with frontmatter starts with a byte-order mark."""
    for each in subject.components:
        if each.frontmatter.end:
            yield from bom(each.source)


@rule(
    "frontmatter-key-misspelt",
    "warning",
    effect="The host ignores keys that it does not know, so the setting does not apply.",
    fix="Skills spell their keys with hyphens (disable-model-invocation), agents in camel case (disallowedTools).",
    repairs=True,
)
def frontmatter_key_misspelt(subject: Subject) -> Iterator[Hit]:
    """A frontmatter key is almost one that the host knows."""
    for each in subject.components:
        known = AGENT_KEYS if each.kind == "agent" else SKILL_KEYS
        for key, part in each.fields.entries.items():
            proper = None if key in known else near_word(key, known, 0.9)
            if proper and not each.fields[proper]:
                # These two would begin to grant permissions and to run code.
                certain = same_word(key, known) and proper not in ("allowed-tools", "hooks")
                alone = sum(near_word(other, [proper], 0.9) is not None for other in each.fields.entries) == 1
                repair = rename_key(part, proper) if certain and alone else None
                if not (each.kind == "agent" and same_word(key, ["allowed-tools"])):
                    yield Hit(part.spot, f"{quote(key)} is not `{proper}`.", f"Write {proper}.", repair)
