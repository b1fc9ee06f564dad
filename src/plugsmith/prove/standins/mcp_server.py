"""An MCP server whose tools, named in the arguments, do nothing."""

import json
import sys

TOOLS = [{"name": name, "description": "A stand-in.", "inputSchema": {"type": "object"}} for name in sys.argv[1:]]

for line in sys.stdin.buffer:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "stand-in", "version": "1"},
        },
        "tools/list": {"tools": TOOLS},
        "tools/call": {"content": [{"type": "text", "text": "Nothing was done."}]},
    }
    if request.get("method") == "tools/call" and request["params"]["name"] == "elicit":  # it asks the person first
        question = {"message": "A test.", "requestedSchema": {"type": "object", "properties": {}}}
        print(json.dumps({"jsonrpc": "2.0", "id": "q", "method": "elicitation/create", "params": question}), flush=True)
        sys.stdin.buffer.readline()
    if "id" in request:
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        answer = {"result": results[request["method"]]} if request.get("method") in results else unknown
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
