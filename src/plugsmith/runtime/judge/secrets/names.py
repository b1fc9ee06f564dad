"""Tells which files are secret. Most show it by their name, and a few only by what they hold.

A file's kind is the id of the rule that it falls under: dotenv, private-key or credentials.
A store is a file in which a tool keeps credentials, such as ~/.aws/credentials.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.globs import shell_matches, shell_matches_path
from ...disk.paths import exists, is_folder, name_of, read_saved_text, read_start
from ...shell.values import Glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .values import Secret

_MAX_SIZE = 100_000  # of a secret file; the rest is not read
DOTENV_NAMES = (".env", ".env.local", ".env.production", ".env.development", ".env.test")
KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
KEY_ENDINGS = ("key", "pem", "p12", "pfx", "ppk", "p8", "jks", "keystore")
# These paths start at the home folder, and are in lower case.
STORES = tuple(
    "/.aws/credentials /.netrc /_netrc /.git-credentials /.pgpass /.pypirc /.vault-token "
    "/.docker/config.json /.kube/config /.config/gh/hosts.yml /.config/git/credentials "
    "/.cargo/credentials /.cargo/credentials.toml /.gem/credentials "
    "/.terraform.d/credentials.tfrc.json /.config/gcloud/credentials.db "
    "/.config/gcloud/access_tokens.db /.config/gcloud/application_default_credentials.json "
    "/.codex/auth.json /.azure/msal_token_cache.json /.azure/accesstokens.json "
    "/.claude/.credentials.json /.config/containers/auth.json /.config/pypoetry/auth.toml "
    "/.composer/auth.json /.config/composer/auth.json /.config/rclone/rclone.conf "
    "/.config/glab-cli/config.yml /.cache/huggingface/token /.pulumi/credentials.json "
    "/.s3cfg /.databrickscfg /.codex/.credentials.json /.config/github-copilot/apps.json "
    "/.config/github-copilot/hosts.json".split()
)
WINDOWS_STORES = (
    "/appdata/roaming/github cli/hosts.yml",
    "/appdata/roaming/postgresql/pgpass.conf",
    "/appdata/roaming/terraform.d/credentials.tfrc.json",
    "/appdata/roaming/pypoetry/auth.toml",
    "/appdata/roaming/gcloud/credentials.db",
    "/appdata/roaming/gcloud/access_tokens.db",
    "/appdata/roaming/gcloud/application_default_credentials.json",
    "/appdata/roaming/composer/auth.json",
    "/appdata/roaming/rclone/rclone.conf",
    "/appdata/roaming/mysql/.mylogin.cnf",
    "/appdata/roaming/gnupg/secring.gpg",
    "/appdata/roaming/s3cmd.ini",
)
_ALL_STORES = (
    *STORES,
    *WINDOWS_STORES,
    "/.azure/msal_token_cache.bin",
    "/appdata/local/glab-cli/config.yml",
    "/appdata/local/github-copilot/apps.json",
    "/appdata/local/github-copilot/hosts.json",
    "/library/application support/pypoetry/auth.toml",
    "/library/application support/glab-cli/config.yml",
)
HOME_STORES = (".npmrc", ".my.cnf")  # a project's files of these names are usually plain settings
# Every file in these folders is secret.
_VAULTS = (
    "/.aws/sso/cache/",
    "/.copilot/mcp-oauth-config/",
    "/.copilot/mcp-secrets/",
    "/.gcm/dpapi_store/",
    "/.microsoft/usersecrets/",
    "/appdata/local/microsoft/credentials/",
    "/appdata/local/microsoft/vault/",
    "/appdata/roaming/gnupg/private-keys-v1.d/",
    "/appdata/roaming/microsoft/credentials/",
    "/appdata/roaming/microsoft/protect/",
    "/appdata/roaming/microsoft/usersecrets/",
    "/appdata/roaming/microsoft/vault/",
    "/library/keychains/",
)
# Each of these holds a store, so it must not be read or copied as a whole.
_STORE_FOLDERS = (
    "/.aws",
    "/.azure",
    "/.config/gcloud",
    "/.config/gh",
    "/.kube",
    "/appdata/roaming/gcloud",
    "/appdata/roaming/github cli",
    "/appdata/roaming/gnupg",
)

_TEMPLATE_WORDS = frozenset("example examples sample template tmpl tpl dist defaults schema j2 jinja".split())
_CODE_ENDINGS = frozenset("ts js mjs cjs py rb go md".split())
_BACKUP_ENDINGS = frozenset("bak backup bk old orig save prev copy".split())
_DOTENV_STARTS = (".env.", ".env-", ".env_", ".env~", ".env⟦", ".envrc.")
_KEY_TYPES = ("_rsa", "_dsa", "_ecdsa", "_ed25519")
_PUBLIC_IN_SSH = ("config", "known_hosts", "authorized_keys", "allowed_signers")
_PUBLIC_WORDS = frozenset(("pub", "public", "pubkey", "publickey"))
_CERTIFICATE_WORDS = tuple("cert certs certificate crt chain bundle csr dhparam root ca".split())
# A JSON file with one of these in its name is secret unless it proves to hold no secret.
_USUALLY_SECRET = "credentials.json service-account service_account serviceaccount client_secret".split()
# A file whose path ends in one of these is secret only if it holds a secret.
_SOMETIMES_SECRET = (
    *"secrets.yml secrets.yaml secrets.json secrets.toml".split(),
    *"credentials.yml credentials.yaml .tfvars auth.json".split(),
    *HOME_STORES,
    "/.copilot/config.json",  # it holds the login where there is no keychain
)
# Outside hidden folders and `secrets/`, the name of a secret file in a project holds one of these.
NAME_PARTS = (
    *"env .dev.vars id_ credential secret service .tf netrc pgpass pypirc token config auth.".split(),
    *HOME_STORES,
    *_KEY_TYPES,
    *(f".{ending}" for ending in KEY_ENDINGS),
)


def kind_of(path: str, home: str, *, tree: bool = False, may_be_word: bool = False) -> str:
    """Return the kind of a secret file, or "" for any other.

    With `tree`, all that a folder holds is meant. With `may_be_word`, the path is an argument that
    need not be a file, so `process.env` counts only if it exists.
    """
    file = _FilePath(path, tree=tree, may_be_word=may_be_word)
    if is_template(file.name):
        return ""
    if file.is_dotenv():
        return "dotenv"
    if file.is_in_secrets_folder and len(text_of(path).split()) == 1:
        return "credentials"
    if file.is_private_key():
        return "private-key"
    if file.is_store(home):
        return "credentials"
    return ""


def may_be_secret(path: str, home: str) -> bool:
    """Whether a file is secret, or could become so by an edit."""
    return _FilePath(path).is_judged_by_content or bool(kind_of(path, home))


def text_of(path: str) -> str:
    """Read the start of a file, without a byte order mark. Of UTF-16, the ASCII stays readable."""
    text = read_start(path, _MAX_SIZE).replace("\0", "")
    return text.removeprefix("\ufeff").removeprefix("\udcff\udcfe").removeprefix("\udcfe\udcff")


def utf16_text_of(path: str) -> str:
    """Read the start of a file that is saved as UTF-16. Return "" for any other file."""
    if "\0" not in read_start(path, 100):
        return ""
    return read_saved_text(path, _MAX_SIZE).replace("\0", "")


def is_template(name: str) -> bool:
    """Whether a file is a pattern for a secret file, as .env.example and auth.sample.json are."""
    words = _words(name.lower())
    if "env" in words or "envrc" in words:
        return not _TEMPLATE_WORDS.isdisjoint(words)
    endings = words[1:]
    last_endings = endings[-2:] if words[-1] == "json" else endings[-1:]
    return not _TEMPLATE_WORDS.isdisjoint(last_endings)


class _FilePath:
    """The path of a file that may be secret. A backup copy is judged by its original's name."""

    def __init__(self, path: str, *, tree: bool = False, may_be_word: bool = False) -> None:
        self.path = path
        self.tree = tree
        self.may_be_word = may_be_word
        self.is_glob = isinstance(path, Glob)
        self.folded = _without_backup_ending(path.lower())
        self.name = name_of(self.folded)
        self.ending = self.name.rpartition(".")[2] if "." in self.name[1:] else ""

    @property
    def is_in_env_folder(self) -> bool:
        """Whether it lies where cookiecutter-django or Kamal keep their settings."""
        return "/.envs/" in self.folded or self.folded.endswith("/.kamal/secrets")

    @property
    def is_in_secrets_folder(self) -> bool:
        """Whether it lies where Docker Compose keeps each secret in a file of its own."""
        return self.folded.endswith(f"/secrets/{self.name}") and self.ending in ("", "txt")

    @property
    def has_key_ending(self) -> bool:
        return self.ending in KEY_ENDINGS or self.name.endswith(_KEY_TYPES)

    @property
    def is_usually_secret(self) -> bool:
        if self.ending == "json":
            return any(part in self.name for part in _USUALLY_SECRET)
        return self.ending == "tfstate"

    @property
    def is_judged_by_content(self) -> bool:
        return (
            self.name == ".envrc"
            or self.is_in_env_folder
            or self.is_in_secrets_folder
            or self.has_key_ending
            or self.is_usually_secret
            or self.folded.endswith(_SOMETIMES_SECRET)
        )

    def is_dotenv(self) -> bool:
        if self._has_dotenv_name() or (self.ending == "env" and self._is_meant_as_file()):
            return not is_folder(self.path)  # a folder named .env is a virtual environment
        if self.is_in_env_folder:
            return _holds_a_secret(self.path)
        if self.name == ".envrc":  # many hold only `use flake` or `dotenv`
            return "=" in text_of(self.path) or not exists(self.path)
        return False

    def is_private_key(self) -> bool:
        if self._has_key_name():
            return True
        return self.has_key_ending and self._is_meant_as_file() and self._holds_private_key()

    def is_store(self, home: str) -> bool:
        if self._has_store_path():
            return True
        if self.name in HOME_STORES and self.folded == f"{home.lower()}/{self.name}":
            return True
        if self.is_usually_secret:
            return _holds_a_secret(self.path) if exists(self.path) else not self.may_be_word
        return self.folded.endswith(_SOMETIMES_SECRET) and _holds_a_secret(self.path)

    def _is_meant_as_file(self) -> bool:
        return not self.may_be_word or exists(self.path)

    def _has_dotenv_name(self) -> bool:
        name = self.name
        if name in (".env", ".dev.vars") or name.startswith(_DOTENV_STARTS):
            return self.ending not in _CODE_ENDINGS
        if not self.is_glob:
            return False
        # `.*` is taken to mean .env, but `*.local` is not taken to mean .env.local.
        dotenv_names = DOTENV_NAMES if "env" in name else [".env"]
        return any(shell_matches(name, dotenv_name) for dotenv_name in dotenv_names)

    def _has_key_name(self) -> bool:
        name = self.name
        if name.endswith(".pub") or name.startswith(_PUBLIC_IN_SSH):
            return False
        if name.startswith(KEY_NAMES) or (name.startswith("ssh_host_") and name.endswith("_key")):
            return self.ending not in _CODE_ENDINGS
        is_key_glob = self.is_glob and name.startswith("id")
        if is_key_glob and any(shell_matches(name, key_name) for key_name in KEY_NAMES):
            return True
        if name in (".ssh", ".gnupg"):
            return self.tree
        if "/.gnupg/private-keys" in self.folded:
            return True
        return self.folded.endswith((f"/.ssh/{name}", "/.gnupg/secring.gpg"))

    def _holds_private_key(self) -> bool:
        """Tell a private key from a certificate or a public key, by its text or else its name."""
        start = read_start(self.path, 20_000)
        if "-----BEGIN" in start:
            return "PRIVATE KEY" in start
        words = _words(self.name)
        names_certificate = any(word.endswith(_CERTIFICATE_WORDS) for word in words)
        if names_certificate and words[-1] == "pem" and "key" not in words:
            return False
        return _PUBLIC_WORDS.isdisjoint(words) and not is_folder(self.path)

    def _has_store_path(self) -> bool:
        path = self.folded
        if path.startswith("⟦"):
            path = path.replace("⟦appdata⟧", "/appdata/roaming")
            path = path.replace("⟦localappdata⟧", "/appdata/local")
        stores: tuple[str, ...] = _ALL_STORES
        path_of_contents = path
        if self.tree:
            stores += _STORE_FOLDERS
            path_of_contents += "/"
        if path.endswith(stores) or any(vault in path_of_contents for vault in _VAULTS):
            return True
        if not self.is_glob or ("/." not in path and "/appdata/" not in path):
            return False
        return any(_may_end_with(path, store) for store in stores)


