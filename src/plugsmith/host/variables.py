"""Where the host replaces `${...}`, and which environment variables it sets."""

from typing import Literal

Tier = Literal["hook-shell", "hook-exec", "frontmatter-hook", "skill", "agent", "mcp"]

_EVERYWHERE: frozenset[Tier] = frozenset({"hook-shell", "hook-exec", "frontmatter-hook", "skill", "agent", "mcp"})

# The tiers in which `${NAME}` has a value.
VARIABLES: dict[str, frozenset[Tier]] = {
    "CLAUDE_PLUGIN_ROOT": _EVERYWHERE,
    "CLAUDE_PROJECT_DIR": _EVERYWHERE,
    "CLAUDE_PLUGIN_DATA": _EVERYWHERE - {"frontmatter-hook"},
    "CLAUDE_SKILL_DIR": frozenset({"skill"}),
    "CLAUDE_SESSION_ID": frozenset({"skill"}),
}

# The tiers in which `${user_config.KEY}` has a value.
OPTION_TIERS: frozenset[Tier] = frozenset({"hook-exec", "skill", "agent", "mcp"})
SECRET_TIERS: frozenset[Tier] = frozenset({"hook-exec", "mcp"})
