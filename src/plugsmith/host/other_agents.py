"""The other agents that load a Claude Code plugin: which files they read, and what they cannot do.

This was measured on Codex 0.177.4 and Copilot CLI 1.0.102. Each has a module in runtime/hosts/.
"""

from dataclasses import dataclass

from plugsmith.runtime.hosts import codex, copilot


@dataclass(frozen=True)
class OtherAgent:
    name: str
    title: str
    disable: str  # the command that switches the plugin `{}` off
    manifests: tuple[str, ...]  # it reads the first that exists in place of Claude Code's
    takes_hooks_list: bool  # the manifest's `hooks` may name several files
    hooks_file: str  # the file that plugsmith writes for it
    events: tuple[str, ...]  # the events at which a hook gets Claude Code's fields
    handler_types: tuple[str, ...]
    tools: dict[str, str]  # its name for a tool of Claude Code's, where that differs
    mcp_tools: str  # a regular expression for the names of all MCP tools
    guards_prompts: bool
    shows_stderr: bool  # whether it shows the standard error of a hook that blocks
    most_seconds: dict[str, int]  # by event, the longest timeout that it takes without a warning

    @property
    def manifest(self) -> str:
        return self.manifests[0]

    @property
    def cannot(self) -> dict[str, str]:
        """Its rows of `LIMITS`, by topic."""
        return {topic: text for topic, (agents, text) in LIMITS.items() if self.name in agents}


_COMMON_EVENTS = (
    "PreToolUse",
    "PostToolUse",
    "UserPromptSubmit",
    "SessionStart",
    "SessionEnd",
    "Stop",
    "SubagentStop",
)

CODEX = OtherAgent(
    name="codex",
    title=codex.TITLE,
    disable=codex.DISABLE,
    manifests=(".codex-plugin/plugin.json",),
    takes_hooks_list=True,
    hooks_file="hooks/codex.json",
    events=(
        *_COMMON_EVENTS,
        "PermissionRequest",
        "SubagentStart",
        "PreCompact",
        "PostCompact",
        "Interrupt",
    ),
    handler_types=("command",),
    tools={
        "Write": "apply_patch",
        "Edit": "apply_patch",
        "Read": "view_image",
        "Agent": ".*spawn_agent",
    },
    mcp_tools="mcp__.+",
    # After an update, a hook that blocks on failure blocks until it is trusted again.
    # `codex exec` would then drop every prompt without a word.
    guards_prompts=False,
    shows_stderr=True,
    most_seconds={"SessionEnd": 3, "Interrupt": 3},
)
COPILOT = OtherAgent(
    name="copilot",
    title=copilot.TITLE,
    disable=copilot.DISABLE,
    manifests=(".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json"),
    takes_hooks_list=False,
    hooks_file="hooks/copilot.json",
    events=(*_COMMON_EVENTS, "PostToolUseFailure"),
    handler_types=("command", "http"),
    tools={"Skill": "skill", "Write": "Write|Edit"},  # a patch that adds a file is an Edit
    mcp_tools=".+-.+",
    guards_prompts=True,
    shows_stderr=False,
    most_seconds={},
)
AGENTS = {agent.name: agent for agent in (CODEX, COPILOT)}

# A plugin.json at the plugin's root with this in its `$schema` outranks both agents' own manifests.
AGENT_PLUGINS_SCHEMA = "agent-plugins"
# Codex then takes `hooks` only from this place in that file,
CODEX_EXTENSION = ("extensions", "com.openai")
# and Copilot reads only this hooks file.
COPILOT_EXTENSION_HOOKS = "com.github.copilot/hooks/hooks.json"

_BOTH = ("codex", "copilot")
# What an agent cannot do, by topic. docs/agents.md has the same table, and a test holds it to this one.
LIMITS: dict[str, tuple[tuple[str, ...], str]] = {
    "trust": (("codex",), "Hooks do nothing until they are trusted, and every update needs that again."),
    "ask": (("codex",), "A guard cannot ask, so it blocks instead and says why."),
    "running-shell": (("codex",), "No guard sees what the model types into a shell that is already running."),
    "running-output": (_BOTH, "Secrets may stay unmasked in the output of a command that goes on in the background."),
    "web": (("codex",), "No guard sees a web search, which runs at the provider."),
    "skill-guards": (("codex",), "Guards and detectors do not see the use of a skill."),
    "typed-skills": (("copilot",), "Guards and detectors see a skill only when the model loads it with its tool."),
    "timeout": (("copilot",), "A call goes ahead if the machine stalls until the agent gives up on the hook."),
    "override": (_BOTH, "A guard cannot be lifted with the allow command."),
    "secrets": (_BOTH, "There are no secrets. A hook that needs one fails, and a guard that needs one blocks."),
    "actions": (_BOTH, "Actions do not run."),
    "options": (_BOTH, "Options cannot be set. Hooks use their defaults, and skills and servers get no value."),
    "dependencies": (_BOTH, "The plugins that it depends on, such as the team's policy, must be installed by hand."),
    "skill-text": (_BOTH, "A skill's `!` commands and `${CLAUDE_PLUGIN_ROOT}` stay text."),
    "compaction": (_BOTH, "A hook cannot give instructions for a compaction."),
    "servers": (("codex",), "An MCP server that is a file of the plugin does not start."),
    "server-places": (_BOTH, "MCP servers load from one place only. Keep them all in `.mcp.json`."),
    "subagents": (("codex",), "The plugin's agents are not offered."),
    "own-fields": (_BOTH, "A hand-written hook gets the agent's own tool names and fields, and may miss its calls."),
    "hooks": (_BOTH, "A hook does not run if the agent lacks its event, or if it has `if`, `args` or `rewake`."),
}
