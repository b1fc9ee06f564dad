"""A driver runs another agent in a scratch home and project, against a scripted model.

This is what the drivers share. codex.py and copilot.py add each agent's own protocol.
"""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from plugsmith.errors import UserError
from plugsmith.host.marketplace import Marketplace
from plugsmith.prove import process
from plugsmith.prove.builds import Product
from plugsmith.prove.endpoint import HttpReply, json_reply, serve
from plugsmith.prove.model import Call, Json

_TIMEOUT = 120  # seconds in which the agent must end, or ask the model again


def patch(body: str) -> Call:
    """Return a call of the tool with which GPT models change files."""
    return Call("apply_patch", {"input": f"*** Begin Patch\n{body}\n*** End Patch\n"})


def call_id(number: int) -> str:
    return f"call_{number:05}"


@dataclass
class AgentSession:
    """The record of one run of an agent, which is filled in as it goes."""

    calls: Iterator[Call]  # those that are still to be made
    requests: list[Json] = field(default_factory=list)  # every request that the model received
    answers: dict[str, str] = field(default_factory=dict)  # each call's result, by the call's id
    events: list[Json] = field(default_factory=list)  # the agent's JSON output
    status: int = 0
    stderr: str = ""
    made: int = 0  # how many calls have been made

    def next_call(self) -> tuple[str, Call] | None:
        """Return the next call with its id. A generator is sent the result of the one before."""
        try:
            if isinstance(self.calls, Generator):
                call = self.calls.send(self.answers.get(call_id(self.made)))
            else:
                call = next(self.calls)
        except StopIteration:
            return None
        self.made += 1
        return call_id(self.made), call

    @property
    def results(self) -> list[str]:
        """What the model got back for each call, in order."""
        return [text for _, text in sorted(self.answers.items())]

    @property
    def seen_by_model(self) -> str:
        return json.dumps(self.requests, ensure_ascii=False)


class Driver(ABC):
    """Runs an agent, with nothing of the caller's environment."""

    product: ClassVar[Product]
    name: ClassVar[str]

    def __init__(self, program: Path, root: Path, *, path: str = os.defpath, state: Path | None = None) -> None:
        """`state` is a folder for the agent's settings and plugins, in place of one in the home."""
        self.program = program
        self.root = root
        self.home = root / "home"
        self.project = root / "project"
        temporary = root / "tmp"  # Codex makes no helper programs if its home lies inside TMPDIR
        self.state = state or self.home / f".{self.name}"
        for folder in self.home, self.project, temporary, self.state:
            folder.mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "PATH": path,
            "SHELL": shutil.which("bash", path=path) or "/bin/sh",
            "LANG": "C.UTF-8",
        }
        if state:
            self.env[f"{self.name.upper()}_HOME"] = str(state)

    @abstractmethod
    def install(self, marketplace: Path, *names: str) -> None:
        """Install these plugins of a marketplace, or all, with the agent's own commands."""

    @abstractmethod
    def run(self, prompt: str = "Go.", calls: Iterable[Call] = (), *, args: Sequence[str] = ()) -> AgentSession:
        """Run a headless session. The model's calls are carried out unless a hook objects."""

    @abstractmethod
    def _answer(self, session: AgentSession, request: Json) -> HttpReply:
        """Note the results that a request holds, and reply with the next call."""

    def cli(self, *args: str | Path) -> subprocess.CompletedProcess[str]:
        command = [str(self.program), *map(str, args)]
        try:
            return process.run(command, self.env, self.project, "", _TIMEOUT)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"{self.product.title} was silent for {_TIMEOUT} s.") from None

    def _install(self, marketplace: Path, names: Sequence[str], verb: str) -> None:
        catalog = Marketplace(marketplace)
        catalog_name = catalog.catalog_file.top["name"].text
        commands = [["marketplace", "add", str(marketplace)]]
        for name in names or [entry["name"].text for entry in catalog.entries]:
            commands.append([verb, f"{name}@{catalog_name}"])
        for command in commands:
            done = self.cli("plugin", *command)
            if done.returncode:
                output = (done.stdout + done.stderr).strip()[-1000:]
                raise UserError(f"{self.product.title} could not install the plugin.", detail=output)

    @contextlib.contextmanager
    def _session(
        self, args: Sequence[str], model_env: process.Environment, calls: Iterable[Call]
    ) -> Iterator[tuple[process.Process, AgentSession]]:
        """Yield the running agent. `model_env` points it to the port of the scripted model."""
        session = AgentSession(iter(calls))
        lock = threading.Lock()
        script_errors: list[Exception] = []  # raised in the server's thread, for the caller to see

        def respond(_: str, body: bytes) -> HttpReply:
            watchdog.reset()
            if not body:
                return json_reply({}, 404)
            with lock:
                session.requests.append(json.loads(body))
                try:
                    return self._answer(session, session.requests[-1])
                except Exception as error:
                    script_errors.append(error)
                    return json_reply({"error": {"message": "The script failed."}}, 400)

        def environment(port: int) -> dict[str, str]:
            return self.env | model_env(port)

        command = [str(self.program), *args]
        with (
            tempfile.TemporaryFile() as stderr,
            process.started(command, environment, self.project, stderr) as (child, listener),
            process.Watchdog(child, self.product.title, _TIMEOUT) as watchdog,
            serve(respond, listener),
        ):
            yield child, session
            session.stderr = process.read_back(stderr)
        if script_errors:
            raise script_errors[0]


def run_to_end(child: process.Process, session: AgentSession, prompt: str) -> None:
    # The prompt goes to standard input, since it may be long or start with a dash.
    stdout, _ = child.communicate(prompt.encode(errors="replace"))
    session.events = list(process.parse_json_lines(stdout.splitlines(keepends=True)))
    session.status = child.returncode
