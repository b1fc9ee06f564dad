"""The rules of plugin-check on output that is lost or spoils the answer."""

import json
import re
from collections.abc import Iterator

from plugsmith.check.flow import handles_error, in_one_function, is_default, prints_before, runs_into
from plugsmith.check.handler import Handler
from plugsmith.check.output import TO_STDERR, Key, Print
from plugsmith.check.rule import Violation, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.events import GUARD_EVENTS, STOP_EVENTS, TOOL_EVENTS
from plugsmith.layout import RUNTIME

TOPIC = "Output that is lost or spoils the answer"

_HEREDOC = r"cat <<-? ?['\"]?(\w{1,40})['\"]?\r?\n\s{0,80}(\{[^$`\\]{0,4000}?)\n\s{0,80}\1\b"
_ANSWER = r"hookSpecificOutput|permissionDecision|[\"']decision|systemMessage"
_DECIDES = r"hookSpecificOutput|[dD]ecision"
_KEEPS_INPUT = r"^(?:const |let )?(\w{1,40}) ?= ?.{0,60}(?:\$\(cat\)|stdin|readFileSync\(0)"
_LOUD_GREP = r"\bif (?:[^\n;]{0,200}\| ?)?(grep)(?![^\n;]{0,300}(?: -\w*q|--quiet|--silent|>|\| ))[^\n;]{0,300}; then"
_NOT_JSON = "Python prints a dict with single quotes, which is not JSON."


@rule(
    "reason-lost",
    "warning",
    title="A refusal has no reason, or has it in the wrong stream or key.",
    effect="The call is refused, but the model is not told why, so it cannot correct itself.",
    fix="With exit 2, write the reason to stderr. With `deny`, put it in `permissionDecisionReason`.",
)
def reason_lost(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in (*GUARD_EVENTS, *STOP_EVENTS, "PostToolUse")):
        if handler.has("permissionDecisionReason"):
            continue
        for script, key in handler.keys("reason"):
            if "permissionDecision" in key.within.keys:
                yield Violation(script.span(key.start, key.end), "Beside `permissionDecision`, `reason` is not read.")
        if not any(handler.keys("reason")) and not handler.has(r"[{,]\s{0,80}reason\s{0,80}[,}]"):
            yield from (hit for script in handler.scripts for hit in _refusals_without_reason(handler, script))


