"""The record of one session of Claude Code."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from plugsmith.jsontext import is_json
from plugsmith.prove.model import Exchange, Json, Result, text_of

_LOG_LINE = re.compile(r"^\S+ \[(?P<level>[A-Z]+)\] (?P<text>.*)", re.MULTILINE)


class LogEntry(NamedTuple):
    level: str
    text: str


@dataclass(frozen=True)
class Turn:
    """What happened from one prompt to the host's `result` event."""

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
        """The event in which the host lists its `tools`, `skills`, `plugin_errors` and more."""
        return next((event for event in self.events if event.get("subtype") == "init"), {})

    @property
    def log_entries(self) -> list[LogEntry]:
        entries = []
        for level, text in _LOG_LINE.findall(self.log):
            if text.startswith('"') and is_json(text):  # an entry of several lines is a JSON string
                text = json.loads(text)
            entries.append(LogEntry(level, text))
        return entries

    def hooks(self, event_name: str | None = None) -> list[Json]:
        """Return each hook's answer: `hook_name`, `exit_code`, `outcome`, `stdout` and `stderr`."""
        answers = hook_answers(self.events)
        return [answer for answer in answers if event_name in (None, answer["hook_event"])]


def user_texts(events: list[Json]) -> list[str]:
    """Return the texts that the host echoes on the person's side, such as a command's output."""
    return [text_of(event["message"]["content"]) for event in events if event.get("type") == "user"]


def hook_answers(events: list[Json]) -> list[Json]:
    return [event for event in events if event.get("subtype") == "hook_response"]
