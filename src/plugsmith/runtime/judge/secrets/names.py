"""Which files are secret. Most tell by their name, and a few by what they hold."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.globs import shell_matches, shell_matches_path
from ...disk.paths import exists, is_folder, name_of, start_of
from ...shell.values import Glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .values import Secret

_MAX_SIZE = 100_000  # of a secret file; the rest is not read
DOTENV_NAMES = (".env", ".env.local", ".env.production", ".env.development", ".env.test")
KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
KEY_ENDINGS = ("key", "pem", "p12", "pfx", "ppk", "p8", "jks", "keystore")
STORES = tuple(
    "/.aws/credentials /.netrc /_netrc /.git-credentials /.pgpass /.pypirc /.vault-token /.docker/config.json "
    "/.kube/config /.config/gh/hosts.yml /.config/git/credentials /.cargo/credentials /.cargo/credentials.toml "
    "/.gem/credentials /.terraform.d/credentials.tfrc.json /.config/gcloud/credentials.db "
    "/.config/gcloud/access_tokens.db /.config/gcloud/application_default_credentials.json /.codex/auth.json "
    "/.azure/msal_token_cache.json /.azure/accesstokens.json /.claude/.credentials.json "
    "/.config/containers/auth.json /.config/pypoetry/auth.toml /.composer/auth.json /.config/composer/auth.json "
    "/.config/rclone/rclone.conf /.config/glab-cli/config.yml /.cache/huggingface/token /.pulumi/credentials.json "
    "/.s3cfg /.databrickscfg /.codex/.credentials.json /.config/github-copilot/apps.json "
    "/.config/github-copilot/hosts.json".split()
)
# Windows and macOS keep most of them in folders of their own.
WINDOWS_STORES = tuple(
    f"/appdata/roaming/{store}"
    for store in (
        *("github cli/hosts.yml", "postgresql/pgpass.conf", "terraform.d/credentials.tfrc.json", "pypoetry/auth.toml"),
        *("gcloud/credentials.db", "gcloud/access_tokens.db", "gcloud/application_default_credentials.json"),
        *("composer/auth.json", "rclone/rclone.conf", "mysql/.mylogin.cnf", "gnupg/secring.gpg", "s3cmd.ini"),
    )
)
_ALL_STORES = (
    *(*STORES, *WINDOWS_STORES, "/.azure/msal_token_cache.bin", "/appdata/local/glab-cli/config.yml"),
    *("/appdata/local/github-copilot/apps.json", "/appdata/local/github-copilot/hosts.json"),
    *("/library/application support/pypoetry/auth.toml", "/library/application support/glab-cli/config.yml"),
)
# Every file in these is secret.
_VAULTS = (
    *("/.aws/sso/cache/", "/appdata/roaming/gnupg/private-keys-v1.d/", "/library/keychains/", "/.gcm/dpapi_store/"),
    *("/appdata/roaming/microsoft/credentials/", "/appdata/local/microsoft/credentials/"),
    *("/appdata/roaming/microsoft/protect/", "/appdata/roaming/microsoft/vault/", "/appdata/local/microsoft/vault/"),
    *("/appdata/roaming/microsoft/usersecrets/", "/.microsoft/usersecrets/"),
    *("/.copilot/mcp-oauth-config/", "/.copilot/mcp-secrets/"),
)
HOME_STORES = (".npmrc", ".my.cnf")  # a project's files of these names are usually plain settings

_TEMPLATES = frozenset("example examples sample template tmpl tpl dist defaults schema j2 jinja".split())
_CODE = frozenset("ts js mjs cjs py rb go md".split())
_KEY_TYPES = ("_rsa", "_dsa", "_ecdsa", "_ed25519")
_PUBLIC_IN_SSH = ("config", "known_hosts", "authorized_keys", "allowed_signers")
_PUBLIC = frozenset(("pub", "public", "pubkey", "publickey"))
_CERTIFICATES = ("cert", "certs", "certificate", "crt", "chain", "bundle", "csr", "dhparam", "root", "ca")
_STORE_FOLDERS = (
    *("/.aws", "/.kube", "/.config/gh", "/.config/gcloud", "/.azure"),
    *("/appdata/roaming/github cli", "/appdata/roaming/gcloud", "/appdata/roaming/gnupg"),
)
_BACKUP_ENDINGS = frozenset("bak backup bk old orig save prev copy".split())
# Files of these names are secret unless they prove to hold no secret, as a translation may.
_USUALLY_SECRET = ("credentials.json", "service-account", "service_account", "serviceaccount", "client_secret")
# These are secret only if they hold one.
_SOMETIMES_SECRET = (
    *("secrets.yml", "secrets.yaml", "secrets.json", "secrets.toml", "credentials.yml", "credentials.yaml"),
    *(".tfvars", "auth.json", *HOME_STORES),
)
_COPILOT_CONFIG = "/.copilot/config.json"  # it holds the login where there is no keychain
# The name of every secret file in a project holds one of these.
NAME_PARTS = (
    *("env", ".dev.vars", "id_", "credential", "secret", "service", ".tf", "netrc", "pgpass", "pypirc", "token"),
    *("config", "auth.", *HOME_STORES, *_KEY_TYPES, *(f".{ending}" for ending in KEY_ENDINGS)),
)


def kind_of(path: str, home: str, *, tree: bool = False, may_be_word: bool = False) -> str:
    """The rule that a file falls under, if any. With `may_be_word`, `process.env` is no file unless it exists."""
    folded, wild = _without_backup_ending(path.lower()), isinstance(path, Glob)
    name = name_of(folded)
    parts = name.replace("-", ".").replace("_", ".").split(".")
    if is_template(name):
        return ""
    ending = name.rpartition(".")[2] if "." in name[1:] else ""
    if _is_dotenv(name, wild) or (ending == "env" and (not may_be_word or exists(path))):
        return "" if is_folder(path) else "dotenv"  # a folder named .env is a virtual environment
    if "/.envs/" in folded or folded.endswith("/.kamal/secrets"):
        return "dotenv" if _holds_a_secret(path) else ""
    if folded.endswith(f"/secrets/{name}") and ending in ("", "txt") and len(text_of(path).split()) == 1:
        return "credentials"  # as Docker Compose keeps them
    if name == ".envrc":  # many hold only `use flake` or `dotenv`
        return "dotenv" if "=" in text_of(path) or not exists(path) else ""
    if _is_key(folded, wild, tree):
        return "private-key"
    if (ending in KEY_ENDINGS or name.endswith(_KEY_TYPES)) and (not may_be_word or exists(path)):
        return "private-key" if _holds_private_key(path, parts) else ""
    if _is_store(folded, wild, tree) or (name in HOME_STORES and folded == f"{home.lower()}/{name}"):
        return "credentials"
    if ending == "tfstate" or (ending == "json" and any(part in name for part in _USUALLY_SECRET)):
        return "credentials" if (_holds_a_secret(path) if exists(path) else not may_be_word) else ""
    may_be_secret = name.endswith(_SOMETIMES_SECRET) or folded.endswith(_COPILOT_CONFIG)
    return "credentials" if may_be_secret and _holds_a_secret(path) else ""


def text_of(path: str) -> str:
    """The start of a file, without a byte order mark. Of UTF-16, which PowerShell writes, the ASCII is readable."""
    return start_of(path, _MAX_SIZE).replace("\0", "").removeprefix("\ufeff").removeprefix("\udcff\udcfe")


def is_template(name: str) -> bool:
    parts = name.lower().replace("-", ".").replace("_", ".").split(".")
    if "env" in parts or "envrc" in parts:
        return not _TEMPLATES.isdisjoint(parts)
    return not _TEMPLATES.isdisjoint(parts[1:][-2:] if parts[-1] == "json" else parts[1:][-1:])


def _without_backup_ending(path: str) -> str:
    """`config` for `config.bak`, `config~` and `config.20260101`."""
    path = path.removesuffix("~")
    for separator in ".-_":
        original, _, ending = path.rpartition(separator)
        is_copy = ending in _BACKUP_ENDINGS or (separator == "." and ending.replace("-", "").isdigit())
        if is_copy and not original.endswith("/"):
            return original
    return path


def _holds_a_secret(path: str) -> bool:
    text = text_of(path)
    if not text:
        return False
    from .tokens import token_spans
    from .values import secrets_in_settings

    is_cut_short = len(text.encode(errors="replace")) >= _MAX_SIZE
    return is_cut_short or any(token_spans(text)) or any(map(_is_no_label, secrets_in_settings(text)))


def _is_no_label(secret: Secret) -> bool:
    """In a translation, `"password": "Forgot?"` is none."""
    return secret.is_distinctive and (len(secret.value) >= 16 or any(map(str.isdigit, secret.value)))


def _holds_private_key(path: str, parts: list[str]) -> bool:
    """Certificates and public keys share these endings. The file says which it is, or else its name must."""
    start = start_of(path, 20_000)
    if "-----BEGIN" in start:
        return "PRIVATE KEY" in start
    is_certificate = parts[-1] == "pem" and "key" not in parts and any(part.endswith(_CERTIFICATES) for part in parts)
    return not is_certificate and _PUBLIC.isdisjoint(parts) and not is_folder(path)


def _is_dotenv(name: str, wild: bool) -> bool:
    if name in (".env", ".dev.vars") or name.startswith((".env.", ".env-", ".env_", ".env~", ".env⟦", ".envrc.")):
        return name.rpartition(".")[2] not in _CODE
    return wild and any(shell_matches(name, known) for known in (DOTENV_NAMES if "env" in name else [".env"]))


def _is_key(path: str, wild: bool, tree: bool) -> bool:
    name = name_of(path)
    if name.endswith(".pub") or name.startswith(_PUBLIC_IN_SSH):
        return False
    if name.startswith(KEY_NAMES) or (name.startswith("ssh_host_") and name.endswith("_key")):
        return name.rpartition(".")[2] not in _CODE
    if wild and name.startswith("id") and any(shell_matches(name, known) for known in KEY_NAMES):
        return True
    if name in (".ssh", ".gnupg"):
        return tree
    return path.endswith((f"/.ssh/{name}", "/.gnupg/secring.gpg")) or "/.gnupg/private-keys" in path


def _is_store(path: str, wild: bool, tree: bool) -> bool:
    if path.startswith("⟦"):
        path = path.replace("⟦appdata⟧", "/appdata/roaming").replace("⟦localappdata⟧", "/appdata/local")
    if any(vault in (f"{path}/" if tree else path) for vault in _VAULTS):
        return True
    stores = _ALL_STORES + _STORE_FOLDERS if tree else _ALL_STORES
    if path.endswith(stores):
        return True
    return wild and ("/." in path or "/appdata/" in path) and any(_may_end_with(path, store) for store in stores)


def _may_end_with(pattern: str, store: str) -> bool:
    """A wildcard stands for a store only in the store's own folder: `.*rc` is not meant for .netrc."""
    depth = store.count("/")
    tail = "/".join(["", *pattern.split("/")[-depth:]])
    return shell_matches_path(tail, store) if depth > 1 and "*" not in tail.split("/")[1] else tail == store
