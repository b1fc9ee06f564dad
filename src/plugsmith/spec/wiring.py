"""The model of plugin.yaml, which we call the wiring, with its smaller kinds of part."""

import math
import re
from collections.abc import Collection
from typing import Annotated, Any, ClassVar, Literal, Self, get_args
from urllib.parse import parse_qsl

from pydantic import AfterValidator, Field, model_validator

from plugsmith.host.names import OPTION_KEY
from plugsmith.spec.annotations import Flag, OneOf
from plugsmith.spec.base import Many, Model, Name, Part, Problem, Text
from plugsmith.spec.guards import AnyGuard
from plugsmith.spec.hook import Hook, Seconds
from plugsmith.spec.lsp import LanguageServer
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.programs import Program
from plugsmith.spec.spellings.skills import SkillPattern

FORMAT = 1
MANIFEST_KEYS = (
    "name",
    "version",
    "description",
    "author",
    "license",
    "homepage",
    "repository",
    "keywords",
    "dependencies",
)

OptionType = Literal["string", "number", "boolean", "directory", "file"]
SecretNames = Annotated[Many[str], Flag("NAME", also="secret")]

# This is narrower than the runtime's is_secret_name, because a match is refused and CACHE_KEY must not be.
_SECRET_NAME = re.compile(r"(authorization|token|secret|password|api[-_]?key)$", re.IGNORECASE)
_USE_A_SECRET = "Declare a secret (plugin-add secret NAME), and list it under `secrets`."
_ARE_FILES = "are files of their own, and are not listed in plugin.yaml."
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _check_option_key(value: str) -> str:
    if not re.fullmatch(OPTION_KEY, value):
        example = re.sub(r"\W+", "_", value, flags=re.ASCII).strip("_").lstrip("0123456789")
        raise Problem(
            f"Claude Code would unload the whole plugin over the option key {value!r}.",
            f"Use letters, digits and underscores, such as {example or 'api_token'}.",
        )
    return value


def _check_format(value: int) -> int:
    if value > FORMAT:
        raise Problem(
            f"format {value} is from a newer plugsmith; this one reads {FORMAT}.",
            "Upgrade plugsmith.",
        )
    return value


Format = Annotated[int, Field(ge=1), AfterValidator(_check_format)]


class Option(Part):
    """A value that the person who installs the plugin sets."""

    refused: ClassVar = {"sensitive": ("sensitive is the host's word.", "Write `secret: true`.")}

    name: Annotated[str, AfterValidator(_check_option_key)]
    """Letters, digits and underscores."""
    description: Text
    """Shown when Claude Code asks for the value."""
    title: Text | None = None
    """The label in Claude Code's dialog. Default: made from the name."""
    type: Annotated[OptionType, OneOf("type", get_args(OptionType))] = "string"
    """The kind of value."""
    secret: bool = False
    """Only actions and MCP servers that list it receive it."""
    required: bool = False
    """Claude Code asks for it when the plugin is enabled."""
    default: str | None = None
    """Used while no value is set."""

    @property
    def typed_default(self) -> str | bool | float | None:
        """The default as the manifest has it. Raises `KeyError` or `ValueError` if it has another type."""
        if self.default is None or self.type not in ("number", "boolean"):
            return self.default
        if self.type == "boolean":
            return _BOOLEANS[self.default.lower()]
        if self.default.lstrip("-").isdecimal():
            return int(self.default)
        return float(self.default)

    @model_validator(mode="after")
    def _check_default(self) -> Self:
        if self.secret and self.default is not None:
            raise Problem(
                "a secret's default would be published with the plugin.",
                "Remove the default.",
                "default",
            )
        try:
            value = self.typed_default
            fits = not isinstance(value, float) or math.isfinite(value)
        except (KeyError, ValueError):
            fits = False
        if not fits:
            raise Problem(
                f"{self.default} is not a {self.type}.",
                "Correct the default or the type.",
                "default",
            )
        return self


class Detector(Part):
    """Logs each use of a skill, typed or chosen by the model."""

    name: Name
    """The detector's name."""
    skills: Annotated[Many[SkillPattern], Field(min_length=1), Flag("NAME", also="skill")] = ["*"]
    """The skills to watch; `*` is every skill."""
    run: Program = []
    """A program to call as well. It never blocks the skill."""

    @classmethod
    def from_text(cls, text: str) -> dict[str, str]:
        return {"name": text}


class Action(Part):
    """A program that a skill can request, and that gets secrets which the model never sees."""

    name: Name
    """The word that a skill requests it by."""
    run: Program
    """The program and its arguments; the request's arguments follow. Its script is a file of the plugin."""
    secrets: SecretNames = []
    """Secret options that it gets, as upper-case environment variables."""
    description: Text | None = None
    """What it does and which arguments it takes; written into the skills that use it."""
    timeout: Seconds = 120
    """Seconds until the program is stopped."""


