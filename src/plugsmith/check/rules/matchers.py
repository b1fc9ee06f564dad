"""The rules of plugin-check on matchers that never fire."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import replace_value
from plugsmith.check.handler import Handler
from plugsmith.check.keys import did_you_mean, same_word
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import MATCHES_TOOL, MATCHES_WORD
from plugsmith.host.matchers import read_matcher
from plugsmith.host.tools import FORMER_NAMES, RETIRED, TOOLS, mcp_prefix
from plugsmith.host.versions import OLDEST

TOPIC = "Matchers that never fire"

CONDITION = r"(?s)[*-]*\w[\w*-]*(?:\(.*\))?"  # the form of an `if`: one permission rule
_NAMES = (*TOOLS, *FORMER_NAMES)
_IN_NO_NAME = r"""(?<!\?)[:=]|[ "'/]|\\\."""
_PERMISSION_RULE = re.compile(r"(\w{1,200})\((.*)\)", re.DOTALL)


def _on_tools(subject: Subject) -> list[Handler]:
    return [handler for handler in subject.handlers if handler.event in MATCHES_TOOL and handler.matcher]


def _words(handler: Handler) -> tuple[str, ...]:
    """What the matcher is tried against, where the host has a fixed set of it."""
    return _NAMES if handler.event in MATCHES_TOOL else PROTOCOLS[handler.event].words


def _alternatives(handler: Handler) -> list[str]:
    """Each is judged alone, so that one live name cannot hide a dead one."""
    if handler.parsed_matcher.names or not handler.parsed_matcher.is_understood:
        return list(handler.parsed_matcher.names)
    inner = re.sub(r"^\^?\((?:\?:)?([^()]*)\)\$?$", r"\1", handler.matcher)
    parts = [re.sub(r"^\^(\w+)\$$", r"\1", part) for part in re.split(r"\|(?![^()]*\))", inner)]
    return parts if all(part.count("(") == part.count(")") for part in parts) else [handler.matcher]


def _is_permission_rule(part: str) -> bool:
    found = _PERMISSION_RULE.fullmatch(part.strip())
    selects = read_matcher(part)
    return bool(found and found[1] in _NAMES and selects.is_understood and not any(map(selects.hits, TOOLS)))


@rule(
    "matcher-invalid",
    "error",
    title="A matcher is not a valid regular expression.",
    effect="The hook never fires, and `claude plugin validate` passes.",
    fix="Write tool names joined by |, or a JavaScript regular expression, where any text is .* and not *.",
)
def matcher_invalid(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.parsed_matcher.invalid and PROTOCOLS[handler.event].subject:
            yield Violation(handler.group["matcher"].span, f"{quote(handler.matcher)} is not a regular expression.")


@rule(
    "matcher-dead",
    "error",
    title="A matcher has the wrong letter case, is a permission rule, or names an MCP server alone.",
    effect="The hook never fires for it, and `claude plugin validate` passes.",
    fix="Name the tool alone and in its own letter case. For all tools of an MCP server, write mcp__SERVER__.*",
    repairs=True,
)
def matcher_dead(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        matcher, names = handler.group["matcher"], handler.parsed_matcher.names
        words = _words(handler)
        for part in _alternatives(handler) if words else ():
            proper = next((word for word in words if word.lower() == part.lower()), None)
            if proper and not handler.parsed_matcher.hits(proper):
                mended = "|".join(proper if name == part else name for name in names)
                repair = replace_value(matcher, mended) if names else None
                yield Violation(matcher.find(part), f"{quote(part)} is not `{proper}`.", f"Write {proper}.", repair)
            elif words is _NAMES and _is_permission_rule(part):
                fix = f'Match {part.partition("(")[0]} alone, and judge the call in the hook or with its "if".'
                yield Violation(matcher.find(part), f"{quote(part)} is a permission rule, not a tool's name.", fix)
            elif names and part.startswith("mcp__") and "__" not in part[5:].rstrip("_"):
                fix = f"Write {part.rstrip('_')}__.* for all of that server's tools."
                yield Violation(matcher.find(part), f"{quote(part)} is compared with whole tool names.", fix)


@rule(
    "matcher-unknown",
    "warning",
    title="A matcher names an unknown tool or source.",
    effect="The hook does not fire when its author means it to.",
    fix="Use a name that the host sends, such as Bash, Write or Skill.",
)
def matcher_unknown(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        words = _words(handler)
        if not words or handler.parsed_matcher.everything or handler.parsed_matcher.invalid:
            continue
        if "||" in handler.matcher and handler.parsed_matcher.regex and handler.parsed_matcher.hits(""):
            what = "In a regular expression `||` matches everything, so this hook fires every time."
            yield Violation(handler.group["matcher"].find("||"), what, "Join the names with one |: Edit|Write.")
            continue
        harmless = RETIRED if any(map(handler.parsed_matcher.hits, words)) else ()
        dead = []
        for part in (parts := _alternatives(handler)):
            selects = read_matcher(part)
            may_be_mcp = "__" in part or "mcp" in part or (selects.regex and not re.match(r"\^?[A-Z]", part))
            may_be_mcp = may_be_mcp and not re.search(_IN_NO_NAME, part)
            if may_be_mcp or part in harmless or part.lower() in map(str.lower, words) or _is_permission_rule(part):
                continue
            # Inside a regular expression, a plain word matches any name that holds it.
            loose = handler.parsed_matcher.regex and any(
                part in word and handler.parsed_matcher.hits(word) for word in words
            )
            if selects.is_understood and not loose and not any(map(selects.hits, words)):
                dead.append(part)
        severity = _severity_of_dead(subject, handler) if dead == parts else "warning"
        for part in dead:
            what = f"{quote(part)} matches nothing at {handler.event}."
            yield Violation(handler.group["matcher"].find(part), what, _remedy(handler, part), severity=severity)


def _remedy(handler: Handler, dead: str) -> str:
    if handler.event in MATCHES_TOOL:
        if "==" in dead:
            return 'A matcher is no expression. Name the tool alone, and test the call in the hook or with its "if".'
        return did_you_mean(dead, _NAMES)
    fix = f"{handler.event} has {', '.join(_words(handler))}."
    owner = next((event for event, protocol in PROTOCOLS.items() if dead in protocol.words), None)
    return f"{fix} {quote(dead)} belongs to {owner}." if owner else fix


def _severity_of_dead(subject: Subject, handler: Handler) -> Severity:
    """Some host may have a tool that we do not know, but none is named like an expression or a path."""
    if handler.event in MATCHES_WORD or re.search(_IN_NO_NAME, handler.matcher):
        return "error"
    return subject.severity_if_dead(handler)


@rule(
    "matcher-separator",
    "warning",
    title="A matcher separates its names with commas or spaces.",
    effect="Old hosts read it as a regular expression that matches no tool.",
    fix="Join the names with | and no spaces.",
    hosts=(OLDEST,),
    repairs=True,
)
def matcher_separator(subject: Subject) -> Iterator[Violation]:
    for handler in _on_tools(subject):
        if (names := handler.parsed_matcher.names) and re.search("[, ]", handler.matcher) and " " not in "".join(names):
            matcher = handler.group["matcher"]
            repair = replace_value(matcher, "|".join(names))
            yield Violation(matcher.span, "The matcher holds a comma or a space.", repair=repair)


@rule(
    "matcher-mcp-unscoped",
    "warning",
    title="A matcher names the plugin's own MCP server without the plugin.",
    effect="The tools of a plugin's own server carry the plugin's name, so the hook does not fire for them.",
    fix="Write mcp__plugin_PLUGIN_SERVER__TOOL.",
)
def matcher_mcp_unscoped(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for handler in _on_tools(subject):
        for server in re.findall(r"mcp__([\w-]{1,100}?)(?:__|\.[*+])", handler.matcher):
            if server in plugin.mcp_servers and f"_{server}" not in handler.matcher.replace(f"mcp__{server}", ""):
                what = f"{quote(server)} is this plugin's own server."
                fix = f"Start the tool's name with {mcp_prefix(plugin.name, server)}"
                yield Violation(
                    handler.group["matcher"].find(f"mcp__{server}"),
                    what,
                    fix,
                    severity=subject.severity_if_dead(handler),
                )


@rule(
    "matcher-ignored",
    "warning",
    title="A matcher is set on an event that has none.",
    effect="The hook fires every time.",
    fix="Remove the matcher, and test the input in the hook.",
)
def matcher_ignored(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if not PROTOCOLS[handler.event].subject and handler.matcher not in ("", "*", ".*"):
            yield Violation(handler.group["matcher"].span, f"{handler.event} has no matcher.")


@rule(
    "condition-dead",
    "error",
    title="An `if` can never be true.",
    effect="The hook never fires.",
    fix='Give "if" one permission rule for a tool that the matcher covers, or test the input in the hook.',
)
def condition_dead(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        condition = handler.entry["if"]
        tool = condition.text.partition("(")[0]
        if not condition.text:
            continue
        if handler.event not in MATCHES_TOOL:
            yield Violation(condition.span, f"`if` tests a tool call, and {handler.event} has none.")
        elif re.search(rf"\)\s{{0,9}}(?:\|\|?|&&|,|(?i:or|and))?\s{{0,9}}(?:{'|'.join(_NAMES)})\(", condition.text):
            yield Violation(condition.span, "`if` takes one permission rule, not several.", "Write one hook for each.")
        elif not re.fullmatch(CONDITION, condition.text.strip()):
            yield Violation(condition.span, f"{quote(condition.text)} is not one permission rule, such as Bash(git *).")
        elif tool == "Bash" and re.search(r"\(\^|\* ?\|\|? ?\w|\(\{\w+,", condition.text):
            yield Violation(condition.span, "A permission rule has no wildcard but `*`.", "Write one hook for each.")
        elif condition.text.startswith("Skill(") and condition.text != "Skill(*)":
            yield Violation(condition.span, "`if` cannot tell skills apart.", "Test `tool_input.skill` in the hook.")
        elif tool not in _NAMES and (proper := same_word(tool, _NAMES)):
            yield Violation(condition.span, f"{quote(tool)} is not `{proper}`.", f"Write {proper}.")
        elif (
            tool in ("Bash", "WebFetch")
            and handler.parsed_matcher.names
            and not {tool, "Monitor"} & set(handler.parsed_matcher.names)
        ):
            yield Violation(condition.span, f"`if` is about {tool}, which the matcher leaves out.")
