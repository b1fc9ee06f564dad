"""The preset `secret-files`."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.globs import shell_matches, shell_matches_path, shell_overlap
from ...disk.paths import absolute, exists, is_folder, name_of, start_of
from ...hosts import tools
from ...shell.access import TOUCH
from ...shell.values import Glob
from ..verdict import Hit
from . import About, PresetRule, credential_store, is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.access import Access
    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "dotenv files, private keys, credential stores",
    "Reading or writing dotenv files, private keys and credential stores.",
    tools.SHELL + tools.WRITE + tools.READ,
    is_default=True,
    takes_paths=True,
    examples=({"read": ".env"}, {"read": ".env.example"}, {"prompt": "Explain @.env"}),
    # Permission rules have no exceptions, so these name the usual dotenv files and leave out .env.example.
    deny_paths=(
        *("**/.env", "**/.env.local", "**/.env.*.local", "**/.env.production"),
        *("~/.ssh/**", "~/.aws/credentials", "~/.claude/.credentials.json"),
    ),
)
RULES: tuple[PresetRule, ...] = (
    PresetRule(
        "dotenv",
        "a dotenv file holds secrets.",
        instead="Use the template, such as .env.example, and ask the person to set the real values.",
        stops="cat .env",
        passes="cat .env.example",
    ),
    PresetRule(
        "private-key",
        "this is, or holds, a private key.",
        instead="Use the public key, or pass the path to the program that needs it, as in `ssh -i`.",
        stops="cat ~/.ssh/id_ed25519",
        passes="cat ~/.ssh/id_ed25519.pub",
    ),
    PresetRule(
        "credentials",
        "this is, or holds, a store of passwords and tokens.",
        instead="Let the tool that owns the file use it, or ask the person.",
        stops="cat ~/.aws/credentials",
        passes="cat ~/.aws/config",
    ),
)

_TEMPLATES = frozenset("example examples sample template tmpl tpl dist defaults schema j2 jinja".split())
_CODE = frozenset("ts js mjs cjs py rb go md".split())
_DOTENV_NAMES = (".env", ".env.local", ".env.production", ".env.development", ".env.test")
_KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_KEY_ENDINGS = ("key", "pem", "p12", "pfx", "ppk", "p8", "jks", "keystore")
_PUBLIC_IN_SSH = ("config", "known_hosts", "authorized_keys", "allowed_signers")
_PUBLIC = frozenset(("pub", "public", "pubkey", "publickey"))
_CERTIFICATES = ("cert", "certs", "certificate", "crt", "chain", "bundle", "csr", "dhparam", "root", "ca")
_STORES = tuple(
    "/.aws/credentials /.netrc /_netrc /.git-credentials /.pgpass /.pypirc /.vault-token /.docker/config.json "
    "/.kube/config /.config/gh/hosts.yml /.config/git/credentials /.cargo/credentials /.cargo/credentials.toml "
    "/.gem/credentials /.terraform.d/credentials.tfrc.json /.config/gcloud/credentials.db "
    "/.config/gcloud/access_tokens.db /.config/gcloud/application_default_credentials.json /.codex/auth.json "
    "/.azure/msal_token_cache.json /.azure/accesstokens.json /.claude/.credentials.json".split()
)
_STORE_FOLDERS = ("/.aws", "/.kube", "/.config/gh", "/.config/gcloud", "/.azure")
_HOME_STORES = (".npmrc", ".my.cnf")  # a project's files of these names are usually plain settings


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    for access in event.accesses:
        if access.mode == TOUCH:
            continue
        for path in event.spellings(access):
            rule = _kind(path, access, event)
            if rule and not is_excepted(path, event, guard):
                yield Hit(rule, event.places.shown(path))
        if access.partly_seen and not is_excepted(absolute("/", access.path), event, guard):
            yield from _unseen_hits(access, event)
    for hit in credential_store.check(event, guard):
        if not is_excepted(event.places.expand_home(hit.subject), event, guard):
            yield Hit("credentials", hit.subject, hit.sure)


def _unseen_hits(access: Access, event: Event) -> Iterator[Hit]:
    """A wildcard stands for too many files to look at. Could its last name be that of a secret file?"""
    names = {
        "dotenv": (*_DOTENV_NAMES, "*.env"),
        "private-key": (*_KEY_NAMES, *(f"*.{ending}" for ending in _KEY_ENDINGS)),
    }
    for rule, patterns in names.items():
        if any(shell_overlap(name_of(access.path.lower()), pattern) for pattern in patterns):
            yield Hit(rule, event.places.shown(access.path), sure=False)
            return


def _kind(path: str, access: Access, event: Event) -> str:
    """The rule that a file falls under, if any."""
    folded, wild = path.lower(), isinstance(path, Glob)
    name = name_of(folded)
    parts = name.replace("-", ".").replace("_", ".").split(".")
    if not _TEMPLATES.isdisjoint(parts if "env" in parts else parts[1:][-1:]):
        return ""
    ending = name.rpartition(".")[2] if "." in name[1:] else ""
    if _is_dotenv(name, wild) or (ending == "env" and _is_file(path, access)):
        return "" if is_folder(path) else "dotenv"  # a folder named .env is a virtual environment
    if _is_key(folded, wild, access.tree):
        return "private-key"
    if ending in _KEY_ENDINGS and _is_file(path, access):
        return "private-key" if _holds_private_key(path, parts) else ""
    if "/.aws/sso/cache/" in folded + "/" * access.tree:
        return "credentials"
    stores = _STORES + _STORE_FOLDERS if access.tree else _STORES
    if folded.endswith(stores) or (wild and "/." in folded and any(_may_end_with(folded, store) for store in stores)):
        return "credentials"
    return "credentials" if name in _HOME_STORES and path == f"{event.places.home}/{name}" else ""


def _is_file(path: str, access: Access) -> bool:
    """To a program that no table describes, `process.env` and `user.key` are more often words than files."""
    return not access.guessed or access.tree or ("/" in access.word and " " not in access.word) or exists(path)


def _holds_private_key(path: str, parts: list[str]) -> bool:
    """Certificates and public keys share these endings. The file says which it is, or else its name must."""
    start = start_of(path, 20_000)
    if "-----BEGIN" in start:
        return "PRIVATE KEY" in start
    is_certificate = parts[-1] == "pem" and "key" not in parts and any(part.endswith(_CERTIFICATES) for part in parts)
    return not is_certificate and _PUBLIC.isdisjoint(parts)


def _is_dotenv(name: str, wild: bool) -> bool:
    if name in (".env", ".dev.vars") or name.startswith((".env.", ".env-", ".env_", ".env~", ".env⟦")):
        return name.rpartition(".")[2] not in _CODE
    return wild and any(shell_matches(name, known) for known in (_DOTENV_NAMES if "env" in name else [".env"]))


def _is_key(path: str, wild: bool, tree: bool) -> bool:
    name = name_of(path)
    if name.endswith(".pub") or name.startswith(_PUBLIC_IN_SSH):
        return False
    if name.startswith(_KEY_NAMES) or (name.startswith("ssh_host_") and name.endswith("_key")):
        return name.rpartition(".")[2] not in _CODE
    if wild and name.startswith("id") and any(shell_matches(name, known) for known in _KEY_NAMES):
        return True
    if name in (".ssh", ".gnupg"):
        return tree
    return path.endswith((f"/.ssh/{name}", "/.gnupg/secring.gpg")) or "/.gnupg/private-keys" in path


def _may_end_with(pattern: str, store: str) -> bool:
    """A wildcard stands for a store only in the store's own folder: `.*rc` is not meant for .netrc."""
    depth = store.count("/")
    tail = "/".join(["", *pattern.split("/")[-depth:]])
    return shell_matches_path(tail, store) if depth > 1 and "*" not in tail.split("/")[1] else tail == store
