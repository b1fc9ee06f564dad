"""A model that follows a script, behind just enough of the Messages API.

A script is a list of steps, or a generator that is sent what each step gave:

    def script():
        listing = yield Call("Bash", {"command": "ls"})
        yield Call("Agent", {...}, script=[Call("Read", {"file_path": listing.text})])
        yield "Finished."
"""

import json
import socket
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from plugsmith.prove.endpoint import Reply, event_stream, json_reply, serve

Json = dict[str, Any]

FAILING_PROMPT = "The API is to refuse this prompt."


class Result(NamedTuple):
    """The outcome of a call, as the model received it."""

    is_error: bool
    text: str


@dataclass(frozen=True)
class Call:
    tool: str
    input: Json
    script: "Script | None" = None  # for the subagent, or forked skill, that this call starts


# One call, several in one reply, or words that end the turn. A generator is sent a result, a list of them, or None.
Step: TypeAlias = Call | list[Call] | str
Script: TypeAlias = Iterable[Step]


@dataclass
class Exchange:
    id: str
    call: Call
    result: Result | None = None


@dataclass
class _Conversation:
    steps: Iterator[Step]
    last: Exchange | list[Exchange] | None = None

    def next_step(self) -> Step:
        last, self.last = self.last, None
        results = [made.result for made in last] if isinstance(last, list) else last and last.result
        try:
            return self.steps.send(results) if isinstance(self.steps, Generator) else next(self.steps)
        except StopIteration:
            return "Done."


def blocks_of(message: Json) -> list[Json]:
    return message["content"] if isinstance(message["content"], list) else []


def text_of(content: Any) -> str:
    """The text of a message or a tool result."""
    if isinstance(content, str):
        return content
    return "\n".join(text_of(block.get("text") or block.get("content") or "") for block in content or [])


@dataclass
class ScriptedModel:
    script: Script
    requests: list[Json] = field(default_factory=list)
    exchanges: dict[str, Exchange] = field(default_factory=dict)
    error: Exception | None = None  # raised by the script, in the server's thread
    _conversations: dict[str, _Conversation] = field(default_factory=dict)
    _unstarted: list[Exchange] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def answer(self, request: Json) -> list[Json]:
        """The content blocks of the reply."""
        with self._lock:
            self.requests.append(request)
            self._note_results(request)
            conversation = self._conversation(request)
            try:
                step = conversation.next_step()
            except Exception as error:
                self.error, step = error, "The script failed."
            if isinstance(step, str):
                return [{"type": "text", "text": step}]
            made = [self._record(call) for call in (step if isinstance(step, list) else [step])]
            self._conversations |= {one.id: conversation for one in made}
            conversation.last = made if isinstance(step, list) else made[0]
            return [{"type": "tool_use", "id": one.id, "name": one.call.tool, "input": one.call.input} for one in made]

    def _record(self, call: Call) -> Exchange:
        exchange = Exchange(f"toolu_{len(self.exchanges):05}", call)
        self.exchanges[exchange.id] = exchange
        if call.script is not None:
            self._unstarted.append(exchange)
        return exchange

    def _note_results(self, request: Json) -> None:
        for message in request["messages"]:
            for block in blocks_of(message):
                if (exchange := self.exchanges.get(block.get("tool_use_id", ""))) and exchange.result is None:
                    exchange.result = Result(bool(block.get("is_error")), text_of(block.get("content")))

    def _conversation(self, request: Json) -> _Conversation:
        """A conversation is known by its calls, or else by its opening. The first gets the script."""
        opening = text_of(request["messages"][0]["content"])
        replies = [message for message in request["messages"] if message["role"] == "assistant"]
        marks = [block.get("id", "") for reply in replies for block in blocks_of(reply)] + [opening] * bool(replies)
        if known := next((self._conversations[mark] for mark in marks if mark in self._conversations), None):
            return known
        script: Script = ()
        if request.get("tools") and not self._conversations:
            script = self.script
        else:
            fitting = [one for one in self._unstarted if one.call.input.get("prompt", "").strip() in opening]
            # A refused call starts nothing; one that runs in the background has its result already.
            if starter := next((one for one in fitting if not (one.result and one.result.is_error)), None):
                self._unstarted.remove(starter)
                script = starter.call.script or ()
            elif not request.get("tools"):
                return _Conversation(iter(()))  # a side question, such as for a title
        self._conversations[opening] = _Conversation(iter(script))
        return self._conversations[opening]


def _stream(blocks: list[Json], request: Json, number: int) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request["model"]}
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None, "usage": usage}}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if blocks[0]["type"] == "text" else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def serving(model: ScriptedModel, listener: socket.socket) -> AbstractContextManager[None]:
    def respond(path: str, body: bytes) -> Reply:
        if path != "/v1/messages":
            return json_reply({"input_tokens": 1})
        request = json.loads(body)
        if request["messages"] and FAILING_PROMPT in text_of(request["messages"][0]["content"]):
            error = {"type": "invalid_request_error", "message": "Refused on purpose."}
            return json_reply({"type": "error", "error": error}, 400)
        return event_stream(_stream(model.answer(request), request, len(model.requests)))

    return serve(respond, listener)
