"""Rules on a `matcher` or an `if` that does not select what its author meant."""

import re
from collections.abc import Iterator

from plugsmith.check.edits import replace_value
from plugsmith.check.handler import Handler
from plugsmith.check.keys import did_you_mean
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.rules.scope import handlers_at
from plugsmith.check.subject import Subject
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import MATCHES_TOOL, MATCHES_WORD
from plugsmith.host.matchers import read_matcher
from plugsmith.host.source import Value
from plugsmith.host.tools import ACCEPTED_TOOL_NAMES, RETIRED, TOOLS, mcp_prefix
from plugsmith.host.versions import OLDEST
from plugsmith.words import same_word

TOPIC = "Matchers that never fire"

ONE_PERMISSION_RULE = r"(?s)[*-]*\w[\w*-]*(?:\(.*\))?"  # Bash, or Bash(git *)

_SIGN_IN_NO_TOOL_NAME = r"""(?<!\?)[:=]|[ "'/]|\\\."""
_WHOLE_GROUP = r"^\^?\((?:\?:)?([^()]*)\)\$?$"  # ^(A|B)$
_BAR_OUTSIDE_GROUPS = r"\|(?![^()]*\))"
_ANCHORED_NAME = r"^\^(\w+)\$$"  # ^A$
_MCP_SERVER = r"mcp__([\w-]{1,100}?)(?:__|\.[*+])"
_SECOND_PERMISSION_RULE = (
    r"\)\s{0,9}(?:\|\|?|&&|,|(?i:or|and))?\s{0,9}"  # the end of the first, and a joining word
    rf"(?:{'|'.join(ACCEPTED_TOOL_NAMES)})\("
)
_REGEX_OR_BRACES = r"\(\^|\* ?\|\|? ?\w|\(\{\w+,"  # Bash(^git), Bash(rm *|mv *), Bash({rm,mv} *)


def _known_values(handler: Handler) -> tuple[str, ...]:
    """What the matcher is tried against at this event. It is empty where that is no fixed set."""
    if handler.event in MATCHES_TOOL:
        return ACCEPTED_TOOL_NAMES
    return PROTOCOLS[handler.event].words


def _alternatives(handler: Handler) -> list[str]:
    """Splits `A|B` or `^(A|B)$` into A and B, so that a name that works cannot hide a dead one."""
    matcher = handler.parsed_matcher
    if matcher.names or not matcher.is_understood:
        return list(matcher.names)
    ungrouped = re.sub(_WHOLE_GROUP, r"\1", handler.matcher)
    parts = re.split(_BAR_OUTSIDE_GROUPS, ungrouped)
    if any(part.count("(") != part.count(")") for part in parts):
        return [handler.matcher]
    return [re.sub(_ANCHORED_NAME, r"\1", part) for part in parts]


def _is_permission_rule(alternative: str) -> bool:
    """`Bash(git *)` is one, while `Bash(Output)?` and `Bash(.*)` are regexes that match a tool."""
    found = re.fullmatch(r"(?s)(\w{1,200})\(.*\)", alternative.strip())
    if not found or found[1] not in ACCEPTED_TOOL_NAMES:
        return False
    matcher = read_matcher(alternative)
    return matcher.is_understood and not any(map(matcher.hits, TOOLS))


def _in_any_case(word: str, known: tuple[str, ...]) -> str | None:
    """The known word that differs from this one at most in letter case."""
    return next((each for each in known if each.lower() == word.lower()), None)


