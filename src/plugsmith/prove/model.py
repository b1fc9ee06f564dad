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

from plugsmith.prove.endpoint import HttpReply, event_stream, json_reply, serve

Json = dict[str, Any]

FAILING_PROMPT = "The API is to refuse this prompt."


class Result(NamedTuple):
    """The outcome of a call, as the model received it."""

    is_error: bool
    text: str

    @classmethod
    def of(cls, block: Json) -> "Result":
        """Read a `tool_result` block."""
        return cls(bool(block.get("is_error")), text_of(block.get("content")))


@dataclass(frozen=True)
class Call:
    tool: str
    input: Json
    script: "Script | None" = None  # for the subagent, or forked skill, that this call starts


# A step is one call, several calls in one reply, or words that end the turn.
# A generator is then sent a result, a list of results, or None.
Step: TypeAlias = Call | list[Call] | str
Script: TypeAlias = Iterable[Step]


@dataclass
class Exchange:
    """A call that the model made, with its result once that has come."""

    id: str
    call: Call
    result: Result | None = None


@dataclass
class _Conversation:
    steps: Iterator[Step]
    last: Exchange | list[Exchange] | None = None

    def next_step(self) -> Step:
        last, self.last = self.last, None
        results: Result | list[Result | None] | None = None
        if isinstance(last, list):
            results = [exchange.result for exchange in last]
        elif last:
            results = last.result
        try:
            if isinstance(self.steps, Generator):
                return self.steps.send(results)  # type: ignore[no-any-return]
            return next(self.steps)
        except StopIteration:
            return "Done."


def blocks_of(message: Json) -> list[Json]:
    return message["content"] if isinstance(message["content"], list) else []


def text_of(content: Any) -> str:
    """Return the text in the content of a message or a tool result."""
    if isinstance(content, str):
        return content
    parts = [block.get("text") or block.get("content") for block in content or []]
    return "\n".join(map(text_of, parts))


def opening_text(request: Json) -> str:
    """Return the text of the message with which the request's conversation began."""
    return text_of(request["messages"][0]["content"])


def newest_text(request: Json) -> str:
    """Return the text that a request holds after the model's last reply."""
    texts: list[str] = []
    for message in reversed(request["messages"]):
        if message["role"] == "assistant":
            break
        texts.insert(0, text_of(message["content"]))
    return "\n".join(texts)


@dataclass
class ScriptedModel:
    script: Script
    requests: list[Json] = field(default_factory=list)
    exchanges: dict[str, Exchange] = field(default_factory=dict)
    error: Exception | None = None  # raised by the script, in the server's thread
    # Each conversation is kept under its opening text, and under the id of each of its calls.
    _conversations: dict[str, _Conversation] = field(default_factory=dict)
    _unstarted: list[Exchange] = field(default_factory=list)  # calls with a script of their own
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def answer(self, request: Json) -> list[Json]:
        """Return the content blocks of the reply."""
        with self._lock:
            self.requests.append(request)
            self._note_results(request)
            conversation = self._find_conversation(request) or self._start_conversation(request)
            try:
                step = conversation.next_step()
            except Exception as error:
                self.error = error
                step = "The script failed."
            if isinstance(step, str):
                return [{"type": "text", "text": step}]
            if isinstance(step, Call):
                conversation.last = self._record(step, conversation)
                return [_tool_use(conversation.last)]
            conversation.last = [self._record(call, conversation) for call in step]
            return [_tool_use(exchange) for exchange in conversation.last]

    def _record(self, call: Call, conversation: _Conversation) -> Exchange:
        exchange = Exchange(f"toolu_{len(self.exchanges):05}", call)
        self.exchanges[exchange.id] = exchange
        self._conversations[exchange.id] = conversation
        if call.script is not None:
            self._unstarted.append(exchange)
        return exchange

    def _note_results(self, request: Json) -> None:
        for message in request["messages"]:
            for block in blocks_of(message):
                exchange = self.exchanges.get(block.get("tool_use_id", ""))
                if exchange and exchange.result is None:
                    exchange.result = Result.of(block)

    def _find_conversation(self, request: Json) -> _Conversation | None:
        replies = [message for message in request["messages"] if message["role"] == "assistant"]
        if not replies:
            return None
        for reply in replies:
            for block in blocks_of(reply):
                if block.get("id") in self._conversations:
                    return self._conversations[block["id"]]
        return self._conversations.get(opening_text(request))

    def _start_conversation(self, request: Json) -> _Conversation:
        """The first conversation follows the script, and a subagent's the script of its call."""
        opening = opening_text(request)
        has_tools = bool(request.get("tools"))
        if has_tools and not self._conversations:
            script: Script | None = self.script
        else:
            script = self._take_subagent_script(opening)
        conversation = _Conversation(iter(script or ()))
        if has_tools or script is not None:  # or else it is a side question, such as for a title
            self._conversations[opening] = conversation
        return conversation

    def _take_subagent_script(self, opening: str) -> Script | None:
        for exchange in self._unstarted:
            # A call that runs in the background has its result already, so only an error counts.
            was_refused = exchange.result and exchange.result.is_error
            if not was_refused and exchange.call.input.get("prompt", "").strip() in opening:
                self._unstarted.remove(exchange)
                return exchange.call.script
        return None


def _tool_use(exchange: Exchange) -> Json:
    call = exchange.call
    return {"type": "tool_use", "id": exchange.id, "name": call.tool, "input": call.input}


def _stream(blocks: list[Json], request: Json, number: int) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request["model"]}
    message |= {"content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start = block | {"text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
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
    """Answer the host's requests on this socket, for the length of a `with` block."""

    def respond(path: str, body: bytes) -> HttpReply:
        if path != "/v1/messages":
            return json_reply({"input_tokens": 1})
        request = json.loads(body)
        if request["messages"] and FAILING_PROMPT in opening_text(request):
            error = {"type": "invalid_request_error", "message": "Refused on purpose."}
            return json_reply({"type": "error", "error": error}, 400)
        return event_stream(_stream(model.answer(request), request, len(model.requests)))

    return serve(respond, listener)
