"""Reads names and values, line by line, from a dotenv, INI, YAML, TOML, JSON or netrc file.

It is no parser. It needs only to find each value that could be a secret, in any of these formats.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NETRC_KEYS = ("machine", "default", "login", "password")
_QUOTES = ("'", '"', "`")
_SEPARATORS = ("=", ": ", '":')


def read_settings(text: str) -> Iterator[tuple[str, str]]:
    """Yield each name and value. A line that is only a value has the name "".

    If it continues a quoted value, it is yielded once more under that setting's name.
    """
    if text.lstrip().startswith("{"):  # put each key of a JSON object on a line of its own
        text = text.replace('{"', '\n"').replace(',"', '\n"').replace(', "', '\n"')
    open_name = ""  # of a setting whose quoted value goes on in the next lines
    for line in text.splitlines():
        for name, value in _read_line(line):
            yield name, value
            if name:
                open_name = name if _opens_quote(line) else ""
            elif open_name:
                yield open_name, value
                if line.rstrip().endswith(_QUOTES):
                    open_name = ""


def _opens_quote(line: str) -> bool:
    value = line.partition("=")[2].strip()
    return value.startswith(_QUOTES) and value.count(value[0]) == 1


def _read_line(line: str) -> Iterator[tuple[str, str]]:
    line = line.strip().lstrip("#").lstrip()  # people keep old secrets in comments
    line = line.removeprefix("- ")
    words = line.split()
    if words[:1] == ["export"]:
        line = line.removeprefix("export").lstrip()
        words = words[1:]
        if len(words) > 1 and all(map(_is_whole_assignment, words)):  # export A=1 B=2
            yield from map(_split_setting, words)
            return
    if "password" in words[:-1] and words[0] in _NETRC_KEYS and words[1] != "=":
        yield "password", words[words.index("password") + 1]
    elif line.count(":") == 4 and len(words) == 1 and "=" not in line:  # .pgpass
        yield "password", line.rpartition(":")[2]
    else:
        yield _split_setting(line)


def _is_whole_assignment(word: str) -> bool:
    return "=" in word and not _opens_quote(word)


def _split_setting(line: str) -> tuple[str, str]:
    positions = [position for position in map(line.find, _SEPARATORS) if position > 0]
    separator = min(positions, default=len(line))
    if line[separator:].strip("=\"'"):
        name = line[:separator].strip("\"' \t").rpartition(":")[2]
        return name, _unquote(line[separator + 1 :].lstrip(":").strip())
    if line.endswith("=") and len(line) < 40:  # a name with no value; a longer one is base64
        return "", ""
    return "", line.strip("\"'")


def _unquote(value: str) -> str:
    """Drop the quotes around a value, and any comment after it."""
    if not value.startswith(_QUOTES):
        return value.partition(" #")[0].partition("\t#")[0].strip()
    quote = value[0]
    escaped_quote = "\\" + quote
    inside = value[1:].replace(escaped_quote, "\0").partition(quote)[0]
    return inside.replace("\0", escaped_quote)
