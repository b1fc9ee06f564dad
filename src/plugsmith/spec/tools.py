"""Tool names and patterns that the host would really match."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from plugsmith.errors import suggest
from plugsmith.host.tools import TOOLS
from plugsmith.spec.base import Problem, Regex

_BY_LOWER = {tool.lower(): tool for tool in TOOLS} | {"task": "Agent"}


def _refuse_permission_rule(value: str) -> None:
    if (rule := re.fullmatch(r"(\w+)\(.*\)", value)) and rule[1].lower() in _BY_LOWER:
        raise Problem(
            f"{value} is a permission rule: as a matcher it never fires, and in an agent it grants all of {rule[1]}.",
            f"Name the tool alone ({rule[1]}), and restrict its use with a `command` or `paths` guard.",
        )


def _tool_name(value: str) -> str:
    _refuse_permission_rule(value)
    if re.fullmatch(r"mcp__[\w-]+__[\w-]+", value):
        return value
    if value.lower() not in _BY_LOWER:
        raise Problem(f"Claude Code has no tool {value}.", suggest(value, TOOLS))
    return _BY_LOWER[value.lower()]


def _tool_list(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        return items
    return [name.strip() for item in items for name in re.findall(r"(?:[^,|(]|\([^)]*\)?)+", item) if name.strip()]


def _tool_pattern(value: str) -> str:
    _refuse_permission_rule(value)
    # Each plain alternative is tried alone, so that one live name cannot hide a dead one.
    for part in [value] if re.search(r"[(\[\\]", value) else value.split("|"):
        if re.fullmatch(r"mcp__(?:(?!__)[\w-])+(?:__\*?)?", part):
            server = part.removesuffix("*").removesuffix("__")
            raise Problem(f"{part} matches no whole tool name.", f"Write {server}__.* for all of that server's tools.")
        if "__" in part or any(re.fullmatch(part, tool) for tool in TOOLS):
            continue
        if not re.match(r"[(?:^]*(\.|mcp|\\w)", part):  # otherwise it may be meant for an MCP tool
            fix = "Separate tools with |." if "," in part else suggest(part, TOOLS)
            raise Problem(f"{part} matches no tool, so the guard would never fire.", fix)
    return value


ToolNames = Annotated[list[Annotated[str, AfterValidator(_tool_name)]], BeforeValidator(_tool_list)]
ToolPattern = Annotated[Regex, AfterValidator(_tool_pattern)]
