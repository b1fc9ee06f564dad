"""The models of what a new plugin starts with: its manifest's values, skills, agents and output styles.

These "starting keys" are written once into the files where they then live, not into plugin.yaml.
"""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import AfterValidator, ValidatorFunctionWrapHandler, WrapValidator

from plugsmith.host.models import COLORS, EFFORTS
from plugsmith.host.names import RESERVED_PLUGIN_PREFIXES
from plugsmith.spec.annotations import Flag, OneOf
from plugsmith.spec.base import Many, Model, Name, Part, Problem, Text, as_list, slug
from plugsmith.spec.spellings.licenses import spelled_license
from plugsmith.spec.spellings.skills import SkillPattern
from plugsmith.spec.spellings.tools import ToolNames
from plugsmith.spec.wiring import Wiring

Invocation = Literal["both", "user", "model"]

READ_ONLY_TOOLS = ["Read", "Grep", "Glob"]
WRITER_TOOLS = [*READ_ONLY_TOOLS, "Write", "Edit"]
ALL_TOOLS = ["all"]
INTERPRETERS = {".py": "python3", ".sh": "sh", ".js": "node", ".mjs": "node", ".cjs": "node"}


def _check_plugin_name(value: str) -> str:
    if value != slug(value) or not value:
        fix = f"Use up to 64 lower-case letters, digits and hyphens, such as {slug(value) or 'team-tools'}."
        raise Problem(f"{value!r:.80} cannot be a plugin's name.", fix)
    for prefix in RESERVED_PLUGIN_PREFIXES:
        if value.startswith(prefix):
            fix = f"Choose another name, such as {value.removeprefix(prefix)}."
            raise Problem(f"Claude Code reserves names that start with {prefix}.", fix)
    return value


def _check_homepage(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s/]\S*", value):
        raise Problem(f"{value} is not a web address.", "Start it with https://.")
    return value


def _check_repository(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@]+/\S+", value):
        fix = "Write it as https://HOST/OWNER/NAME, without credentials; it is published."
        raise Problem("the repository is not a plain web address.", fix)
    return value


