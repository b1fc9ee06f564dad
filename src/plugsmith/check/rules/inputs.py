"""Rules on how a hook gets and parses the JSON on its standard input."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from plugsmith.check.flow import is_unconditional, refuses_in
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, error_if, note_if, quote, rule
from plugsmith.check.rules.scope import programs_of, shell_commands
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import ShellOutline, SimpleCommand

TOPIC = "Hooks that misread their input"

# Variables in which people expect Claude Code to put the input.
_INVENTED_VARIABLE = (
    r"(?:CLAUDE_)?(?:HOOK_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS|ARGUMENTS|PARAMS|COMMAND)\w*"
    r"|CLAUDE_HOOK_(?:INPUT|PAYLOAD|DATA|JSON|EVENT\w*|PROMPT|COMMAND)"
    r"|CLAUDE_(?:FILE_PATHS?|COMMAND|BASH_COMMAND|PROMPT|USER_PROMPT)"
    r"|HOOK_INPUT|HOOK_PAYLOAD|USER_PROMPT"
)
_NAMED_LIKE_INPUT = r"(?!CLAUDE_PLUGIN_)(?:\w+_)?(?:COMMAND|CMD|INPUT|PAYLOAD|FILE_PATH|PROMPT)"
_FIRST_ARGUMENT = r"\$\{?1\b|sys\.argv\[1|process\.argv\[2"
_READS_STDIN = r"(?i:stdin)|readFileSync\(0|\binput\(|\$input \||Console\]::In|open\(0"
_FIELDS_TO_CHECK = r"tool_input|\bprompt\b|\bcommand\b|file_path|\bcontent\b|new_string"
_PATTERN_UP_TO_A_QUOTE = (
    r"""(?:command|content|new_string|prompt)\\?".{0,40}"""  # the field's name
    r"""(?:\[\^\\?"\]|\(\.[*+]\?\)")"""  # [^"] or (.*?)"
)
_USES_A_JSON_PARSER = r"\bjq\b|json\.load|JSON\.parse"
_TESTS_FOR_TASK = (
    r"""(?:[!=]=|\bin [(\[{]|\bcase) ?["']?Task\b(?![ :]\w)| = ["']?Task["']? \]"""  # a comparison
    r"""|\[["']Task["']\]\.includes|(?:= |Set\()[(\[{]["']Task["']"""  # a list
    r"""|^[ \t]{0,40}"?Task"?\)"""  # a pattern of `case`
)
_NAMES_AGENT_TOOL = r"""["'|(] ?Agent\b|\bAgent[|)]"""
_FORCES_UTF8 = r"stdin\.reconfigure|sys\.stdin ?=|PYTHONUTF8|PYTHONIOENCODING|-X ?utf8|^utf8$"


def _reads_stdin(handler: Handler) -> bool:
    commands = [command for script in handler.scripts for command in shell_commands(script)]
    return handler.has(_READS_STDIN) or any(command.takes_stdin for command in commands)


