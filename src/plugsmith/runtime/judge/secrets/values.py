"""Which settings are secrets. `API_KEY=4f9a…` is one, and `APP=shop` is not."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .tokens import looks_random, token_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# A name that ends in one of these holds a secret, whatever its value looks like.
_SURE_ENDINGS = tuple(
    "token secret password passwd passphrase credential credentials apikey accesskey secretkey privatekey masterkey "
    "encryptionkey signingkey".split()
)
_SURE_WORDS = frozenset(("pass", "pwd", "pw"))
# With one of these anywhere in the name, the value must look the part too: CACHE_KEY=v2 is no secret.
_HINTS = frozenset("key keys pat auth authorization dsn salt pepper cookie signature webhook creds".split())
_STAGES = frozenset("prod production dev development staging test local live old new value".split())
# As the last word, these say that the value is about a secret, as in TOKEN_FILE.
_ABOUT = frozenset(
    "file path dir id ids name names type host port user username sock socket ttl timeout expiry length size count "
    "enabled mode method provider region arn ref sha version header prefix tokens store helper backend endpoint "
    "issuer audience scope scopes algorithm descriptor fd".split()
)
_PUBLIC = frozenset(("public", "publishable"))
_NO_VALUES = frozenset("true false yes no on off none null undefined".split())
_REFERENCES = ("${", "$(", "{{", "<", "%(", "ENC[", "op://", "~/", "./", "../", "[", "{")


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
        if value.isupper() and value.replace("_", "").isalpha():  # another setting's name
            return False
        letters = value.replace("-", "").replace("_", "").replace(" ", "")
        if letters.isalpha() and letters.isascii():
            return len(value) >= 16 or looks_random(value, 8)
        return len(value) >= 6


def is_secret_name(name: str) -> bool:
    """Whether the name alone suggests a secret, as API_TOKEN and STRIPE_KEY do, and AUTH_DOMAIN does not."""
    words = _telling_words(name)
    return _is_sure(words) or (len(words) > 1 and words[-1] in ("key", "pat", "dsn"))


def _telling_words(name: str) -> list[str]:
    """The words of a name, without a stage at its end. None if it says that its value is no secret."""
    words = _words(name)
    while len(words) > 1 and (words[-1] in _STAGES or words[-1].isdigit()):
        words.pop()
    return [] if not _ABOUT.isdisjoint(words[-1:]) or not _PUBLIC.isdisjoint(words) or name == "PWD" else words


def _is_sure(words: list[str]) -> bool:
    return "".join(words).endswith(_SURE_ENDINGS) or not _SURE_WORDS.isdisjoint(words[-1:])


def _is_secret(name: str, value: str) -> bool:
    words = _telling_words(name)
    if not words or not _is_a_value(value):
        return False
    if _is_sure(words):
        return True
    if _HINTS.isdisjoint(words) and not any(word.endswith(_SURE_ENDINGS) for word in words):
        return False
    if "://" in value or name in ("key", "Key"):
        return "webhook" in words and looks_random(value, 8)
    is_mixed = len(value) >= 8 and any(map(str.isdigit, value)) and any(map(str.isalpha, value)) and "." not in value
    return is_mixed or looks_random(value, 8) or (len(value) >= 16 and is_secret_name(name))


def secrets_in_environment(environ: dict[str, str]) -> Iterator[Secret]:
    for name, value in environ.items():
        yield from _secrets_of(name, value)


def secrets_in_settings(text: str, *, is_dotenv: bool = False) -> Iterator[Secret]:
    """Those in a dotenv, INI, YAML, TOML, JSON or netrc file. In a dotenv file, any random value counts."""
    for name, value in _settings(text):
        if " " in value and not is_dotenv:  # a sentence
            continue
        found = list(_secrets_of(name, value))
        if not found and (is_dotenv or not name):
            found = [Secret(name, each) for each in _random_parts(name, value)]
        for secret in found:  # as the file spells it, and as a program holds it
            yield from (Secret(secret.name, each) for each in dict.fromkeys([secret.value, _decoded(secret.value)]))


def _secrets_of(name: str, value: str) -> Iterator[Secret]:
    if "://" in value:
        yield from _secrets_in_url(value)
    if len(value) >= 20:
        yield from (Secret(name, value[start:end]) for start, end in token_spans(value))
    if value.startswith('{"'):
        yield from secrets_in_settings(value)
    elif ";" in value and "=" in value:  # Server=db;Password=…
        settings = (part.partition("=") for part in value.split(";"))
        yield from (Secret(key.strip(), part) for key, _, part in settings if _is_secret(key, part))
    if _is_secret(name, value):
        yield Secret(name, value)


def _decoded(value: str) -> str:
    """Without the escapes of a URL or of a quoted value."""
    first, *rest = value.replace("\\$", "$").replace('\\"', '"').replace("\\\\", "\\").split("%")
    try:
        return (first.encode() + b"".join(bytes.fromhex(part[:2]) + part[2:].encode() for part in rest)).decode()
    except ValueError:
        return "%".join([first, *rest])


def _is_a_value(value: str) -> bool:
    if len(value) < 4 or value.lower() in _NO_VALUES:
        return False
    if value.startswith("$") and value[1:].isupper():
        return False
    is_path = value.startswith("/") and not looks_random(value)
    is_reference = value.startswith(_REFERENCES) and (value.endswith(("}", ">", "]", ")")) or not looks_random(value))
    return not is_path and not is_reference and not value.startswith("-----BEGIN")


def _random_parts(name: str, value: str) -> list[str]:
    """The value if it looks random, or the keys in a URL's path."""
    if name and not _telling_words(name):
        return []
    if "://" in value:
        return [part for part in value.split("/")[3:] if looks_random(part, 20)]
    return [value] if " " not in value and _is_a_value(value) and looks_random(value, 8) else []


def _secrets_in_url(url: str) -> Iterator[Secret]:
    rest = url.partition("://")[2]
    user, _, password = rest.rpartition("@")[0].partition(":")
    if "/" not in user and _is_a_value(password):
        yield Secret(f"://{user}", password)
    elif "/" not in user and looks_random(user, 16):
        yield Secret("", user)
    for parameter in rest.partition("?")[2].split("&"):
        name, _, value = parameter.partition("=")
        if _is_secret(name.upper(), value):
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
