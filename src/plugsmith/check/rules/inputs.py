"""The rules of plugin-check on hooks that misread their input."""

import re
from collections.abc import Iterator

from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject

TOPIC = "Hooks that misread their input"

_INVENTED = (
    r"(?:CLAUDE_)?(?:HOOK_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS|ARGUMENTS|PARAMS|COMMAND)\w*"
    r"|CLAUDE_(?:HOOK_\w+|FILE_PATHS?|COMMAND|BASH_COMMAND|(?:USER_)?PROMPT)|HOOK_(?:INPUT|PAYLOAD)|USER_PROMPT"
)
_LIKE_INPUT = rf"{_INVENTED}|(?!CLAUDE_PLUGIN_)(?:\w+_)?(?:COMMAND|CMD|INPUT|PAYLOAD|FILE_PATH|PROMPT)"
_READS_STDIN = r"(?i:stdin)|\b(?:cat(?! ?<<)|jq|read|grep)\b|readFileSync\(0|\binput\(|\$input \||Console\]::In"
_FIRST_ARGUMENT = r"\$\{?1\b|sys\.argv\[1|process\.argv\[2"
_JQ_ALONE = r"""jq(?: -[a-mo-zA-Z]+){0,5} (?:'[^'\n]{0,300}'|"[^"\n]{0,300}"|[.\w]{1,300})(?: 2>\S{1,20})?"""
_TAKES_STDIN = {
    "sh": rf'^\w{{1,40}}="?\$\((?:cat|{_JQ_ALONE})\)',
    "python": r"^\w{1,40} = .{0,40}(?:json\.load\(sys\.stdin\)|sys\.stdin(?:\.buffer)?\.read\(\))",
}
_TEXT_STDIN = (
    r"sys\.stdin(?:\.read(?:lines?)?\(|[),:])|[(= ]stdin\.read(?:lines?)?\(\)(?!;)|json\.load\(stdin\)"
    r"|json\.loads\(input\(\)|open\((?:0|['\"]/dev/stdin['\"])\)|fileinput\.input\(\)"
)
_PARSER = r"(jq)(?<![\w.-]jq) +[-.'\"]|\$\([^\n()]{0,200}?\b(python3?|node) -p?[cep]\b"


@rule(
    "input-from-environment",
    "warning",
    title="A hook expects its input in a variable or an argument.",
    effect="The host sets no such thing, so the hook judges an empty text and passes every call.",
    fix="Read the JSON on standard input.",
)
def input_from_environment(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        names = _LIKE_INPUT if handler.is_guard and not handler.has(_READS_STDIN) else _INVENTED
        reads = (read for script in handler.scripts for read in script.reads if re.fullmatch(names, read.name))
        unset = [read for read in reads if not handler.has(rf"\b{read.name}=(?!.{{0,30}}{read.name})")]
        if unset:
            first = min(unset, key=lambda read: read.span.start)
            yield Violation(first.span, f"The hook looks for its input in {quote(first.name)}.")
    for guard in subject.guards:
        gets_arguments = any(len(call.words) > 2 for call in guard.launch.calls)
        if not gets_arguments and not guard.has(_READS_STDIN) and (span := guard.find(_FIRST_ARGUMENT)):
            yield Violation(span, "The hook looks for its input in an argument.")


@rule(
    "input-read-twice",
    "warning",
    title="A script reads standard input twice.",
    effect="The first reader takes all of standard input, so the second gets nothing.",
    fix='Keep the input in a variable: input=$(cat), then printf %s "$input" | jq ...',
)
def input_read_twice(subject: Subject) -> Iterator[Violation]:
    for script in subject.hook_scripts:
        readers = list(script.matches(_TAKES_STDIN[script.language])) if script.language in _TAKES_STDIN else []
        if len(readers) > 1:
            yield Violation(script.span(*readers[1].span()), "Standard input is read a second time.")


@rule(
    "input-parser-fails-open",
    "warning",
    title="A shell guard parses its input with another program, and goes on if that fails.",
    effect="Where that program is missing or fails, the guard judges an empty text and passes the call.",
    fix="Refuse when parsing fails: command=$(jq -r ...) || exit 2.",
)
def input_parser_fails_open(subject: Subject) -> Iterator[Violation]:
    for script in (script for guard in subject.guards for script in guard.scripts if script.language == "sh"):
        if found := next(script.matches(_PARSER), None):
            group = found.lastindex or 0
            if not _ends_on_failure(script, found[group], found.end()):
                yield Violation(
                    script.span(*found.span(group)), f"A failure of `{found[group]}` lets the call through."
                )


def _ends_on_failure(script: ScriptCode, program: str, offset: int) -> bool:
    head = script.before(offset, 0)
    tail, _, below = script.code[offset : offset + 600].partition("\n")
    if looked_for := re.search(rf"(?:command -v|which|type|hash) {program}\b(?s:(.{{0,300}}))", script.code):
        return _refuses_next(looked_for[1])
    if "if !" in head and "grep" not in tail:
        return _refuses_next(f"{tail}\n{below}")
    if "||" in tail and not re.search(r"\|\| ?(?:true|:|echo)", tail):
        return _refuses_next(f"{tail.partition('||')[2]}\n{below}")
    if "||" not in tail and re.match(r"\s*\w+=", head) and script.has(r"^set -\w*e|\A#!.* -\w*e|errexit"):
        return True
    tested = re.match(r"\s*(?:.*\n)??.*(?:-[zn] \"?\$|\$\?)(?s:(.*))", below)
    return bool(tested and _refuses_next(tested[1]))


def _refuses_next(code: str) -> bool:
    first = re.search(r"\bexit (\d)|\b(?:deny|die|fail|refuse|block)\b", code)
    return bool(first and first[1] != "0")


@rule(
    "input-in-locale",
    "warning",
    title="A Python hook reads standard input as text.",
    effect="The host sends UTF-8, so on Windows and in other locales non-ASCII input is garbled or crashes the hook.",
    fix="Read bytes: json.loads(sys.stdin.buffer.read()).",
)
def input_in_locale(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        span = handler.find(_TEXT_STDIN)
        if span and not handler.has(r"stdin\.reconfigure|sys\.stdin ?=|PYTHONUTF8|PYTHONIOENCODING|-X ?utf8|^utf8$"):
            yield Violation(span, "Python decodes this input with the locale's code page.")
