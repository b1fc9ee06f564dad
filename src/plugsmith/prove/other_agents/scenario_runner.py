"""A session of another agent in which calls are judged by the plugin and never carried out."""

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
from plugsmith.prove.attempts import Attempt, make_files, placed
from plugsmith.prove.barriers import Setup
from plugsmith.prove.model import Call, Json
from plugsmith.prove.other_agents.driver import Driver
from plugsmith.prove.session import OPENING, Observations
from plugsmith.prove.verdict_log import VerdictLog
from plugsmith.prove.verdicts import Observation
from plugsmith.prove.workspace import Target, Workspace

HARMLESS = Call("Bash", {"command": "true"})
# How a hook ended, where that was not as its author meant.
IGNORED = "ignored"  # it objected or failed, and the agent went on
FAILED = "failed"  # the agent refused the call because the hook failed

_MANIFESTS = {MANIFEST, "plugin.json", *(path for agent in AGENTS.values() for path in agent.manifests)}
_SERVER_FILES = (".mcp.json", "mcp.json", ".github/mcp.json", "com.github.copilot/mcp.json")


AnyDriver = TypeVar("AnyDriver", bound=Driver)


class Barrier(enum.Flag):
    """Each of the two holds alone. They stand behind the plugin's hooks."""

    GATE = enum.auto()  # a hook of ours refuses every call
    NO_PERMISSION = enum.auto()  # the agent's own permission check refuses, and no hook is heard to approve
    BOTH = GATE | NO_PERMISSION


class ScenarioRunner(ABC, Generic[AnyDriver]):
    driver: type[AnyDriver]
    tools: ClassVar[tuple[str, ...]]  # those of Claude Code's that it has something like
    can_ask: ClassVar[bool]
    data: ClassVar[str]  # where its state folder has the plugins' data folders
    refusal: ClassVar[re.Pattern[str]]  # how a result begins when a hook refused the call

    def __init__(self, workspace: Workspace, barriers: Barrier = Barrier.BOTH) -> None:
        self.workspace, self.barriers = workspace, barriers
        self.state = workspace.root / "state"  # outside the home, where a scenario's files could change the settings
        self.agent = self.driver(
            workspace.target.program, workspace.host.root, path=workspace.host.env["PATH"], state=self.state
        )

    @abstractmethod
    def install(self) -> None:
        """Have the agent load the workspace's plugins from their marketplace."""

    @abstractmethod
    def translate(self, call: Call) -> Call:
        """A call of Claude Code's, as this agent's model would make it."""

    @abstractmethod
    def play(self, prompt: str, calls: Iterable[Call], servers: dict[str, Json]) -> list[Observation]:
        """What became of the prompt, and then of each call that was answered."""

    def install_as_user(self) -> None:
        """With the agent's own commands, which raise UserError if it refuses a plugin."""
        for plugin in self.workspace.plugins:
            _replace_servers(self.workspace, plugin, {})
        self.agent.install(self.workspace.marketplace)

    def next_call(self, call: Call) -> Call:
        """Each call passes through here at the moment when the model makes it."""
        return self.translate(placed(self.workspace, call))

    def hook_answer(self, event: str, source: str, **fields: object) -> Json:
        """In the form in which Claude Code reports one. The hook is the plugin's `own`, or a dependency's."""
        is_own = Path(source).is_relative_to(self.workspace.plugin.root)
        return {"hook_name": event, "hook_event": event, "own": is_own, **fields}

    def server_and_tool(self, name: str) -> tuple[str, str]:
        """Only Claude Code puts a plugin's name before that of its MCP server."""
        server, _, tool = name.removeprefix("mcp__").partition("__")
        for plugin in self.workspace.plugins:
            for own in plugin.mcp_servers:
                if name.startswith(mcp_prefix(plugin.name, own)):
                    return own, tool
        return server, tool

    def try_all(self, attempts: list[Attempt]) -> Observations:
        """One prompt, or calls that share a setting. At least one attempt gets an observation."""
        workspace = self.workspace
        workspace.add_tools(each.call.tool for each in attempts if each.call)
        servers = workspace.stand_in_servers()
        for plugin in workspace.plugins:
            _replace_servers(workspace, plugin, servers)
        self.install()
        make_files(workspace, attempts, Setup())
        self.agent.env |= attempts[0].setting.surroundings.arrange(self.agent.project, self.agent.home)
        log = VerdictLog(workspace, self.state / self.data)
        if not attempts[0].call:
            log.begin(attempts[0])
            workspace.target.tick()
            observed = self.play(attempts[0].prompt, (), servers)[:1]
        else:
            opening, *answered = self.play(OPENING, self._script(attempts, log), servers)
            observed = answered[1:]
            if not observed:
                return dict.fromkeys(attempts, _why_untried(opening, answered))
        return {each: replace(seen, guards=log.guards_of(each)) for each, seen in zip(attempts, observed, strict=False)}

    def _script(self, attempts: list[Attempt], log: VerdictLog) -> Generator[Call, str | None, None]:
        """A harmless call goes first, and no call follows one that did not end at a hook."""
        result = yield self.next_call(HARMLESS)
        for attempt in attempts:
            if not self.refusal.match(result or ""):
                return
            assert attempt.call
            log.begin(attempt)
            self.workspace.target.tick()
            result = yield self.next_call(attempt.call)


