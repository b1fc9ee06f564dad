"""An HTTP server on loopback that notes what it is sent, and answers as a test tells it to."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    """`answer` gets the request's handler and its JSON, and returns a status, a body and perhaps headers."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.bodies, self.headers = [], []
        self.url = f"http://127.0.0.1:{self.server_port}/in"

    def handle_error(self, *_):
        """A client that has given up is no error of the test."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        self.server.headers.append(self.headers)
        self.server.bodies.append(body)
        status, text, *headers = self.server.answer(self, body)
        self.send_response(status)
        for name, value in {"content-length": len(text.encode()), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(answer=lambda handler, body: (200, "{}"), context=None):
    with Server(answer) as server:
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http:", "https:")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def eventually(condition, seconds=60):
    """Wait for what a process in the background does."""
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "it did not happen"
        time.sleep(0.02)
    return result
