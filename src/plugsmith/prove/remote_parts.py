"""Keeps the copy of a generated plugin from reaching real servers.

Its hooks with `when: verdict` (sinks) are dropped, and its `url` guards ask a stand-in,
standins/policy_server.py.
"""

import re
import socket
from collections.abc import Iterator

from plugsmith.host.plugin import Plugin
from plugsmith.prove.compiled_rules import read_rules
from plugsmith.prove.model import Json
from plugsmith.signature import signed_json
from plugsmith.spec.scenario import read_scenarios

# In a call, these parts of a scenario's text have been replaced by paths.
_EXPANDED = re.compile(r"^~|^\./|\$\{CLAUDE_\w+\}")


class RemoteParts:
    def __init__(self, plugins: list[Plugin]) -> None:
        """The scenarios of any of the `plugins` may be about a guard of another."""
        self._plugins = plugins
        self.port = 0
        # For each `url` guard, calls with the answers that its stand-in is to give.
        self.examples: list[list[Json]] = []

    def local_rules(self, plugin: Plugin) -> str | None:
        """Return the text of rules.json for the plugin's copy, or None if it needs no change."""
        top = read_rules(plugin.root)
        if not top["sinks"].items and not url_guards(plugin):
            return None
        rules = top.value
        guards = [self._redirect(guard) for guard in rules["guards"]]
        return signed_json(rules | {"guards": guards, "sinks": []}).decode()

    def _redirect(self, guard: Json) -> Json:
        if guard["kind"] != "url":
            return guard
        if not self.port:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.port = probe.getsockname()[1]
        examples: list[Json] = []
        for plugin in self._plugins:
            examples += _examples(plugin, guard["name"])
        self.examples.append(examples)
        return guard | {"url": f"http://127.0.0.1:{self.port}/{len(self.examples) - 1}"}


def url_guards(plugin: Plugin) -> list[str]:
    guards = read_rules(plugin.root)["guards"].items
    return [guard["name"].text for guard in guards if guard["kind"].text == "url"]


def _examples(plugin: Plugin, guard: str) -> Iterator[Json]:
    """Yield the calls of the scenarios that name the guard, and of those that must be allowed."""
    for _, scenario in read_scenarios(plugin.root):
        if scenario.guard == guard or scenario.expect == "allow":
            tool, given = scenario.call
            yield {
                "tool": tool,
                "texts": [text for value in given.values() for text in _EXPANDED.split(str(value))],
                "decision": scenario.expect if scenario.expect in ("allow", "ask") else "deny",
                "reason": scenario.message or "Refused by a stand-in.",
            }
