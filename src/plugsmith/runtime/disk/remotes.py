"""Names a checkout's repository as host/owner/name, from the remotes in git's own files."""

from __future__ import annotations

from .checkouts import CheckoutFinder
from .globs import matches
from .paths import absolute, parent_of, resolve, start_of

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


def repository_of(folder: str, environ: dict[str, str]) -> str:
    """The repository that a folder belongs to, by `origin` or else its first remote. Empty if there is none."""
    remotes = sorted(remotes_of(folder, environ), key=lambda remote: remote[0] != "origin")
    return next((names[0] for _, names in remotes if names), "")


def remotes_of(folder: str, environ: dict[str, str]) -> list[tuple[str, list[str]]]:
    """For each URL of each remote, the remote's name and the repository's names, of which a local path has none.

    The first name is where the URL really leads. A second is the URL as written, before `insteadOf` or an SSH alias.
    """
    checkout = CheckoutFinder().innermost(resolve(absolute("/", folder)))
    if checkout is None:
        return []
    home = absolute("/", environ.get("HOME") or environ.get("USERPROFILE") or "/")
    files = [*_user_configs(home, environ), f"{checkout.repository}/config", f"{checkout.git_folder}/config.worktree"]
    settings = [setting for file in files for setting in _read_config(file, home)]
    remotes = []
    for section, remote, key, url in settings:
        if section == "remote" and key in ("url", "pushurl"):
            names = [_real_name(_rewritten(url, settings), home), repository_name(url)]
            remotes.append((remote, list(dict.fromkeys(filter(None, names)))))
    return remotes


def repository_name(url: str) -> str:
    """`github.com/acme/app` for any URL of it, with no user, password or port. Empty for a local path."""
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
    """With the host that ~/.ssh/config gives for an alias such as `github-work`."""
    name = repository_name(url)
    if not name or url.lower().startswith("http"):
        return name
    alias, _, path = name.partition("/")
    applies = False
    for line in start_of(f"{home}/.ssh/config", _LARGEST_CONFIG).lower().splitlines():
        key, *values = line.replace("=", " ").replace('"', "").split() or [""]
        if key in ("host", "match"):
            applies = key == "host" and any(matches(pattern, alias) for pattern in values)
        elif key == "hostname" and applies and values:
            return repository_name(f"ssh://{values[0].replace('%h', alias)}/{path}")
    return name


def _rewritten(url: str, settings: list[tuple[str, str, str, str]]) -> str:
    """The URL after the longest `insteadOf` that fits it."""
    bases = {value: base for section, base, key, value in settings if (section, key) == ("url", "insteadof")}
    prefix = max((each for each in bases if url.startswith(each)), key=len, default="")
    return bases.get(prefix, "") + url.removeprefix(prefix)


def _user_configs(home: str, environ: dict[str, str]) -> list[str]:
    if environ.get("GIT_CONFIG_GLOBAL"):
        return [absolute("/", environ["GIT_CONFIG_GLOBAL"])]
    return [absolute(environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "git/config"), f"{home}/.gitconfig"]


def _read_config(file: str, home: str, depth: int = 0) -> list[tuple[str, str, str, str]]:
    """Each setting as its section, subsection, key and value."""
    settings = []
    section = subsection = ""
    for line in start_of(file, _LARGEST_CONFIG).removeprefix("\ufeff").splitlines():
        line = line.strip()
        if line.startswith("["):
            header, _, line = line[1:].partition("]")
            section, _, subsection = " ".join(header.split()).partition(" ")
            section, subsection = section.lower(), subsection.strip('"')
        key, _, written = line.partition("=")
        key, value = key.strip().lower(), _unquoted(written.strip())
        if (section, key) == ("include", "path") and depth < _DEEPEST_INCLUDE:
            included = home + value[1:] if value.startswith("~/") else absolute(parent_of(file), value)
            settings += _read_config(included, home, depth + 1)
        elif value:
            settings.append((section, subsection, key, value))
    return settings


def _unquoted(value: str) -> str:
    """Without its quotes, or a comment after it."""
    if value.startswith('"'):
        return value[1:].partition('"')[0]
    return value.partition("#")[0].partition(";")[0].strip()
