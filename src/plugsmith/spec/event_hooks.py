"""Checks the `matcher` and the `if` of a hook that names one of Claude Code's own events."""

import re
from collections.abc import Sequence

from plugsmith.errors import suggest
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import MATCHES_TOOL, TOOL_EVENTS
from plugsmith.host.matchers import read_matcher
from plugsmith.host.tools import TOOLS
from plugsmith.spec.base import Problem, problems_at
from plugsmith.spec.spellings.tools import read_tool_pattern

# At these events the matcher is tried against the name of a skill or an agent.
_MATCHES_A_PART = ("UserPromptExpansion", "SubagentStart", "SubagentStop")


def host_matcher(event: str, text: str) -> str:
    """A hook's `matcher` in a form that every build reads alike. Empty text matches everything.

    At the event of a tool, the result is a regular expression for the tool's whole name.
    """
    with problems_at("matcher"):
        if not PROTOCOLS[event].subject:
            fix = "Remove it, and let the program look at its input."
            raise Problem(f"{event} has no matcher, so the hook would always fire.", fix)
        matcher = read_matcher(text)
        if matcher.everything:
            return ""
        if event in MATCHES_TOOL:
            return read_tool_pattern(text)
        _refuse_dead_matcher(event, text)
    if event in _MATCHES_A_PART and re.fullmatch(r"[\w|, :-]+", text):
        names = "|".join(re.findall(r"[\w:-]+(?: [\w:-]+)*", text))
        return f"(?:^|:)(?:{names})$"  # a plugin's skill or agent is reported as plugin:name
    return "|".join(matcher.names) or text


def _refuse_dead_matcher(event: str, text: str) -> None:
    matcher = read_matcher(text)
    if matcher.invalid:
        fix = "Write names joined by |. Any text is .*"
        raise Problem(f"{text} is not a regular expression.", fix)
    words = PROTOCOLS[event].words
    if words:
        refuse_unknown_words(matcher.names, words, "matcher")
        if not any(map(matcher.hits, words)):
            raise Problem(f"{text} matches nothing at {event}.", f"Use: {', '.join(words)}.")


def refuse_unknown_words(given: Sequence[str], known: Sequence[str], key: str) -> None:
    for word in given:
        if word not in known:
            raise Problem(f"Claude Code never reports {word} here.", suggest(word, known), key)


def check_conditions(event: str, conditions: list[str], tools: str) -> None:
    """Refuse an `if` rule that can never hold. `tools` is the pattern from the hook's matcher."""
    if conditions and event not in TOOL_EVENTS:
        raise Problem(
            f"with `if`, a hook never fires at {event}.",
            "Remove it; it is for the events of tools.",
            "if",
        )
    for condition in conditions:
        found = re.fullmatch(r"([\w-]+)(?:\(.+\))?", condition)
        if not found:
            raise Problem(
                f"{condition} is not a permission rule.",
                "Write one such as Bash(git commit *).",
                "if",
            )
        tool = found[1]
        if tool not in TOOLS and not tool.startswith("mcp__"):
            raise Problem(f"Claude Code has no tool {tool}.", suggest(tool, TOOLS), "if")
        if tools and not re.fullmatch(tools, tool):
            raise Problem(
                f"the matcher leaves out {tool}.",
                f"Add {tool} to it, or remove this rule.",
                "if",
            )
