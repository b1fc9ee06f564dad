"""Hooks that misread their input."""

import re
from collections.abc import Iterator

from plugsmith.check.handler import Handler
from plugsmith.check.rule import Hit, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.events import TOOL_EVENTS
from plugsmith.host.tools import INPUT_FIELDS

_INVENTED = (
    r"(?:CLAUDE_)?(?:HOOK_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS|ARGUMENTS|PARAMS|COMMAND)\w{0,40}"
    r"|CLAUDE_(?:HOOK_\w{1,40}|FILE_PATHS?|COMMAND|BASH_COMMAND|(?:USER_)?PROMPT)|HOOK_(?:INPUT|PAYLOAD)|USER_PROMPT"
)
_READS_STDIN = r"(?i:stdin)|\bcat\b|\bjq\b|\bread\b|readFileSync\(0|\binput\(|\$input\b|Console\]::In|\bgrep\b"
_JQ_ON_STDIN = (
    r"""(?:\$\(|`|^[ \t]*|\bif |! )jq(?: -[a-mo-zA-Z]+)* (?:'[^'\n]{0,300}'|"[^"\n]{0,300}"|[.\w]+) ?(?:2>\S+ ?)?[)`]"""
)
_PARSER = r"(?:\$\(|`)[^\n)]{0,200}?\b(python3?|node) -[ce]|(?<![\w.-])(jq) +[-.'\"]"
_WRONG_FIELD = (
    r"""(?:\.|["'])(toolInput|toolName|tool_args|tool_params|tool_arguments)\b"""
    r"""|\bjq(?: -\w+)* ['"]?\.((?:(?:input|parameters|params|arguments|args)\.)?(?:command|file_path))\b"""
    r"""|\btool_input(?:["'](?:\]|, ?\{\}\))(?:\[|\.get\()["']|\??\.)(cmd|filePath|filepath|filename|file|newString)\b"""
)


@rule(
    "input-from-environment",
    "warning",
    effect="The host sets no such thing, so the hook judges an empty text and passes every call.",
    fix="Read the JSON on standard input.",
)
def input_from_environment(subject: Subject) -> Iterator[Hit]:
    """A hook expects its input in a variable or an argument."""
    for handler in subject.handlers:
        for read in (read for script in handler.scripts for read in script.reads):
            if re.fullmatch(_INVENTED, read.name) and not handler.has(rf"\b{read.name}=(?!.{{0,30}}\b{read.name}\b)"):
                yield Hit(read.spot, f"The hook looks for its input in {quote(read.name)}.")
        no_arguments = handler.launch.files and all(len(call.words) <= 2 for call in handler.launch.calls)
        if handler.is_guard and no_arguments and not handler.has(_READS_STDIN):
            if spot := handler.find(r"\$\{?1\b|sys\.argv\[1|process\.argv\[2"):
                yield Hit(spot, "The hook looks for its input in an argument.")


@rule(
    "input-field-missed",
    "warning",
    effect="The field is empty for such a call, so the guard passes it or breaks on it.",
    fix="Write has `content`, Edit `new_string`, NotebookEdit `new_source` and `notebook_path`; all under `tool_input`.",
)
def input_field_missed(subject: Subject) -> Iterator[Hit]:
    """A hook reads a field that one of its tools does not send."""
    for handler in (each for each in subject.handlers if each.event in TOOL_EVENTS):
        for script in (
            handler.scripts if not handler.has(r"\btool_name\b.{0,40}toolName|tool_input.{0,40}toolInput") else ()
        ):
            for found in script.matches(_WRONG_FIELD):
                if found.lastindex != 3 or not handler.has(r"\bfile_path\b|\bcommand\b"):
                    if found.lastindex == 3 or not handler.has(r"\btool_input\b"):
                        name = found[found.lastindex or 0]
                        yield Hit(script.spot(*found.span()), f"The input has no field {quote(name)}.")
        if handler.is_guard:
            yield from _missed(handler, {tool: INPUT_FIELDS[tool][-1] for tool in ("Write", "Edit", "NotebookEdit")})
            yield from _missed(
                handler,
                {tool: INPUT_FIELDS[tool][0] for tool in ("Write", "NotebookEdit", "Read", "Grep")} | {"Grep": "path"},
            )
            yield from _missed_all(handler)


def _field(name: str) -> str:
    return rf"""(?:\.|["']|[{{,] ?){name}\b"""


