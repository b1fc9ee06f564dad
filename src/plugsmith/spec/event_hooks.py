"""What a hook with `event:` may say, by the host's tables."""

import re

from plugsmith.errors import suggest
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import MATCHES_TOOL, TOOL_EVENTS
from plugsmith.host.matchers import read_matcher
from plugsmith.host.tools import TOOLS
from plugsmith.spec.base import Problem
from plugsmith.spec.spellings.tools import read_tool_pattern


def host_matcher(event: str, text: str) -> str:
    """At a tool's event, a pattern for the whole name. Elsewhere, the matcher in the form that every host reads."""
    protocol = PROTOCOLS[event]
    if not protocol.subject:
        fix = "Remove it, and let the program look at its input."
        raise Problem(f"{event} has no matcher, so the hook would always fire.", fix, "matcher")
    matcher = read_matcher(text)
    if matcher.everything:
        return ""
    if event in MATCHES_TOOL:
        try:
            return read_tool_pattern(text)
        except Problem as problem:
            raise Problem(problem.what, problem.fix, "matcher") from None
    if matcher.invalid:
        raise Problem(f"{text} is not a regular expression.", "Write names joined by |. Any text is .*", "matcher")
    if protocol.words:
        refuse_unknown_words(matcher.names, protocol.words, "matcher")
        if not any(map(matcher.hits, protocol.words)):
            raise Problem(f"{text} matches nothing at {event}.", f"Use: {', '.join(protocol.words)}.", "matcher")
    if event in ("UserPromptExpansion", "SubagentStart", "SubagentStop") and re.fullmatch(r"[\w|, :-]+", text):
        names = "|".join(re.findall(r"[\w:-]+(?: [\w:-]+)*", text))
        return f"(?:^|:)(?:{names})$"  # a plugin's skill or agent is reported as plugin:name
    return "|".join(matcher.names) or text


def refuse_unknown_words(given: tuple[str, ...] | list[str], known: tuple[str, ...], key: str) -> None:
    for word in given:
        if word not in known:
            raise Problem(f"Claude Code never reports {word} here.", suggest(word, known), key)


def check_conditions(event: str, conditions: list[str], tools: str) -> None:
    """`tools` is the matcher's pattern."""
    if conditions and event not in TOOL_EVENTS:
        raise Problem(f"with `if`, a hook never fires at {event}.", "Remove it; it is for the events of tools.", "if")
    for condition in conditions:
        found = re.fullmatch(r"([\w-]+)(?:\(.+\))?", condition)
        if not found:
            raise Problem(f"{condition} is not a permission rule.", "Write one such as Bash(git commit *).", "if")
        tool = found[1]
        if tool not in TOOLS and not tool.startswith("mcp__"):
            raise Problem(f"Claude Code has no tool {tool}.", suggest(tool, TOOLS), "if")
        if tools and not re.fullmatch(tools, tool):
            raise Problem(f"the matcher leaves out {tool}.", f"Add {tool} to it, or remove this rule.", "if")
