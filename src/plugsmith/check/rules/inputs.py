"""The rules of plugin-check on hooks that misread their input."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from plugsmith.check.flow import is_unconditional, refuses_in
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import Command

TOPIC = "Hooks that misread their input"

_INVENTED = (
    r"(?:CLAUDE_)?(?:HOOK_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS|ARGUMENTS|PARAMS|COMMAND)\w*"
    r"|CLAUDE_(?:HOOK_(?:INPUT|PAYLOAD|DATA|JSON|EVENT\w*|PROMPT|COMMAND)|FILE_PATHS?|COMMAND|BASH_COMMAND|(?:USER_)?PROMPT)|HOOK_(?:INPUT|PAYLOAD)|USER_PROMPT"
)
_LIKE_INPUT = rf"{_INVENTED}|(?!CLAUDE_PLUGIN_)(?:\w+_)?(?:COMMAND|CMD|INPUT|PAYLOAD|FILE_PATH|PROMPT)"
_FIRST_ARGUMENT = r"\$\{?1\b|sys\.argv\[1|process\.argv\[2"
_STDIN = r"(?i:stdin)|readFileSync\(0|\binput\(|\$input \||Console\]::In|open\(0"
_JUDGED = r"tool_input|\bprompt\b|\bcommand\b|file_path|\bcontent\b|new_string"
_TESTS_FOR_TASK = (
    r"""(?:[!=]=|\bin [(\[{]|\bcase) ?["']?Task\b(?![ :]\w)| = ["']?Task["']? \]"""  # a comparison
    r"""|\[["']Task["']\]\.includes|(?:= |Set\()[(\[{]["']Task["']"""  # a list
    r"""|^[ \t]{0,40}"?Task"?\)"""  # a pattern of `case`
)
_CUTS_AT_A_QUOTE = r"""(?:command|content|new_string|prompt)\\?".{0,40}(?:\[\^\\?"\]|\(\.[*+]\?\)")"""


def _reads_stdin(handler: Handler) -> bool:
    commands = (command for script in handler.scripts if script.shell for command in script.shell.commands)
    return handler.has(_STDIN) or any(command.takes_stdin for command in commands)


@rule(
    "input-from-environment",
    "warning",
    title="A hook expects its input in a variable or an argument.",
    effect="The host sets no such thing, so the hook judges an empty text and passes every call.",
    fix="Read the JSON on standard input.",
)
def input_from_environment(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        names = _LIKE_INPUT if handler.is_guard and not _reads_stdin(handler) else _INVENTED
        reads = (read for script in handler.scripts for read in script.reads if re.fullmatch(names, read.name))
        unset = [read for read in reads if not handler.has(rf"\b{read.name}=(?!.{{0,30}}{read.name})")]
        if unset:
            first = min(unset, key=lambda read: read.span.start)
            level: Severity = "note" if _reads_stdin(handler) else "warning"  # the variable may be a second choice
            yield Violation(first.span, f"The hook looks for its input in {quote(first.name)}.", severity=level)
    for guard in subject.guards:
        gets_arguments = any(len(call.words) > 2 for call in guard.command_line.calls)
        if not gets_arguments and not _reads_stdin(guard) and (span := guard.find(_FIRST_ARGUMENT)):
            yield Violation(span, "The hook looks for its input in an argument.")


@rule(
    "input-read-twice",
    "error",
    title="A script reads standard input twice.",
    effect="The first reader takes all of standard input, so the second gets nothing.",
    fix='Keep the input in a variable: input=$(cat), then printf %s "$input" | jq ...',
)
def input_read_twice(subject: Subject) -> Iterator[Violation]:
    for script in dict.fromkeys(script for handler in subject.handlers for script in handler.programs):
        readers = sorted(place for place in _whole_reads(script) if is_unconditional(script, place[0]))
        for first, second in pairwise(readers):
            if script.outline.block_at(first[0]) is script.outline.block_at(second[0]):
                yield Violation(script.span(*second), "Standard input is read a second time.")
                break


def _whole_reads(script: ScriptCode) -> Iterator[tuple[int, int]]:
    if script.shell and not script.has(r"\bexec 0?<"):
        for command in script.shell.commands_named("cat", "jq"):
            is_default_value = script.code.endswith(":-$(", 0, command.start)
            if command.takes_stdin and not is_default_value and "${" not in "".join(command.operands):
                yield command.start, command.end
    elif script.python and not script.has(r"stdin ?=|\.seek\("):
        yield from (place for place, _ in script.python.stdin_reads)


@rule(
    "input-parser-fails-open",
    "warning",
    title="A shell guard parses its input with another program, and goes on if that fails.",
    effect="Where that program is missing or fails, the guard judges an empty text and passes the call.",
    fix="Refuse when parsing fails: command=$(jq -r ...) || exit 2.",
)
def input_parser_fails_open(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        for script in (each for each in guard.programs if each.refuses):
            parser = next(_parsers(script), None)
            if parser and (level := _when_it_fails(script, parser)):
                what = f"A failure of `{parser.name}` lets the call through."
                level = "warning" if guard.blocks_on_failure else level
                yield Violation(script.span(parser.start, parser.end), what, severity=level)


def _parsers(script: ScriptCode) -> Iterator["Command"]:
    """The commands that cut the text to be judged out of the input."""
    for command in script.shell.commands if script.shell else ():
        is_parser = command.name == "jq" or command.name.startswith(("python", "node"))
        if not is_parser or command.context.stdout != "elsewhere" or command.has_flag("n"):
            continue
        reads_it_all = command.program and command.context.has_stdin and re.search(_STDIN, command.program[1])
        if reads_it_all or re.search(_JUDGED, " ".join(command.words[1:])):
            yield command


def _when_it_fails(script: ScriptCode, parser: "Command") -> Severity | None:
    """None if the guard then refuses, and a note if its author has seen the case and chosen otherwise."""
    shell, wiring = script.shell, parser.context
    assert shell
    for lookup in shell.commands_named("command", "which", "type", "hash"):
        if parser.name in lookup.words:
            return None if lookup.context.on_failure and _gives_up(script, *lookup.context.on_failure) else "note"
    if wiring.on_failure and not wiring.is_piped:
        return None if _gives_up(script, *wiring.on_failure) else "note"
    if shell.stops_on_error and wiring.stored_in and (not wiring.is_piped or shell.sets_option("", "pipefail")):
        return None
    checks = (block for block in shell.blocks if block.start > parser.start and re.search(r"-[zn] |\$\?", block.head))
    check = next((block for block in checks if wiring.stored_in in block.head or "$?" in block.head), None)
    return None if check and wiring.stored_in and _gives_up(script, check.start, check.end) else "warning"


def _gives_up(script: ScriptCode, start: int, end: int) -> bool:
    return refuses_in(script, start, end) or any(each.status and start <= each.start < end for each in script.exits)


@rule(
    "input-cut-by-pattern",
    "warning",
    title="A guard cuts a text out of its JSON input with a pattern that ends at the first quote.",
    effect='All that follows a quote in the text goes unjudged, as in `echo "hi" && rm x`.',
    fix="Read the input with a JSON parser, such as jq or Python's json.",
)
def input_cut_by_pattern(subject: Subject) -> Iterator[Violation]:
    for script in dict.fromkeys(script for guard in subject.guards for script in guard.programs):
        for found in islice(script.matches(_CUTS_AT_A_QUOTE), 1):
            is_second_choice = script.has(r"\bjq\b|json\.load|JSON\.parse")
            what = "This pattern ends at an escaped quote too."
            yield Violation(script.span(*found.span()), what, severity="note" if is_second_choice else "warning")


@rule(
    "match-lost-in-pipe",
    "warning",
    title="Under `pipefail`, a guard pipes its input into `grep -q`.",
    effect="grep leaves at the first match, so on a long text the writer fails and the match reads as no match.",
    fix='Write grep -q PATTERN <<<"$text", or drop -q and send the output to /dev/null.',
)
def match_lost_in_pipe(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        for script in (each for each in guard.programs if each.shell and each.shell.sets_option("", "pipefail")):
            assert script.shell
            for grep in script.shell.commands_named("grep"):
                writer = grep.context.fed_by
                if not (writer and grep.is_quiet and grep.context.is_tested):
                    continue
                fields = script.shell.input_fields(writer)
                if script.shell.has_whole_input(writer):
                    fields = {"content"} if guard.watches("Write") else {"command"}
                if fields:
                    # It takes over 64 kB, which a file's content often has and a command seldom.
                    level: Severity = "warning" if fields & {"content", "new_string"} else "note"
                    what = "On a long input this match is lost."
                    yield Violation(script.span(grep.start, grep.end), what, severity=level)
                    break


@rule(
    "tool-name-renamed",
    "error",
    title="A script tests `tool_name` for `Task`.",
    effect="The matcher `Task` still starts the hook, but the name in its input is `Agent`, so the test never holds.",
    fix="Compare the name with `Agent`.",
)
def tool_name_renamed(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.watches("Task") or each.watches("Agent")):
        if not handler.has("tool_name") or handler.has(r"""["'|(] ?Agent\b|\bAgent[|)]"""):
            continue
        is_its_job = handler.parsed_matcher.singles_out("Task") or handler.parsed_matcher.singles_out("Agent")
        for script in handler.programs:
            tests = script.matches(_TESTS_FOR_TASK)
            of_a_tool = (each for each in tests if is_its_job or "tool" in script.before(each.end(), 1).lower())
            for found in islice(of_a_tool, 1):
                what = "The host calls this tool `Agent`."
                yield Violation(script.span(*found.span()), what, severity="error" if is_its_job else "warning")


@rule(
    "input-in-locale",
    "warning",
    title="A Python hook reads standard input as text.",
    effect="The host sends UTF-8, so on Windows and in other locales non-ASCII input is garbled or crashes the hook.",
    fix="Read bytes: json.loads(sys.stdin.buffer.read()).",
)
def input_in_locale(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.has(r"stdin\.reconfigure|sys\.stdin ?=|PYTHONUTF8|PYTHONIOENCODING|-X ?utf8|^utf8$"):
            continue
        # A hook that judges nothing at worst garbles what it notes down.
        level: Severity = "warning" if handler.is_guard else "note"
        for script in handler.scripts:
            for place in islice(_text_reads(script), 1):
                what = "Python decodes this input with the locale's code page."
                yield Violation(script.span(*place), what, severity=level)


def _text_reads(script: ScriptCode) -> Iterator[tuple[int, int]]:
    if script.python and not script.embedded_in:
        yield from (place for place, is_text in script.python.stdin_reads if is_text)
    for command in script.shell.commands if script.shell else ():
        if command.context.has_stdin and command.program and re.search(r"sys\.stdin(?!\.buffer)", command.program[1]):
            yield command.start, command.end
