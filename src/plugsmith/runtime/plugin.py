"""The installed plugin as a hook sees it: its rules, its folders and its options."""

from __future__ import annotations

from .disk.paths import environment
from .judge.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OPTION_PREFIX = "CLAUDE_PLUGIN_OPTION_"


class InstalledPlugin:
    def __init__(self, runtime: str, rules: dict[str, Any], cache: str, python_command: str = "") -> None:
        self.name: str = rules["plugin"]
        self.rules = rules
        self.runtime = runtime  # hooks/plugsmith
        self.root = runtime[: -len("/hooks/plugsmith")]
        self.cache = cache
        self.environ = environment() | {"CLAUDE_PLUGIN_ROOT": self.root}
        self.data = self.environ.get("CLAUDE_PLUGIN_DATA", "")
        self.project = self.environ.get("CLAUDE_PROJECT_DIR", "")
        self.python_command = python_command  # the name under which the launcher found a Python that runs

    def event(self, payload: dict[str, Any]) -> Event:
        self.project = self.project or payload.get("cwd") or "."
        return Event(payload, self.project, self.name, self.rules.get("skills", ()), self.environ)

    @property
    def options(self) -> dict[str, str]:
        """The options that are no secrets and have a value. The host exports no defaults, so the rules hold them."""
        defaults = self.rules.get("options", {})
        values = {key: self.environ.get(OPTION_PREFIX + key.upper(), default) for key, default in defaults.items()}
        return {key: value for key, value in values.items() if value is not None}

    @property
    def secrets(self) -> dict[str, str]:
        """The secrets that are set."""
        values = {key: self.environ.get(OPTION_PREFIX + key.upper(), "") for key in self.rules.get("secrets", ())}
        return {key: value for key, value in values.items() if value.strip()}

    def mask(self, text: str) -> str:
        if not text or not (secrets := self.secrets):
            return text
        from .run.masking import mask

        return mask(text, secrets.values())

    def expand(self, text: str, file: str | None = None) -> str:
        """The author's text with its variables filled in. A value is never expanded again."""
        if "{" not in text:
            return text
        import re

        options = self.options
        values = {f"${{user_config.{key}}}": options.get(key, "") for key in self.rules.get("options", ())}
        values["${CLAUDE_PLUGIN_ROOT}"] = self.root
        values["${CLAUDE_PLUGIN_DATA}"] = self.data
        values["${CLAUDE_PROJECT_DIR}"] = self.project
        if file is not None:
            values["{file}"] = file
        return re.sub(r"\$?\{[\w.]+\}", lambda found: values.get(found[0], found[0]), text)