@rule(
    "matcher-invalid",
    "error",
    title="A matcher is not a valid regular expression.",
    effect="The hook never fires, and `claude plugin validate` does not report it.",
    fix="Join tool names with `|`, or write a JavaScript regex. Any text is `.*`, not `*`.",
)
def matcher_invalid(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.parsed_matcher.invalid and PROTOCOLS[handler.event].subject:
            what = f"{quote(handler.matcher)} is not a regular expression."
            yield Violation(handler.group["matcher"].span, what)


@rule(
    "matcher-dead",
    "error",
    title="A matcher has the wrong letter case, is a permission rule, or names only an MCP server.",
    effect="The hook never fires for it, and `claude plugin validate` passes.",
    fix="Write the tool's exact name, such as `Bash`. For a server's tools, write `mcp__SERVER__.*`.",
    repairs=True,
)
def matcher_dead(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if _known_values(handler):
            for alternative in _alternatives(handler):
                yield from _wrongly_written(handler, alternative)


def _wrongly_written(handler: Handler, alternative: str) -> Iterator[Violation]:
    field, names = handler.group["matcher"], handler.parsed_matcher.names
    span = field.find(alternative)
    proper = _in_any_case(alternative, _known_values(handler))
    if proper and not handler.parsed_matcher.hits(proper):
        corrected = [proper if name == alternative else name for name in names]
        repair = replace_value(field, "|".join(corrected)) if names else None
        what = f"{quote(alternative)} is not `{proper}`."
        yield Violation(span, what, f"Write {proper}.", repair)
    elif handler.event in MATCHES_TOOL and _is_permission_rule(alternative):
        tool = alternative.partition("(")[0]
        what = f"{quote(alternative)} is a permission rule, not a tool's name."
        fix = f'Match {tool} alone, and check the call in the hook or with its "if".'
        yield Violation(span, what, fix)
    elif names and _names_only_a_server(alternative):
        what = f"{quote(alternative)} is compared with whole tool names."
        fix = f"Write {alternative.rstrip('_')}__.* for all of that server's tools."
        yield Violation(span, what, fix)


def _names_only_a_server(name: str) -> bool:
    return name.startswith("mcp__") and "__" not in name.removeprefix("mcp__").rstrip("_")


@rule(
    "matcher-unknown",
    "warning",
    title="A matcher names a tool, or another value, that does not exist.",
    effect="The hook does not fire when it is meant to.",
    fix="Use a name that Claude Code sends, such as Bash, Write or Skill.",
)
def matcher_unknown(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        matcher = handler.parsed_matcher
        if not _known_values(handler) or matcher.everything or matcher.invalid:
            continue
        if "||" in handler.matcher and matcher.regex and matcher.hits(""):
            what = "In a regular expression `||` matches everything, so this hook fires every time."
            fix = "Join the names with one |: Edit|Write."
            yield Violation(handler.group["matcher"].find("||"), what, fix)
        else:
            yield from _unknown_alternatives(subject, handler)


def _unknown_alternatives(subject: Subject, handler: Handler) -> Iterator[Violation]:
    alternatives = _alternatives(handler)
    unknown = [each for each in alternatives if _matches_nothing(handler, each)]
    severity: Severity = "warning"
    if unknown == alternatives:
        severity = _severity_of_dead_matcher(subject, handler)
    for alternative in unknown:
        span = handler.group["matcher"].find(alternative)
        what = f"{quote(alternative)} matches nothing at {handler.event}."
        yield Violation(span, what, _fix_for_unknown(handler, alternative), severity=severity)


def _matches_nothing(handler: Handler, alternative: str) -> bool:
    known = _known_values(handler)
    if _in_any_case(alternative, known) or _is_permission_rule(alternative):
        return False  # matcher-dead reports these
    matched = list(filter(handler.parsed_matcher.hits, known))
    if alternative in RETIRED and matched:
        return False  # a tool that is gone does no harm beside one that exists
    if handler.parsed_matcher.regex and any(alternative in value for value in matched):
        return False  # in a regex, a plain word matches every name that contains it
    matcher = read_matcher(alternative)
    if not matcher.is_understood or _may_match_mcp_tool(alternative):
        return False
    return not any(map(matcher.hits, known))


def _may_match_mcp_tool(alternative: str) -> bool:
    if re.search(_SIGN_IN_NO_TOOL_NAME, alternative):
        return False
    if "__" in alternative or "mcp" in alternative:
        return True
    looks_built_in = re.match(r"\^?[A-Z]", alternative)
    return read_matcher(alternative).regex is not None and not looks_built_in


def _severity_of_dead_matcher(subject: Subject, handler: Handler) -> Severity:
    """Some version may have a tool that we do not know, but none has a space or a slash in its name."""
    if handler.event in MATCHES_WORD or re.search(_SIGN_IN_NO_TOOL_NAME, handler.matcher):
        return "error"
    return subject.severity_if_dead(handler)


def _fix_for_unknown(handler: Handler, alternative: str) -> str:
    if handler.event in MATCHES_TOOL:
        if "==" in alternative:
            return 'A matcher is no expression. Name the tool alone, and test the call with "if".'
        return did_you_mean(alternative, ACCEPTED_TOOL_NAMES)
    fix = f"{handler.event} has {', '.join(_known_values(handler))}."
    for event, protocol in PROTOCOLS.items():
        if alternative in protocol.words:
            return f"{fix} {quote(alternative)} belongs to {event}."
    return fix


@rule(
    "matcher-separator",
    "warning",
    title="A matcher separates its names with commas or spaces.",
    effect="Old versions of Claude Code read it as a regex that matches no tool.",
    fix="Join the names with `|` and no spaces.",
    hosts=(OLDEST,),
    repairs=True,
)
def matcher_separator(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *MATCHES_TOOL):
        names = handler.parsed_matcher.names
        if not names or any(" " in name for name in names):
            continue  # matcher-unknown reports `Edit Write`
        if "," in handler.matcher or " " in handler.matcher:
            field = handler.group["matcher"]
            repair = replace_value(field, "|".join(names))
            yield Violation(field.span, "The matcher holds a comma or a space.", repair=repair)


@rule(
    "matcher-mcp-unscoped",
    "warning",
    title="A matcher names the plugin's own MCP server without the plugin's name.",
    effect="The tools of a plugin's server include the plugin's name, so the hook misses them.",
    fix="Write `mcp__plugin_PLUGIN_SERVER__TOOL`.",
)
def matcher_mcp_unscoped(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for handler in handlers_at(subject, *MATCHES_TOOL):
        for server in re.findall(_MCP_SERVER, handler.matcher):
            unscoped = f"mcp__{server}"
            has_both_forms = f"_{server}" in handler.matcher.replace(unscoped, "")
            if server in plugin.mcp_servers and not has_both_forms:
                span = handler.group["matcher"].find(unscoped)
                what = f"{quote(server)} is this plugin's own server."
                fix = f"Start the tool's name with {mcp_prefix(plugin.name, server)}"
                yield Violation(span, what, fix, severity=subject.severity_if_dead(handler))


@rule(
    "matcher-ignored",
    "warning",
    title="A matcher is set on an event that does not support matchers.",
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
    title="A hook's `if` can never be true.",
    effect="The hook never fires.",
    fix="Give `if` one permission rule for a tool in the matcher, or test the input in the hook.",
)
def condition_dead(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        condition = handler.entry["if"]
        if condition.text:
            yield from _why_never_true(handler, condition)


def _why_never_true(handler: Handler, condition: Value) -> Iterator[Violation]:
    text, span = condition.text, condition.span
    tool = text.partition("(")[0]
    proper = same_word(tool, ACCEPTED_TOOL_NAMES)
    if handler.event not in MATCHES_TOOL:
        yield Violation(span, f"`if` tests a tool call, and {handler.event} has none.")
    elif re.search(_SECOND_PERMISSION_RULE, text):
        what = "`if` takes one permission rule, not several."
        yield Violation(span, what, "Write one hook for each.")
    elif not re.fullmatch(ONE_PERMISSION_RULE, text.strip()):
        yield Violation(span, f"{quote(text)} is not one permission rule, such as Bash(git *).")
    elif tool == "Bash" and re.search(_REGEX_OR_BRACES, text):
        what = "A permission rule has no wildcard but `*`."
        yield Violation(span, what, "Write one hook for each.")
    elif text.startswith("Skill(") and text != "Skill(*)":
        what = "`if` cannot tell skills apart."
        yield Violation(span, what, "Test `tool_input.skill` in the hook.")
    elif proper and proper != tool:
        yield Violation(span, f"{quote(tool)} is not `{proper}`.", f"Write {proper}.")
    elif _matcher_leaves_out(handler, tool):
        yield Violation(span, f"`if` is about {tool}, which the matcher leaves out.")


def _matcher_leaves_out(handler: Handler, tool: str) -> bool:
    """We are sure of this for two tools only, since a rule for one tool may also cover others."""
    names = handler.parsed_matcher.names
    if not names or tool not in ("Bash", "WebFetch"):
        return False
    return tool not in names and "Monitor" not in names
