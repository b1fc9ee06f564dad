"""The rules of plugin-check on what an event expects of its hooks."""

import re
from collections.abc import Iterator

from plugsmith.check.command_line import ROOT
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.answers import PROTOCOLS, SESSION_END_SECONDS
from plugsmith.host.events import GUARD_EVENTS
from plugsmith.host.handlers import BEFORE_SERVERS, REFUSED_AT
from plugsmith.host.source import Source
from plugsmith.host.variables import OPTION_PREFIX
from plugsmith.runtime.hosts.neutral import MAX_CONTEXT

TOPIC = "What an event expects"


@rule(
    "hook-type-refused",
    "error",
    title="An event does not take hooks of this type.",
    effect="The hook is not run.",
    fix='Use a hook with "type": "command". At SessionStart, what it prints is given to the model.',
)
def hook_type_refused(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        span = handler.entry["type"].span
        at_the_start = handler.event == "Setup" or handler.parsed_matcher.hits("startup")
        if handler.event in REFUSED_AT.get(handler.kind, ()):
            yield Violation(span, f"{handler.event} takes no hook of the type `{handler.kind}`.")
        elif handler.kind == "mcp_tool" and handler.event in BEFORE_SERVERS and at_the_start:
            yield Violation(span, "No MCP server is connected yet when the session starts.", severity="warning")


@rule(
    "guard-asks-a-model",
    "warning",
    title="A `prompt` or `agent` hook decides whether a call or a prompt may go on.",
    effect="On an error or a timeout it goes through, and `onFailure` does not change that.",
    fix='Put what must hold into a command hook with "onFailure": "block".',
)
def guard_asks_a_model(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.kind in ("prompt", "agent")):
        if handler.event in GUARD_EVENTS and handler.event not in REFUSED_AT[handler.kind]:
            yield Violation(handler.entry["type"].span, f"This guard is a hook of the type `{handler.kind}`.")


@rule(
    "http-value-not-filled",
    "error",
    title="An HTTP hook has an option or a variable in its URL, or one in a header that does not reach it.",
    effect="The request goes out with the text as it is written, or with nothing in its place.",
    fix='Send the request from a command hook. A header takes only the variables that "allowedEnvVars" lists.',
)
def http_value_not_filled(subject: Subject) -> Iterator[Violation]:
    for entry in (handler.entry for handler in subject.handlers if handler.kind == "http"):
        if found := re.search(r"\$\{[^}]{1,200}\}|\$[A-Z_]{2}\w*", entry["url"].text):
            yield Violation(entry["url"].find(found[0]), f"{quote(found[0])} is not filled in in a URL.")
        allowed = [each.text for each in entry["allowedEnvVars"].items]
        for header in entry["headers"].entries.values():
            for name in re.findall(r"\$\{?(user_config\.\w+|[A-Z_][A-Z\d_]+)", header.text):
                if name.startswith(("user_config.", OPTION_PREFIX)):
                    yield Violation(header.find(name), "No option reaches a header.")
                elif name not in allowed:
                    fix = 'Add it to "allowedEnvVars".'
                    yield Violation(header.find(name), f"{quote(name)} is not allowed in a header.", fix)


@rule(
    "session-end-cut-short",
    "note",
    title="A plugin's SessionEnd hook asks for more time than the host gives it.",
    effect=f"The host ends it after {SESSION_END_SECONDS} seconds. plugin-test shows whether it is done by then.",
    fix='Add "async": true, which lets it outlive the session, or start the slow work in the background.',
)
def session_end_cut_short(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event == "SessionEnd" and not each.in_background):
        timeout = handler.entry["timeout"]
        is_longer = isinstance(timeout.value, int | float) and timeout.value > SESSION_END_SECONDS
        if is_longer and not handler.is_generated and not subject.plugin.is_project:  # in settings it does count
            yield Violation(timeout.span, "A plugin's `timeout` does not count at SessionEnd.")


@rule(
    "worktree-not-created",
    "warning",
    title="A WorktreeCreate hook makes no worktree.",
    effect="Such a hook replaces the host's own `git worktree add`, so every attempt to make a worktree fails.",
    fix="Make the folder and print its path. To only watch, use PostToolUse with the matcher EnterWorktree.",
)
def worktree_not_created(subject: Subject) -> Iterator[Violation]:
    handlers = [each for each in subject.handlers if each.event == "WorktreeCreate" and each.kind == "command"]
    if any(_may_make_a_worktree(each) and not each.in_background for each in handlers):
        return
    for handler in handlers:
        what = "This hook runs in the background." if handler.in_background else "This hook prints no worktree's path."
        yield Violation(handler.entry["command"].span, what)


def _may_make_a_worktree(handler: Handler) -> bool:
    makes = r"""worktree["', ]{1,4}add|worktreePath|\b(?:clone|checkout|copytree|rsync|mktemp|mkdtemp|workspace)\b"""
    only_shell = all(
        call.words[0] in ("echo", "printf", "cat", "jq", "tee", "true")
        for call in handler.command_line.calls
        if call.words
    )
    if handler.is_generated or handler.has(makes) or not (handler.command_line.files or only_shell):
        return True  # also a program that cannot be read
    prints = any(each.stream == "stdout" and not each.is_prose for script in handler.scripts for each in script.prints)
    return prints and handler.has(r"\b(?:mkdir|makedirs|mkdirSync|cp|pwd|cwd)\b")


@rule(
    "context-too-long",
    "error",
    title="A hook's command prints a file that is longer than the host passes on.",
    effect=f"Past {MAX_CONTEXT:,} characters, the model gets only about the first 2,000 and the path of a copy.",
    fix="Shorten the file, split it between several hooks, or move the detail to a skill.",
)
def context_too_long(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.command and not each.is_generated):
        printed = _printed_files(handler) if PROTOCOLS[handler.event].text == "context" else []
        length = sum(len(each.text.strip()) for each in printed)
        if length > MAX_CONTEXT:
            yield Violation(handler.entry["command"].span, f"The hook prints {length:,} characters.")


def _printed_files(handler: Handler) -> list[Source]:
    """The plugin's files that the command hands to `cat`, if nothing else could become of the output."""
    if re.search(r"[|>`]|\$\(", re.sub(r"2> ?/dev/null|\|\|", "", handler.command)):
        return []
    words = (word for call in handler.command_line.calls if call.words[:1] == ("cat",) for word in call.words[1:])
    sources = (handler.command_line.source(word.removeprefix(f"{ROOT}/")) for word in words if word.startswith(ROOT))
    return [each for each in sources if each]
