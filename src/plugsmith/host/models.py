"""The words that the host takes for `model`, `effort`, `color` and `agent` in frontmatter."""

# Any other word goes to the API as it stands.
MODEL_ALIASES = ("inherit", "haiku", "sonnet", "opus", "fable", "best", "opusplan")
EFFORTS = ("low", "medium", "high", "xhigh", "max")
COLORS = ("red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan")
BUILT_IN_AGENTS = ("general-purpose", "Explore", "Plan")
# The last two exist as well, but a skill has little use for them.
HOST_AGENTS = (*BUILT_IN_AGENTS, "claude", "statusline-setup")
