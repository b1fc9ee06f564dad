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
# A name, and what stands between it and its value. The value is only looked at, because it may hold another name.
_NAMED = [
    re.compile(rf"""(?<![\w.-])(?P<name>[\w.-]{{1,100}})\\?["']?[ \t]*[=:][ \t]*(?={_VALUE})"""),
    re.compile(rf"(?<![\w-])-{{1,2}}(?P<name>[\w-]{{1,100}})[ \t]+(?!-)(?={_VALUE})"),
    re.compile(rf"(?<![\w-])(?P<name>[A-Za-z]\w{{0,50}}_\w{{1,50}})[ \t]+(?!-)(?={_VALUE})"),  # aws configure set
]
# Places where a value is a secret whatever it is called.
_PLACED = [
    re.compile(rf"(?i)\b(?:bearer|authorization:(?:[ \t]*(?:basic|bearer|token|apikey))?|cookie:)[ \t]+{_VALUE}"),
    re.compile(r"(?i)\b(?:password|identified[ \t]+by)[ \t]+'(?P<single>[^']{1,4096})'"),  # in SQL
    re.compile(r"://[^\s/:@]{0,200}:(?P<bare>[^\s/]{1,4096})@"),
    re.compile(rf"""\s(?:-u|--user)[ =]?["']?[^\s:]{{1,200}}:{_VALUE}"""),
    re.compile(rf"\b(?:mysql\w*|mariadb[\w-]*)\s[^\n;|&]{{0,500}}?(?<=\s)-p{_VALUE}"),
    re.compile(rf"\b(?:sshpass|login|mongo\w*|sqlcmd)\s[^\n;|&]{{0,500}}?(?<=\s)-[pP] ?{_VALUE}"),
    re.compile(rf"\bredis-cli\s[^\n;|&]{{0,500}}?(?<=\s)-a {_VALUE}"),
]
_URL = re.compile(r"""https?://[^\s"']{1,4096}""")


def secrets_in_call(call: HookInput) -> set[str]:
    values = {*_in_fields(call.input), *_in_text(call.arguments)}
    return {value for value in values if len(value) >= _SHORTEST and not value.startswith("$")}


def _in_fields(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _in_fields(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _in_fields(item, name)
    elif isinstance(value, str):
        yield from _if_secret(name, value)
        yield from _in_text(value)


def _in_text(text: str) -> Iterator[str]:
    for pattern in _NAMED:
        for found in pattern.finditer(text):
            yield from _if_secret(found["name"], _value(found))
    for pattern in _PLACED:
        yield from map(_value, pattern.finditer(text))
    for url in _URL.findall(text):
        yield from _if_secret("", url)


def _if_secret(name: str, value: str) -> Iterator[str]:
    if is_secret_name(name):
        yield value
    yield from (secret.value for secret in secrets_in_environment({name: value}))


def _value(found: re.Match[str]) -> str:
    groups = found.groupdict()
    return groups.get("double") or groups.get("single") or groups.get("bare") or ""
