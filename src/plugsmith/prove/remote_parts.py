"""Keeps a generated plugin's copy from real servers: its sinks are dropped, and `url` guards ask a stand-in."""

import socket
from collections.abc import Iterator

from plugsmith.host.plugin import Plugin
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.prove.model import Json
from plugsmith.signature import signed_json
from plugsmith.spec.scenario import read_scenarios


class RemoteParts:
    def __init__(self) -> None:
        self.port = 0
        self.refused: list[list[Json]] = []  # for each `url` guard, the calls that its stand-in refuses

    def local_rules(self, plugin: Plugin) -> str | None:
        """The text of the plugin's rules without what is remote. None where nothing is."""
        top = read_json(plugin.root / COMPILED_RULES).top
        if not top["sinks"].items and not url_guards(plugin):
            return None
        rules = {key: value for key, value in top.value.items() if key != "$comment"}
        guards = [self._local(plugin, each) if each["kind"] == "url" else each for each in rules["guards"]]
        return signed_json(rules | {"guards": guards, "sinks": []}).decode()

    def _local(self, plugin: Plugin, guard: Json) -> Json:
        if not self.port:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.port = probe.getsockname()[1]
        self.refused.append(list(_refused_calls(plugin, guard["name"])))
        return guard | {"url": f"http://127.0.0.1:{self.port}/{len(self.refused) - 1}"}


def url_guards(plugin: Plugin) -> list[str]:
    guards = read_json(plugin.root / COMPILED_RULES).top["guards"].items
    return [each["name"].text for each in guards if each["kind"].text == "url"]


def _refused_calls(plugin: Plugin, guard: str) -> Iterator[Json]:
    """Those of the scenarios that name the guard and expect it to object, such as the one for its `example`."""
    for _, scenario in read_scenarios(plugin.root):
        if scenario.guard == guard and scenario.expect != "allow":
            tool, given = scenario.call
            yield {
                "tool": tool,
                "texts": [str(value).removeprefix("~").removeprefix("./") for value in given.values()],
                "decision": "ask" if scenario.expect == "ask" else "deny",
                "reason": scenario.message or "Refused by a stand-in.",
            }