class Server(Part):
    """An MCP server: a program (`run`) or an HTTP endpoint (`url`)."""

    name: Name
    """The server's name."""
    run: Program = []
    """The program and its arguments. Its script is a file of the plugin."""
    url: Annotated[Text | None, Flag("URL")] = None
    """The address of an HTTP server."""
    secrets: SecretNames = []
    """Secret options: upper-case environment variables for a program, a bearer token for a URL."""
    env: dict[str, str] = {}
    """With `run`: more environment variables. `${user_config.KEY}` is an option."""
    headers: Annotated[dict[str, str], Flag(also="header")] = {}
    """With `url`: request headers. `${user_config.KEY}` is an option or a secret."""

    @classmethod
    def one_needed(cls, values: dict[str, Any]) -> tuple[str, ...]:
        return ("run", "url")

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if bool(self.run) == bool(self.url):
            raise Problem(
                "an MCP server is either a program or a URL.",
                "Give exactly one of run and url.",
            )
        self._refuse_written_secrets()
        if self.url:
            self._check_http_server(self.url)
        elif self.headers:
            raise Problem("a program has no headers.", "Use env.", "headers")
        return self

    def _refuse_written_secrets(self) -> None:
        url = self.url or ""
        if re.match(r"\w+://[^/]*@", url):
            raise Problem(
                "the URL holds credentials, which would be published.",
                _USE_A_SECRET,
                "url",
            )
        query = dict(parse_qsl(url.partition("?")[2]))
        for key, values in (("url", query), ("env", self.env), ("headers", self.headers)):
            for name, value in values.items():
                if _SECRET_NAME.search(name) and len(value) >= 8 and "${" not in value:
                    what = f"the value of {name} would be published with the plugin."
                    raise Problem(what, _USE_A_SECRET, key)

    def _check_http_server(self, url: str) -> None:
        if not re.match(r"https?://\S|\$\{user_config\.", url):
            raise Problem("the URL is not an HTTP address.", "Start it with https://.", "url")
        if self.env:
            raise Problem("an HTTP server has no environment.", "Use headers.", "env")
        # A secret that no header names is sent as the bearer token.
        own_headers = [name for name in self.headers if name.lower() == "authorization"]
        if len(self.unplaced_secrets) + len(own_headers) > 1:
            fix = "Place each in headers, such as X-Api-Key: ${user_config.api_key}."
            raise Problem("only one secret can be the bearer token.", fix, "secrets")

    @property
    def unplaced_secrets(self) -> list[str]:
        """The listed secrets that `env` and `headers` do not mention."""
        placed = " ".join([*self.env.values(), *self.headers.values()])
        return [name for name in self.secrets if f"${{user_config.{name}}}" not in placed]


class Wiring(Model):
    """A plugin's guards, options and hooks. Run plugin-sync after a change."""

    refused: ClassVar = {
        **{
            key: (f"{key} is not kept in plugin.yaml.", "Edit it in .claude-plugin/plugin.json.")
            for key in MANIFEST_KEYS
        },
        "skills": (f"skills {_ARE_FILES}", "Run: plugin-add skill"),
        "agents": (f"agents {_ARE_FILES}", "Run: plugin-add agent"),
        "output_styles": (f"output styles {_ARE_FILES}", "Run: plugin-add output-style"),
    }
    retired: ClassVar = ("shell",)

    format: Format = FORMAT
    """The version of this file's format."""
    template: Text | None = None
    """The team template: a git URL or folder, with an optional @REF. Its commit is pinned in plugin.lock."""
    options: Many[Option] = []
    """Values that the person who installs the plugin sets, secrets among them."""
    guards: Many[AnyGuard] = []
    """Rules that stop, question or remark on a call, and block when they break."""
    detectors: Many[Detector] = []
    """Watchers of skill use."""
    actions: Many[Action] = []
    """Programs that use secrets on a skill's request."""
    hooks: Many[Hook] = []
    """Helpers that add context or run checks."""
    mcp: Many[Server] = []
    """MCP servers."""
    lsp: Many[LanguageServer] = []
    """Language servers."""

    def scope(self, plugin: str, skills: Collection[str] = ()) -> PluginScope:
        return PluginScope(plugin, [server.name for server in self.mcp], skills)

    @property
    def secrets(self) -> list[str]:
        return [option.name for option in self.options if option.secret]

    @property
    def handed_secrets(self) -> set[str]:
        """The secrets that some guard, action, hook or MCP server is given."""
        parts = (*self.guards, *self.actions, *self.hooks, *self.mcp)
        return {name for part in parts for name in getattr(part, "secrets", ())}
