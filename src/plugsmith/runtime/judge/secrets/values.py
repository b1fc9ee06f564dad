"""Tells which settings are secrets. `API_KEY=4f9a…` is one, and `APP=shop` is not."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .settings import read_settings
from .tokens import looks_random, token_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# A name that ends in one of these holds a secret, whatever its value looks like.
_SURE_ENDINGS = tuple(
    "token secret password passwd passphrase credential credentials apikey accesskey secretkey "
    "privatekey masterkey encryptionkey signingkey".split()
)
_SURE_WORDS = frozenset(("pass", "pwd", "pw"))
# With one of these in the name, the value must look like a secret too: CACHE_KEY=v2 is none.
_HINTS = frozenset("key keys pat auth authorization dsn salt pepper cookie signature webhook creds".split())
# At the end of a name these say nothing, as in API_TOKEN_PROD.
_QUALIFIERS = frozenset("prod production dev development staging test local live old new value".split())
# As the last word, these say that the value only describes a secret, as in TOKEN_FILE.
_DESCRIPTIONS = frozenset(
    "file path dir id ids name names type host port user username sock socket ttl timeout expiry "
    "length size count enabled mode method provider region arn ref sha version header prefix "
    "tokens store helper backend endpoint issuer audience scope scopes algorithm descriptor "
    "fd".split()
)
_PUBLIC = frozenset(("public", "publishable"))
_NO_VALUES = frozenset("true false yes no on off none null undefined".split())
_REFERENCES = ("${", "$(", "{{", "<", "%(", "ENC[", "op://", "~/", "./", "../", "[", "{")
_VALUE_ENDS = "#;,\"'\u2018\u2019\u201c\u201d"  # the last four are curly quotes


class Secret:
    """A secret value, with the name of its setting if it has one."""

    def __init__(self, name: str, value: str) -> None:
        self.name = name
        self.value = value

    @property
    def is_distinctive(self) -> bool:
        """Whether the value can be masked wherever it turns up, unlike the password `postgres`."""
        value = self.value
        if value.isdigit():
            return len(value) >= 10
        if value.isupper() and value.replace("_", "").isalpha():  # another setting's name
            return False
        letters = value.replace("-", "").replace("_", "").replace(" ", "")
        if letters.isalpha() and letters.isascii():
            return len(value) >= 16 or looks_random(value, 8)
        return len(value) >= 6


def is_secret_name(name: str) -> bool:
    """Whether the name suggests a secret, as API_TOKEN does and AUTH_DOMAIN does not."""
    words = _significant_words(name)
    return _surely_names_secret(words) or (len(words) > 1 and words[-1] in ("key", "pat", "dsn"))


def secrets_in_environment(environ: dict[str, str]) -> Iterator[Secret]:
    for name, value in environ.items():
        yield from _secrets_in_setting(name, value)


def secrets_in_settings(text: str, *, is_dotenv: bool = False) -> Iterator[Secret]:
    """Yield the secrets in a file of settings. In a dotenv file, any random value counts."""
    for name, value in read_settings(text):
        if " " in value and not is_dotenv:  # a sentence
            continue
        if is_dotenv:
            value = _default_or_itself(value)
        found = list(_secrets_in_setting(name, value))
        if not found and (is_dotenv or not name):
            found = [Secret(name, part) for part in _random_parts(name, value)]
        for secret in found:
            for reading in dict.fromkeys(_readings(secret.value)):
                yield Secret(secret.name, reading)


def _default_or_itself(value: str) -> str:
    """Return `abc` for `${TOKEN:-abc}`, and any other value as it is."""
    if value.startswith("${") and value.endswith("}"):
        return value[:-1].replace(":=", ":-", 1).partition(":-")[2] or value
    return value


def _readings(value: str) -> Iterator[str]:
    """Yield a secret as it is written, and as the programs that load its file may hold and print it.

    They disagree on where a value ends: for one, `abc#1` is the secret, and for another `abc`.
    """
    yield value
    yield _unescape(value)
    data = value.encode(errors="surrogateescape")
    if data.decode(errors="replace") != value:  # the file is not saved as UTF-8
        yield data.decode(errors="replace")
        yield data.decode("cp1252", errors="replace")
    for index, piece in enumerate(_split_at_possible_ends(value)):
        is_setting = "=" in piece.rstrip("=")  # as in a connection string
        is_first = index == 0 and len(piece) >= 8 and Secret("", piece).is_distinctive
        if not is_setting and (is_first or looks_random(piece)):
            yield piece


def _split_at_possible_ends(value: str) -> list[str]:
    """Split at spaces, quotes, invisible characters, and what may start a comment or a next item."""
    value = value.replace("\\n", " ")
    if not value.isprintable():
        value = "".join([char if char.isprintable() else " " for char in value])
    for char in _VALUE_ENDS:
        value = value.replace(char, " ")
    return value.split()


def _secrets_in_setting(name: str, value: str) -> Iterator[Secret]:
    """Yield the secrets inside a value, and the whole value if it is one."""
    if "://" in value:
        yield from _secrets_in_url(value)
    if len(value) >= 20:
        yield from (Secret(name, value[start:end]) for start, end in token_spans(value))
    if value.startswith('{"'):
        yield from secrets_in_settings(value)
    elif ";" in value and "=" in value:  # Server=db;Password=…
        for setting in value.split(";"):
            inner_name, _, inner_value = setting.partition("=")
            if _is_secret(inner_name, inner_value):
                yield Secret(inner_name.strip(), inner_value)
    if _is_secret(name, value):
        yield Secret(name, value)


def _secrets_in_url(url: str) -> Iterator[Secret]:
    rest = url.partition("://")[2]
    user, _, password = rest.rpartition("@")[0].partition(":")
    if "/" not in user:
        if _is_literal(password):
            yield Secret(f"://{user}", password)
        elif looks_random(user, 16):
            yield Secret("", user)
    for parameter in rest.partition("?")[2].split("&"):
        name, _, value = parameter.partition("=")
        if _is_secret(name.upper(), value):
            yield Secret(name, value)


def _random_parts(name: str, value: str) -> list[str]:
    """Return the value if it looks random, or for a URL the random pieces of its path."""
    if name and not _significant_words(name):
        return []
    if "://" in value:
        return [part for part in value.split("/")[3:] if looks_random(part, 20)]
    if " " not in value and _is_literal(value) and looks_random(value, 8):
        return [value]
    return []


def _is_secret(name: str, value: str) -> bool:
    words = _significant_words(name)
    if not words or not _is_literal(value):
        return False
    if _surely_names_secret(words):
        return True
    if not any(word in _HINTS or word.endswith(_SURE_ENDINGS) for word in words):
        return False
    if "://" in value or name in ("key", "Key"):
        return "webhook" in words and looks_random(value, 8)
    if _mixes_letters_and_digits(value) or looks_random(value, 8):
        return True
    return len(value) >= 16 and is_secret_name(name)


def _mixes_letters_and_digits(value: str) -> bool:
    if len(value) < 8 or "." in value:  # a version or a host
        return False
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_literal(value: str) -> bool:
    """Whether it could be a secret itself, unlike `true`, a path or a reference such as `${KEY}`."""
    if len(value) < 4 or value.lower() in _NO_VALUES or value.startswith(("-----BEGIN", "-----END")):
        return False
    if value.startswith("$") and value[1:].isupper():
        return False
    if value.startswith(_REFERENCES):
        return not value.endswith(("}", ">", "]", ")")) and looks_random(value)
    if value.startswith("/"):
        return looks_random(value)
    return True


def _surely_names_secret(words: list[str]) -> bool:
    return "".join(words).endswith(_SURE_ENDINGS) or not _SURE_WORDS.isdisjoint(words[-1:])


def _significant_words(name: str) -> list[str]:
    """Split a name into words, without a last qualifier. Return [] if it rules a secret out."""
    words = _words(name)
    while len(words) > 1 and (words[-1] in _QUALIFIERS or words[-1].isdigit()):
        words.pop()
    if not words or words[-1] in _DESCRIPTIONS or not _PUBLIC.isdisjoint(words) or name == "PWD":
        return []
    return words


def _words(name: str) -> list[str]:
    if not name.isupper():  # apiKey
        name = "".join([f"_{char}" if char.isupper() else char for char in name])
    return name.lower().replace("-", " ").replace(".", " ").replace("_", " ").split()


def _unescape(value: str) -> str:
    """Undo the backslashes of a quoted value, and the `%40` of a URL."""
    value = value.replace("\\$", "$").replace('\\"', '"').replace("\\\\", "\\")
    first, *escaped_parts = value.split("%")
    try:
        data = first.encode()
        for part in escaped_parts:
            data += bytes.fromhex(part[:2]) + part[2:].encode()
        return data.decode()
    except ValueError:
        return value
