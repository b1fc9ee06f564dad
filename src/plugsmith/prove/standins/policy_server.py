"""Stands in for the servers of `url` guards.

    python policy_server.py PORT EXAMPLES.json

The file has, for each guard, calls with their answers. The host starts this script as an MCP server
without tools, which puts it inside the session's network namespace.
"""

import json
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

port, examples = int(sys.argv[1]), json.loads(Path(sys.argv[2]).read_bytes())


class PolicyHandler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        call = json.loads(self.rfile.read(int(self.headers["content-length"])))
        given = "\n".join(map(str, call.get("tool_input", {}).values()))
        fitting = [
            example
            for example in examples[int(self.path.strip("/"))]
            if example["tool"] == call.get("tool_name") and all(text in given for text in example["texts"])
        ]
        # One call's text may hold another's, so the longest counts. Between equals, a refusal does.
        best = max(
            fitting, key=lambda example: (len("".join(example["texts"])), example["decision"] != "allow"), default=None
        )
        answer = {}
        if best and best["decision"] != "allow":
            decision = {"permissionDecision": best["decision"], "permissionDecisionReason": best["reason"]}
            answer = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", port), PolicyHandler).serve_forever, daemon=True).start()
del sys.argv[1:]
runpy.run_path(str(Path(__file__).with_name("mcp_server.py")))
