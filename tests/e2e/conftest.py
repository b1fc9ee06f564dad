import json
import socket
import sys
from pathlib import Path

import pytest
from commands import write


@pytest.fixture
def log_of(host):
    """The lines of a plugin's log, wherever the host put its data folder."""

    def read(name="acme"):
        logs = (host.home / ".claude/plugins/data").glob(f"{name}-*/events.jsonl")
        return [json.loads(line) for log in logs for line in log.read_text().splitlines()]

    return read


class Endpoint:
    """An HTTP server that records requests.

    The host has a network namespace of its own, so a server in this process would be out of its reach. The host's
    program is therefore replaced by a script that starts servers.py there, which then starts the host.
    """

    def __init__(self, host):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.record = write(host.root / "requests.jsonl", "")
        line = f'"{sys.executable}" "{Path(__file__).with_name("servers.py")}" {port} "{self.record}" "{host.program}"'
        host.program = write(host.root / "with-endpoint", f'#!/bin/sh\nexec {line} "$@"\n', executable=True)

    @property
    def requests(self):
        return [json.loads(line) for line in self.record.read_text().splitlines()]


@pytest.fixture
def endpoint(host):
    return Endpoint(host)
