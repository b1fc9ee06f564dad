"""A guard on a tool by its name."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Many, Problem, everything_excepted
from plugsmith.spec.guards.base import Example, ExampleCall, Guard
from plugsmith.spec.scenario import LEAST_INPUT
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.tools import ToolPattern, example_tools, guarded_tools, is_all_excepted, read_tool_pattern


def _join_alternatives(value: Any) -> Any:
    is_list_of_text = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return "|".join(value) if is_list_of_text else value


class ToolGuard(Guard):
    """Guards every call of a tool."""

    subject: ClassVar = "tool"
    hint: ClassVar = "a tool by name, such as an MCP tool"
    reads_shell: ClassVar = False

    tool: Annotated[
        ToolPattern,
        BeforeValidator(_join_alternatives),
        Flag("PATTERN"),
        Question("Tool", "A pattern for the whole name, such as mcp__github__delete_*"),
    ]
    """A regular expression or a glob for the whole name of a tool."""
    exceptions: Many[ToolPattern] = Field([], alias="except")
    """With `tool`: tools to leave alone."""
    example: Example = None
    """Something that it must stop, for its first scenario."""

    @model_validator(mode="after")
    def _check_can_match(self) -> Self:
        pattern = guarded_tools(self.tool)
        if is_all_excepted(pattern, list(map(read_tool_pattern, self.exceptions))):
            raise everything_excepted()
        if self.example and not re.fullmatch(pattern, self.example):
            raise Problem(
                "the example does not match the tool pattern.",
                "Correct one of them.",
                "example",
            )
        return self

    def tools_watched(self, scope: PluginScope) -> str:
        """A guard on Bash, or on Write and Edit, also watches the other tools that do the same."""
        pattern = scope.tool(guarded_tools(self.tool))
        for usual, siblings in ((["Bash"], SHELL), (["Write", "Edit"], WRITE)):
            if all(re.fullmatch(pattern, tool) for tool in usual):
                missing = [tool for tool in siblings if not re.fullmatch(pattern, tool)]
                pattern = "|".join([pattern, *missing])
        return pattern

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {"exceptions": [scope.tool(read_tool_pattern(entry)) for entry in self.exceptions]}

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        """Only tools that every host offers, or for which plugin-test supplies a stand-in."""
        pattern = guarded_tools(self.tool)
        candidates = [*example_tools(pattern), *LEAST_INPUT]
        if self.example and self.example in (*LEAST_INPUT, *example_tools(self.example)):
            candidates.insert(0, self.example)
        matching = [tool for tool in dict.fromkeys(candidates) if re.fullmatch(pattern, tool)]
        for tool in matching[:3]:
            yield {"tool": tool}
