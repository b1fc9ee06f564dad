"""The installed plugin as a hook sees it: its rules, its folders and its options."""

from __future__ import annotations

import sys

from .hosts import running_agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .rules import Rules

OPTION_PREFIX = "CLAUDE_PLUGIN_OPTION_"  # of the variables that hold options and secrets
RUNTIME_FOLDER = "hooks/plugsmith"
# An override: the person types `/PLUGIN:allow GUARD REASON` to lift a guard for a while.
OVERRIDE_COMMAND = "allow"
OVERRIDE_MINUTES = 15


class InstalledPlugin:
    """The plugin that this process serves, whose folder is `root`."""

    def __init__(self, root: str, rules: Rules, environ: dict[str, str], cache: str = "", python: str = "") -> None:
        self.name = rules["plugin"]
        self.rules = rules
        self.root = root
        self.runtime = f"{root}/{RUNTIME_FOLDER}"
        self.cache = cache  # the folder for compiled code
        self.python = python  # the program on PATH that led to this interpreter
        self.agent = running_agent(environ)
        self.environ = environ | {"CLAUDE_PLUGIN_ROOT": root}
        # The folder for the log and other records.
        self.data = environ.get("CLAUDE_PLUGIN_DATA", "")

    @property
    def options(self) -> dict[str, str]:
        """The options that are no secrets and have a value."""
        options = {}
        for key, default in self.rules["options"].items():
            value = self.environ.get(OPTION_PREFIX + key.upper(), default)
            if value is not None:
                options[key] = value
        return options

    @property
    def secrets(self) -> dict[str, str]:
        """The secrets that are set."""
        secrets = {}
        for key in self.rules["secrets"]:
            value = self.environ.get(OPTION_PREFIX + key.upper(), "")
            if value.strip():
                secrets[key] = value
        return secrets

    @property
    def liftable_guards(self) -> list[str]:
        """The names of the guards that the person may lift with an override."""
        if not self.rules["overrides"]:
            return []
        return [guard["name"] for guard in self.rules["guards"] if guard.get("override")]

    @property
    def disable_command(self) -> str:
        """The shell command with which the person switches this plugin off."""
        return self.agent.DISABLE.format(self.name)

    def runtime_command(self, *arguments: str) -> list[str]:
        """Return the command that starts the runtime again. `arguments` begin with its mode."""
        python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-W", "ignore"]
        return [*python, f"{self.runtime}/boot", self.cache, self.python, *arguments]

    def mask(self, text: str) -> str:
        """Return the text with the values of the plugin's secrets hidden."""
        secrets = self.secrets
        if not text or not secrets:
            return text
        from .run.masking import mask

        return mask(text, secrets.values())
