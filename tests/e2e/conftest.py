import json
import socket
import sys
from pathlib import Path

import pytest
from hooked import write


@pytest.fixture
def log_of(host):
    """The lines of a plugin's log, wherever the host put its data folder."""

    def read(name="acme"):
        logs = (host.home / ".claude/plugins/data").glob(f"{name}-*/events.jsonl")
        return [json.loads(line) for log in logs for line in log.read_text().splitlines()]

    return read


class Endpoint:
    """An HTTP server that starts beside the host, inside its network namespace."""

    def __init__(self, host):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, self.record = f"http://127.0.0.1:{port}", write(host.root / "requests.jsonl", "")
        line = f'"{sys.executable}" "{Path(__file__).with_name("servers.py")}" {port} "{self.record}" "{host.program}"'
        host.program = write(host.root / "with-endpoint", f'#!/bin/sh\nexec {line} "$@"\n', executable=True)

    @property
    def requests(self):
        return [json.loads(line) for line in self.record.read_text().splitlines()]


@pytest.fixture
def endpoint(host):
    return Endpoint(host)
