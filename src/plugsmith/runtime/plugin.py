"""The installed plugin as a hook sees it: its rules, its folders and its options."""

from __future__ import annotations

import sys

from .hosts import running_agent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .rules import Rules

OPTION_PREFIX = "CLAUDE_PLUGIN_OPTION_"
FOLDER = "hooks/plugsmith"
OVERRIDE_COMMAND = "allow"
OVERRIDE_MINUTES = 15


class InstalledPlugin:
    """`cache` is the folder for compiled code, and `python` the program on PATH that led to this interpreter."""

    def __init__(self, root: str, rules: Rules, environ: dict[str, str], cache: str = "", python: str = "") -> None:
        self.name = rules["plugin"]
        self.rules = rules
        self.root = root
        self.runtime = f"{root}/{FOLDER}"
        self.cache = cache
        self.python = python
        self.agent = running_agent(environ)
        self.environ = environ | {"CLAUDE_PLUGIN_ROOT": root}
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
        values = {key: self.environ.get(OPTION_PREFIX + key.upper(), "") for key in self.rules["secrets"]}
        return {key: value for key, value in values.items() if value.strip()}

    @property
    def liftable_guards(self) -> list[str]:
        if not self.rules["overrides"]:
            return []
        return [guard["name"] for guard in self.rules["guards"] if guard.get("override")]

    @property
    def disable_command(self) -> str:
        return self.agent.DISABLE.format(self.name)

    def own_command(self, *arguments: str) -> list[str]:
        """The command line of another process of the runtime."""
        python = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-W", "ignore"]
        return [*python, f"{self.runtime}/boot", self.cache, self.python, *arguments]

    def mask(self, text: str) -> str:
        secrets = self.secrets
        if not text or not secrets:
            return text
        from .run.masking import mask

        return mask(text, secrets.values())
