"""The base class of the `python`, `run` and `url` guards, whose verdicts come from other code."""

from collections.abc import Iterator
from typing import ClassVar

from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.spec.base import Text
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.tools import ToolNamesOrPatterns

# For each tool, the input field in which an example's text can stand.
_TEXT_FIELDS = {
    "Agent": "prompt",
    "Grep": "pattern",
    "Glob": "pattern",
    "WebSearch": "query",
    "WebFetch": "prompt",
}


class OwnCodeGuard(Guard):
    tools: ToolNamesOrPatterns = []
    """With `python` or `run`: the tools whose calls it judges; `*` stands for any text. Default: the shell tools."""
    example: Text | None = None
    """Something that it must stop, for its first scenario."""

    runs_own_code: ClassVar = True

    def tools_watched(self, scope: PluginScope) -> str:
        return scope.tools_with_siblings(self.tools or SHELL)

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        """A call of the first suitable tool with the example in it, and the same call without."""
        if not self.example:
            return
        for tool in self.tools or SHELL:
            calls = _calls_carrying(self.example, tool)
            if calls:
                yield from calls
                return


def _calls_carrying(text: str, tool: str) -> list[ExampleCall]:
    if tool in (*SHELL, ".*"):
        return [{"bash": text}, {"bash": "echo hello"}]
    if tool in WRITE:
        return [{"write": "example.txt", "content": each} for each in (text, "plain words")]
    if tool == "Read":
        return [{"read": text}, {"read": "notes.txt"}]
    if "*" in tool or (tool not in _TEXT_FIELDS and not tool.startswith("mcp__")):
        return []
    field = _TEXT_FIELDS.get(tool, "text")
    if tool == "WebFetch" and text.startswith("https://"):
        field = "url"
    return [{"tool": tool, "input": {field: text}}, {"tool": tool}]
