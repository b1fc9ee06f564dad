"""Tokens and private keys that can be told by their shape. Importing `re` for this would double the hook's time."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_IN_TOKEN = _ALPHANUMERIC + "_-"
_LONGEST_TOKEN = 4096
_LONGEST_KEY = 20_000
# How they begin, and the fewest characters that follow.
_PREFIXES = {
    **dict.fromkeys("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ npm_ hf_ dop_v1_ shpat_ sbp_ lin_api_ AIza".split(), 30),
    **dict.fromkeys("glpat- xoxb- xoxp- xoxa- xapp- sk_live_ rk_live_ sk_test_ whsec_ hvs. ya29.".split(), 20),
    **dict.fromkeys("sk- pypi-AgE AGE-SECRET-KEY-1 hooks.slack.com/services/ SG.".split(), 32),
    **dict.fromkeys(("AKIA", "ASIA"), 16),
    "eyJhbGci": 60,
}
_SEPARATORS = {"hooks.slack.com/services/": "/", "SG.": ".", "ya29.": ".", "eyJhbGci": "."}
_MADE_UP = ("example", "xxxxxx", "your")
_KEY_MARK = "PRIVATE KEY"  # ends both the first line of a key and its last


def token_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each token, and of the body of each private key."""
    for prefix, fewest in _PREFIXES.items():
        start = text.find(prefix)
        while start >= 0:
            end = start + len(prefix)
            if _starts_word(text, start):
                body = _leading(text[end : end + _LONGEST_TOKEN], _IN_TOKEN + _SEPARATORS.get(prefix, "")).rstrip(".")
                end += len(body)
                if len(body) >= fewest and _is_real(prefix, body):
                    yield start, end
            start = text.find(prefix, end)
    yield from _key_spans(text)


def looks_random(text: str, shortest: int = 12) -> bool:
    """Whether it holds a long run in which letters and digits, or the two cases, keep taking turns."""
    for run in runs_of(text):
        if len(run) >= shortest:
            digit_turns = sum(one.isdigit() != other.isdigit() for one, other in zip(run, run[1:]))
            case_turns = sum(one.isupper() != other.isupper() for one, other in zip(run, run[1:]))
            if digit_turns >= 3 or 5 * case_turns >= 2 * len(run):
                return True
    return False


def runs_of(text: str) -> list[str]:
    """The runs of ASCII letters and digits."""
    return "".join([char if char in _ALPHANUMERIC else " " for char in text]).split()


def _starts_word(text: str, at: int) -> bool:
    return at == 0 or text[at - 1] not in _IN_TOKEN or text.endswith("\\n", 0, at)


def _leading(text: str, characters: str) -> str:
    return text[: len(text) - len(text.lstrip(characters))]


def _is_real(prefix: str, body: str) -> bool:
    if any(word in body.lower() for word in _MADE_UP) or len(set(body)) < 8:
        return False
    if prefix in ("AKIA", "ASIA"):
        return len(body) == 16 and body.isupper() and body.isalnum()
    return max(map(len, runs_of(body))) >= 20 or looks_random(body)  # `sk-a-long-class-name` is none


def _key_spans(text: str) -> Iterator[tuple[int, int]]:
    """Each line of a key's body, also where the line breaks are escaped or the output is cut short."""
    at = text.find(_KEY_MARK)
    while at >= 0:
        following = text.find(_KEY_MARK, at + 1)
        if "-----BEGIN " in text[max(at - 30, 0) : at]:
            end = min(following if following >= 0 else len(text), at + _LONGEST_KEY)
            body = text[at:end].replace("\\n", "  ").replace("\\r", "  ")
            in_base64 = "".join([char if char in _ALPHANUMERIC or char in "+/=" else " " for char in body])
            start = at
            for word in in_base64.split(" "):
                if len(word) >= 40 and looks_random(word.replace("/", "").replace("+", "")):
                    yield start, start + len(word)
                start += len(word) + 1
        at = following
