"""A guard that its author writes in Python."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import model_validator

from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import InsidePath, Problem, Text
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.tools import ToolNames

_TEXT_FIELDS = {"Agent": "prompt", "Grep": "pattern", "Glob": "pattern", "WebSearch": "query", "WebFetch": "prompt"}


class PythonGuard(Guard):
    """Guards against whatever a Python function refuses."""

    subject: ClassVar = "python"
    hint: ClassVar = "whatever your own Python function refuses"

    python: Annotated[
        InsidePath, Flag("FILE"), Question("File", "It starts as a working example.", default="guards/{name}.py")
    ]
    """A file in the plugin with `def check(event) -> str | None`; a string is the reason."""
    tools: ToolNames = []
    """With `python`: the tools whose calls it judges. Default: the shell tools."""
    example: Text | None = None
    """Something that it must stop, for its first scenario."""

    @model_validator(mode="after")
    def _is_python(self) -> Self:
        if not self.python.endswith(".py"):
            raise Problem(f"{self.python} is not a Python file.", f"Write guards/{self.name}.py.", "python")
        return self

    def own_file(self) -> str:
        return self.python

    def tools_watched(self, scope: PluginScope) -> str:
        return scope.tools_with_siblings(self.tools or SHELL)

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {"file": self.python}

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        """A call of the first suitable tool with the example in it, and the same call without."""
        for tool in self.tools or SHELL:
            if self.example and (calls := _calls_carrying(self.example, tool)):
                yield from calls
                return


def _calls_carrying(text: str, tool: str) -> list[ExampleCall]:
    if tool in SHELL:
        return [{"bash": text}, {"bash": "echo hello"}]
    if tool in WRITE:
        return [{"write": "example.txt", "content": each} for each in (text, "plain words")]
    if tool == "Read":
        return [{"read": text}, {"read": "notes.txt"}]
    if tool not in _TEXT_FIELDS and not tool.startswith("mcp__"):
        return []
    field = "url" if tool == "WebFetch" and text.startswith("https://") else _TEXT_FIELDS.get(tool, "text")
    return [{"tool": tool, "input": {field: text}}, {"tool": tool}]
