"""A build of Claude Code with a home and a project of its own. None of the caller's settings or keys reach it."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

from plugsmith.errors import UserError
from plugsmith.prove import process
from plugsmith.prove.model import Json, Script, ScriptedModel, serving
from plugsmith.prove.run import Run, Turn

EVERYDAY_TOOLS = ("Bash", "Read", "Write", "Edit", "NotebookEdit", "Grep", "Glob", "Skill", "Agent")
# What programs on Windows need in order to start, and the host in order to find its shells.
_WINDOWS_NEEDS = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "PROGRAMFILES", "CLAUDE_CODE_GIT_BASH_PATH")

# Sees each event as it comes, and may return a message for the host, such as the answer to a control request.
Listener = Callable[[Json], Json | None]


class Host:
    def __init__(self, program: Path, root: Path, *, path: str = os.defpath, sealed: bool = True) -> None:
        self.program, self.root, self.sealed = program, root, sealed
        self.home, self.project, temporary = root / "home", root / "project", root / "tmp"
        for folder in self.home, self.project, temporary:
            folder.mkdir(parents=True, exist_ok=True)
        self.env = {
            **{name: os.environ[name] for name in _WINDOWS_NEEDS if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE"), str(self.home)),
            **dict.fromkeys(("TMPDIR", "TEMP", "CLAUDE_CODE_TMPDIR"), str(temporary)),
            "PATH": path,
            "SHELL": shutil.which("bash", path=path) or "/bin/sh",
            "LANG": "C.UTF-8",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def cli(self, *args: str | Path, stdin: str = "", timeout: float = 90) -> subprocess.CompletedProcess[str]:
        """A subcommand, such as `plugin validate`. It gets no key: with one it would call the real API."""
        program = [str(self.program), *map(str, args)]
        with (
            tempfile.TemporaryFile() as stderr,
            process.started(program, lambda _: self.env, self.project, stderr, sealed=self.sealed) as (child, _),
        ):
            stdout = child.communicate(stdin.encode(), timeout)[0].decode(errors="replace")
            return subprocess.CompletedProcess(program, child.returncode, stdout, _text(stderr))

    def version(self) -> str:
        done = self.cli("--version", timeout=30)
        if found := re.match(r"(\d+\.\d+\.\d+)\S* \(Claude Code\)", done.stdout):
            return found[1]
        fix = "Name the claude program itself, or let --host VERSION install one."
        raise UserError("does not answer as Claude Code.", where=str(self.program), detail=done.stderr[-500:], fix=fix)

    def run(
        self,
        prompts: str | Iterable[str] = "Go.",
        script: Script = (),
        *,
        plugins: Sequence[Path] = (),
        allow: Sequence[str] = EVERYDAY_TOOLS,
        options: Mapping[str, Json] | None = None,
        settings: Json | None = None,
        mode: str = "default",
        args: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        preamble: Sequence[Json] = (),
        listener: Listener | None = None,
        patience: float = 120,
        keeps_log: bool = False,
    ) -> Run:
        """One session in print mode. Each prompt is sent when the turn before it has ended.

        `options` holds option values by plugin name, for `plugins`. After `patience` seconds of silence the host is
        stopped and TimeoutError raised.
        """
        configs = {f"{name}@inline": {"options": values} for name, values in (options or {}).items()}
        descriptor, settings_file = tempfile.mkstemp(".json", dir=self.root)  # a file, so that no secret is an argument
        with open(descriptor, "w") as file:
            json.dump(({"pluginConfigs": configs} if configs else {}) | (settings or {}), file)
        log = Path(settings_file).with_suffix(".log")
        program = [
            *(str(self.program), "--print", "--input-format", "stream-json", "--output-format", "stream-json"),
            *("--verbose", "--include-hook-events", "--permission-mode", mode, "--settings", settings_file),
            *(word for plugin in plugins for word in ("--plugin-dir", str(plugin))),
            *args,
            *(("--debug-file", str(log)) if keeps_log else ()),
            *(("--allowedTools", ",".join(allow)) if allow else ()),
        ]

        def environment(port: int) -> dict[str, str]:
            # Last, and only together: a key without the address would be tried on the real API.
            model = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "ANTHROPIC_API_KEY": "scripted"}
            return {**self.env, **(env or {}), **model}

        model = ScriptedModel(script)
        try:
            with (
                tempfile.TemporaryFile() as stderr,
                process.started(program, environment, self.project, stderr, sealed=self.sealed) as (child, socket),
                serving(model, socket),
            ):
                waiting = iter([prompts] if isinstance(prompts, str) else prompts)
                events, turns, counted = [], [], (0, 0)
                for event in _converse(child, waiting, preamble, listener, patience):
                    events.append(event)
                    if event.get("type") == "result":
                        turns.append(Turn(events[counted[0] :], model.requests[counted[1] :]))
                        counted = len(events), len(model.requests)
                status = child.wait()
                logged = log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""
                run = Run(status, events, model.requests, turns, [*model.exchanges.values()], _text(stderr), logged)
        finally:
            os.unlink(settings_file)
            log.unlink(missing_ok=True)
        if model.error:
            raise model.error
        return run


def _converse(
    child: process.Process, prompts: Iterator[str], preamble: Sequence[Json], listener: Listener | None, patience: float
) -> Iterator[Json]:
    assert child.stdin
    stdin = child.stdin

    def send(message: Json) -> None:
        if not stdin.closed:
            with contextlib.suppress(BrokenPipeError):
                stdin.write(json.dumps(message).encode() + b"\n")
                stdin.flush()

    def next_prompt() -> None:
        if (prompt := next(prompts, None)) is not None:
            send({"type": "user", "message": {"role": "user", "content": prompt}})
        else:
            with contextlib.suppress(BrokenPipeError):
                stdin.close()

    for message in preamble:
        send(message)
    next_prompt()
    for event in _events(child, patience):
        yield event
        if listener and (reply := listener(event)):
            send(reply)
        if event.get("type") == "result":
            next_prompt()


def _events(child: process.Process, patience: float) -> Iterator[Json]:
    assert child.stdout
    heard, finished, silent = threading.Event(), threading.Event(), threading.Event()

    def watch() -> None:
        while not finished.is_set():
            if not heard.wait(patience):
                silent.set()
                return process.end(child)
            heard.clear()
        return None

    threading.Thread(target=watch, daemon=True).start()
    try:
        for line in child.stdout:
            heard.set()
            if line.startswith(b"{") and line.endswith(b"\n"):
                yield json.loads(line)
    finally:
        finished.set()
        heard.set()
    if silent.is_set():
        raise TimeoutError(f"Claude Code was silent for {patience:g} s.")


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