def _missed(handler: Handler, fields: dict[str, str]) -> Iterator[Hit]:
    """The guard reads one tool's field for a thing, and not the field that another of its tools has for it."""
    watched = {
        tool: name for tool, name in fields.items() if handler.watches(tool) and handler.selects.singles_out(tool)
    }
    read = [name for name in fields.values() if name != "path" and handler.has(_field(name))]
    for tool, name in watched.items() if read else ():
        if not handler.has(_field(name)) and (spot := handler.find(_field(read[0]))):
            yield Hit(spot, f"The guard reads `{read[0]}`, and {tool} sends `{name}`.")


def _missed_all(handler: Handler) -> Iterator[Hit]:
    """The guard reads a field that none of its tools has."""
    if handler.selects.names and set(handler.selects.names) <= INPUT_FIELDS.keys():
        sent = {name for tool in handler.selects.names for name in INPUT_FIELDS[tool]}
        if not any(handler.has(_field(name)) for name in sent):
            if spot := handler.find(
                r"""\btool_input(?:["'](?:\]|, ?\{\}\))(?:\[|\.get\()["']|\??\.)(?:command|file_path|path|name)\b"""
            ):
                yield Hit(spot, f"The guard reads a field that {handler.selects.names[0]} does not send.")


@rule(
    "input-read-twice",
    "warning",
    effect="The first reader takes all of standard input, so the second gets nothing.",
    fix='Keep the input in a variable: input=$(cat), then printf %s "$input" | jq ...',
)
def input_read_twice(subject: Subject) -> Iterator[Hit]:
    """A script reads standard input twice."""
    for script in (script for handler in subject.handlers for script in handler.scripts):
        readers = {
            "sh": rf"^\w+=\"?(?:{_JQ_ON_STDIN}|\$\(cat\))",
            "python": r"^\w+ = .{0,40}(?:json\.load\(sys\.stdin\)|sys\.stdin(?:\.buffer)?\.read\(\))",
        }
        found = list(script.matches(readers[script.language])) if script.language in readers else []
        if len(found) > 1:
            yield Hit(script.spot(*found[1].span()), "Standard input is read a second time.")


@rule(
    "input-parser-fails-open",
    "warning",
    effect="Where that program is missing or fails, the guard judges an empty text and passes the call.",
    fix="Refuse when parsing fails: command=$(jq -r ...) || exit 2.",
)
def input_parser_fails_open(subject: Subject) -> Iterator[Hit]:
    """A shell guard parses its input with another program, and goes on if that fails."""
    for script in (script for guard in subject.guards for script in guard.scripts if script.language == "sh"):
        for found in list(script.matches(_PARSER))[:1]:
            program, rest = found[1] or found[2], script.code[found.end() : found.end() + 400]
            line = script.before(found.end(), 0) + rest.partition("\n")[0]
            stops = script.has(r"^set -\w*e|\A#!.* -\w*e|errexit") and re.match(r"\s*\w+=", line) and "||" not in line
            check = re.search(rf"(?:command -v|which|type|hash) {program}\b(?s:.{{0,300}}?)exit (\d)", script.code)
            handled = re.search(
                r"(?:\|\||\bif !|-z \"?\$|\$\?)(?s:.{0,200}?)\b(?:exit (\d)|deny|die|fail)",
                line + rest[len(rest.partition("\n")[0]) :],
            )
            verdict = check or (None if stops else handled)
            if (verdict and verdict[1] == "0") or not (verdict or stops):
                yield Hit(script.spot(*found.span(found.lastindex or 0)), f"A failure of `{program}` goes unnoticed.")


@rule(
    "input-in-locale",
    "warning",
    effect="The host sends UTF-8, so on Windows and in other locales non-ASCII input is garbled or crashes the hook.",
    fix="Read bytes: json.loads(sys.stdin.buffer.read()).",
)
def input_in_locale(subject: Subject) -> Iterator[Hit]:
    """A Python hook reads standard input as text."""
    for handler in subject.handlers:
        if not handler.has(r"stdin\.reconfigure|sys\.stdin ?=|PYTHONUTF8|PYTHONIOENCODING|-X ?utf8|^utf8$"):
            if spot := handler.find(r"\bsys\.stdin(?:\.read(?:lines?)?\(|\)|:)"):
                yield Hit(spot, "Python decodes this input with the locale's code page.")
