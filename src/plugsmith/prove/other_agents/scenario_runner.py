"""Puts attempts before the plugin's hooks on another agent, without carrying any of them out.

Each agent has a subclass of `ScenarioRunner`. It restates Claude Code's calls for that agent, sets
up the barriers, and reads the verdicts. The agent's driver runs the program and the scripted model.
"""

import enum
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from plugsmith.host.other_agents import AGENTS
from plugsmith.host.plugin import MANIFEST, Plugin
from plugsmith.host.source import read_json
from plugsmith.host.tools import mcp_prefix
from plugsmith.prove.attempts import Attempt, make_files, resolve_call
from plugsmith.prove.model import Call, Json
from plugsmith.prove.other_agents.driver import Driver
from plugsmith.prove.session_config import OPENING
from plugsmith.prove.verdict_log import VerdictLog
from plugsmith.prove.verdicts import Observation, Observations, opening_was_refused
from plugsmith.prove.workspace import Workspace

# Two values of `outcome` in a hook's answer.
IGNORED = "ignored"  # the hook objected or failed, and the agent went on
FAILED = "failed"  # the agent refused the call because the hook failed

_HARMLESS_CALL = Call("Bash", {"command": "true"})
_MANIFESTS = {MANIFEST, "plugin.json"}.union(*(agent.manifests for agent in AGENTS.values()))
_SERVER_FILES = (".mcp.json", "mcp.json", ".github/mcp.json", "com.github.copilot/mcp.json")

AnyDriver = TypeVar("AnyDriver", bound=Driver)


class Barrier(enum.Flag):
    """What stops a call that the plugin's hooks allow. Either is enough alone."""

    GATE = enum.auto()  # a hook of ours refuses every call
    NO_PERMISSION = enum.auto()  # the agent's permission check refuses, and no hook can approve
    BOTH = GATE | NO_PERMISSION


