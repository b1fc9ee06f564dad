"""Reads the names of tools and patterns for them, and refuses those that the host never matches."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from plugsmith.errors import suggest
from plugsmith.host.tools import RETIRED, TOOLS
from plugsmith.spec.base import Pattern, Problem, as_list, checked_by
from plugsmith.spec.spellings.regexes import checked_regex
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

_TOOL_BY_LOWER_NAME = {tool.lower(): tool for tool in TOOLS} | {"task": "Agent"}
_ODD_TEXT = "\u2400\u2401"  # only a wildcard matches it
_NOT_IN_A_TOOL_NAME = re.compile(
    r"""
    [/\s]
    | (?<!\?):                # a colon, but not that of (?:...)
    | \(\.?\*\)               # Bash(*)
    | ^mcp (?: _[^_] | [:-] )  # mcp_github and mcp-github
    """,
    re.VERBOSE,
)


def _refuse_permission_rule(value: str) -> None:
    rule = re.fullmatch(r"(\w+)\(.*\)", value)
    if rule and rule[1].lower() in _TOOL_BY_LOWER_NAME:
        raise Problem(
            f"{value} is a permission rule: as a matcher it never fires, and in an agent it grants all of {rule[1]}.",
            f"Name the tool alone ({rule[1]}), and restrict its use with a `command` or `paths` guard.",
        )


def _read_tool_name(value: str) -> str:
    _refuse_permission_rule(value)
    if re.fullmatch(r"mcp__[\w-]+__[\w-]+", value):
        return value
    if value in RETIRED:
        raise Problem(f"Claude Code no longer has the tool {value}.", "Leave it out.")
    if value.lower() not in _TOOL_BY_LOWER_NAME:
        raise Problem(f"Claude Code has no tool {value}.", suggest(value, TOOLS))
    return _TOOL_BY_LOWER_NAME[value.lower()]


def _read_tool_name_or_pattern(value: str) -> str:
    return read_tool_pattern(value) if "*" in value else _read_tool_name(value)


def _split_tools(value: Any) -> Any:
    """`Read, Bash(a, b)` gives two names. The second is kept whole, so that it is refused clearly."""
    items = as_list(value)
    if not all(isinstance(item, str) for item in items):
        return items
    names = []
    for item in items:
        names += re.findall(r"(?:[^,|(]|\([^)]*\)?)+", item)
    return [name.strip() for name in names if name.strip()]


def read_tool_pattern(text: str) -> str:
    """A regular expression for whole names. A glob, braces and a list with commas are read too."""
    _refuse_permission_rule(text.strip())
    text = as_typed(text)
    if re.search(r"\{[^}]*[A-Za-z]", text):  # `{Write,Edit}`, but not the repeat `{2,}`
        text = "|".join(alternatives(text))
    # Each alternative is tried alone, so that a right one cannot hide a wrong one.
    parts = [_glob_as_regex(part) for part in split_at(",|\n ", text)]
    pattern = checked_regex("|".join(parts))
    for part in parts:
        _refuse_permission_rule(part)
        _refuse_unmatchable(part)
    return pattern


def guarded_tools(text: str) -> str:
    """Like `read_tool_pattern`, but `^mcp__jira__delete` matches every name that starts that way."""
    parts = []
    for part in split_at("|", read_tool_pattern(text)):
        is_anchored_only_at_start = re.fullmatch(r"\^\(?mcp__.*[\w)]", part)
        parts.append(f"{part}.*" if is_anchored_only_at_start else part)
    return "|".join(parts)


def is_all_excepted(pattern: str, exceptions: list[str]) -> bool:
    """Whether the exceptions match every tool that the pattern does."""
    names = [part.strip("^$").replace(".*", _ODD_TEXT) for part in split_at("|", pattern)]
    if not all(re.fullmatch(rf"[\w{_ODD_TEXT}-]+", name) for name in names):
        # The pattern is more than names and wildcards, so only the obvious cases can be seen.
        return ".*" in exceptions or pattern in exceptions
    return all(any(re.fullmatch(exception, name) for exception in exceptions) for name in names)


def _glob_as_regex(part: str) -> str:
    """Turn a glob's `*` into `.*`. As a repeat it would make no sense in a tool's name."""
    # After a whole word in a group: `mcp__git__(delete|merge)*`
    part = re.sub(r"((?:^|(?<=_))\((?:\?:)?[\w|-]+\))\*", r"\1.*", part)
    # At a start, or after a plain character: `*delete_*`, but not `\w*`
    return re.sub(r"(?:^|(?<=[(|])|(?<=[\w-])(?<!\\\w))\*+", ".*", part)


def _refuse_unmatchable(part: str) -> None:
    if any(re.fullmatch(part, tool) for tool in TOOLS):
        return
    name = re.sub(r"^(?:\(\?\w+\))?\^?|\$$", "", part)  # without flags and anchors
    if re.fullmatch(r"mcp__(?:(?!__)[\w-])+(?:__)?", name):
        server = name.removesuffix("__")
        raise Problem(
            f"{part} matches no whole tool name.",
            f"Write {server}__.* for all of that server's tools.",
        )
    if re.fullmatch(r"mcp__[\w-]+_", name):
        raise Problem(
            f"{part} matches no whole tool name.",
            f"Write {name}.* for all that start so.",
        )
    if _NOT_IN_A_TOOL_NAME.search(name) or not _may_name_mcp_tool(part):
        fix = "Write an MCP tool as mcp__SERVER__TOOL, with .* for any text."
        if name.isalpha():
            fix = suggest(name, TOOLS)
        raise Problem(f"{part} matches no tool, so it would never apply.", fix)


def _may_name_mcp_tool(part: str) -> bool:
    """Whether it starts with `mcp`, or with something that can stand for that."""
    flags = re.IGNORECASE if part.startswith("(?i)") else 0
    return re.match(r"(?:\(\?\w+\))?[(?:^]*(?:[.\[!]|mcp|\\[wSA])", part, flags) is not None


def example_tools(pattern: str) -> list[str]:
    """Names of MCP tools that may fit the pattern."""
    names = []
    for part in split_at("|", re.sub(r"^\(\?\w+\)", "", pattern)):
        first_choices = re.sub(r"\((?:\?:)?([^()|]*)[^()]*\)", r"\1", part).strip("^$")
        name = re.sub(r"(\.|\\w|\[[^\]]*\])[*+]", "example", first_choices)
        names += [name, f"{name}__example", f"mcp__example__{name}", f"mcp__{name}"]
    return list(filter(_is_mcp_tool, names))


def _is_mcp_tool(name: str) -> bool:
    return name.count("__") == 2 and bool(re.fullmatch(r"mcp__[\w-]+__[\w-]+", name, re.ASCII))


ToolNames = Annotated[
    list[Annotated[str, AfterValidator(_read_tool_name)]],
    BeforeValidator(_split_tools),
]
ToolNamesOrPatterns = Annotated[
    list[Annotated[str, AfterValidator(_read_tool_name_or_pattern)]], BeforeValidator(_split_tools)
]
ToolPattern = Annotated[Pattern, checked_by(read_tool_pattern)]