def _check_dependency(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*(@[A-Za-z][\w.-]*)?", value, re.ASCII):
        raise Problem(f"{value!r:.80} does not name a plugin.", "Write NAME, or NAME@MARKETPLACE.")
    return value


def _check_agent_name(value: str) -> str:
    if not re.fullmatch(r"[\w-]+(:[\w-]+)*", value):
        raise Problem(
            f"{value!r:.80} does not name an agent.",
            "Write NAME, or plugin:agent for another plugin's.",
        )
    return value


def _file_in(folder: str, value: str) -> str:
    """The file's name, which the user may have given with its folder."""
    name = value.removeprefix("./").removeprefix(f"{folder}/")
    if not re.fullmatch(r"\w[\w.-]{0,99}", name, re.ASCII):
        raise Problem(
            f"{value!r:.80} cannot be a file in {folder}/.",
            "Use letters, digits, hyphens and a suffix.",
        )
    return name


def _read_script_name(value: str) -> str:
    name = _file_in("scripts", value)
    if PurePosixPath(name).suffix not in INTERPRETERS:
        raise Problem(
            f"there is no starter script for {name}.",
            f"End its name with one of: {' '.join(INTERPRETERS)}",
        )
    return name


def _read_reference_name(value: str) -> str:
    name = _file_in("references", value)
    if PurePosixPath(name).suffix not in ("", ".md"):
        raise Problem(f"there is no starter reference for {name}.", "End its name with .md")
    return name.removesuffix(".md") + ".md"


def _read_agent_tools(value: Any, as_tool_names: ValidatorFunctionWrapHandler) -> Any:
    words = [str(word).strip().lower() for word in as_list(value)]
    if "all" not in words and "*" not in words:
        return as_tool_names(value)
    if len(words) > 1:
        raise Problem("all takes in every tool already.", "Write `all` alone, or list the tools.")
    return ALL_TOOLS


PluginName = Annotated[str, AfterValidator(_check_plugin_name)]
AgentName = Annotated[str, AfterValidator(_check_agent_name)]
ScriptName = Annotated[str, AfterValidator(_read_script_name)]
ReferenceName = Annotated[str, AfterValidator(_read_reference_name)]
Effort = Annotated[str | None, OneOf("effort", EFFORTS)]


class Author(Model):
    name: Text
    """A person or a team."""
    email: Text | None = None
    """Where to write to."""
    url: Text | None = None
    """A web page."""

    @classmethod
    def from_text(cls, text: str) -> dict[str, str]:
        """Read `Name` or `Name <name@example.com>`."""
        found = re.fullmatch(r"(?P<name>.*\S) <(?P<email>[^<>\s]+@[^<>\s]+)>", text.strip())
        if found:
            return found.groupdict()
        if "<" in text:
            raise Problem("the author's address is not whole.", "Write Name <name@example.com>.")
        return {"name": text}


class Skill(Part):
    """Instructions that a person invokes with a slash, or that the model picks by their description."""

    refused: ClassVar = {
        "hooks": (
            "a skill's own hooks start only after it was invoked, and get no options.",
            "Use a guard, a detector or a helper hook of the plugin.",
        ),
        "allowed_tools": ("allowed-tools restricts nothing; it approves calls.", "To approve, write `approve`."),
        "secrets": ("a skill never gets a secret.", "Give the secret to an action, and list that under `actions`."),
        "context": ("context is the host's word.", "Write `fork: true`, or name an `agent`."),
    }

    name: Name
    """Invoked as /plugin:name."""
    description: Text
    """What it does and when to use it. The model chooses by this text."""
    invocation: Annotated[Invocation, OneOf("invocation", get_args(Invocation))] = "both"
    """Who may start it: both, only the user, or only the model."""
    argument_hint: Text | None = None
    """Shown after the name while typing, such as "[service]"."""
    actions: Annotated[Many[str], Flag("NAME", also="action")] = []
    """Actions that it may request; their instructions are written into it."""
    approve: Annotated[Many[Text], Flag("RULE", commas=False)] = []
    """Permission rules, such as `Bash(git log *)`, that need no prompt while it runs. Guards still apply."""
    fork: bool = False
    """It runs in a subagent, which sees nothing of the conversation."""
    agent: Annotated[AgentName | None, Flag("NAME")] = None
    """The agent to fork into: one of the plugin's, Explore, Plan or general-purpose."""
    model: Text | None = None
    """A model's alias or full name. Default: the conversation's."""
    effort: Effort = None
    """How hard the model thinks. Default: as in the conversation."""
    scripts: Annotated[Many[ScriptName], Flag("FILE", also="script")] = []
    """Starter files in its scripts/ folder, such as collect.py. It is told how to run them."""
    references: Annotated[Many[ReferenceName], Flag("FILE", also="reference")] = []
    """Starter pages in its references/ folder, which the model reads on demand."""
    body: Text | None = None
    """The instructions. Default: an outline to fill in."""


_DENYLIST = (
    "a list of forbidden tools leaves other ways to write.",
    "List the allowed ones under `tools`.",
)
_PERMISSION_MODE = (
    "Claude Code ignores permissionMode in a plugin's agent.",
    "Narrow `tools`, or add a guard.",
)


class Subagent(Part):
    """A subagent with an allowlist of tools."""

    refused: ClassVar = {
        "hooks": ("Claude Code ignores hooks in a plugin's agent.", "Add a guard; guards fire in subagents too."),
        "permissionmode": _PERMISSION_MODE,
        "permission_mode": _PERMISSION_MODE,
        "disallowedtools": _DENYLIST,
        "disallowed_tools": _DENYLIST,
        "allowed_tools": ("Claude Code ignores allowed-tools in an agent, and grants every tool.", "Write `tools`."),
        "colour": ("the key is spelt as the host spells it.", "Write `color`."),
    }

    name: Name
    """Offered as plugin:name."""
    description: Text
    """When to delegate to it. The model chooses by this text."""
    tools: Annotated[ToolNames, WrapValidator(_read_agent_tools), Flag(also="tool")] = READ_ONLY_TOOLS
    """The tools that it may use, or `all`. Default: read-only."""
    model: Text | None = None
    """A model's alias or full name. Default: the conversation's."""
    effort: Effort = None
    """How hard the model thinks. Default: as in the conversation."""
    color: Annotated[str | None, OneOf("color", COLORS), Flag(also="colour")] = None
    """Its colour in Claude Code's interface."""
    skills: Annotated[Many[SkillPattern], Flag("NAME", also="skill")] = []
    """Skills to preload. No guard or detector sees a preload."""
    body: Text | None = None
    """Its instructions. Default: an outline to fill in."""

    @property
    def has_all_tools(self) -> bool:
        return self.tools == ALL_TOOLS


class OutputStyle(Part):
    """Instructions on how to answer, which become part of the system prompt."""

    name: Name
    """Offered as plugin:name."""
    description: Text
    """Shown where people choose a style."""
    always: bool = False
    """It applies whenever the plugin is enabled, without being chosen."""
    replace_coding_instructions: bool = False
    """Claude Code leaves out its own instructions on software engineering."""
    body: Text | None = None
    """The instructions. Default: an outline to fill in."""


class Starting(Model):
    """The starting keys that a team template may give defaults for."""

    description: Text | None = None
    """One line on what the plugin is for."""
    author: Author | None = None
    """A name, or name and email. Default: git's user."""
    version: Text = "0.1.0"
    """Installed users get a change only when this rises."""
    license: Text | None = None
    """An SPDX identifier, such as MIT."""
    homepage: Annotated[str, AfterValidator(_check_homepage)] | None = None
    """A web address."""
    repository: Annotated[str, AfterValidator(_check_repository)] | None = None
    """The web address of its source."""
    dependencies: Many[Annotated[str, AfterValidator(_check_dependency)]] = []
    """Plugins that are installed with it, and without which it does not load."""
    keywords: Many[Text] = []
    """Words to find the plugin by."""
    skills: Many[Skill] = []
    """Skills to start with."""
    agents: Many[Subagent] = []
    """Agents to start with."""
    output_styles: Many[OutputStyle] = []
    """Output styles to start with."""


class Spec(Wiring, Starting):
    """A whole new plugin."""

    name: PluginName
    """The plugin's name, and the namespace of its skills."""
    license: Annotated[Text, AfterValidator(spelled_license)] | None = None
    """An SPDX identifier or expression, such as MIT."""
