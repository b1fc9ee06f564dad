"""Rules on hooks that read a field, or test for a tool, that their input does not have."""

from collections.abc import Iterator
from itertools import islice

from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.rules.scope import guards_at, handlers_at
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import TOOL_EVENTS
from plugsmith.host.source import Span
from plugsmith.host.tools import INPUT_FIELDS, PATH_FIELDS, TEXT_FIELDS

TOPIC = "Hooks that read the wrong field"

_READS_CALL_ELSEWHERE = (
    r"""(?:\.|(?:\.get\(|\[)["'])"""  # .name, .get("name") or ["name"]
    r"(?:toolInput|tool_(?:args|arguments|params)|command|file_path)\b"
)
_READS_UNDER_TOOL_INPUT = (
    r"tool_input"
    r"""(?:["'](?:\]|(?:, ?\{\})?\))(?:\[|\.get\()["']|\??\.)"""  # "]["name, ").get("name or .name
    r"(?!get\b|items\b|values\b)(\w+)"
)
_COPIES_TOOL_NAME = r"\b(\w{1,40}) ?=(?!=).{0,80}?tool_name"
_COMPARED_WITH_A_WORD = r"""["'\])}, ]{0,8}(?:!==?|===?|(?<= )=) ?["'](\w+)["']"""
_SIBLING_TOOLS = {"Bash": "PowerShell", "PowerShell": "Bash", "Write": "Edit", "Edit": "Write"}
_TOOLS_BY_LOWER_CASE = {tool.lower(): tool for tool in INPUT_FIELDS}

# A field, the wrong names that scripts use for it, and the events that send it.
_MISNAMED_FIELDS = [
    ("prompt", "user_prompt|userPrompt|user_message|user_input", ("UserPromptSubmit",)),
    ("tool_name", "toolName", TOOL_EVENTS),
    ("tool_response", "tool_result|tool_output|toolResult|toolResponse", ("PostToolUse",)),
    ("command_name", "skill_name|skillName|commandName", ("UserPromptExpansion",)),
]


def _find_field(handler: Handler, name: str) -> Span | None:
    """Where the handler first reads the field: as `.name`, as `"name"` or as `{ name }`."""
    return handler.find(rf"""(?:\.(?<!message\.)|["']|[{{,] ?){name}\b""")


@rule(
    "input-field-missed",
    "warning",
    title="A hook reads a field that one of its tools does not send.",
    effect="The field is empty for that tool, so the hook lets the call through or crashes.",
    fix="Under `tool_input`, Bash has `command`, Write `content`, Edit `new_string` and Skill `skill`.",
)
def input_field_missed(subject: Subject) -> Iterator[Violation]:
    for guard in guards_at(subject, *TOOL_EVENTS):
        span = guard.find(_READS_CALL_ELSEWHERE)
        if span and not guard.has("tool_input"):
            yield Violation(span, "The guard does not look under `tool_input`.")
        yield from _field_of_other_tool(guard, "Write", TEXT_FIELDS)
        yield from _field_of_other_tool(guard, "Edit", TEXT_FIELDS)
    for handler in handlers_at(subject, *TOOL_EVENTS):
        yield from _field_of_no_tool(handler)


