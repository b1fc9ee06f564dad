"""The rules of plugin-check on frontmatter."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import rename_key
from plugsmith.check.keys import near_word, same_word
from plugsmith.check.rule import Repair, Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.check.syntax import find_bom
from plugsmith.host.plugin import Component
from plugsmith.host.shapes import AGENT_KEYS, SKILL_KEYS
from plugsmith.host.source import BOM, Span
from plugsmith.host.versions import OLDEST

TOPIC = "Frontmatter"

_LOST = "an agent gets every tool, and a skill loses its description and restrictions"
_FIRST_KEY = r"[ \t]*\r?\n[\w-]+:"


@rule(
    "frontmatter-invalid",
    "error",
    title="The frontmatter is YAML that the host cannot parse.",
    effect=f"The file loads with no frontmatter at all: {_LOST}.",
    fix="Put the value in double quotes, or write `|` after the key and indent the text below it.",
)
def frontmatter_invalid(subject: Subject) -> Iterator[Violation]:
    for each in (each for each in subject.components if not _is_cut_short(each)):
        front = each.frontmatter
        if front.parse_error:
            span = Span(each.source, front.parse_error.offset, front.end)
            yield Violation(span, f"The frontmatter is not valid YAML: {front.parse_error.what}.")
        elif re.match(r"[\w-]+:\S", front.fields.text):
            yield Violation(
                front.fields.span, "The frontmatter is one text, not keys.", "Put a space after each colon."
            )


def _is_cut_short(component: Component) -> bool:
    """Whether the dashes that end it stand in a value. Indented ones do if the value or the keys go on below."""
    text, end = component.source.text, component.frontmatter.end
    line = text[text.rfind("\n", 0, end) + 1 : end]
    return bool(line and "\n---" in text[end:] and (line.strip() or re.match(r"-+\s*?\n(?: |[\w-]+:)", text[end:])))


@rule(
    "frontmatter-cut-short",
    "error",
    title="A frontmatter value holds three dashes.",
    effect=f"Even in quotes it ends the frontmatter, and the keys after it are lost: {_LOST}.",
    fix="Reword the value, or write the dashes as \\u002d\\u002d\\u002d inside double quotes.",
)
def frontmatter_cut_short(subject: Subject) -> Iterator[Violation]:
    for each in filter(_is_cut_short, subject.components):
        yield Violation(Span(each.source, each.frontmatter.end, each.frontmatter.end + 3), "A value holds `---`.")


@rule(
    "frontmatter-not-found",
    "error",
    title="The frontmatter does not open the file, or is never closed.",
    effect=f"The host reads it as part of the text: {_LOST}.",
    fix="Save the file as UTF-8, with --- as its very first line and another --- after the keys.",
    repairs=True,
)
def frontmatter_not_found(subject: Subject) -> Iterator[Violation]:
    for each in (each for each in subject.components if not each.frontmatter.end):
        source = each.source
        if found := re.match(rf"{BOM}?(\s+)---{_FIRST_KEY}", source.text):
            repair = Repair(*found.span(1))
            yield Violation(
                Span(source, found.end(1), found.end(1) + 3), "Blank space precedes the frontmatter.", repair=repair
            )
        elif re.match(rf"{BOM}?---{_FIRST_KEY}", source.text):
            yield Violation(Span(source, 0, 3), "The frontmatter is never closed.")
        elif found := re.match(
            r"(?:<!--(?s:.{0,500}?)-->|#.{0,200})\s{1,9}(---)\r?\n(?:name|description):", source.text
        ):
            yield Violation(Span(source, *found.span(1)), "Text precedes the frontmatter.")
        elif "-\0-\0-" in source.text[:9]:
            yield Violation(Span(source), "The file is saved as UTF-16.")


@rule(
    "frontmatter-bom",
    "warning",
    title="A file with frontmatter starts with a byte-order mark.",
    effect=f"Old hosts do not see the frontmatter: {_LOST}.",
    fix="Save it as UTF-8 without a byte-order mark.",
    hosts=(OLDEST,),
    repairs=True,
)
def frontmatter_bom(subject: Subject) -> Iterator[Violation]:
    for each in subject.components:
        if each.frontmatter.end:
            yield from find_bom(each.source)


@rule(
    "frontmatter-key-misspelt",
    "warning",
    title="A frontmatter key is almost one that the host knows.",
    effect="The host ignores keys that it does not know, so the setting does not apply.",
    fix="Skills spell their keys with hyphens (disable-model-invocation), agents in camel case (disallowedTools).",
    repairs=True,
)
def frontmatter_key_misspelt(subject: Subject) -> Iterator[Violation]:
    for each in subject.components:
        known, keys = AGENT_KEYS if each.kind == "agent" else SKILL_KEYS, each.fields.entries
        meant = {key: near_word(key, known, 0.9) for key in keys if key not in known}
        for key, proper in meant.items():
            if proper and proper not in keys and not (each.kind == "agent" and same_word(key, ["allowed-tools"])):
                # The last two would begin to grant permissions and to run code.
                certain = same_word(key, known) and proper not in ("allowed-tools", "hooks")
                repair = rename_key(keys[key], proper) if certain and [*meant.values()].count(proper) == 1 else None
                yield Violation(keys[key].span, f"{quote(key)} is not `{proper}`.", f"Write {proper}.", repair)


@rule(
    "skill-unreachable",
    "warning",
    title="A skill or an agent has no description, or a skill is closed to both the user and the model.",
    effect="The model picks skills and agents by their description, unless that is switched off.",
    fix="Say in `description` what it does and when to use it, and leave one way to invoke it.",
)
def skill_unreachable(subject: Subject) -> Iterator[Violation]:
    for each in (each for each in subject.components if each.kind != "command"):
        fields = each.fields
        if each.is_user_only and fields["user-invocable"].value is False:
            yield Violation(fields["user-invocable"].span, "Neither the user nor the model may invoke this skill.")
        elif each.kind == "agent" and subject.plugin.is_project:
            continue  # it is not loaded at all, which has a rule of its own
        elif fields.entries and not (each.is_user_only or fields["description"].value or fields["when_to_use"]):
            yield Violation(fields.span, f"The {each.kind} has no description.")
        elif each.kind == "skill" and each.source.text and "---" not in each.source.text[:600]:
            yield Violation(Span(each.source), "The skill has no frontmatter, and so no description.")
