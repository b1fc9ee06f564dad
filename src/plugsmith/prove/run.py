"""What one run of the host left behind."""

import json
from dataclasses import dataclass

from plugsmith.prove.model import Exchange, Json, Result


@dataclass(frozen=True)
class Turn:
    """From one prompt to the host's `result` event."""

    events: list[Json]
    requests: list[Json]


@dataclass(frozen=True)
class Run:
    status: int
    events: list[Json]  # the host's stream-json output, hook events included
    requests: list[Json]  # every request that the model received
    turns: list[Turn]
    exchanges: list[Exchange]  # every scripted call, subagents' too, in the order made
    stderr: str
    log: str = ""  # the host's debug log, if it was asked for

    @property
    def results(self) -> list[Result]:
        """The result of each call that was answered."""
        return [exchange.result for exchange in self.exchanges if exchange.result]

    @property
    def seen_by_model(self) -> str:
        return json.dumps(self.requests, ensure_ascii=False)

    @property
    def shown(self) -> str:
        """All that the host put out, warnings for the person included."""
        return json.dumps(self.events, ensure_ascii=False) + self.stderr

    @property
    def init(self) -> Json:
        """The host's account of what it loaded: `tools`, `skills`, `agents`, `plugins`, `plugin_errors` and more."""
        return next((event for event in self.events if event.get("subtype") == "init"), {})

    def hooks(self, event_name: str | None = None) -> list[Json]:
        """Each hook's answer, with `hook_name`, `exit_code`, `outcome`, `stdout` and `stderr`."""
        return [answer for answer in hook_answers(self.events) if event_name in (None, answer["hook_event"])]


def hook_answers(events: list[Json]) -> list[Json]:
    return [event for event in events if event.get("subtype") == "hook_response"]
