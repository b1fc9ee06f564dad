"""A stand-in language server. Its hover text says how it was started and what it was told."""

import json
import os
import sys


def messages():
    while header := sys.stdin.buffer.readline():
        while sys.stdin.buffer.readline().strip():
            pass
        yield json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))


def main():
    languages, told = {}, []
    for message in messages():
        method, document = message.get("method"), (message.get("params") or {}).get("textDocument", {})
        result = None
        if method == "initialize":
            result = {"capabilities": {"hoverProvider": True, "textDocumentSync": 1}}
            told.append(message["params"].get("initializationOptions"))
        elif method == "workspace/didChangeConfiguration":
            told.append(message["params"]["settings"])
        elif method == "textDocument/didOpen":
            languages[document["uri"]] = document["languageId"]
        elif method == "textDocument/hover":
            words = [languages.get(document["uri"]), *sys.argv[1:], os.environ.get("FLAVOUR", "plain")]
            result = {"contents": "stand-in: " + " ".join([*words, json.dumps(told)])}
        if method and "id" in message:
            body = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}).encode()
            sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            sys.stdout.buffer.flush()


main()
