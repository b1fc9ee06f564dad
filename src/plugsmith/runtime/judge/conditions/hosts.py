"""Finds the hosts in a database's connection string.

Nothing else of the string is ever kept, since it may hold a password. In a list of hosts, "" stands
for one that cannot be told.
"""

from __future__ import annotations

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_IN_A_NAME = frozenset("abcdefghijklmnopqrstuvwxyz0123456789.-_")
_HOST_KEYS = ("host", "hostaddr", "service")


def is_connection_string(word: str) -> bool:
    """Whether it is a URL, or settings such as `host=db user=me`."""
    scheme, is_url, _ = word.partition("://")
    if is_url and " " not in scheme:
        return True
    settings = _settings(word.replace(" =", "=").split())
    first, _, rest = word.partition(" ")
    starts_with_setting = "=" in first or rest.startswith("=")
    return starts_with_setting and any(key in settings for key in _HOST_KEYS)


def hosts_in(text: str) -> list[str]:
    """Return the hosts of a connection string, or of a list such as `db1,db2:5433`."""
    if "://" in text:
        return _hosts_in_url(text.partition("://")[2])
    if "=" in text:
        return _hosts_in_settings(_settings(text.split())) or [""]
    if text.startswith("/"):  # the folder of a socket
        return ["localhost"]
    items = text.removeprefix("tcp:").split(",")
    return [_host(item) for item in items if not item.isdigit()] or [""]  # sqlcmd has `host,port`


def names_of(host: str) -> list[str]:
    """Return the host with its other names, which only localhost has."""
    if host in _LOOPBACK:
        return list(dict.fromkeys([host, *_LOOPBACK]))
    return [host]


def is_address(host: str) -> bool:
    """Whether it is another machine's IP address, which may belong to a host of any name."""
    return host not in _LOOPBACK and (":" in host or host.replace(".", "").isdigit())


def _hosts_in_url(rest: str) -> list[str]:
    user, _, location = rest.rpartition("@")
    if any(char in user for char in "/?#"):  # clients differ on where such a password ends
        return [""]
    location, _, query = location.partition("?")
    authority = location.partition("/")[0]
    if "⟦" in query:
        return [""]
    named = _hosts_in_settings(_settings(query.split("&")))
    if named or not authority:  # `postgres:///app` leaves the host to the tool's other settings
        return named
    return [_host(each) for each in authority.split(",")]


def _settings(pairs: list[str]) -> dict[str, str]:
    return {pair.partition("=")[0]: pair.partition("=")[2] for pair in pairs}


def _hosts_in_settings(settings: dict[str, str]) -> list[str]:
    has_quotes = any("'" in value for value in settings.values())
    if has_quotes or "hostaddr" in settings or "service" in settings:
        return [""]
    if "host" not in settings:
        return []
    return hosts_in(settings["host"].replace("=", "?"))  # or it would be read as settings again


def _host(text: str) -> str:
    """Drop the port. Return "" for what looks like no host, and may be a piece of a password."""
    text = text.strip().lower()
    if text.startswith("["):
        address = text[1:].partition("]")[0]
        return address if set(address) <= set("0123456789abcdef:") else ""
    host, _, port = text.partition(":")
    if text in _LOOPBACK:
        return text
    is_port = not port or port.isdigit() or port.startswith("⟦")
    return host if _IN_A_NAME.issuperset(host) and is_port else ""
