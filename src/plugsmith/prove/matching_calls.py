"""Makes up tool calls that pass a hook's matcher and its `if` rule."""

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

# Authors join rules, as in `Bash(a)|Bash(b)`, and the host then matches none of them. A call
# for the first rule shows that.
_FIRST_RULE = re.compile(
    r"""
    \s*(?P<tool>[\w-]+)
    (?:
        \((?P<pattern>.*?)\)
        (?=\s*$ | \s*(?:[|,&]+|or)?\s*[A-Z]\w+)  # the end, or another rule
    )?
    """,
    re.DOTALL | re.VERBOSE,
)
_PATH_FIELDS = PATH_FIELDS | {"Read": "file_path"}
_ENDINGS = {"PostToolUse": Ending.SUCCEEDS, "PostToolUseFailure": Ending.FAILS}


def ending_for(event: str) -> Ending:
    """Return how a call must end for the host to send this event."""
    return _ENDINGS.get(event, Ending.HELD)


def calls_for_hook(hook: HookEntry) -> list[Call]:
    matcher = read_matcher(hook.matcher)
    rule = hook.entry["if"].text
    if rule:
        return [call for call in calls_for_rule(rule) if matcher.hits(call.tool)]
    mcp_tools = [name for name in example_tools(hook.matcher or ".*") if name.startswith("mcp__")]
    for tool in [*LEAST_INPUT, *mcp_tools]:
        if matcher.hits(tool):
            return [Call(tool, LEAST_INPUT.get(tool, {}))]
    return []


def calls_for_rule(rule: str) -> Iterator[Call]:
    """Yield calls that a permission rule matches, such as `git push` for `Bash(git push *)`."""
    found = _FIRST_RULE.match(rule)
    if not found:
        return
    tool = FORMER_NAMES.get(found["tool"], found["tool"])
    pattern = found["pattern"] or "*"
    if pattern == "*":
        if tool in LEAST_INPUT or re.fullmatch("mcp__.+__.+", tool):
            yield Call(tool, LEAST_INPUT.get(tool, {}))
    elif tool == "Bash":
        command = re.sub(r":\*$", " *", pattern)
        yield Call(tool, {"command": command.replace("*", "example")})
        yield Call(tool, {"command": command.replace("*", "").strip()})
    elif tool in _PATH_FIELDS and not pattern.startswith(("/", "..")):
        yield from _file_calls(tool, pattern)


def _file_calls(rule_tool: str, pattern: str) -> Iterator[Call]:
    # A rule for Edit is about every tool that changes files.
    tools = list(PATH_FIELDS) if rule_tool == "Edit" else [rule_tool]
    for tool in tools:
        if tool != "NotebookEdit" or pattern.endswith(".ipynb"):
            yield Call(tool, LEAST_INPUT[tool] | {_PATH_FIELDS[tool]: example_path(pattern)})