@rule(
    "input-from-environment",
    "warning",
    title="A hook expects its input in an environment variable or an argument.",
    effect="Claude Code puts nothing there, so the hook checks an empty text and passes every call.",
    fix="Read the JSON on standard input.",
)
def input_from_environment(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        yield from _input_variable(handler)
    for guard in subject.guards:
        gets_arguments = any(len(call.words) > 2 for call in guard.command_line.calls)
        span = guard.find(_FIRST_ARGUMENT)
        if span and not gets_arguments and not _reads_stdin(guard):
            yield Violation(span, "The hook looks for its input in an argument.")


def _input_variable(handler: Handler) -> Iterator[Violation]:
    reads = [read for script in handler.scripts for read in script.reads]
    if not reads:
        return
    reads_stdin = _reads_stdin(handler)
    pattern = _INVENTED_VARIABLE
    if handler.is_guard and not reads_stdin:
        pattern += f"|{_NAMED_LIKE_INPUT}"  # it must expect its input somewhere
    for read in sorted(reads, key=lambda read: read.span.start):
        if re.fullmatch(pattern, read.name) and not _sets_variable(handler, read.name):
            what = f"The hook looks for its input in {quote(read.name)}."
            # Beside standard input, the variable may only be a fallback.
            yield Violation(read.span, what, severity=note_if(reads_stdin))
            return


def _sets_variable(handler: Handler, name: str) -> bool:
    """`NAME=${NAME:-x}` does not count, since it still expects a value from outside."""
    return handler.has(rf"\b{name}=(?!.{{0,30}}{name})")


@rule(
    "input-read-twice",
    "error",
    title="A script reads standard input twice.",
    effect="The first read takes all of it, so the second gets nothing.",
    fix='Keep the input in a variable: `input=$(cat)`, then `printf %s "$input" | jq ...`.',
)
def input_read_twice(subject: Subject) -> Iterator[Violation]:
    for script in programs_of(subject.handlers):
        reads = sorted(_reads_of_all_stdin(script))
        reads = [(start, end) for start, end in reads if is_unconditional(script, start)]
        for (previous, _), (start, end) in pairwise(reads):
            if script.outline.block_at(previous) is script.outline.block_at(start):
                yield Violation(script.span(start, end), "Standard input is read a second time.")
                break


def _reads_of_all_stdin(script: ScriptCode) -> Iterator[tuple[int, int]]:
    """The start and end of each such read, unless the script replaces or rewinds its input."""
    if script.shell and not script.has(r"\bexec 0?<"):
        for command in script.shell.commands_named("cat", "jq"):
            is_default_value = script.code.endswith(":-$(", 0, command.start)  # ${1:-$(cat)}
            may_name_a_file = "${" in "".join(command.operands)
            if command.takes_stdin and not is_default_value and not may_name_a_file:
                yield command.start, command.end
    elif script.python and not script.has(r"stdin ?=|\.seek\("):
        for read in script.python.stdin_reads:
            yield read.range


@rule(
    "input-parser-fails-open",
    "warning",
    title="A shell guard parses its input with a program such as jq, and goes on if that fails.",
    effect="Where the program is missing, the guard checks an empty text and passes the call.",
    fix="Block when parsing fails: `command=$(jq -r ...) || exit 2`.",
)
def input_parser_fails_open(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        for script in guard.programs:
            if script.shell and script.refuses:
                yield from _unchecked_parser(guard, script, script.shell)


def _unchecked_parser(guard: Handler, script: ScriptCode, shell: "ShellOutline") -> Iterator[Violation]:
    parser = next(filter(_parses_input, shell.commands), None)
    if not parser:
        return
    lookups = shell.commands_named("command", "which", "type", "hash")
    lookup = next((command for command in lookups if parser.name in command.words), None)
    has_fallback = bool(parser.context.on_failure) and not parser.context.is_piped
    if lookup or has_fallback:
        fallback = (lookup or parser).context.on_failure
        if fallback and _blocks_or_fails_in(script, *fallback):
            return
    elif _failure_ends_script(script, shell, parser):
        return
    # An author who handles the failure in another way has chosen to fail open.
    is_deliberate = bool(lookup or has_fallback) and not guard.blocks_on_failure
    what = f"A failure of `{parser.name}` lets the call through."
    yield Violation(script.span(parser.start, parser.end), what, severity=note_if(is_deliberate))


def _parses_input(command: "SimpleCommand") -> bool:
    """Whether the command takes the text to be checked out of the hook's input."""
    is_parser = command.name == "jq" or command.name.startswith(("python", "node"))
    if not is_parser or command.context.stdout != "elsewhere" or command.has_flag("n"):
        return False
    if re.search(_FIELDS_TO_CHECK, " ".join(command.words[1:])):
        return True
    if not command.program or not command.context.has_stdin:
        return False
    return re.search(_READS_STDIN, command.program.code) is not None


def _failure_ends_script(script: ScriptCode, shell: "ShellOutline", parser: "SimpleCommand") -> bool:
    """Whether `set -e`, or a later test of the result, ends the script when the parser fails."""
    variable = parser.context.stored_in
    if not variable:
        return False
    status_counts = not parser.context.is_piped or shell.sets_option("", "pipefail")
    if shell.stops_on_error and status_counts:
        return True
    for block in shell.blocks:
        tests_result = variable in block.head and re.search("-[zn] ", block.head)
        if block.start > parser.start and (tests_result or "$?" in block.head):
            return _blocks_or_fails_in(script, block.start, block.end)
    return False


def _blocks_or_fails_in(script: ScriptCode, start: int, end: int) -> bool:
    fails = any(each.status and start <= each.start < end for each in script.exits)
    return fails or refuses_in(script, start, end)


@rule(
    "input-cut-by-pattern",
    "warning",
    title="A guard extracts a field from its JSON input with a pattern that stops at a quote.",
    effect='Whatever follows a quote goes unchecked, such as the `rm` in `echo "hi" && rm x`.',
    fix="Read the input with a JSON parser, such as jq or Python's json.",
)
def input_cut_by_pattern(subject: Subject) -> Iterator[Violation]:
    for script in programs_of(subject.guards):
        found = next(script.matches(_PATTERN_UP_TO_A_QUOTE), None)
        if found:
            is_fallback = script.has(_USES_A_JSON_PARSER)
            what = "This pattern ends at an escaped quote too."
            yield Violation(script.span(*found.span()), what, severity=note_if(is_fallback))


@rule(
    "match-lost-in-pipe",
    "warning",
    title="A guard pipes its input into `grep -q` under `pipefail`.",
    effect="grep exits at the first match. On a long text that breaks the pipe, which reads as no match.",
    fix='Write `grep -q PATTERN <<<"$text"`, or drop `-q` and send the output to /dev/null.',
)
def match_lost_in_pipe(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        for script in guard.programs:
            yield from islice(_quiet_greps_of_input(guard, script), 1)


def _quiet_greps_of_input(guard: Handler, script: ScriptCode) -> Iterator[Violation]:
    shell = script.shell
    if not shell or not shell.sets_option("", "pipefail"):
        return
    for grep in shell.commands_named("grep"):
        writer = grep.context.fed_by
        if not (writer and grep.is_quiet and grep.context.is_tested):
            continue
        # The pipe breaks only above 64 kB, which a file's content often has and a command seldom.
        fields = shell.input_fields(writer)
        if shell.has_whole_input(writer):
            has_file_content = guard.watches("Write")
        elif fields:
            has_file_content = "content" in fields or "new_string" in fields
        else:
            continue
        span = script.span(grep.start, grep.end)
        what = "On a long input this match is lost."
        yield Violation(span, what, severity=note_if(not has_file_content))


@rule(
    "tool-name-renamed",
    "error",
    title="A script compares `tool_name` with `Task`.",
    effect="The matcher `Task` still fires, but the input says `Agent`, so the test is never true.",
    fix="Compare the name with `Agent`.",
)
def tool_name_renamed(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if not (handler.watches("Task") or handler.watches("Agent")):
            continue
        if handler.has("tool_name") and not handler.has(_NAMES_AGENT_TOOL):
            for script in handler.programs:
                yield from islice(_tests_for_task(handler, script), 1)


def _tests_for_task(handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    matcher = handler.parsed_matcher
    is_for_this_tool = matcher.singles_out("Task") or matcher.singles_out("Agent")
    for found in script.matches(_TESTS_FOR_TASK):
        # In a hook on all tools, the word may be about something else.
        if is_for_this_tool or "tool" in script.before(found.end(), 1).lower():
            what = "Claude Code calls this tool `Agent`."
            yield Violation(script.span(*found.span()), what, severity=error_if(is_for_this_tool))


@rule(
    "input-in-locale",
    "warning",
    title="A Python hook reads standard input as text.",
    effect="The input is UTF-8. On Windows and in other locales, non-ASCII text is garbled or crashes the hook.",
    fix="Read bytes: `json.loads(sys.stdin.buffer.read())`.",
)
def input_in_locale(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.has(_FORCES_UTF8):
            continue
        # A hook that blocks nothing at worst garbles its log.
        severity = note_if(not handler.is_guard)
        for script in handler.scripts:
            place = next(_reads_of_stdin_as_text(script), None)
            if place:
                what = "Python decodes this input with the locale's code page."
                yield Violation(script.span(*place), what, severity=severity)


def _reads_of_stdin_as_text(script: ScriptCode) -> Iterator[tuple[int, int]]:
    if script.python and not script.embedded_in:
        for read in script.python.stdin_reads:
            if read.is_text:
                yield read.range
    for command in shell_commands(script):
        code = command.program.code if command.program else ""
        if command.context.has_stdin and re.search(r"sys\.stdin(?!\.buffer)", code):
            yield command.start, command.end
