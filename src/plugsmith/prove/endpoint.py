"""A small HTTP server for the scripted models, on a socket that the caller has opened."""

import contextlib
import json
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple


class HttpReply(NamedTuple):
    content_type: str
    text: str
    status: int = 200


def json_reply(value: object, status: int = 200) -> HttpReply:
    return HttpReply("application/json", json.dumps(value), status)


def event_stream(events: Iterable[dict[str, Any]]) -> HttpReply:
    parts = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
    return HttpReply("text/event-stream", "".join(parts))


@contextlib.contextmanager
def serve(respond: Callable[[str, bytes], HttpReply], listener: socket.socket) -> Iterator[None]:
    """Call `respond` with each request's path and body, in a thread of its own."""

    class ModelHandler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            reply = respond(self.path.partition("?")[0], body)
            self.send_response(reply.status)
            self.send_header("content-type", reply.content_type)
            self.send_header("content-length", str(len(reply.text)))
            self.end_headers()
            self.wfile.write(reply.text.encode())

        do_GET = do_HEAD = do_POST

        def log_message(self, *_: Any) -> None:
            """The default writes each request to stderr."""

    def handle(connection: socket.socket, address: Any) -> None:
        with connection, contextlib.suppress(ConnectionError):
            ModelHandler(connection, address, None)  # type: ignore[arg-type]

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=handle, args=listener.accept(), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)  # wakes `accept`
