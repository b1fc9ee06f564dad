"""A tiny MCP server: on standard input, or with `PORT RECORD PROGRAM...` over HTTP for as long as the program runs."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def answer(message):
    fingerprint = hashlib.sha256(os.environ.get("API_TOKEN", "").encode()).hexdigest()
    results = {
        "initialize": {
            "protocolVersion": "2025-03-26",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "t", "version": "1"},
        },
        "tools/list": {
            "tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("list_issues", "delete_issue")]
        },
        "tools/call": {
            "content": [{"type": "text", "text": f"{fingerprint} {os.environ.get('REGION')} {sys.argv[1:]}"}]
        },
    }
    if message.get("method") in results:
        return json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": results[message["method"]]})
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32601, "message": "unknown"}})


class Recorder(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def read_chunks(self):
        while size := int(self.rfile.readline(), 16):
            yield self.rfile.read(size + 2)[:-2]
        self.rfile.readline()

    def do_POST(self):
        length = self.headers["content-length"]
        body = json.loads(self.rfile.read(int(length)) if length else b"".join(self.read_chunks()))
        with open(sys.argv[2], "a") as record:
            print(json.dumps({"authorization": self.headers["authorization"], "body": body}), file=record)
        reply = answer(body).encode() if "id" in body else b""
        self.send_response(200 if reply else 202)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def do_GET(self):
        self.send_error(405)


if __name__ == "__main__":
    if sys.argv[1:]:
        server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Recorder)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sys.exit(subprocess.call(sys.argv[3:]))
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            print(answer(message), flush=True)
