"""Finds the secrets that are spelt out in a call, as in `PGPASSWORD=…`, `--token …` or a header.

They are masked before the call is reported to a sink, so this errs towards finding one.
"""

from __future__ import annotations

import re

from .values import is_secret_name, secrets_in_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...hosts.neutral import HookInput

_SHORTEST = 3

# A value, in one of three groups. Every repeat has a limit, so that no text takes long.
_DOUBLE_QUOTED = r'\\?"(?P<double>[^"]{1,4096}?)\\?"'
_SINGLE_QUOTED = r"'(?P<single>[^']{1,4096})'"
_BARE = r"""(?P<bare>[^\s"';&|,]{1,4096})"""
_VALUE = f"(?:{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|{_BARE})"
# A whole word of the shell, which may mix pieces of these sorts.
_WORD_PIECES = (
    r"\\.",  # an escaped character
    r"'[^']{0,4096}'",
    r'"(?:\\.|[^"\\]){0,4096}"',
    r"""[^\s"'\\;&|()]""",  # a plain character
)
_WORD = f"(?P<bare>(?:{'|'.join(_WORD_PIECES)}){{1,4096}})"
_SOME_ARGUMENTS = r"[^\n;|&]{0,500}?"
_UP_TO_AN_OPTION = rf"\s{_SOME_ARGUMENTS}(?<=\s)"
_VARIABLE = re.compile(r"""\\?"?\$[({]?(?P<name>\w+)""")

# A name and its value. The value is only looked ahead at, because it may hold another name.
_NAMED_VALUES = [
    # name=value, name: value, "name": "value"
    re.compile(rf"""(?<![\w.-])(?P<name>[\w.-]{{1,100}})\\?["']?[ \t]*[=:][ \t]*(?={_VALUE})"""),
    # NAME=a"b c"d
    re.compile(rf"(?<!\S)(?P<name>[\w-]{{1,100}})=(?={_WORD})"),
    # --name value
    re.compile(rf"(?<![\w-])-{{1,2}}(?P<name>[\w-]{{1,100}})[ \t]+(?!-)(?={_VALUE})"),
    # aws configure set some_name value
    re.compile(rf"(?<![\w-])(?P<name>\w{{0,50}}_\w{{1,50}})[ \t]+(?!-)(?={_VALUE})"),
]

_AUTHORIZATION = r"authorization:(?:[ \t]*(?:basic|bearer|token|apikey))?"
_READS_SECRET = r"(?:-stdin\b|--with-token\b|\bsudo -S\b|\bsecrets? (?:set|put|create)\b)"
# Places where a value is a secret whatever it is called.
_SECRET_PLACES = [
    # Headers.
    re.compile(rf"(?i)\b(?:bearer|{_AUTHORIZATION})[ \t]+{_VALUE}"),
    re.compile(r"""(?i)\bcookie:[ \t]*(?P<bare>[^"'\n]{1,4096})"""),
    # SQL's PASSWORD 'value' and IDENTIFIED BY 'value'.
    re.compile(rf"(?i)\b(?:password|identified[ \t]+by)[ \t]+(?=\\?[\"']){_VALUE}"),
    # In a URL: a password, a token in place of the user, and a key in the query.
    re.compile(r"://[^\s/:@]{0,200}:(?P<bare>[^\s/]{1,4096})@"),
    re.compile(r"https?://(?P<bare>[^\s/:@]{8,4096})@"),
    re.compile(rf"[?&](?:key|sig|signature|X-\w+-Signature)={_VALUE}"),
    # -u user:value
    re.compile(rf"""\s(?:-[a-zA-Z]{{0,5}}u|--user)[ =]?["']?[^\s:]{{1,200}}:{_VALUE}"""),
    # The options of particular programs.
    re.compile(rf"\bcurl{_UP_TO_AN_OPTION}(?:-b|--cookie) {_VALUE}"),
    re.compile(rf"\b(?:mysql\w*|mariadb[\w-]*){_UP_TO_AN_OPTION}(?:-p|password ){_VALUE}"),
    re.compile(rf"\b(?:sshpass|login|mongo\w*|sqlcmd){_UP_TO_AN_OPTION}-[pP] ?{_VALUE}"),
    re.compile(rf"\bredis-cli{_UP_TO_AN_OPTION}(?:-a|AUTH|auth) {_VALUE}"),
    re.compile(rf"(?:\bREDISCLI_AUTH=|\bvault login (?!-)){_VALUE}"),
    # echo value | docker login --password-stdin
    re.compile(rf"\b(?:echo|printf)(?: -n| '%s'| %s)? {_VALUE}[ \t]*\|[^\n;|&]{{0,500}}{_READS_SECRET}"),
    # docker login --password-stdin <<< value
    re.compile(rf"(?:-stdin|--with-token)\b{_SOME_ARGUMENTS}<<<[ \t]*{_VALUE}"),
]