def _refusals_without_reason(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    ends = [each for each in script.exits if each.status == 2]
    for key in script.keys if not ends else ():
        if key.word in ("deny", "block") and key.name != "behavior":
            yield Violation(script.span(key.start, key.end), f"`{key.word}` comes without a reason for the model.")
    for end in ends:
        row = prints_before(script, end.start)
        if row and not any(each.to_stderr for each in row) and not handler.has(r"exec 1?>&2|\} *1?>&2"):
            yield Violation(script.span(row[0].start, row[0].end), "The reason for exit 2 goes to stdout.")
        elif handler.is_guard and not script.inline and not handler.has(TO_STDERR):
            yield Violation(script.span(end.start, end.end), "Exit 2 comes with nothing on stderr.")
    if ends and not script.inline and (lost := re.search(r"2> ?(?:/dev/null|&1) ?(?:\|\||\Z)", handler.command)):
        yield Violation(handler.entry["command"].find(lost[0]), "The command throws the script's stderr away.")


@rule(
    "feedback-lost",
    "warning",
    title="A tool hook prints a message and does not exit 2.",
    effect="The model never sees it.",
    fix="Exit 2 with the text on stderr, or print `additionalContext` inside `hookSpecificOutput`.",
)
def feedback_lost(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in ("PreToolUse", "PostToolUse")):
        heard = handler.can_refuse or handler.has("additionalContext|updatedToolOutput|updatedInput")
        if heard or handler.is_guard or handler.in_background:
            continue
        verdicts = {end for _, end in handler.deliberate_failures if not handler.blocks_on_failure}
        for script in subject.own_scripts(handler):
            breakdowns = (end for end in script.exits if end.status and end not in verdicts)
            reports = {each for end in breakdowns for each in prints_before(script, end.start)}
            said = (each for each in script.prints if each.is_prose or (each.to_stderr and not script.inline))
            if first := next((each for each in said if each not in reports and not _is_diagnostic(script, each)), None):
                what = f"A {handler.event} hook writes to {'stderr' if first.to_stderr else 'stdout'} without exit 2."
                yield Violation(script.span(first.start, first.end), what)


def _is_diagnostic(script: ScriptCode, statement: Print) -> bool:
    return bool(re.search(r"(?i)debug|=\$\?;", script.before(statement.end, 1))) or handles_error(
        script, statement.start
    )


@rule(
    "message-not-for-model",
    "note",
    title="A hook that can give the model context prints only a `systemMessage`.",
    effect="Only the person sees it; the model never does.",
    fix="For the model, print `additionalContext` inside `hookSpecificOutput`.",
)
def message_not_for_model(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.event in ("SessionStart", "PostToolUse")):
        if handler.has("additionalContext") or handler.can_refuse or RUNTIME in handler.command:
            continue
        for script, key in handler.keys("systemMessage"):
            yield Violation(script.span(key.start, key.end), "The hook's only message is a `systemMessage`.")


@rule(
    "output-spoils-decision",
    "warning",
    title="A JSON answer is malformed, goes to stderr or shares stdout with other output.",
    effect="The host reads no decision from it, and even with `onFailure` the call may go through.",
    fix="Print one JSON object on stdout, built by a JSON library, and all else on stderr. Or refuse with exit 2.",
)
def output_spoils_decision(subject: Subject) -> Iterator[Violation]:
    for script in subject.hook_scripts:
        prints, refusals = script.prints, [key for key in script.keys if key.refuses]
        by_json_alone = bool(refusals) and all(each.status != 2 for each in script.exits)
        for found in script.matches(_HEREDOC):
            if re.search(_ANSWER, found[2]) and not _is_json(found[2]):
                yield Violation(script.span(*found.span(2)), "This is not valid JSON.")
        for each in prints:
            span, answers = script.span(each.start, each.end), re.search(_ANSWER, each.text)
            if answers and (fault := _fault_in_json(each.text)):
                yield Violation(span, fault)
            elif answers and each.to_stderr and by_json_alone:
                yield Violation(span, "The decision goes to stderr.")
            elif (named := re.fullmatch(r"print\((\w+)\s*", each.text)) and _holds_answer(script, named[1]):
                yield Violation(span, _NOT_JSON)
    for handler in subject.handlers:
        yield from _strays(handler)


def _holds_answer(script: ScriptCode, name: str) -> bool:
    return script.has(rf"\b{name} = \{{\s{{0,80}}[\"']?(?:{_ANSWER})") and not script.has(rf"\b{name} = [^{{]")


def _strays(handler: Handler) -> Iterator[Violation]:
    """Other text on stdout, from the script that answers or from a launcher before it."""
    on_tool = handler.event in TOOL_EVENTS  # at a prompt or a session's start, plain text is context too
    for at, script in enumerate(handler.scripts):
        answers = [key for key in script.keys if key.refuses or (key.name == "additionalContext" and on_tool)]
        answers = [key for key in answers if not _ends_in_exit_2(script, key)]
        if not answers:
            continue
        for each in _chatter(script):
            together = in_one_function(script, each.start, answers[-1].start) or is_default(script, each.start)
            if together and runs_into(script, each, answers[-1].start) and not handles_error(script, each.start):
                yield Violation(script.span(each.start, each.end), "This goes to stdout beside the JSON answer.")
        for launcher in (each for each in handler.scripts[:at] if each.language == "sh"):
            for each in _chatter(launcher):
                if not launcher.before(each.start, 0):
                    yield Violation(launcher.span(each.start, each.end), "This goes to stdout beside the JSON answer.")


def _ends_in_exit_2(script: ScriptCode, key: Key) -> bool:
    end = next((each for each in script.exits if 0 < each.start - key.end < 400), None)
    return end is not None and end.status == 2


def _chatter(script: ScriptCode) -> Iterator[Print]:
    """What is printed on stdout and is no answer: words, the input itself, a first JSON object, or what grep finds."""
    inputs = {found[1] for found in script.matches(_KEEPS_INPUT)}
    for each in (each for each in script.prints if not each.to_stderr):
        named = re.fullmatch(r"""(?:echo "?\$\{?|print\(|console\.log\()(\w+)\}?"?\s*""", each.text)
        always = not script.before(each.start, 0)
        first_answer = always and "systemMessage" in each.text and not re.search(_DECIDES, each.text)
        if each.is_prose or (always and named and named[1] in inputs) or first_answer:
            yield each
    for found in script.matches(_LOUD_GREP) if script.language == "sh" else ():
        yield Print(found[1], False, *found.span(1))


def _fault_in_json(statement: str) -> str:
    if literal := re.fullmatch(r"""(?:echo |print\(|console\.log\()'(\{[^'\\]*)'\s*""", statement):
        return "" if _is_json(literal[1]) else "This is not valid JSON."
    if re.match(r"print\(\s*(?:(?:str)?\()?\{", statement):
        return _NOT_JSON
    if re.match(r"console\.log\(\s*\{", statement):
        return "console.log prints an object in a form that is not JSON."
    if re.match(r"""echo .*(?:\\"[^"]*\$\{?|'"\$\{?)(?i:cmd|command|file|path|prompt|content|input)""", statement):
        return "Text from the call is put into JSON unescaped, so one quote in it breaks the answer."
    return ""


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
