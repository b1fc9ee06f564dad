"""Stands in for the servers of `url` guards. It is started as an MCP server without tools, to be inside the session.

python policy_server.py PORT REFUSED.json, where the file has the calls to refuse for each guard.
"""

import json
import runpy
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

port, refused = int(sys.argv[1]), json.loads(Path(sys.argv[2]).read_bytes())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        call = json.loads(self.rfile.read(int(self.headers["content-length"])))
        given = "\n".join(map(str, call.get("tool_input", {}).values()))
        answer = {}
        for example in refused[int(self.path.strip("/"))]:
            if example["tool"] == call.get("tool_name") and all(text in given for text in example["texts"]):
                decision = {"permissionDecision": example["decision"], "permissionDecisionReason": example["reason"]}
                answer = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever, daemon=True).start()
del sys.argv[1:]
runpy.run_path(str(Path(__file__).with_name("mcp_server.py")))
