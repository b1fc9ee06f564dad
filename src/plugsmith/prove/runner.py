"""Runs a build of Claude Code in a scratch home, with none of the caller's settings or keys."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from plugsmith.errors import UserError
from plugsmith.prove import process
from plugsmith.prove.model import Json, Script, ScriptedModel, serving
from plugsmith.prove.run import Run, Turn

EVERYDAY_TOOLS = ("Bash", "Read", "Write", "Edit", "NotebookEdit", "Grep", "Glob", "Skill", "Agent")
TEMPORARY_FOLDER_VARIABLES = ("TMPDIR", "TEMP", "CLAUDE_CODE_TMPDIR")

# Programs on Windows need these in order to start, and the host in order to find its shells.
_WINDOWS_VARIABLES = (
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "COMSPEC",
    "PATHEXT",
    "PROGRAMFILES",
    "CLAUDE_CODE_GIT_BASH_PATH",
)
_PRINT_MODE = (
    "--print",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    "--include-hook-events",
)

# Is given each of the host's events, and may return a message to send to the host.
Listener = Callable[[Json], Json | None]


class Host:
    def __init__(self, program: Path, root: Path, *, path: str = os.defpath, sealed: bool = True) -> None:
        self.program = program
        self.root = root
        self.sealed = sealed
        self.home = root / "home"
        self.project = root / "project"
        temporary = root / "tmp"
        for folder in self.home, self.project, temporary:
            folder.mkdir(parents=True, exist_ok=True)
        self.env = {
            **{name: os.environ[name] for name in _WINDOWS_VARIABLES if name in os.environ},
            **dict.fromkeys(TEMPORARY_FOLDER_VARIABLES, str(temporary)),
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "PATH": path,
            "SHELL": shutil.which("bash", path=path) or "/bin/sh",
            "LANG": "C.UTF-8",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def cli(self, *args: str | Path, stdin: str = "", timeout: float = 90) -> subprocess.CompletedProcess[str]:
        """Run a subcommand, such as `plugin validate`. It has no key with which to call the API."""
        command = [str(self.program), *map(str, args)]
        return process.run(command, self.env, self.project, stdin, timeout, sealed=self.sealed)

    def version(self) -> str:
        done = self.cli("--version", timeout=30)
        found = re.match(r"(\d+\.\d+\.\d+)\S* \(Claude Code\)", done.stdout)
        if not found:
            raise UserError(
                "does not answer as Claude Code.",
                where=str(self.program),
                detail=done.stderr[-500:],
                fix="Name the claude program itself, or let --host VERSION install one.",
            )
        return found[1]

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
        """Run one session in print mode. Each prompt is sent when the turn before it has ended.

        `options` has the option values of `plugins`, by plugin name. The messages of `preamble`
        are sent before the first prompt. `patience` seconds of silence raise TimeoutError.
        """
        settings_file = self._write_settings(settings or {}, options or {})
        log_file = settings_file.with_suffix(".log")
        command = [str(self.program), *_PRINT_MODE]
        command += ["--permission-mode", mode, "--settings", str(settings_file)]
        for plugin in plugins:
            command += ["--plugin-dir", str(plugin)]
        command += args
        if keeps_log:
            command += ["--debug-file", str(log_file)]
        if allow:
            command += ["--allowedTools", ",".join(allow)]
        if isinstance(prompts, str):
            prompts = [prompts]

        def environment(port: int) -> dict[str, str]:
            # These come last, so that `env` cannot send the key to the real API.
            api = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "ANTHROPIC_API_KEY": "scripted"}
            return {**self.env, **(env or {}), **api}

        model = ScriptedModel(script)
        try:
            with (
                tempfile.TemporaryFile() as stderr,
                process.started(command, environment, self.project, stderr, sealed=self.sealed) as (child, socket),
                serving(model, socket),
            ):
                for message in preamble:
                    process.send_json(child, message)
                events, turns = _record(_converse(child, iter(prompts), listener, patience), model)
                run = Run(
                    status=child.wait(),
                    events=events,
                    requests=model.requests,
                    turns=turns,
                    exchanges=list(model.exchanges.values()),
                    stderr=process.read_back(stderr),
                    log=_read_log(log_file),
                )
        finally:
            settings_file.unlink()
            log_file.unlink(missing_ok=True)
        if model.error:
            raise model.error
        return run

    def _write_settings(self, settings: Json, options: Mapping[str, Json]) -> Path:
        """Write the settings to a new file. As an argument, they would show secrets to `ps`."""
        if options:
            configs = {f"{name}@inline": {"options": values} for name, values in options.items()}
            settings = {"pluginConfigs": configs} | settings
        descriptor, path = tempfile.mkstemp(".json", dir=self.root)
        with open(descriptor, "w") as file:
            json.dump(settings, file)
        return Path(path)


def _converse(
    child: process.Process, prompts: Iterator[str], listener: Listener | None, patience: float
) -> Iterator[Json]:
    """Send the prompts and the listener's replies to the host, and yield its events."""
    assert child.stdout
    _send_next_prompt(child, prompts)
    with process.Watchdog(child, "Claude Code", patience) as watchdog:
        for event in process.parse_json_lines(child.stdout):
            watchdog.reset()
            yield event
            reply = listener(event) if listener else None
            if reply:
                process.send_json(child, reply)
            if event.get("type") == "result":
                _send_next_prompt(child, prompts)


def _send_next_prompt(child: process.Process, prompts: Iterator[str]) -> None:
    """After the last prompt, close the host's input, which ends the session."""
    assert child.stdin
    prompt = next(prompts, None)
    if prompt is None:
        with contextlib.suppress(BrokenPipeError):
            child.stdin.close()
    else:
        process.send_json(child, {"type": "user", "message": {"role": "user", "content": prompt}})


def _record(stream: Iterable[Json], model: ScriptedModel) -> tuple[list[Json], list[Turn]]:
    """Collect the events as they come, and divide them and the model's requests into turns."""
    events, turns = [], []
    first_event = first_request = 0
    for event in stream:
        events.append(event)
        if event.get("type") == "result":
            turns.append(Turn(events[first_event:], model.requests[first_request:]))
            first_event, first_request = len(events), len(model.requests)
    return events, turns


def _read_log(path: Path) -> str:
    if not path.exists():
        return ""
    return path.read_text(encoding="utf-8", errors="replace")
