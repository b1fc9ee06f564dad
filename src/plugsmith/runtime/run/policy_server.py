"""One request to a policy server: over HTTPS or to loopback, with no redirect, and within its time."""

from __future__ import annotations

import ipaddress
import queue
import ssl
import string
import threading
import urllib.request
from urllib.parse import quote, urlsplit

from ..errors import Failure

_MOST_BYTES = 1_000_000


def problem_with(url: str) -> str:
    """Why the call and the secret may not be sent there. Empty if they may."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return "is not an address"
    if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable() or " " in url:
        return "is not an HTTP address"
    if "@" in parts.netloc:
        return "holds credentials"
    if parts.scheme == "http" and not _is_loopback(parts.hostname):
        return "is neither HTTPS nor on this machine"
    return ""


def post(url: str, body: bytes, token: str, seconds: int, environ: dict[str, str]) -> str:
    """The text of a successful answer. Anything else is a Failure, which names the host alone: a path may be a key."""
    if problem := problem_with(url):
        raise Failure(f"its url {problem}")
    if not token.isascii() or not token.isprintable():
        raise Failure("its secret holds a character that a header cannot carry")
    headers = {"Content-Type": "application/json", "User-Agent": "plugsmith"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    parts = urlsplit(url)
    path, query = (quote(each, safe=string.punctuation) for each in (parts.path, parts.query))  # a request is ASCII
    url = parts._replace(path=path, query=query).geturl()
    results: queue.Queue[tuple[int, bytes] | Exception] = queue.Queue()

    def ask() -> None:
        try:
            with _opener(url, environ).open(urllib.request.Request(url, body, headers)) as response:
                text = response.read(_MOST_BYTES + 1)
                if response.length and len(text) <= _MOST_BYTES:  # or a lost refusal would read as an empty pass
                    raise ConnectionError("the answer was cut short")
                results.put((response.status, text))
        except Exception as error:
            results.put(error)

    # A socket's timeout would cover neither the name's lookup nor an answer that trickles.
    threading.Thread(target=ask, daemon=True).start()
    server = f"its server {parts.netloc}"
    try:
        result = results.get(timeout=seconds)
    except queue.Empty:
        raise Failure(f"{server} did not answer within {seconds} s") from None
    if isinstance(result, Exception):
        raise Failure(f"{server} could not be asked: {getattr(result, 'reason', result)}")
    status, text = result
    if not 200 <= status < 300:
        raise Failure(f"{server} answered with status {status}")
    if len(text) > _MOST_BYTES:
        raise Failure(f"{server} answered with over {_MOST_BYTES:,} bytes")
    return text.decode("utf-8-sig", "replace")


def _opener(url: str, environ: dict[str, str]) -> urllib.request.OpenerDirector:
    """It has no handler for redirects, and no proxy sees a request to loopback."""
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
