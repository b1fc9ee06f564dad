"""Calls that are made up to pass a hook's matcher and its `if` rule."""

import re
from collections.abc import Iterator

from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.host.tools import FORMER_NAMES, PATH_FIELDS
from plugsmith.prove.attempts import Ending
from plugsmith.prove.model import Call
from plugsmith.spec.scenario import LEAST_INPUT
from plugsmith.spec.spellings.globs import example_path
from plugsmith.spec.spellings.tools import example_tools

# The first rule of the text. The host takes the whole text for one, so it never matches rules that are joined.
_RULE = re.compile(r"\s*([\w-]+)(?:\((.*?)\)(?=\s*$|\s*(?:[|,&]+|or)?\s*[A-Z]\w+))?", re.DOTALL)
ENDINGS: dict[str, Ending] = {"PostToolUse": "succeeds", "PostToolUseFailure": "fails"}  # that the event needs
_FILE_FIELDS = PATH_FIELDS | {"Read": "file_path"}


def calls_for(hook: HookEntry) -> Iterator[Call]:
    """Nothing where no call can be thought of."""
    matcher, rule = read_matcher(hook.matcher), hook.entry["if"].text
    if rule:
        yield from (call for call in calls_matching(rule) if matcher.hits(call.tool))
        return
    for tool in (*LEAST_INPUT, *(name for name in example_tools(hook.matcher or ".*") if name.startswith("mcp__"))):
        if matcher.hits(tool):
            yield Call(tool, LEAST_INPUT.get(tool, {}))
            return


def calls_matching(rule: str) -> Iterator[Call]:
    found = _RULE.match(rule)
    if not found:
        return
    tool, pattern = FORMER_NAMES.get(found[1], found[1]), found[2]
    if pattern in (None, "", "*"):
        if tool in LEAST_INPUT or re.fullmatch("mcp__.+__.+", tool):
            yield Call(tool, LEAST_INPUT.get(tool, {}))
    elif tool == "Bash":
        command = re.sub(r":\*$", " *", pattern)
        yield Call(tool, {"command": command.replace("*", "example")})
        yield Call(tool, {"command": command.replace("*", "").strip()})
    elif tool in _FILE_FIELDS and not pattern.startswith(("/", "..")):
        for each in PATH_FIELDS if tool == "Edit" else (tool,):  # a rule for Edit is about every tool that edits
            if each != "NotebookEdit" or pattern.endswith(".ipynb"):
                yield Call(each, LEAST_INPUT[each] | {_FILE_FIELDS[each]: example_path(pattern)})
