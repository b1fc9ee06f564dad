"""Keeps a generated plugin's copy from real servers: its sinks are dropped, and `url` guards ask a stand-in."""

import re
import socket
from collections.abc import Iterator

from plugsmith.host.plugin import Plugin
from plugsmith.prove.compiled_rules import read_rules
from plugsmith.prove.model import Json
from plugsmith.signature import signed_json
from plugsmith.spec.scenario import read_scenarios

_EXPANDED = re.compile(r"^~|^\./|\$\{CLAUDE_\w+\}")  # in a scenario's text; the call has a path there


class RemoteParts:
    def __init__(self, plugins: list[Plugin]) -> None:
        """`plugins` are installed together, so the scenarios of one may be about the guard of another."""
        self._plugins = plugins
        self.port = 0
        self.examples: list[list[Json]] = []  # for each `url` guard, calls with its stand-in's answer

    def local_rules(self, plugin: Plugin) -> str | None:
        """The text of the plugin's rules without what is remote. None where nothing is."""
        top = read_rules(plugin.root)
        if not top["sinks"].items and not url_guards(plugin):
            return None
        rules = {key: value for key, value in top.value.items() if key != "$comment"}
        guards = [self._local(each) if each["kind"] == "url" else each for each in rules["guards"]]
        return signed_json(rules | {"guards": guards, "sinks": []}).decode()

    def _local(self, guard: Json) -> Json:
        if not self.port:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.port = probe.getsockname()[1]
        self.examples.append([each for plugin in self._plugins for each in _examples(plugin, guard["name"])])
        return guard | {"url": f"http://127.0.0.1:{self.port}/{len(self.examples) - 1}"}


def url_guards(plugin: Plugin) -> list[str]:
    guards = read_rules(plugin.root)["guards"].items
    return [each["name"].text for each in guards if each["kind"].text == "url"]


def _examples(plugin: Plugin, guard: str) -> Iterator[Json]:
    """The calls of the scenarios that name the guard, and of those that no guard may stop."""
    for _, scenario in read_scenarios(plugin.root):
        if scenario.guard == guard or scenario.expect == "allow":
            tool, given = scenario.call
            yield {
                "tool": tool,
                "texts": [text for value in given.values() for text in _EXPANDED.split(str(value))],
                "decision": scenario.expect if scenario.expect in ("allow", "ask") else "deny",
                "reason": scenario.message or "Refused by a stand-in.",
            }
