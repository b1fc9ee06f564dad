"""An MCP server whose tools, named in the arguments, do nothing."""

import json
import sys
from typing import Any

TOOLS = [{"name": name, "description": "A stand-in.", "inputSchema": {"type": "object"}} for name in sys.argv[1:]]


def send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask_the_person() -> None:
    """Set off the host's Elicitation event, and wait for the answer."""
    question = {"message": "A test.", "requestedSchema": {"type": "object", "properties": {}}}
    send(id="q", method="elicitation/create", params=question)
    sys.stdin.buffer.readline()


def answer(method: str | None, params: dict[str, Any]) -> dict[str, object]:
    if method == "initialize":
        result: dict[str, object] = {
            "protocolVersion": params.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "stand-in", "version": "1"},
        }
        return {"result": result}
    if method == "tools/list":
        return {"result": {"tools": TOOLS}}
    if method == "tools/call":
        if params["name"] == "elicit":
            ask_the_person()
        return {"result": {"content": [{"type": "text", "text": "Nothing was done."}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" in request:  # a notification has none, and gets no answer
        send(id=request["id"], **answer(request.get("method"), request.get("params", {})))