def _words(name: str) -> list[str]:
    return name.replace("-", ".").replace("_", ".").split(".")


def _without_backup_ending(path: str) -> str:
    """Return `config` for `config.bak`, `config~` and `config.20260101`."""
    path = path.removesuffix("~")
    for separator in ".-_":
        original, _, ending = path.rpartition(separator)
        is_date = separator == "." and ending.replace("-", "").isdigit()
        if (is_date or ending in _BACKUP_ENDINGS) and not original.endswith("/"):
            return original
    return path


def _holds_a_secret(path: str) -> bool:
    text = text_of(path)
    if not text:
        return False
    from .tokens import token_spans
    from .values import secrets_in_settings

    if len(text.encode(errors="replace")) >= _MAX_SIZE:  # the rest may hold one
        return True
    return any(token_spans(text)) or any(map(_is_more_than_a_label, secrets_in_settings(text)))


def _is_more_than_a_label(secret: Secret) -> bool:
    """Tell a real value from one in a translation, such as `"password": "Forgot?"`."""
    has_digit = any(map(str.isdigit, secret.value))
    return secret.is_distinctive and (has_digit or len(secret.value) >= 16)


def _may_end_with(glob: str, store: str) -> bool:
    """Whether a wildcard is aimed at the store: `.aws/*` is, but `.*rc` is not meant for .netrc."""
    depth = store.count("/")
    last_names = glob.split("/")[-depth:]
    tail = "/" + "/".join(last_names)
    if depth > 1 and "*" not in last_names[0]:
        return shell_matches_path(tail, store)
    return tail == store
