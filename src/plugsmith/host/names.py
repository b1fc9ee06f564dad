"""The names of plugins, options and marketplaces that the host refuses."""

import re

RESERVED_PLUGIN_PREFIXES = ("claude-", "anthropic-", "cc-plugin-")
OPTION_KEY = r"[A-Za-z_][A-Za-z0-9_]*"

# Only Anthropic's own repositories may be added under these names.
RESERVED_MARKETPLACES = (
    "agent-skills",
    "anthropic-agent-skills",
    "anthropic-marketplace",
    "anthropic-plugins",
    "claude-code-marketplace",
    "claude-code-plugins",
    "claude-community",
    "claude-for-financial-services",
    "claude-for-legal",
    "claude-plugins-community",
    "claude-plugins-official",
    "claude-tag-plugins",
    "financial-services-plugins",
    "first-party-plugins",
    "healthcare",
    "knowledge-work-plugins",
    "life-sciences",
    # The host's own words for plugins that come from no marketplace.
    "builtin",
    "inline",
    "skills-dir",
    "synced",
)
_OFFICIAL_LOOKING = re.compile(
    r"""
    official \W* (anthropic|claude)
    | (anthropic|claude) \W* official
    | ^(anthropic|claude) \W* (marketplace|plugins)
    """,
    re.VERBOSE,
)


def is_reserved_marketplace(name: str) -> bool:
    name = name.lower()
    return name in RESERVED_MARKETPLACES or bool(_OFFICIAL_LOOKING.search(name))