class ScenarioRunner(ABC, Generic[AnyDriver]):
    driver: type[AnyDriver]
    tools: ClassVar[tuple[str, ...]]  # the tools of Claude Code that the agent has a match for
    can_ask: ClassVar[bool]
    data_folder: ClassVar[str]  # where in its state folder the plugins keep their data
    refusal: ClassVar[re.Pattern[str]]  # how a result begins when a hook refused the call

    def __init__(self, workspace: Workspace, barriers: Barrier = Barrier.BOTH) -> None:
        self.workspace = workspace
        self.barriers = barriers
        # This lies outside the home, where a scenario's files could change the settings.
        self.state = workspace.root / "state"
        host = workspace.host
        self.agent = self.driver(host.program, host.root, path=host.env["PATH"], state=self.state)

    @abstractmethod
    def install(self) -> None:
        """Make the agent load the workspace's plugins from their marketplace."""

    @abstractmethod
    def translate(self, call: Call) -> Call:
        """Return a call of Claude Code's as this agent's model would make it."""

    @abstractmethod
    def run(self, prompt: str, calls: Iterable[Call], servers: dict[str, Json]) -> list[Observation]:
        """Run one session. Return what became of the prompt, and then of each call."""

    @classmethod
    def try_session(
        cls,
        workspace: Workspace,
        attempts: list[Attempt],
        prepare: Callable[[Workspace], None] = lambda _: None,
    ) -> Observations:
        """Try one prompt, or calls with the same setup. At least one gets an observation."""
        workspace.target.raise_if_stopped()
        try:
            prepare(workspace)
            return cls(workspace)._try_attempts(attempts)
        except TimeoutError:  # an OSError too, which the caller reports
            raise
        except OSError as error:
            untried = Observation(None, f"its files cannot be made: {error.strerror}.")
            return dict.fromkeys(attempts, untried)

    def install_as_user(self) -> None:
        """Install with the agent's own commands. Raise UserError if it refuses a plugin."""
        for plugin in self.workspace.plugins:
            _replace_servers(self.workspace, plugin, {})
        self.agent.install(self.workspace.marketplace)

    def next_call(self, call: Call) -> Call:
        """Return what the model sends for this call. It is asked at the moment of sending."""
        return self.translate(resolve_call(self.workspace, call))

    def hook_answer(self, event: str, source: str, **fields: object) -> Json:
        """Describe how a hook ended, as Claude Code would. `own` is false for a dependency's hook."""
        is_own = Path(source).is_relative_to(self.workspace.plugin.root)
        return {"hook_name": event, "hook_event": event, "own": is_own, **fields}

    def server_and_tool(self, name: str) -> tuple[str, str]:
        """Split an MCP tool's name. Only Claude Code puts the plugin's name before the server's."""
        server, _, tool = name.removeprefix("mcp__").partition("__")
        for plugin in self.workspace.plugins:
            for own_server in plugin.mcp_servers:
                if name.startswith(mcp_prefix(plugin.name, own_server)):
                    return own_server, tool
        return server, tool

    def _try_attempts(self, attempts: list[Attempt]) -> Observations:
        workspace = self.workspace
        first = attempts[0]
        workspace.add_tools(attempt.call.tool for attempt in attempts if attempt.call)
        servers = workspace.stand_in_servers()
        for plugin in workspace.plugins:
            _replace_servers(workspace, plugin, servers)
        self.install()
        make_files(workspace, attempts)
        self.agent.env |= first.setup.surroundings.arrange(self.agent.project, self.agent.home)
        log = VerdictLog(self.state / self.data_folder)
        if first.call:
            opening, *of_calls = self.run(OPENING, self._script(attempts, log), servers)
            observations = of_calls[1:]  # the first call is our harmless one
            if not observations:
                return dict.fromkeys(attempts, _why_untried(opening, of_calls))
        else:
            log.begin(first)
            workspace.target.tick()
            observations = self.run(first.prompt, (), servers)[:1]
        return {
            attempt: replace(observed, guards=log.guards_of(attempt))
            for attempt, observed in zip(attempts, observations, strict=False)
        }

    def _script(self, attempts: list[Attempt], log: VerdictLog) -> Generator[Call, str | None, None]:
        """Make a harmless call first, and stop as soon as a call was not refused by a hook."""
        result = yield self.next_call(_HARMLESS_CALL)
        for attempt in attempts:
            if not self.refusal.match(result or ""):
                return
            assert attempt.call
            log.begin(attempt)
            self.workspace.target.tick()
            result = yield self.next_call(attempt.call)


RunnerClass = type[ScenarioRunner[Any]]


def _why_untried(opening: Observation, of_calls: list[Observation]) -> Observation:
    if opening.verdict == "block":
        return opening_was_refused(opening)
    last = [opening, *of_calls][-1]
    if last.verdict is None:
        return Observation(None, last.message)
    return Observation(None, "the session ended early.")


def _replace_servers(workspace: Workspace, plugin: Plugin, servers: dict[str, Json]) -> None:
    """Take the real MCP servers out of a copy, and move their stand-ins from `servers` into it."""
    stand_ins = {}
    for name in plugin.mcp_servers:
        long_name = mcp_prefix(plugin.name, name).removeprefix("mcp__").removesuffix("__")
        if long_name in servers:
            stand_ins[name] = servers.pop(long_name)
    for file in _SERVER_FILES:
        if (plugin.root / file).exists():
            workspace.write(plugin.root / file, {"mcpServers": {}})
    for file in _MANIFESTS:
        manifest = read_json(plugin.root / file).top.value
        if isinstance(manifest, dict) and _without_servers(manifest) != manifest:
            workspace.write(plugin.root / file, _without_servers(manifest))
    if stand_ins:
        workspace.write(plugin.root / ".mcp.json", {"mcpServers": stand_ins})


def _without_servers(fields: Json) -> Json:
    """Remove servers at every depth, since a manifest may have a section for each agent."""
    kept = {}
    for key, value in fields.items():
        if key not in ("mcpServers", "lspServers"):
            kept[key] = _without_servers(value) if isinstance(value, dict) else value
    return kept


def gate_hooks(command: str) -> str:
    """Return a hooks.json that runs this command before every call."""
    hook = {"type": "command", "command": command, "timeout": 600, "onFailure": "block"}
    return json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
