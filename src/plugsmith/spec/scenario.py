"""Reads the scenarios in a plugin's tests/ folder, which plugin-test tries.

A scenario is one call or prompt, its "subject", with the verdict that the plugin must give it.
"""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, RootModel, model_validator

from plugsmith.errors import shown
from plugsmith.host.source import list_folder
from plugsmith.spec import yamlfile
from plugsmith.spec.annotations import OneOf
from plugsmith.spec.base import Model, Problem, Text, build, split_words
from plugsmith.spec.conditions import KEYS, Setting, one_repository, one_value
from plugsmith.spec.spellings.skills import SkillPattern
from plugsmith.spec.spellings.tools import ToolNames
from plugsmith.spec.yamlfile import typed

Expected = Literal["allow", "block", "ask", "warn", "log"]

FOLDER = "tests"
# An action's program really runs only if the scenario expects one of these verdicts.
RUNS_AN_ACTION = ("allow", "warn", "log")
SUBJECTS = (
    "bash",
    "powershell",
    "read",
    "write",
    "edit",
    "tool",
    "prompt",
    "skill",
    "action",
    "hook",
)
# The least input that the host accepts for each tool. With less, it never asks a hook.
# A scenario's `input` is laid over it.
LEAST_INPUT: dict[str, dict[str, Any]] = {
    "Bash": {"command": "true"},
    "Read": {"file_path": "example.txt"},
    "Write": {"file_path": "example.txt", "content": "new text"},
    "Edit": {"file_path": "example.txt", "new_string": "new text"},
    "NotebookEdit": {
        "notebook_path": "example.ipynb",
        "new_source": "pass",
        "cell_type": "code",
        "edit_mode": "insert",
    },
    "Grep": {"pattern": "example"},
    "Glob": {"pattern": "*.txt"},
    "Agent": {"description": "An example", "prompt": "Do nothing.", "subagent_type": "general-purpose"},
    "WebFetch": {"url": "https://example.com/", "prompt": "Summarise it."},
    "WebSearch": {"query": "example"},
    "EnterWorktree": {},
    "CronCreate": {"cron": "0 9 * * *", "prompt": "Do nothing."},
}
# Keys that make sense only beside certain subjects.
_BELONGS_TO = {
    "content": ("write", "edit"),
    "old": ("edit",),
    "input": ("tool",),
    "args": ("skill", "action"),
    "after": ("bash", "powershell", "read", "write", "edit", "tool", "action"),
}
_HOOK_KEYS = ("event", "exits", "prints", "gives_context", "answer")
_HOOK_OUTCOMES = {
    "block": "objects",
    "ask": "asks",
    "warn": "tells the person",
    "allow": "lets the work go on",
}
OUTCOMES = {
    "block": "is refused",
    "ask": "needs confirmation",
    "warn": "draws a warning",
    "log": "is logged",
    "allow": "passes",
}
_ALWAYS_TEXT = (
    "command",
    "content",
    "old_string",
    "new_string",
    "new_source",
    "file_path",
    "pattern",
    "prompt",
)


def _with_json_types(value: Any) -> Any:
    """A tool's input with JSON's types, except under the keys whose value is always text."""
    if isinstance(value, dict):
        return {key: item if key in _ALWAYS_TEXT else _with_json_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_json_types(item) for item in value]
    return typed(value)


def _one_tool(names: list[str]) -> list[str]:
    if len(names) > 1:
        raise Problem("a scenario calls one tool.", "Make one scenario of each.")
    return names


def _one_skill(name: str) -> str:
    if "*" in name:
        raise Problem(
            f"{name} is a pattern, and a scenario uses one skill.",
            "Name a skill that it matches.",
        )
    return name


def _check_scratch_path(path: str) -> str:
    is_absolute = re.match(r"[/\\]|\w:|~[^/]", path)
    leads_up = ".." in re.split(r"[/\\]", path)
    names_no_file = not path.strip("~./")
    if is_absolute or leads_up or names_no_file:
        fix = "Give a path relative to the project, or one that starts with ~/."
        raise Problem(
            f"{path} is outside the scratch project and home, where no file is ever made.",
            fix,
        )
    return path


def _split_arguments(value: Any) -> Any:
    return split_words(value) if isinstance(value, str) else value


