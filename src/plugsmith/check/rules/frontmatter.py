"""Rules on the YAML frontmatter of skills, commands and agents."""

import re
import unicodedata
from collections.abc import Iterator

from plugsmith.check.edits import rename_key
from plugsmith.check.rule import Repair, Violation, quote, rule
from plugsmith.check.rules.scope import components_of_kind
from plugsmith.check.subject import Subject
from plugsmith.check.syntax import find_bom
from plugsmith.host.models import MODEL_ALIASES
from plugsmith.host.plugin import Component
from plugsmith.host.shapes import AGENT_KEYS, SKILL_KEYS
from plugsmith.host.source import BOM, Source, Span
from plugsmith.host.versions import OLDEST
from plugsmith.words import near_word, same_word

TOPIC = "Frontmatter"

_WITHOUT_FRONTMATTER = "An agent then gets every tool, and a skill loses its description and restrictions."
_OPENING = r"---[ \t]*\r?\n[\w-]+:"  # the dashes and a first key
_USUAL_KEYS = "|".join(["name", "model", *SKILL_KEYS, *AGENT_KEYS])
_OPENING_BELOW_TEXT = (
    rf"{BOM}?(?:<!--(?s:.{{0,500}}?)-->|#.{{0,200}})"  # a comment or a heading
    r"\s{1,9}(---)[ \t]*\r?\n"
    rf"(?:{_USUAL_KEYS}):"  # above any other word, the dashes may be a divider
)


@rule(
    "frontmatter-invalid",
    "error",
    title="The frontmatter is not valid YAML.",
    effect=f"The file loads without it. {_WITHOUT_FRONTMATTER}",
    fix="Put the value in double quotes, or write `|` after the key and indent the text below it.",
)
def frontmatter_invalid(subject: Subject) -> Iterator[Violation]:
    for component in subject.components:
        if _is_cut_short(component):
            continue
        error = component.frontmatter.parse_error
        fields = component.frontmatter.fields
        if error:
            span = Span(component.source, error.offset, component.frontmatter.end)
            yield Violation(span, f"The frontmatter is not valid YAML: {error.what}.")
        elif re.match(r"[\w-]+:\S", fields.text):
            what = "The frontmatter is one text, not keys."
            yield Violation(fields.span, what, "Put a space after each colon.")


def _is_cut_short(component: Component) -> bool:
    """Whether the dashes at which Claude Code ends the frontmatter are part of a value."""
    text, end = component.source.text, component.frontmatter.end
    line_before = text[text.rfind("\n", 0, end) + 1 : end]
    rest = text[end:]
    if not line_before or "\n---" not in rest:
        return False
    if line_before.strip():
        return True
    # Indented dashes belong to a value if more of that value, or another key, follows.
    return re.match(r"-+\s*?\n(?: |[\w-]+:)", rest) is not None


@rule(
    "frontmatter-cut-short",
    "error",
    title="A frontmatter value contains `---`.",
    effect=f"Even in quotes, that ends the frontmatter and drops the keys below. {_WITHOUT_FRONTMATTER}",
    fix="Reword the value, or write the dashes as `\\u002d\\u002d\\u002d` inside double quotes.",
)
def frontmatter_cut_short(subject: Subject) -> Iterator[Violation]:
    for component in filter(_is_cut_short, subject.components):
        end = component.frontmatter.end
        yield Violation(Span(component.source, end, end + 3), "A value holds `---`.")


@rule(
    "frontmatter-not-found",
    "error",
    title="The frontmatter is not at the very start of the file, or is never closed.",
    effect=f"Claude Code reads it as ordinary text. {_WITHOUT_FRONTMATTER}",
    fix="Save the file as UTF-8, with `---` as its first line and another `---` after the keys.",
    repairs=True,
)
def frontmatter_not_found(subject: Subject) -> Iterator[Violation]:
    for component in subject.components:
        if not component.frontmatter.end:
            yield from _unrecognised_frontmatter(component.source)


