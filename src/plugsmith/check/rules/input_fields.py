"""The rules of plugin-check on hooks that read the wrong field."""

from collections.abc import Iterator
from itertools import islice

from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import TOOL_EVENTS
from plugsmith.host.source import Span
from plugsmith.host.tools import INPUT_FIELDS, PATH_FIELDS, TEXT_FIELDS

TOPIC = "Hooks that read the wrong field"

_NOT_UNDER_TOOL_INPUT = r"""(?:\.|(?:\.get\(|\[)["'])(?:toolInput|tool_(?:args|arguments|params)|command|file_path)\b"""
_UNDER_TOOL_INPUT = (
    r"""tool_input(?:["'](?:\]|(?:, ?\{\})?\))(?:\[|\.get\()["']|\??\.)(?!get\b|items\b|values\b)(\w+)"""
)
_ALIKE = (("Bash", "PowerShell"), ("Write", "Edit"))

# A field, the names that scripts take it to have, and the events that send it.
_MISNAMED = [
    ("prompt", "user_prompt|userPrompt|user_message|user_input", ("UserPromptSubmit",)),
    ("tool_name", "toolName", TOOL_EVENTS),
    ("tool_response", "tool_result|tool_output|toolResult|toolResponse", ("PostToolUse",)),
    ("command_name", "skill_name|skillName|commandName", ("UserPromptExpansion",)),
]


@rule(
    "input-field-missed",
    "warning",
    title="A guard reads a field that one of its tools does not send.",
    effect="The field is empty for such a call, so the guard passes it or breaks on it.",
    fix="Read it under `tool_input`: Bash has `command`, Write `content`, Edit `new_string` and Skill `skill`.",
)
def input_field_missed(subject: Subject) -> Iterator[Violation]:
    for guard in (each for each in subject.guards if each.event in TOOL_EVENTS):
        if not guard.has("tool_input") and (span := guard.find(_NOT_UNDER_TOOL_INPUT)):
            yield Violation(span, "The guard does not look under `tool_input`.")
        yield from _unread_field(guard, TEXT_FIELDS, ("Write", "Edit"))
    for handler in (each for each in subject.handlers if each.event in TOOL_EVENTS):
        yield from _no_tools_field(handler)


@rule(
    "input-misses-notebooks",
    "warning",
    title="A guard watches NotebookEdit, and reads only the fields of Write and Edit.",
    effect="The field is empty for a notebook, so the guard passes it or breaks on it.",
    fix="Also read `notebook_path` and `new_source`.",
)
def input_misses_notebooks(subject: Subject) -> Iterator[Violation]:
    for guard in (each for each in subject.guards if each.parsed_matcher.singles_out("NotebookEdit")):
        yield from _unread_field(guard, TEXT_FIELDS, ("NotebookEdit",))
        yield from _unread_field(guard, PATH_FIELDS, ("NotebookEdit",))


def _field(name: str) -> str:
    return rf"""(?:\.(?<!message\.)|["']|[{{,] ?){name}\b"""


def _unread_field(guard: Handler, fields: dict[str, str], tools: tuple[str, ...]) -> Iterator[Violation]:
    """The guard reads one tool's field for a thing, and not the field that another of its tools has for it."""
    read = next((name for name in fields.values() if guard.has(_field(name))), None)
    for tool in filter(guard.watches, tools):
        meant = guard.parsed_matcher.singles_out(tool) or guard.has(rf"\b{tool}\b") or not guard.has("tool_name")
        if read and meant and not guard.has(_field(fields[tool])) and (span := guard.find(_field(read))):
            yield Violation(span, f"The guard reads `{read}`, and {tool} sends `{fields[tool]}`.")


def _no_tools_field(handler: Handler) -> Iterator[Violation]:
    tools = [tool for tool in handler.parsed_matcher.names if tool in INPUT_FIELDS]
    sent = {name for tool in tools for name in INPUT_FIELDS[tool]}
    if tools and not any(handler.has(_field(name)) for name in sent) and (span := handler.find(_UNDER_TOOL_INPUT)):
        yield Violation(span, f"The hook reads none of {tools[0]}'s fields: {', '.join(INPUT_FIELDS[tools[0]])}.")


@rule(
    "input-field-unknown",
    "warning",
    title="A hook reads a field that its event does not send.",
    effect="The field is always empty there, so the hook sees nothing or breaks.",
    fix="Read the field that the event sends.",
)
def input_field_unknown(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        for proper, others, events in _MISNAMED:
            span = handler.find(rf"""(?:\.|["'])(?:{others})\b(?!["']? ?:)""") if handler.event in events else None
            if span and not handler.has(_field(proper)):
                yield Violation(span, f"{handler.event} sends this as `{proper}`.", f"Read `{proper}`.")
        # One script often serves both ways to a skill, and they name it differently.
        typed, chosen = handler.find(_field("command_name")), handler.find(_field("tool_input"))
        if handler.event == "UserPromptExpansion" and chosen and not typed and not handler.has(_field("prompt")):
            yield Violation(chosen, "A typed skill comes with no `tool_input`.", "Also read `command_name`.")
        elif handler.watches("Skill") and handler.parsed_matcher.singles_out("Skill") and typed and not chosen:
            yield Violation(typed, "The Skill tool sends no `command_name`.", "Also read `tool_input.skill`.")


@rule(
    "tool-name-missed",
    "warning",
    title="A guard's script tests `tool_name` for fewer tools than its matcher names.",
    effect="The hook is started for such a call, and lets it through unjudged.",
    fix="Leave the choice of tools to the matcher, or compare with every name that it has.",
)
def tool_name_missed(subject: Subject) -> Iterator[Violation]:
    for guard in (each for each in subject.guards if each.event in TOOL_EVENTS):
        for name, span in (each for script in guard.scripts for each in _tools_tested(script)):
            proper = name.title()
            if proper in INPUT_FIELDS and name.islower() and not guard.has(rf"(?i:lower)|,,|\btr |{proper}"):
                yield Violation(span, f"{quote(name)} is not `{proper}`.", f"Write {proper}.")
            for tool in (tool for alike in _ALIKE if name in alike for tool in alike):
                if guard.parsed_matcher.singles_out(tool) and not guard.has(rf"\b{tool}\b"):
                    yield Violation(span, f"The matcher names {tool}, and the script knows only {name}.")


def _tools_tested(script: ScriptCode) -> Iterator[tuple[str, Span]]:
    copies = [found[1] for found in islice(script.matches(r"\b(\w{1,40}) ?=(?!=).{0,80}?tool_name"), 5)]
    names = "|".join(["tool_name", *copies])
    for found in script.matches(rf"""\b(?:{names})\b["'\])}}, ]{{0,8}}(?:!==?|===?|(?<= )=) ?["'](\w+)["']"""):
        yield found[1], script.span(*found.span(1))