# A command that stores secrets, and the values in it, which may go by any name.
_STORING_WORDS = r"\bsecret(?:s|smanager)? (?:set|put|create|generic|update)|put-parameter|kv put"
_REST_OF_COMMAND = r"(?:\\\n|.)*"
_STORING_COMMAND = re.compile(rf"(?:{_STORING_WORDS})\b{_REST_OF_COMMAND}")
_VALUE_OPTION = r"\s(?:--value|--body|-b|--secret-string)[ =]"
_ANY_NAME = r"""(?:\s|--from-literal=)["']?\w[\w.-]*="""
_STORED_VALUE = re.compile(f"(?:{_VALUE_OPTION}|{_ANY_NAME}){_VALUE}")

_HEREDOC = re.compile(
    r"""
    <<-?[ \t]*\\?["']?(?P<end>\w+)[^\n]*\n  # <<'EOF', and the rest of its line
    (?P<text>.*?)
    (?:^[ \t]*(?P=end)\b|\Z)                # EOF, which may be missing
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_WRITES_FILE = re.compile(r"\bcat\b[^|]*>|\btee\b")
_INTO_DOTENV = r"[ \t]*>>?[ \t]*\S{0,200}\.env"
_ECHOED_TO_DOTENV = re.compile(r"\b(?:echo|printf) (?P<text>[^>\n]{1,4096}?)" + _INTO_DOTENV)
_URL = re.compile(r"""https?://[^\s"']{1,4096}""")


def secrets_in_call(call: HookInput) -> set[str]:
    values = {*_in_fields(call.input), *_in_text(call.arguments)}
    return {value for value in values if len(value) >= _SHORTEST}


def written_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans that a command writes to a file or a Kubernetes secret, to be hidden whole."""
    for heredoc in _HEREDOC.finditer(text):
        body = heredoc["text"]
        start, end = heredoc.span("text")
        first_line = text[text.rfind("\n", 0, heredoc.start()) + 1 : start]
        if body and (_WRITES_FILE.search(first_line) or "kind: Secret" in body):
            if body.endswith("\n"):
                end -= 1
            yield start, end
    for echo in _ECHOED_TO_DOTENV.finditer(text):
        yield echo.span("text")


def _in_fields(value: object, name: str = "") -> Iterator[str]:
    """Yield the secrets in a tool's input. `name` is that of the field that holds the value."""
    if isinstance(value, dict):
        for key, item in value.items():
            if key == "value":  # as in {"name": "API_TOKEN", "value": …}
                key = str(value.get("name") or value.get("key"))
            if is_secret_name(name):  # all that lies below a secret's name is secret
                key = name
            yield from _in_fields(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _in_fields(item, name)
    elif isinstance(value, str):
        if not _VARIABLE.fullmatch(value.rstrip("}")):
            yield from _if_secret(name, value)
        yield from _in_text(value)


def _in_text(text: str) -> Iterator[str]:
    for pattern in _NAMED_VALUES:
        for found in pattern.finditer(text):
            if is_secret_name(found["name"]):
                yield from _literal_values(found, text)
            else:
                yield from _if_secret(found["name"], _value(found))
    for pattern in _SECRET_PLACES:
        for found in pattern.finditer(text):
            yield from _literal_values(found, text)
    for command in _STORING_COMMAND.findall(text):
        for found in _STORED_VALUE.finditer(command):
            yield from _literal_values(found, text)
    for url in _URL.findall(text):
        yield from _if_secret("", url)


def _literal_values(found: re.Match[str], text: str) -> list[str]:
    """Return the value, or for `$NAME` what the call assigns to that variable."""
    reference = _VARIABLE.match(_value(found))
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
