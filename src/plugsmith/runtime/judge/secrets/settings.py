"""Reads names and values, line by line, from a dotenv, INI, YAML, TOML, JSON or netrc file.

It is no parser. It needs only to find each value that could be a secret, in any of these formats.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NETRC_KEYS = ("machine", "default", "login", "password")
_SEPARATORS = ("=", ": ", '":')


def read_settings(text: str) -> Iterator[tuple[str, str]]:
    """Yield each name and value. A line that is only a value has the name ""."""
    if text.lstrip().startswith("{"):  # put each key of a JSON object on a line of its own
        text = text.replace('{"', '\n"').replace(',"', '\n"').replace(', "', '\n"')
    for line in text.splitlines():
        line = line.strip().lstrip("#").lstrip()  # people keep old secrets in comments
        line = line.removeprefix("export ").removeprefix("- ")
        words = line.split()
        if "password" in words[:-1] and words[0] in _NETRC_KEYS and words[1] != "=":
            yield "password", words[words.index("password") + 1]
        elif line.count(":") == 4 and len(words) == 1 and "=" not in line:  # .pgpass
            yield "password", line.rpartition(":")[2]
        else:
            yield _split_setting(line)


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
    if not value.startswith(("'", '"', "`")):
        return value.partition(" #")[0].strip()
    quote = value[0]
    escaped_quote = "\\" + quote
    inside = value[1:].replace(escaped_quote, "\0").partition(quote)[0]
    return inside.replace("\0", escaped_quote)