@rule(
    "input-misses-notebooks",
    "warning",
    title="A guard matches NotebookEdit, but reads only the fields of Write and Edit.",
    effect="The field is empty for a notebook, so the guard lets the call through or crashes.",
    fix="Also read `notebook_path` and `new_source`.",
)
def input_misses_notebooks(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        if guard.parsed_matcher.singles_out("NotebookEdit"):
            yield from _field_of_other_tool(guard, "NotebookEdit", TEXT_FIELDS)
            yield from _field_of_other_tool(guard, "NotebookEdit", PATH_FIELDS)


def _field_of_other_tool(guard: Handler, tool: str, fields: dict[str, str]) -> Iterator[Violation]:
    """`fields` gives each tool's name for one thing, such as the text that it writes."""
    if not guard.watches(tool) or _find_field(guard, fields[tool]):
        return
    names_the_tool = guard.parsed_matcher.singles_out(tool) or guard.has(rf"\b{tool}\b")
    if guard.has("tool_name") and not names_the_tool:
        return  # the script picks other tools
    for name in fields.values():
        span = _find_field(guard, name)
        if span:
            yield Violation(span, f"The guard reads `{name}`, and {tool} sends `{fields[tool]}`.")
            return


def _field_of_no_tool(handler: Handler) -> Iterator[Violation]:
    tools = [tool for tool in handler.parsed_matcher.names if tool in INPUT_FIELDS]
    sent = {name for tool in tools for name in INPUT_FIELDS[tool]}
    if not tools or any(_find_field(handler, name) for name in sent):
        return
    span = handler.find(_READS_UNDER_TOOL_INPUT)
    if span:
        fields = ", ".join(INPUT_FIELDS[tools[0]])
        yield Violation(span, f"The hook reads none of {tools[0]}'s fields: {fields}.")


@rule(
    "input-field-unknown",
    "warning",
    title="A hook reads a field that its event does not send, such as `user_prompt`.",
    effect="The field is always empty, so the hook sees nothing or crashes.",
    fix="Read the field that the event sends.",
)
def input_field_unknown(subject: Subject) -> Iterator[Violation]:
    for proper, wrong_names, events in _MISNAMED_FIELDS:
        for handler in handlers_at(subject, *events):
            # With a colon after it, the name is a key that the script writes.
            span = handler.find(rf"""(?:\.|["'])(?:{wrong_names})\b(?!["']? ?:)""")
            if span and not _find_field(handler, proper):
                what = f"{handler.event} sends this as `{proper}`."
                yield Violation(span, what, f"Read `{proper}`.")
    for handler in subject.handlers:
        yield from _wrong_skill_field(handler)


def _wrong_skill_field(handler: Handler) -> Iterator[Violation]:
    """A typed skill is named in `command_name`, and one that Claude picks in `tool_input.skill`."""
    command_name = _find_field(handler, "command_name")
    tool_input = _find_field(handler, "tool_input")
    if handler.event == "UserPromptExpansion":
        if tool_input and not command_name and not _find_field(handler, "prompt"):
            what = "A typed skill comes with no `tool_input`."
            yield Violation(tool_input, what, "Also read `command_name`.")
        return
    is_for_skill_tool = handler.watches("Skill") and handler.parsed_matcher.singles_out("Skill")
    if is_for_skill_tool and command_name and not tool_input:
        what = "The Skill tool sends no `command_name`."
        yield Violation(command_name, what, "Also read `tool_input.skill`.")


@rule(
    "tool-name-missed",
    "warning",
    title="A guard's script tests `tool_name` for fewer tools than its matcher names.",
    effect="The hook starts for such a call, and lets it through unchecked.",
    fix="Let the matcher choose the tools, or compare with every name in it.",
)
def tool_name_missed(subject: Subject) -> Iterator[Violation]:
    for guard in guards_at(subject, *TOOL_EVENTS):
        for script in guard.scripts:
            for name, span in _tool_names_tested(script):
                yield from _incomplete_test(guard, name, span)


def _tool_names_tested(script: ScriptCode) -> Iterator[tuple[str, Span]]:
    """Each word that is compared with `tool_name`, or with a variable that holds it."""
    copies = [found[1] for found in islice(script.matches(_COPIES_TOOL_NAME), 5)]
    variables = "|".join(["tool_name", *copies])
    for found in script.matches(rf"\b(?:{variables})\b{_COMPARED_WITH_A_WORD}"):
        yield found[1], script.span(*found.span(1))


def _incomplete_test(guard: Handler, name: str, span: Span) -> Iterator[Violation]:
    proper = _TOOLS_BY_LOWER_CASE.get(name)
    changes_case = r"(?i:lower)|,,|\btr "
    if proper and not guard.has(changes_case) and not guard.has(proper):
        yield Violation(span, f"{quote(name)} is not `{proper}`.", f"Write {proper}.")
    sibling = _SIBLING_TOOLS.get(name)
    if sibling and guard.parsed_matcher.singles_out(sibling) and not guard.has(rf"\b{sibling}\b"):
        yield Violation(span, f"The matcher names {sibling}, and the script knows only {name}.")
