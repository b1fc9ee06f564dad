"""Secrets that are written into a call, as in `PGPASSWORD=…`, `--token …` or a header. It errs towards finding one."""

from __future__ import annotations

import re

from .values import is_secret_name, secrets_in_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...hosts.neutral import HookInput

_SHORTEST = 3
_VALUE = r"""(?:\\?"(?P<double>[^"]{1,4096}?)\\?"|'(?P<single>[^']{1,4096})'|(?P<bare>[^\s"';&|,]{1,4096}))"""
# A whole word of the shell, which may mix quoted, escaped and plain pieces.
_WORD = r"""(?P<bare>(?:\\.|'[^']{0,4096}'|"(?:\\.|[^"\\]){0,4096}"|[^\s"'\\;&|()]){1,4096})"""
_OPTIONS = r"[^\n;|&]{0,500}?"  # some of the arguments of one command
_REFERENCE = re.compile(r"""\\?"?\$[({]?(?P<name>\w+)""")
# A name, and what stands between it and its value. The value is only looked at, because it may hold another name.
_NAMED = [
    re.compile(rf"""(?<![\w.-])(?P<name>[\w.-]{{1,100}})\\?["']?[ \t]*[=:][ \t]*(?={_VALUE})"""),
    re.compile(rf"(?<!\S)(?P<name>[\w-]{{1,100}})=(?={_WORD})"),
    re.compile(rf"(?<![\w-])-{{1,2}}(?P<name>[\w-]{{1,100}})[ \t]+(?!-)(?={_VALUE})"),
    re.compile(rf"(?<![\w-])(?P<name>\w{{0,50}}_\w{{1,50}})[ \t]+(?!-)(?={_VALUE})"),  # aws configure set
]
# Places where a value is a secret whatever it is called.
_TAKES_INPUT = r"[^\n;|&]{0,500}(?:-stdin\b|--with-token\b|\bsudo -S\b|\bsecrets? (?:set|put|create)\b)"
_PLACED = [
    re.compile(rf"(?i)\b(?:bearer|authorization:(?:[ \t]*(?:basic|bearer|token|apikey))?)[ \t]+{_VALUE}"),
    re.compile(r"""(?i)\bcookie:[ \t]*(?P<bare>[^"'\n]{1,4096})"""),
    re.compile(rf"(?i)\b(?:password|identified[ \t]+by)[ \t]+(?=\\?[\"']){_VALUE}"),  # in SQL
    re.compile(r"://[^\s/:@]{0,200}:(?P<bare>[^\s/]{1,4096})@"),
    re.compile(r"https?://(?P<bare>[^\s/:@]{8,4096})@"),
    re.compile(rf"[?&](?:key|sig|signature|X-\w+-Signature)={_VALUE}"),
    re.compile(rf"""\s(?:-[a-zA-Z]{{0,5}}u|--user)[ =]?["']?[^\s:]{{1,200}}:{_VALUE}"""),
    re.compile(rf"\bcurl\s{_OPTIONS}(?<=\s)(?:-b|--cookie) {_VALUE}"),
    re.compile(rf"\b(?:mysql\w*|mariadb[\w-]*)\s{_OPTIONS}(?<=\s)(?:-p|password ){_VALUE}"),
    re.compile(rf"\b(?:sshpass|login|mongo\w*|sqlcmd)\s{_OPTIONS}(?<=\s)-[pP] ?{_VALUE}"),
    re.compile(rf"\bredis-cli\s{_OPTIONS}(?<=\s)(?:-a|AUTH|auth) {_VALUE}"),
    re.compile(rf"(?:\bREDISCLI_AUTH=|\bvault login (?!-)){_VALUE}"),
    re.compile(rf"\b(?:echo|printf)(?: -n| '%s'| %s)? {_VALUE}[ \t]*\|{_TAKES_INPUT}"),
    re.compile(rf"(?:-stdin|--with-token)\b{_OPTIONS}<<<[ \t]*{_VALUE}"),
]
# A command that stores a secret, and the values in it, which may go by any name.
_STORING = re.compile(
    r"(?:\bsecret(?:s|smanager)? (?:set|put|create|generic|update)|put-parameter|kv put)\b(?:\\\n|.)*"
)
_STORED = re.compile(rf"(?:\s(?:--value|--body|-b|--secret-string)[ =]|(?:\s|--from-literal=)[\"']?\w[\w.-]*=){_VALUE}")
_HEREDOC = re.compile(
    r"""<<-?[ \t]*\\?["']?(?P<end>\w+)[^\n]*\n(?P<text>.*?)(?:^[ \t]*(?P=end)\b|\Z)""", re.DOTALL | re.MULTILINE
)
_WRITES_FILE = re.compile(r"\bcat\b[^|]*>|\btee\b")
_ECHOED_TO_DOTENV = re.compile(r"\b(?:echo|printf) (?P<text>[^>\n]{1,4096}?)[ \t]*>>?[ \t]*\S{0,200}\.env")
_URL = re.compile(r"""https?://[^\s"']{1,4096}""")


def secrets_in_call(call: HookInput) -> set[str]:
    values = {*_in_fields(call.input), *_in_text(call.arguments)}
    return {value for value in values if len(value) >= _SHORTEST}


def written_spans(text: str) -> Iterator[tuple[int, int]]:
    """The text that a command writes to a file or to a Kubernetes secret. No mask could be trusted with it."""
    for found in _HEREDOC.finditer(text):
        first_line = text[text.rfind("\n", 0, found.start()) + 1 : found.start("text")]
        if found["text"] and (_WRITES_FILE.search(first_line) or "kind: Secret" in found["text"]):
            yield found.start("text"), found.end("text") - found["text"].endswith("\n")
    yield from (found.span("text") for found in _ECHOED_TO_DOTENV.finditer(text))


def _in_fields(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            if key == "value":  # as in {"name": "API_TOKEN", "value": …}
                key = str(value.get("name") or value.get("key"))
            yield from _in_fields(item, name if is_secret_name(name) else key)
    elif isinstance(value, list):
        for item in value:
            yield from _in_fields(item, name)
    elif isinstance(value, str):
        if not _REFERENCE.fullmatch(value.rstrip("}")):
            yield from _if_secret(name, value)
        yield from _in_text(value)


def _in_text(text: str) -> Iterator[str]:
    for pattern in _NAMED:
        for found in pattern.finditer(text):
            if is_secret_name(found["name"]):
                yield from _written_out(found, text)
            else:
                yield from _if_secret(found["name"], _value(found))
    placed = [found for pattern in _PLACED for found in pattern.finditer(text)]
    placed += [found for command in _STORING.findall(text) for found in _STORED.finditer(command)]
    for found in placed:
        yield from _written_out(found, text)
    for url in _URL.findall(text):
        yield from _if_secret("", url)


def _written_out(found: re.Match[str], text: str) -> list[str]:
    """The value, or for `$NAME` what the call assigns to that variable."""
    reference = _REFERENCE.match(_value(found))
    if not reference or found.groupdict().get("single"):
        return [_value(found)]
    assignments = re.finditer(rf"\b{reference['name']}(?:=|:-){_VALUE}", text)
    return [value for value in map(_value, assignments) if not value.startswith("$")]


def _if_secret(name: str, value: str) -> Iterator[str]:
    if is_secret_name(name):
        yield value
    yield from (secret.value for secret in secrets_in_environment({name: value}))


def _value(found: re.Match[str]) -> str:
    groups = found.groupdict()
    return groups.get("double") or groups.get("single") or groups.get("bare") or ""
