"""Posts a call to a guard's policy server: over HTTPS or to loopback, and following no redirect."""

from __future__ import annotations

import ipaddress
import queue
import ssl
import string
import threading
import urllib.request
from urllib.parse import quote, urlsplit

from ..errors import Failure

_MAX_BYTES = 1_000_000


def problem_with(url: str) -> str:
    """Say why a call and a secret may not be sent to this address. Return "" if they may."""
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises if it is no number
    except ValueError:
        return "is not an address"
    is_one_word = url.isprintable() and " " not in url
    if parts.scheme not in ("http", "https") or not parts.hostname or not is_one_word:
        return "is not an HTTP address"
    if "@" in parts.netloc:
        return "holds credentials"
    if parts.scheme == "http" and not _is_loopback(parts.hostname):
        return "is neither HTTPS nor on this machine"
    return ""


def post(url: str, body: bytes, token: str, seconds: int, environ: dict[str, str]) -> str:
    """Return the text of a successful answer. A Failure names only the host: a path may be a key."""
    problem = problem_with(url)
    if problem:
        raise Failure(f"its url {problem}")
    request = _build_request(url, body, token)
    server = f"its server {urlsplit(url).netloc}"
    try:
        status, text = _send_within(seconds, request, environ)
    except queue.Empty:
        raise Failure(f"{server} did not answer within {seconds} s") from None
    except Exception as error:
        raise Failure(f"{server} could not be asked: {getattr(error, 'reason', error)}") from None
    if not 200 <= status < 300:
        raise Failure(f"{server} answered with status {status}")
    if len(text) > _MAX_BYTES:
        raise Failure(f"{server} answered with over {_MAX_BYTES:,} bytes")
    return text.decode("utf-8-sig", "replace")


def _build_request(url: str, body: bytes, token: str) -> urllib.request.Request:
    if not token.isascii() or not token.isprintable():
        raise Failure("its secret holds a character that a header cannot carry")
    headers = {"Content-Type": "application/json", "User-Agent": "plugsmith"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    parts = urlsplit(url)
    ascii_parts = parts._replace(
        path=quote(parts.path, safe=string.punctuation),
        query=quote(parts.query, safe=string.punctuation),
    )
    return urllib.request.Request(ascii_parts.geturl(), body, headers)


def _send_within(seconds: int, request: urllib.request.Request, environ: dict[str, str]) -> tuple[int, bytes]:
    """Send in a thread. A socket's timeout covers neither DNS nor an answer that trickles in."""
    results: queue.Queue[tuple[int, bytes] | Exception] = queue.Queue()

    def send() -> None:
        try:
            results.put(_send(request, environ))
        except Exception as error:
            results.put(error)

    threading.Thread(target=send, daemon=True).start()
    result = results.get(timeout=seconds)
    if isinstance(result, Exception):
        raise result
    return result


def _send(request: urllib.request.Request, environ: dict[str, str]) -> tuple[int, bytes]:
    with _build_opener(request.full_url, environ).open(request) as response:
        text = response.read(_MAX_BYTES + 1)
        # A refusal that got lost on the way must not read as an empty answer, which is a pass.
        if response.length and len(text) <= _MAX_BYTES:
            raise ConnectionError("the answer was cut short")
        return response.status, text


def _build_opener(url: str, environ: dict[str, str]) -> urllib.request.OpenerDirector:
    """The opener has no handler for redirects, and uses no proxy for loopback."""
    parts = urlsplit(url)
    opener = urllib.request.OpenerDirector()
    if not _is_loopback(parts.hostname or ""):
        opener.add_handler(urllib.request.ProxyHandler())
    if parts.scheme == "http":
        opener.add_handler(urllib.request.HTTPHandler())
        return opener
    context = ssl.create_default_context()
    if environ.get("NODE_EXTRA_CA_CERTS"):  # how a company gives Claude Code its own authority
        context.load_verify_locations(environ["NODE_EXTRA_CA_CERTS"])
    opener.add_handler(urllib.request.HTTPSHandler(context=context))
    return opener


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
