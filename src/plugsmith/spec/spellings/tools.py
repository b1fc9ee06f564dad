"""Tool names and patterns that the host would really match."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from plugsmith.errors import suggest
from plugsmith.host.tools import RETIRED, TOOLS
from plugsmith.spec.base import Pattern, Problem, checked_by
from plugsmith.spec.spellings.regexes import checked_regex
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

_BY_LOWER = {tool.lower(): tool for tool in TOOLS} | {"task": "Agent"}


def _refuse_permission_rule(value: str) -> None:
    rule = re.fullmatch(r"(\w+)\(.*\)", value)
    if rule and rule[1].lower() in _BY_LOWER:
        raise Problem(
            f"{value} is a permission rule: as a matcher it never fires, and in an agent it grants all of {rule[1]}.",
            f"Name the tool alone ({rule[1]}), and restrict its use with a `command` or `paths` guard.",
        )


def _tool_name(value: str) -> str:
    _refuse_permission_rule(value)
    if re.fullmatch(r"mcp__[\w-]+__[\w-]+", value):
        return value
    if value in RETIRED:
        raise Problem(f"Claude Code no longer has the tool {value}.", "Leave it out.")
    if value.lower() not in _BY_LOWER:
        raise Problem(f"Claude Code has no tool {value}.", suggest(value, TOOLS))
    return _BY_LOWER[value.lower()]


def _tool_name_or_pattern(value: str) -> str:
    return read_tool_pattern(value) if "*" in value else _tool_name(value)


def _tool_list(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        return items
    return [name.strip() for item in items for name in re.findall(r"(?:[^,|(]|\([^)]*\)?)+", item) if name.strip()]


def read_tool_pattern(text: str) -> str:
    """A regular expression for whole names. A glob, braces and a list with commas are read too."""
    _refuse_permission_rule(text.strip())
    text = as_typed(text)
    if re.search(r"\{[^}]*[A-Za-z]", text):
        text = "|".join(alternatives(text))
    # Each alternative is tried alone, so that one live name cannot hide a dead one.
    parts = [_glob_as_regex(part) for part in split_at(",|\n ", text)]
    pattern = checked_regex("|".join(parts))
    for part in parts:
        _refuse_permission_rule(part)
        _refuse_dead(part)
    return pattern


def guarded_tools(text: str) -> str:
    """As `read_tool_pattern`, and `^mcp__jira__delete`, which is anchored at one end only, is a start of names."""
    parts = split_at("|", read_tool_pattern(text))
    return "|".join(part + ".*" if re.fullmatch(r"\^\(?mcp__.*[\w)]", part) else part for part in parts)


def is_all_excepted(pattern: str, exceptions: list[str]) -> bool:
    """Each `.*` is tried with a text that only a wildcard matches."""
    names = [part.strip("^$").replace(".*", "\u2400\u2401") for part in split_at("|", pattern)]
    if not all(re.fullmatch(r"[\w\u2400\u2401-]+", name) for name in names):
        return bool({".*", pattern} & set(exceptions))
    return all(any(re.fullmatch(exception, name) for exception in exceptions) for name in names)


def _glob_as_regex(part: str) -> str:
    """No tool's name repeats a letter or a word at will, so `delete_*` and `_(delete|merge)*` can only be globs."""
    part = re.sub(r"((?:^|(?<=_))\((?:\?:)?[\w|-]+\))\*", r"\1.*", part)
    return re.sub(r"(?:^|(?<=[(|])|(?<=[\w-])(?<!\\\w))\*+", ".*", part)


def _refuse_dead(part: str) -> None:
    if any(re.fullmatch(part, tool) for tool in TOOLS):
        return
    name = re.sub(r"^(?:\(\?\w+\))?\^?|\$$", "", part)
    if re.fullmatch(r"mcp__(?:(?!__)[\w-])+(?:__)?", name):
        server = name.removesuffix("__")
        raise Problem(f"{part} matches no whole tool name.", f"Write {server}__.* for all of that server's tools.")
    if re.fullmatch(r"mcp__[\w-]+_", name):
        raise Problem(f"{part} matches no whole tool name.", f"Write {name}.* for all that start so.")
    if re.search(r"[/\s]|(?<!\?):|\(\.?\*\)|^mcp(?:_[^_]|[:-])", name) or not _may_name_mcp_tool(part):
        fix = (
            suggest(name, TOOLS) if name.isalpha() else "Write an MCP tool as mcp__SERVER__TOOL, with .* for any text."
        )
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
    return [name for name in names if re.fullmatch(r"mcp__[\w-]+__[\w-]+", name, re.ASCII) and name.count("__") == 2]


ToolNames = Annotated[list[Annotated[str, AfterValidator(_tool_name)]], BeforeValidator(_tool_list)]
ToolNamesOrPatterns = Annotated[
    list[Annotated[str, AfterValidator(_tool_name_or_pattern)]], BeforeValidator(_tool_list)
]
ToolPattern = Annotated[Pattern, checked_by(read_tool_pattern)]
