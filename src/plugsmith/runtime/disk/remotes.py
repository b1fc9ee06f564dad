"""Names a checkout's repository as host/owner/name, from the remotes in git's own files."""

from __future__ import annotations

from .checkouts import CheckoutFinder
from .globs import matches
from .paths import absolute, parent_of, read_saved_text, resolve

_LARGEST_CONFIG = 1_000_000
_DEEPEST_INCLUDE = 3
# Other names under which a code host takes SSH.
_SAME_HOST = {
    "ssh.github.com": "github.com",
    "www.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "ssh.dev.azure.com": "dev.azure.com",
}


class _Setting:
    """One line of git's configuration: `key = value` under `[section "subsection"]`."""

    def __init__(self, section: str, subsection: str, key: str, value: str) -> None:
        self.name = f"{section}.{key}"
        self.subsection = subsection
        self.value = value


def repository_of(folder: str, environ: dict[str, str]) -> str:
    """Return the repository that a folder belongs to, by `origin` or else its first remote.

    Empty if it has none.
    """
    remotes = sorted(remotes_of(folder, environ), key=lambda remote: remote[0] != "origin")
    return next((names[0] for _, names in remotes if names), "")


def remotes_of(folder: str, environ: dict[str, str]) -> list[tuple[str, list[str]]]:
    """Return, for each URL of each remote, the remote's name and the repository's names.

    A local path has no name.

    The first name is where the URL really leads. A second is the URL as written, before `insteadOf`
    or an SSH alias.
    """
    checkout = CheckoutFinder().innermost(resolve(absolute("/", folder)))
    if checkout is None:
        return []
    home = absolute("/", environ.get("HOME") or environ.get("USERPROFILE") or "/")
    files = _user_configs(home, environ)
    files += [f"{checkout.repository}/config", f"{checkout.git_folder}/config.worktree"]
    settings = []
    for file in files:
        settings += _read_config(file, home)
    remotes = []
    for setting in settings:
        if setting.name in ("remote.url", "remote.pushurl"):
            real_url = _apply_instead_of(setting.value, settings)
            names = [_real_name(real_url, home), repository_name(setting.value)]
            distinct_names = [name for name in dict.fromkeys(names) if name]
            remotes.append((setting.subsection, distinct_names))
    return remotes


def repository_name(url: str) -> str:
    """Return `github.com/acme/app` for any URL of it, with no user, password or port.

    Empty for a local path.
    """
    scheme, has_scheme, rest = url.strip().lower().partition("://")
    if has_scheme:
        authority, _, path = rest.partition("/")
        host = authority.rpartition("@")[2].partition(":")[0]
    else:  # as scp takes it: user@host:path
        authority, _, path = scheme.partition(":")
        host = authority.rpartition("@")[2]
    path = path.partition("?")[0].partition("#")[0].strip("/").removesuffix(".git")
    # An @ in the path means that a slash or a colon in the password has misled us.
    if len(host) < 2 or "/" in host or not path or "@" in path or scheme == "file":
        return ""
    host = _SAME_HOST.get(host, host)
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    if has_scheme and path.count("/") == 2 and "bitbucket" in host:
        path = path.removeprefix("scm/")
    return f"{host}/{path}"


def _real_name(url: str, home: str) -> str:
    """Return the repository's name, after looking up a host's alias in ~/.ssh/config."""
    name = repository_name(url)
    if not name or url.lower().startswith("http"):
        return name
    alias, _, path = name.partition("/")
    applies = False
    for line in read_saved_text(f"{home}/.ssh/config", _LARGEST_CONFIG).lower().splitlines():
        key, *values = line.replace("=", " ").replace('"', "").split() or [""]
        if key in ("host", "match"):
            applies = key == "host" and any(matches(pattern, alias) for pattern in values)
        elif key == "hostname" and applies and values:
            return repository_name(f"ssh://{values[0].replace('%h', alias)}/{path}")
    return name


def _apply_instead_of(url: str, settings: list[_Setting]) -> str:
    """Rewrite the URL by the longest `insteadOf` that fits it."""
    replacements = {each.value: each.subsection for each in settings if each.name == "url.insteadof"}
    prefix = max(filter(url.startswith, replacements), key=len, default="")
    return replacements.get(prefix, "") + url.removeprefix(prefix)


def _user_configs(home: str, environ: dict[str, str]) -> list[str]:
    if environ.get("GIT_CONFIG_GLOBAL"):
        return [absolute("/", environ["GIT_CONFIG_GLOBAL"])]
    config_home = environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
    return [absolute(config_home, "git/config"), f"{home}/.gitconfig"]


def _read_config(file: str, home: str, depth: int = 0) -> list[_Setting]:
    settings = []
    section = subsection = ""
    for line in _join_continued_lines(read_saved_text(file, _LARGEST_CONFIG)):
        if line.startswith("["):
            header, _, line = line[1:].partition("]")
            section, subsection = _split_header(header)
        key, _, written = line.partition("=")
        key, value = key.strip().lower(), _unquote(written.strip())
        if (section, key) == ("include", "path") and depth < _DEEPEST_INCLUDE:
            if value.startswith("~/"):
                value = home + value[1:]
            settings += _read_config(absolute(parent_of(file), value), home, depth + 1)
        elif value:
            settings.append(_Setting(section, subsection, key, value))
    return settings


def _join_continued_lines(text: str) -> list[str]:
    """A backslash at the end of a line continues its value on the next, except in a comment."""
    lines = []
    unfinished = ""
    for line in text.splitlines():
        line = (unfinished + line).lstrip()
        backslashes = len(line) - len(line.rstrip("\\"))
        # The backslash is in a comment if it makes no difference to the value.
        if backslashes % 2 == 1 and _unquote(line) != _unquote(line[:-1]):
            unfinished = line[:-1]
        else:
            unfinished = ""
            lines.append(line)
    return [*lines, unfinished]


def _split_header(header: str) -> tuple[str, str]:
    """Return ("remote", "origin") for `remote "origin"`, and for the older form `remote.origin`."""
    if '"' in header:
        section, _, subsection = header.partition('"')
    else:
        section, _, subsection = header.lower().partition(".")
    return section.strip().lower(), subsection.strip().removesuffix('"')


def _unquote(value: str) -> str:
    """Remove a value's quotes, which may stand around any part of it, and a comment after it."""
    text = ""
    for index, part in enumerate(value.split('"')):
        is_quoted = index % 2 == 1
        before_comment = part.partition("#")[0].partition(";")[0]
        if not is_quoted and before_comment != part:
            return (text + before_comment).strip()
        text += part
    return text.strip()