def _unrecognised_frontmatter(source: Source) -> Iterator[Violation]:
    below_blanks = re.match(rf"{BOM}?(\s+){_OPENING}", source.text)
    below_text = re.match(_OPENING_BELOW_TEXT, source.text)
    if below_blanks:
        start, end = below_blanks.span(1)
        what = "Blank space precedes the frontmatter."
        yield Violation(Span(source, end, end + 3), what, repair=Repair(start, end))
    elif re.match(rf"{BOM}?{_OPENING}", source.text):
        yield Violation(Span(source, 0, 3), "The frontmatter is never closed.")
    elif below_text:
        yield Violation(Span(source, *below_text.span(1)), "Text precedes the frontmatter.")
    elif "-\0-\0-" in source.text[:9]:
        yield Violation(Span(source), "The file is saved as UTF-16.")
    elif re.match(rf"{BOM}?---\r[\w-]+:", source.text):
        repair = Repair(0, len(source.text), re.sub(r"\r\n?", "\n", source.text))
        yield Violation(Span(source, 0, 3), "The lines end in CR alone.", "Save it with LF line ends.", repair)


@rule(
    "frontmatter-bom",
    "warning",
    title="A file with frontmatter starts with a byte-order mark.",
    effect=f"Old versions of Claude Code miss the frontmatter. {_WITHOUT_FRONTMATTER}",
    fix="Save it as UTF-8 without a byte-order mark.",
    hosts=(OLDEST,),
    repairs=True,
)
def frontmatter_bom(subject: Subject) -> Iterator[Violation]:
    for component in subject.components:
        if component.frontmatter.end:
            yield from find_bom(component.source)


@rule(
    "frontmatter-key-misspelt",
    "warning",
    title="A frontmatter key is misspelt.",
    effect="Claude Code ignores keys that it does not know, so the setting does not apply.",
    fix="Skills use hyphens (`disable-model-invocation`), and agents camel case (`disallowedTools`).",
    repairs=True,
)
def frontmatter_key_misspelt(subject: Subject) -> Iterator[Violation]:
    for component in subject.components:
        corrections = _corrected_keys(component)
        for key, proper in corrections.items():
            field = component.fields[key]
            is_clear = same_word(key, [proper]) and list(corrections.values()).count(proper) == 1
            repair = None
            # A repair of these two would begin to grant permissions or to run code.
            if is_clear and proper not in ("allowed-tools", "hooks"):
                repair = rename_key(field, proper)
            what = f"{quote(key)} is not `{proper}`."
            yield Violation(field.span, what, f"Write {proper}.", repair)


def _corrected_keys(component: Component) -> dict[str, str]:
    """Maps each misspelt key to the key that was meant."""
    is_agent = component.kind == "agent"
    known = AGENT_KEYS if is_agent else SKILL_KEYS
    corrections = {}
    for key in component.fields.entries:
        # agent-tools-ignored reports `allowed-tools` in an agent.
        if key in known or (is_agent and same_word(key, ["allowed-tools"])):
            continue
        proper = near_word(key, known, 0.9)
        if proper and not component.fields[proper]:
            corrections[key] = proper
    return corrections


@rule(
    "model-misspelt",
    "warning",
    title="A skill or an agent names a model with a misspelt alias.",
    effect="Claude Code sends a name that it does not know to the API unchanged, where the request fails.",
    fix="Write an alias, such as `sonnet`, or a model's full name.",
)
def model_misspelt(subject: Subject) -> Iterator[Violation]:
    for component in subject.components:
        field = component.fields["model"]
        name = field.text.strip().lower().removesuffix("[1m]")
        if name in MODEL_ALIASES:
            continue
        # A gateway may know any other name, so only one that is nearly an alias is reported.
        alias = near_word(unicodedata.normalize("NFKC", name), MODEL_ALIASES)
        if alias:
            yield Violation(field.span, f"{quote(field.text)} is not `{alias}`.", f"Write {alias}.")


@rule(
    "skill-unreachable",
    "warning",
    title="A skill or an agent has no description, or nobody may invoke a skill.",
    effect="Claude picks skills and agents by their description, so this one may never be used.",
    fix="Say in `description` what it does and when to use it, and leave one way to invoke it.",
)
def skill_unreachable(subject: Subject) -> Iterator[Violation]:
    for component in components_of_kind(subject, "skill", "agent"):
        fields, text = component.fields, component.source.text
        is_described = fields["description"].value or fields["when_to_use"]
        if component.is_user_only and component.is_model_only:
            what = "Neither the user nor Claude may invoke this skill."
            yield Violation(fields["user-invocable"].span, what)
        elif component.kind == "agent" and subject.plugin.is_project:
            continue  # project-not-loaded reports that
        elif fields.entries and not is_described and not component.is_user_only:
            yield Violation(fields.span, f"The {component.kind} has no description.")
        elif component.kind == "skill" and text and "---" not in text[:600]:
            what = "The skill has no frontmatter, and so no description."
            yield Violation(Span(component.source), what)
