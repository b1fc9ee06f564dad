"""Rules on what a particular event, or a particular type of hook, requires."""

import re
from collections.abc import Iterator

from plugsmith.check.command_line import ROOT
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.rules.scope import handlers_at, handlers_of_type
from plugsmith.check.subject import Subject
from plugsmith.host.answers import PROTOCOLS, SESSION_END_SECONDS
from plugsmith.host.events import GUARD_EVENTS
from plugsmith.host.handlers import BEFORE_SERVERS, REFUSED_AT
from plugsmith.host.source import Source, Value
from plugsmith.host.variables import OPTION_PREFIX
from plugsmith.runtime.hosts.neutral import MAX_CONTEXT

TOPIC = "Events and hook types"

_VARIABLE_IN_URL = r"\$\{[^}]{1,200}\}|\$[A-Z_]{2}\w*"
_VARIABLE_IN_HEADER = r"\$\{?(user_config\.\w+|[A-Z_][A-Z\d_]+)"
_MAKES_A_CHECKOUT = (
    r"""worktree["', ]{1,4}add|worktreePath"""  # git worktree add, also as a list of arguments
    r"|\b(?:clone|checkout|copytree|rsync|mktemp|mkdtemp|workspace)\b"
)
_MAKES_OR_FINDS_A_FOLDER = r"\b(?:mkdir|makedirs|mkdirSync|cp|pwd|cwd)\b"
_ONLY_PRINT = ("echo", "printf", "cat", "jq", "tee", "true")


@rule(
    "hook-type-refused",
    "error",
    title="A hook has a type that its event does not support.",
    effect="The hook does not run.",
    fix='Use `"type": "command"`. At SessionStart, Claude gets whatever the command prints.',
)
def hook_type_refused(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        span = handler.entry["type"].span
        at_startup = handler.event == "Setup" or handler.parsed_matcher.hits("startup")
        if handler.event in REFUSED_AT.get(handler.kind, ()):
            yield Violation(span, f"{handler.event} takes no hook of the type `{handler.kind}`.")
        elif handler.kind == "mcp_tool" and handler.event in BEFORE_SERVERS and at_startup:
            what = "No MCP server is connected yet when the session starts."
            yield Violation(span, what, severity="warning")


@rule(
    "guard-asks-a-model",
    "warning",
    title="A `prompt` or `agent` hook decides whether to block a call or a prompt.",
    effect="After an error or a timeout nothing is blocked, even with `onFailure`.",
    fix='Put checks that must hold in a command hook with `"onFailure": "block"`.',
)
def guard_asks_a_model(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_of_type(subject, "prompt", "agent"):
        if handler.event in GUARD_EVENTS and handler.event not in REFUSED_AT[handler.kind]:
            what = f"This guard is a hook of the type `{handler.kind}`."
            yield Violation(handler.entry["type"].span, what)


@rule(
    "http-value-not-filled",
    "error",
    title="An HTTP hook uses an option or a variable where it is not filled in.",
    effect="The request is sent with the placeholder, or with nothing in its place.",
    fix="Send the request from a command hook. Headers take only the variables in `allowedEnvVars`.",
)
def http_value_not_filled(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_of_type(subject, "http"):
        url = handler.entry["url"]
        found = re.search(_VARIABLE_IN_URL, url.text)
        if found:
            yield Violation(url.find(found[0]), f"{quote(found[0])} is not filled in in a URL.")
        allowed = [name.text for name in handler.entry["allowedEnvVars"].items]
        for header in handler.entry["headers"].entries.values():
            yield from _unfilled_in_header(header, allowed)


def _unfilled_in_header(header: Value, allowed: list[str]) -> Iterator[Violation]:
    for name in re.findall(_VARIABLE_IN_HEADER, header.text):
        span = header.find(name)
        if name.startswith(("user_config.", OPTION_PREFIX)):
            yield Violation(span, "Options are not filled in in a header.")
        elif name not in allowed:
            what = f"{quote(name)} is not allowed in a header."
            yield Violation(span, what, 'Add it to "allowedEnvVars".')


@rule(
    "session-end-cut-short",
    "note",
    title="A plugin's SessionEnd hook asks for more time than it gets.",
    effect=f"Claude Code ends it after {SESSION_END_SECONDS} seconds.",
    fix='Add `"async": true`, so that it outlives the session. plugin-test shows if it needs to.',
)
def session_end_cut_short(subject: Subject) -> Iterator[Violation]:
    if subject.plugin.is_project:
        return  # a timeout in settings does count
    for handler in handlers_at(subject, "SessionEnd"):
        if handler.in_background or handler.is_generated:
            continue
        timeout = handler.entry["timeout"]
        if isinstance(timeout.value, int | float) and timeout.value > SESSION_END_SECONDS:
            yield Violation(timeout.span, "A plugin's `timeout` does not count at SessionEnd.")


@rule(
    "worktree-not-created",
    "warning",
    title="A WorktreeCreate hook does not create a worktree.",
    effect="The hook replaces Claude Code's own `git worktree add`, so no worktree can be created.",
    fix="Create the folder and print its path. To only observe, match EnterWorktree at PostToolUse.",
)
def worktree_not_created(subject: Subject) -> Iterator[Violation]:
    handlers = [hook for hook in handlers_at(subject, "WorktreeCreate") if hook.kind == "command"]
    if any(_may_create_a_worktree(handler) for handler in handlers):
        return
    for handler in handlers:
        span = handler.entry["command"].span
        if handler.in_background:
            yield Violation(span, "This hook runs in the background.")
        else:
            yield Violation(span, "This hook prints no worktree's path.")


def _may_create_a_worktree(handler: Handler) -> bool:
    if handler.in_background:
        return False
    if handler.is_generated or handler.has(_MAKES_A_CHECKOUT) or _runs_unknown_program(handler):
        return True
    prints = [statement for script in handler.scripts for statement in script.prints]
    may_print_a_path = any(each.stream == "stdout" and not each.is_prose for each in prints)
    return may_print_a_path and handler.has(_MAKES_OR_FINDS_A_FOLDER)


def _runs_unknown_program(handler: Handler) -> bool:
    if handler.command_line.files:
        return False
    return any(call.words and call.words[0] not in _ONLY_PRINT for call in handler.command_line.calls)


@rule(
    "context-too-long",
    "error",
    title="A hook prints a file that is too long to be passed to Claude.",
    effect=f"Above {MAX_CONTEXT:,} characters, Claude gets only the first 2,000 or so and a path.",
    fix="Shorten the file, split it between several hooks, or move the detail to a skill.",
)
def context_too_long(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_of_type(subject, "command"):
        if handler.is_generated or PROTOCOLS[handler.event].text != "context":
            continue
        length = sum(len(source.text.strip()) for source in _printed_files(handler))
        if length > MAX_CONTEXT:
            what = f"The hook prints {length:,} characters."
            yield Violation(handler.entry["command"].span, what)


def _printed_files(handler: Handler) -> Iterator[Source]:
    """The plugin's files that the command prints with `cat`."""
    command = re.sub(r"2> ?/dev/null|\|\|", "", handler.command)
    if any(sign in command for sign in ("|", ">", "`", "$(")):
        return  # the output may be filtered, redirected or captured
    for call in handler.command_line.calls:
        if call.words[:1] != ("cat",):
            continue
        for word in call.words[1:]:
            source = word.startswith(ROOT) and handler.command_line.source(word.removeprefix(f"{ROOT}/"))
            if source:
                yield source
