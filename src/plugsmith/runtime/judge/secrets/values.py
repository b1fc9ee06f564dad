"""Which settings are secrets. `API_KEY=4f9a…` is one, and `APP=shop` is not."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .tokens import looks_random, token_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SECRET_WORDS = frozenset("key pass pwd pw pat auth dsn salt pepper cookie signature".split())
_SECRET_PARTS = ("token", "secret", "passw", "passphrase", "credential", "apikey", "privatekey", "accesskey", "webhook")
# As the last word, these say that the value is about a secret, as in TOKEN_FILE.
_ABOUT = frozenset(
    "file path dir id ids name names type host port user username sock socket ttl timeout expiry length size count "
    "enabled mode method provider region arn ref sha version header prefix tokens store helper backend endpoint "
    "issuer audience scope scopes algorithm descriptor fd".split()
)
_PUBLIC = frozenset(("public", "publishable"))
_NO_VALUES = frozenset("true false yes no on off none null undefined".split())
_REFERENCES = ("$", "{{", "<", "%(", "ENC[", "op://", "~/", "./", "../", "[", "{")


class Secret:
    """`name` is that of its setting. A value that is not distinctive, such as `postgres`, is a word elsewhere."""

    def __init__(self, name: str, value: str) -> None:
        self.name = name
        self.value = value

    @property
    def is_distinctive(self) -> bool:
        value = self.value
        if value.isdigit():
            return len(value) >= 10
        letters = value.replace("-", "").replace("_", "").replace(" ", "")
        if letters.isalpha() and letters.isascii():
            return len(value) >= 16 or looks_random(value, 8)
        return len(value) >= 6


def is_secret_name(name: str) -> bool:
    words = _words(name)
    if not words or words[-1] in _ABOUT or not _PUBLIC.isdisjoint(words) or name in ("PWD", "key", "Key"):
        return False
    joined = "".join(words).replace("tokenizer", "")
    if words[-1] in ("url", "uri"):
        return "webhook" in joined
    return any(part in joined for part in _SECRET_PARTS) or not _SECRET_WORDS.isdisjoint(words[-2:])


def secrets_in_environment(environ: dict[str, str]) -> Iterator[Secret]:
    for name, value in environ.items():
        yield from _secrets_of(name, value)


def secrets_in_settings(text: str, *, is_dotenv: bool = False) -> Iterator[Secret]:
    """Those in a dotenv, INI, YAML, TOML, JSON or netrc file. In a dotenv file, any random value counts."""
    for name, value in _settings(text):
        if " " in value and not is_dotenv:  # a sentence
            continue
        found = list(_secrets_of(name, value))
        yield from found
        if not found and (is_dotenv or not name) and _is_random_value(name, value):
            yield Secret(name, value)


def _secrets_of(name: str, value: str) -> Iterator[Secret]:
    if "://" in value:
        yield from _secrets_in_url(value)
    if len(value) >= 20:
        yield from (Secret(name, value[start:end]) for start, end in token_spans(value))
    if is_secret_name(name) and _is_a_value(value):
        yield Secret(name, value)


def _is_a_value(value: str) -> bool:
    if len(value) < 4 or value.lower() in _NO_VALUES:
        return False
    is_path = value.startswith("/") and not looks_random(value)
    is_reference = value.startswith(_REFERENCES) and (value.endswith(("}", ">", "]", ")")) or not looks_random(value))
    return not is_path and not is_reference and not value.startswith("-----BEGIN")


def _is_random_value(name: str, value: str) -> bool:
    words = _words(name)
    is_plain = "://" in value or " " in value or not _PUBLIC.isdisjoint(words) or not _ABOUT.isdisjoint(words[-1:])
    return not is_plain and _is_a_value(value) and looks_random(value, 8)


def _secrets_in_url(url: str) -> Iterator[Secret]:
    rest = url.partition("://")[2]
    user, _, password = rest.rpartition("@")[0].partition(":")
    if "/" not in user and _is_a_value(password):
        yield Secret(user, password)
    for parameter in rest.partition("?")[2].split("&"):
        name, _, value = parameter.partition("=")
        if is_secret_name(name.upper()) and _is_a_value(value):
            yield Secret(name, value)


def _words(name: str) -> list[str]:
    if not name.isupper():  # apiKey
        name = "".join([f"_{char}" if char.isupper() else char for char in name])
    return name.lower().replace("-", "_").replace(".", "_").replace("_", " ").split()


def _settings(text: str) -> Iterator[tuple[str, str]]:
    """Each name and value, also in comments, where old secrets are kept. A line that is only a value has no name."""
    if text.lstrip().startswith("{"):
        text = text.replace('{"', '\n"').replace(',"', '\n"').replace(', "', '\n"')
    for line in text.splitlines():
        line = line.strip().lstrip("#").lstrip().removeprefix("export ").removeprefix("- ")
        words = line.split()
        if "password" in words[:-1] and words[0] in ("machine", "default", "login", "password") and words[1] != "=":
            yield "password", words[words.index("password") + 1]
        elif line.count(":") == 4 and len(words) == 1 and "=" not in line:  # .pgpass
            yield "password", line.rpartition(":")[2]
        else:
            yield _setting(line)


def _setting(line: str) -> tuple[str, str]:
    marks = [at for at in (line.find("="), line.find(": "), line.find('":')) if at > 0]
    if not marks or not line[min(marks) :].strip("=\"'"):  # base64 ends in `=`
        return "", "" if line.endswith("=") and len(line) < 40 else line.strip("\"'")
    name, value = line[: min(marks)], line[min(marks) + 1 :].lstrip(":").strip()
    if value.startswith(("'", '"', "`")):
        quote = value[0]
        value = value[1:].replace(f"\\{quote}", "\0").partition(quote)[0].replace("\0", f"\\{quote}")
    else:
        value = value.partition(" #")[0].strip()
    return name.strip("\"' \t").rpartition(":")[2], value
