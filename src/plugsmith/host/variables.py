"""Where the host replaces `${...}`, and which environment variables it sets.

Both depend on the kind of place in which the text stands, which we call its tier.
`TIER_NAMES` says what each tier is.
"""

from typing import Literal, get_args

from plugsmith.runtime import plugin

Tier = Literal["hook-shell", "hook-exec", "frontmatter-hook", "skill", "agent", "mcp"]

_EVERYWHERE: frozenset[Tier] = frozenset(get_args(Tier))

# The tiers in which `${NAME}` has a value.
VARIABLES: dict[str, frozenset[Tier]] = {
    "CLAUDE_PLUGIN_ROOT": _EVERYWHERE,
    "CLAUDE_PROJECT_DIR": _EVERYWHERE,
    "CLAUDE_PLUGIN_DATA": _EVERYWHERE - {"frontmatter-hook"},
    "CLAUDE_SKILL_DIR": frozenset({"skill"}),
    "CLAUDE_SESSION_ID": frozenset({"skill"}),
}

# The tiers in which `${user_config.KEY}` has a value, for a plain option and for a secret.
OPTION_TIERS: frozenset[Tier] = frozenset({"hook-exec", "skill", "agent", "mcp"})
SECRET_TIERS: frozenset[Tier] = frozenset({"hook-exec", "mcp"})

OPTION_PREFIX = plugin.OPTION_PREFIX

_PLUGIN_HOOKS: frozenset[Tier] = frozenset({"hook-shell", "hook-exec"})

# The tiers whose programs find the variable in their environment.
# For a skill or an agent, those are the programs that the Bash tool starts.
ENVIRONMENT: dict[str, frozenset[Tier]] = {
    "CLAUDE_PLUGIN_ROOT": _EVERYWHERE - {"skill", "agent"},
    "CLAUDE_PROJECT_DIR": _EVERYWHERE - {"skill", "agent"},
    "CLAUDE_PLUGIN_DATA": _PLUGIN_HOOKS | {"mcp"},
    "CLAUDE_SKILL_DIR": frozenset(),
    "CLAUDE_SESSION_ID": frozenset(),
    OPTION_PREFIX: _PLUGIN_HOOKS,
}

TIER_NAMES: dict[Tier, str] = {
    "hook-shell": "a hook's shell command",
    "hook-exec": "a hook with args",
    "frontmatter-hook": "a frontmatter hook",
    "skill": "a skill",
    "agent": "an agent",
    "mcp": "an MCP server",
}


def option_variable(key: str) -> str:
    return OPTION_PREFIX + key.upper()


def in_environment(name: str, tier: Tier) -> bool:
    if name.startswith(OPTION_PREFIX):
        return tier in ENVIRONMENT[OPTION_PREFIX]
    return tier in ENVIRONMENT[name]
