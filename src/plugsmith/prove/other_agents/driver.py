"""What the drivers of other agents share: a home and a project of their own, and a model that follows a script."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, ClassVar

from plugsmith.errors import UserError
from plugsmith.host.marketplace import Marketplace
from plugsmith.prove import process
from plugsmith.prove.builds import Product
from plugsmith.prove.endpoint import Reply, json_reply, serve
from plugsmith.prove.model import Call, Json

PATIENCE = 120  # seconds in which the agent must end, or ask the model again


def patch(body: str) -> Call:
    """A call of the tool with which GPT models change files. Its input is sent as plain text."""
    return Call("apply_patch", {"input": f"*** Begin Patch\n{body}\n*** End Patch\n"})


def call_id(number: int) -> str:
    return f"call_{number:05}"


@dataclass
class Session:
    """One run of an agent, which is filled in as it goes."""

    calls: Iterator[Call]  # those that are still to be made
    requests: list[Json] = field(default_factory=list)  # every request that the model received
    answers: dict[str, str] = field(default_factory=dict)  # the text that the model got back, by the call's id
    events: list[Json] = field(default_factory=list)  # the agent's JSON output
    status: int = 0
    stderr: str = ""
    made: int = 0

    def next_call(self) -> tuple[str, Call] | None:
        """A generator of calls is sent the result of the one before."""
        try:
            last = self.answers.get(call_id(self.made))
            call = self.calls.send(last) if isinstance(self.calls, Generator) else next(self.calls)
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
    """Nothing of the caller's environment reaches the agent."""

    product: ClassVar[Product]
    name: ClassVar[str]

    def __init__(self, program: Path, root: Path, *, path: str = os.defpath, state: Path | None = None) -> None:
        """`state` is the folder for the agent's settings and plugins, if that is not to lie in the home."""
        self.program, self.root = program, root
        # Codex makes no helper programs when its home lies inside TMPDIR.
        self.home, self.project, temporary = root / "home", root / "project", root / "tmp"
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
        """Add a marketplace's folder and install these of its plugins, or all, with the agent's own commands."""

    @abstractmethod
    def run(self, prompt: str = "Go.", calls: Iterable[Call] = (), *, args: Sequence[str] = ()) -> Session:
        """One headless session in which the model makes these calls. They are carried out unless a hook objects."""

    @abstractmethod
    def _answer(self, session: Session, request: Json) -> Reply:
        """Note the results that a request holds, and reply with the next call."""

    def cli(self, *args: str | Path) -> subprocess.CompletedProcess[str]:
        program = [str(self.program), *map(str, args)]
        with tempfile.TemporaryFile() as stderr, self._started(program, lambda _: {}, stderr) as (child, _):
            try:
                stdout = child.communicate(b"", PATIENCE)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                raise TimeoutError(f"{self.product.title} was silent for {PATIENCE} s.") from None
            return subprocess.CompletedProcess(program, child.returncode, stdout, _text(stderr))

    def _install(self, marketplace: Path, names: Sequence[str], verb: str) -> None:
        catalog = Marketplace(marketplace)
        listed = names or [entry["name"].text for entry in catalog.entries]
        suffix = catalog.catalog_file.top["name"].text
        for step in ("marketplace", "add", str(marketplace)), *((verb, f"{name}@{suffix}") for name in listed):
            done = self.cli("plugin", *step)
            if done.returncode:
                said = (done.stdout + done.stderr).strip()[-1000:]
                raise UserError(f"{self.product.title} could not install the plugin.", detail=said)

    def _started(
        self, program: Sequence[str], env: Callable[[int], Mapping[str, str]], stderr: IO[bytes]
    ) -> contextlib.AbstractContextManager[tuple[process.Process, socket.socket]]:
        return process.started(program, lambda port: {**self.env, **env(port)}, self.project, stderr, sealed=True)

    @contextlib.contextmanager
    def _session(
        self, args: Sequence[str], env: Callable[[int], Mapping[str, str]], calls: Iterable[Call]
    ) -> Iterator[tuple[process.Process, Session]]:
        """The running agent, whose `env` is made from the port of the scripted model."""
        session, lock, errors = Session(iter(calls)), threading.Lock(), []
        heard, finished, silent = threading.Event(), threading.Event(), threading.Event()

        def respond(_: str, body: bytes) -> Reply:
            heard.set()
            if not body:
                return json_reply({}, 404)
            with lock:
                session.requests.append(json.loads(body))
                try:
                    return self._answer(session, session.requests[-1])
                except Exception as error:  # of the script, which the caller's thread must get to see
                    errors.append(error)
                    return json_reply({"error": {"message": "The script failed."}}, 400)

        def watch() -> None:
            while heard.wait(PATIENCE):
                heard.clear()
                if finished.is_set():
                    return
            silent.set()
            process.end(child)

        with (
            tempfile.TemporaryFile() as stderr,
            self._started([str(self.program), *args], env, stderr) as (child, listener),
            serve(respond, listener),
        ):
            threading.Thread(target=watch, daemon=True).start()
            try:
                yield child, session
            finally:
                finished.set()
                heard.set()
            session.stderr = _text(stderr)
        if errors:
            raise errors[0]
        if silent.is_set():
            raise TimeoutError(f"{self.product.title} was silent for {PATIENCE} s.")


def run_to_end(child: process.Process, session: Session, prompt: str) -> None:
    """The prompt goes to standard input, since it may be long or start with a dash."""
    stdout = child.communicate(prompt.encode(errors="replace"))[0]
    lines = stdout.splitlines(keepends=True)
    session.events = [json.loads(line) for line in lines if line.startswith(b"{") and line.endswith(b"\n")]
    session.status = child.returncode


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
