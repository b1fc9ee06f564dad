"""Where a team template or plugsmith itself comes from: `URL[@REF]` or a folder, kept free of credentials."""

import os
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from plugsmith.errors import UserError

_URL = re.compile(
    r"""(?P<scheme>  [A-Za-z][\w+.-]*:// )
        (?: (?P<login> [^/]* ) @ )?
        (?P<address> [^?\#]* )
        (?P<query>   .* )
    """,
    re.DOTALL | re.VERBOSE,
)
_URL_AUTHORITY = re.compile(r"[A-Za-z][\w+.-]*://[^/]*")
_NON_NUMERIC_PORT = re.compile(r"https?://[^@\[]*:\d*\D.*")
_SCP = re.compile(r"(?:[\w.-]+@)?[\w.-]{2,}:")  # git's short form, user@host:, but not C:


@dataclass(frozen=True)
class TemplateSource:
    location: str  # a URL, or a folder's absolute path
    ref: str | None = None
    is_working_tree: bool = False  # the folder as it is now, uncommitted edits included

    @property
    def is_folder(self) -> bool:
        return not (_URL.match(self.location) or _SCP.match(self.location))

    @property
    def is_local(self) -> bool:
        return self.is_folder or self.location.lower().startswith("file:")

    def written(self, root: Path, workspace: Path) -> str:
        """The text that records this source in the project at `root`.

        A folder inside `workspace` is written as a relative path, so that it works in every clone.
        """
        location = without_credentials(self.location)
        if self.is_folder and Path(location).is_relative_to(workspace):
            location = Path(os.path.relpath(location, root)).as_posix()
        return f"{location}@{self.ref}" if self.ref else location


def parse_source(text: str, start: Path) -> TemplateSource:
    """Read `URL[@REF]` or `FOLDER[@REF]`; a relative folder lies in `start`."""
    head = _URL_AUTHORITY.match(text) or _SCP.match(text)
    if head:
        return _parse_url(head[0], text[head.end() :])
    return _parse_folder(text, start)


def _parse_url(authority: str, rest: str) -> TemplateSource:
    if "@" not in authority and _NON_NUMERIC_PORT.fullmatch(authority):
        # What looks like a port is the start of a password, so the error must not show the URL.
        raise UserError("the template's URL has a / in its password.", fix="Write it as %2F.")
    path, _, ref = rest.partition("@")
    return TemplateSource(authority + path, ref or None)


def _parse_folder(text: str, start: Path) -> TemplateSource:
    path, at_sign, ref = text.rpartition("@")
    if not at_sign or (start / os.path.expanduser(text)).exists():  # a folder's name may hold an @
        path, ref = text, ""
    folder = (start / os.path.expanduser(path)).resolve()
    return TemplateSource(str(folder), ref or None)


def submodule_location(parent: str, url: str) -> str:
    """Where a submodule lies. As in git, a URL that starts with ./ or ../ is relative to its parent's."""
    if not url.startswith(("./", "../")):
        return url
    head = _URL_AUTHORITY.match(parent) or _SCP.match(parent)
    if not head:
        return os.path.normpath(os.path.join(parent, url))
    return head[0] + posixpath.normpath(posixpath.join(parent[head.end() :], url))


def without_credentials(url: str) -> str:
    """The URL without its login and query, which may hold a token. Only an SSH user name is kept."""
    found = _URL.match(url)
    if not found:
        return url
    scheme, login, address = found.group("scheme", "login", "address")
    if login and "ssh" in scheme:
        user = login.partition(":")[0]
        return f"{scheme}{user}@{address}"
    return f"{scheme}{address}"


def host_of(remote: str) -> str:
    """Return the host of a URL, or of git's short form `git@host:path`, which urlsplit cannot read."""
    authority = re.sub(r"^\w+://", "", remote).partition("/")[0]
    return authority.rpartition("@")[2].partition(":")[0]


def https_url(remote: str) -> str | None:
    """Return the address at which CI, which has no SSH key, can clone a git remote.

    `git@example.com:a/b.git` gives `https://example.com/a/b.git`. A folder has no such address,
    and nor has a host without a dot, which is an alias in somebody's SSH settings.
    """
    remote = without_credentials(remote)
    if remote.startswith("https://"):
        return remote
    if remote.startswith("ssh://"):
        path = remote.removeprefix("ssh://").partition("/")[2]
    elif _SCP.match(remote) and not _URL.match(remote):
        path = remote.partition(":")[2]
    else:
        return None
    host = host_of(remote)
    if "." not in host:
        return None
    return f"https://{host}/{path.lstrip('/')}"


def scrub(text: str, url: str) -> str:
    """Remove the credentials of `url` from a text, such as an error message of git."""
    found = _URL.match(url)
    if not found or without_credentials(url) == url:
        return text
    text = text.replace(url, without_credentials(url))
    user, _, password = (found["login"] or "").partition(":")
    token = user if len(user) >= 8 else ""  # a long user name may be a token
    for secret in (password, token, found["query"]):
        if secret:
            text = text.replace(secret, "***")
    return text


def reach_notes(written: str | None) -> list[str]:
    """A note for the user if the recorded source is a folder that only this machine has."""
    if written and (os.path.isabs(written) or written.lower().startswith("file:")):
        return ["The template is a local folder. For colleagues and CI, give its URL:\n  plugin-sync --template URL"]
    return []
