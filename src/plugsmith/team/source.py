"""Where a team template or plugsmith itself comes from: `URL[@REF]` or a folder, kept free of credentials."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from plugsmith.errors import UserError

_URL = re.compile(r"([A-Za-z][\w+.-]*://)(?:([^/]*)@)?([^?#]*)(.*)", re.DOTALL)
_SCP = re.compile(r"(?:[\w.-]+@)?[\w.-]{2,}:")


@dataclass(frozen=True)
class TemplateSource:
    location: str  # a URL, or a folder's absolute path
    ref: str | None = None

    @property
    def is_folder(self) -> bool:
        return not (_URL.match(self.location) or _SCP.match(self.location))

    def written(self, root: Path, workspace: Path) -> str:
        """As recorded in `root`. A folder of the same repository is relative, so that it works in every clone."""
        location = without_credentials(self.location)
        if self.is_folder and Path(location).is_relative_to(workspace):
            location = Path(os.path.relpath(location, root)).as_posix()
        return f"{location}@{self.ref}" if self.ref else location


def parse_source(text: str, start: Path) -> TemplateSource:
    """Read `URL[@REF]` or `FOLDER[@REF]`; a relative folder lies in `start`."""
    if head := re.match(r"[A-Za-z][\w+.-]*://[^/]*", text) or _SCP.match(text):
        if re.fullmatch(r"https?://[^@\[]*:\d*\D.*", head[0]) and "@" not in head[0]:  # never shown: it is a password
            raise UserError("the template's URL has a / in its password.", fix="Write it as %2F.")
        path, _, ref = text[head.end() :].partition("@")
        return TemplateSource(head[0] + path, ref or None)
    path, at, ref = text.rpartition("@")
    if not at or (start / os.path.expanduser(text)).exists():
        path, ref = text, ""
    return TemplateSource(str((start / os.path.expanduser(path)).resolve()), ref or None)


def without_credentials(url: str) -> str:
    """An SSH login's name stays; in any other URL the name may be a token, and so may the query."""
    if not (found := _URL.match(url)):
        return url
    scheme, login, rest, _query = found.groups()
    user = f"{login.partition(':')[0]}@" if login and "ssh" in scheme else ""
    return scheme + user + rest


def scrub(text: str, url: str) -> str:
    """`text` without the credentials of `url`."""
    found = _URL.match(url)
    if not found or without_credentials(url) == url:
        return text
    text = text.replace(url, without_credentials(url))
    user, _, password = (found[2] or "").partition(":")
    for secret in filter(None, [password, user if len(user) >= 8 else "", found[4]]):  # a long name may be a token
        text = text.replace(secret, "***")
    return text


def reach_notes(written: str | None) -> list[str]:
    if written and os.path.isabs(written):
        return ["The template is a local folder. For colleagues and CI, give its URL:\n  plugin-sync --template URL"]
    return []