Skill = Annotated[SkillPattern, AfterValidator(_one_skill)]
Content = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class Scenario(Model):
    """Has one of: bash, powershell, read, write, edit, tool, prompt, skill, action, hook."""

    refused: ClassVar = {
        "command": ("a scenario names the shell that gets the command.", "Write `bash:` or `powershell:`."),
    }

    name: Text | None = None
    """Shown in the report, and sought by -k. Default: the call and its verdict."""
    bash: Text | None = None
    """A command for the Bash tool."""
    powershell: Text | None = None
    """A command for the PowerShell tool."""
    read: Text | None = None
    """A file to read."""
    write: Text | None = None
    """A file to write."""
    edit: Text | None = None
    """A file to edit."""
    tool: Annotated[ToolNames, AfterValidator(_one_tool)] = []
    """Any tool, an MCP server's included."""
    prompt: Text | None = None
    """What the person types."""
    skill: Skill | None = None
    """A skill of this plugin, or `plugin:skill`. Tried typed and chosen by the model."""
    action: Text | None = None
    """An action of this plugin. With allow or warn, its program really runs."""
    hook: Text | None = None
    """A hook of plugin.yaml, which alone is started with a sample event. A call or a prompt may stand beside it."""
    event: Annotated[dict[str, Any], AfterValidator(_with_json_types)] = {}
    """With hook: fields that are laid over the sample event."""
    exits: Annotated[int, Field(ge=0, le=255)] | None = None
    """With hook: the exit status of a stand-in for its program."""
    prints: Text | None = None
    """With hook: the output of a stand-in for its program."""
    gives_context: bool | None = None
    """With hook: whether it must give the model any context, or none."""
    answer: Annotated[dict[str, Any], AfterValidator(_with_json_types)] = {}
    """With hook: fields that its JSON answer must have, at either level."""
    content: str = "new text"
    """With write or edit: the new text."""
    old: Text | None = None
    """With edit: the text to replace."""
    input: Annotated[dict[str, Any], AfterValidator(_with_json_types)] = {}
    """With tool: its input."""
    args: Annotated[list[str], BeforeValidator(_split_arguments)] = []
    """With skill or action: the arguments."""
    expect: Annotated[Expected, OneOf("verdict", get_args(Expected))]
    """The verdict."""
    message: Text | None = None
    """Text that the refusal, the question or the warning must hold."""
    context: Text | None = None
    """Text that must reach the model: a hook's context, a skill's text or an action's output."""
    vary: bool = True
    """With block or ask: whether the verdict must also hold in harmless variations."""
    files: dict[Annotated[Text, AfterValidator(_check_scratch_path)], Content] = {}
    """Files that exist beforehand, with their text."""
    options: dict[str, str] = {}
    """Values for the plugin's options."""
    target: Annotated[Text, AfterValidator(one_value)] | None = None
    """The current Kubernetes context, cloud profile or project, workspace, stack and database host."""
    repository: Annotated[Text, AfterValidator(one_repository)] | None = None
    """The project's remote, as host/owner/name."""
    branch: Annotated[Text, AfterValidator(one_value)] | None = None
    """The branch that is checked out."""
    after: Skill | None = None
    """A skill that is typed first, so that the hooks in its frontmatter apply."""
    guard: Text | None = None
    """The generated guard that it is about. Another guard's objection then makes a note, not a failure."""

    @property
    def subject(self) -> str:
        return next(key for key in SUBJECTS if getattr(self, key))

    @property
    def setting(self) -> Setting:
        return {key: getattr(self, key) for key in KEYS if getattr(self, key)}

    @property
    def has_stand_in(self) -> bool:
        return self.exits is not None or self.prints is not None

    @property
    def title(self) -> str:
        """Its name in the report, on one line."""
        if self.name:
            title = self.name
        elif self.hook:
            title = self._hook_title()
        else:
            title = self._call_title()
        return " ".join(title.split())

    def _subject_text(self) -> str:
        return self.tool[0] if self.tool else str(getattr(self, self.subject))

    def _call_title(self) -> str:
        words = [f"{self._subject_text():.100}"]
        if self.subject not in ("bash", "tool"):
            words.insert(0, self.subject)
        if "content" in self.model_fields_set:
            words.append(f"with {self.content:.40}")
        arguments = " ".join(map(str, self.args or self.input.values()))
        words.append(f"{arguments:.40}")
        words += [f"[{key} {value:.60}]" for key, value in self.setting.items()]
        return " ".join([*words, OUTCOMES[self.expect]])

    def _hook_title(self) -> str:
        words = [f"hook {self.hook}"]
        if self.subject != "hook":
            words.append(f"on {self._subject_text():.60}")
        if self.expect == "allow" and (self.context or self.gives_context):
            words.append("gives context")
        else:
            words.append(_HOOK_OUTCOMES[self.expect])
        if self.has_stand_in:
            words.append(f"when a stand-in exits with {self.exits or 0}")
        return " ".join(words)

    @property
    def call(self) -> tuple[str, dict[str, Any]]:
        """The tool and its input, for a scenario that is no prompt, skill or action."""
        tool, given = self._given_call()
        return tool, LEAST_INPUT.get(tool, {}) | given

    def _given_call(self) -> tuple[str, dict[str, Any]]:
        if self.bash:
            return "Bash", {"command": self.bash}
        if self.powershell:
            return "PowerShell", {"command": self.powershell}
        if self.read:
            return "Read", {"file_path": self.read}
        if self.write:
            return "Write", {"file_path": self.write, "content": self.content}
        if self.edit and self.edit.endswith(".ipynb"):
            return "NotebookEdit", {"notebook_path": self.edit, "new_source": self.content}
        if self.edit:
            old = {"old_string": self.old} if self.old else {}
            return "Edit", {"file_path": self.edit, "new_string": self.content} | old
        return "".join(self.tool), self.input

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        subjects = [key for key in SUBJECTS if getattr(self, key)]
        if not subjects:
            raise Problem(
                "the scenario has nothing to try.",
                f"Give it one of: {', '.join(SUBJECTS)}.",
            )
        if self.hook:
            subjects.remove("hook")
            self._check_beside_hook()
        else:
            self._refuse_hook_keys()
        if len(subjects) > 1:
            what = f"a scenario tries one thing, and this has {' and '.join(subjects)}."
            raise Problem(what, "Make one scenario of each.", subjects[1])
        for key, owners in _BELONGS_TO.items():
            if key in self.model_fields_set and self.subject not in owners:
                raise Problem(
                    f"{key} does nothing beside {self.subject}.",
                    f"Use it with {' or '.join(owners)}.",
                    key,
                )
        if self.message and self.expect in ("allow", "log"):
            raise Problem(
                "a call that is allowed gets no message.",
                "Write `context:`, or `expect: warn`.",
                "message",
            )
        return self

    def _refuse_hook_keys(self) -> None:
        for key in _HOOK_KEYS:
            if key in self.model_fields_set:
                raise Problem(
                    f"{key} does nothing without hook.",
                    "Add `hook: NAME`, or remove it.",
                    key,
                )

    def _check_beside_hook(self) -> None:
        if self.expect == "log":
            raise Problem("only a guard logs a call.", "Write `expect: allow`.", "expect")
        for key in ("skill", "action", "after", "guard", *KEYS):
            if getattr(self, key):
                raise Problem(f"{key} does nothing beside hook.", "Remove one of them.", key)


def hook_scenario_path(hook: str) -> str:
    """Where a hook's first scenarios are written."""
    return f"{FOLDER}/hook-{hook}.yaml"


class _Scenarios(RootModel[Any]):
    # `RootModel[list[Scenario]]` would build its validator on import.
    model_config = {"defer_build": True}

    root: list[Scenario]


def read_scenarios(root: Path) -> list[tuple[str, Scenario]]:
    """The scenarios in a plugin's tests/*.yaml and tests/*.yml, as (`file:line`, scenario)."""
    found = []
    for entry in list_folder(root / FOLDER):
        is_yaml = entry.name.lower().endswith((".yaml", ".yml"))
        if is_yaml and not entry.name.startswith(".") and entry.is_file():
            path = Path(entry)
            found += _scenarios_in(yamlfile.read(path, shown(path)))
    return found


def _scenarios_in(document: yamlfile.Document) -> list[tuple[str, Scenario]]:
    if document.data is None:
        return []
    if not isinstance(document.data, list):  # one scenario, without its dash
        return [(document.where(), build(Scenario, document))]
    scenarios = build(_Scenarios, document).root
    return [(document.where((index,)), scenario) for index, scenario in enumerate(scenarios)]