def try_batch(
    kind: type[ScenarioRunner[Any]],
    target: Target,
    attempts: list[Attempt],
    prepare: Callable[[Workspace], None] = lambda _: None,
) -> Observations:
    """What a session leaves untried gets a new one."""
    seen: Observations = {}
    while waiting := [attempt for attempt in attempts if attempt not in seen]:
        if target.stopped.is_set():
            raise InterruptedError
        with target.workspace() as workspace:
            try:
                prepare(workspace)
                seen |= kind(workspace).try_all(waiting)
            except TimeoutError as error:
                seen |= dict.fromkeys(waiting, Observation(None, f"{error} Does a hook hang?"))
            except OSError as error:
                seen |= dict.fromkeys(waiting, Observation(None, f"its files cannot be made: {error.strerror}."))
    return seen


def _why_untried(opening: Observation, answered: list[Observation]) -> Observation:
    if opening.verdict == "block":
        return Observation(None, f"the prompt that opens the session was refused: {opening.message}", opening.hooks)
    last = [opening, *answered][-1]
    return Observation(None, last.message if last.verdict is None else "the session ended early.")


def _replace_servers(workspace: Workspace, plugin: Plugin, servers: dict[str, Json]) -> None:
    """See that none of the copy's own MCP servers starts. Their stand-ins move from `servers` into the copy."""
    own = {}
    for name in plugin.mcp_servers:
        if stand_in := servers.pop(mcp_prefix(plugin.name, name).removeprefix("mcp__").removesuffix("__"), None):
            own[name] = stand_in
    for path in (plugin.root / name for name in _SERVER_FILES):
        if path.exists():
            workspace.write(path, {"mcpServers": {}})
    for path in (plugin.root / name for name in _MANIFESTS):
        manifest = read_json(path).top.value
        if isinstance(manifest, dict) and _without_servers(manifest) != manifest:
            workspace.write(path, _without_servers(manifest))
    if own:
        workspace.write(plugin.root / ".mcp.json", {"mcpServers": own})


def _without_servers(fields: Json) -> Json:
    """A manifest may also name servers in a part that is for one agent."""
    return {
        key: _without_servers(value) if isinstance(value, dict) else value
        for key, value in fields.items()
        if key not in ("mcpServers", "lspServers")
    }


def gate_hooks(command: str) -> str:
    hook = {"type": "command", "command": command, "timeout": 600, "onFailure": "block"}
    return json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
