"""A guard: one subject, and what happens when a call matches it."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from plugsmith.errors import suggest
from plugsmith.runtime.judge import presets
from plugsmith.spec.base import InsidePath, Many, Name, Part, Pattern, Problem, Regex, Text, keyword, slug
from plugsmith.spec.programs import one_command
from plugsmith.spec.tools import ToolNames, ToolPattern

Preset = Literal["git", "delete", "secret-files", "protected-branch", "pipe-to-shell", "tamper"]
Verdict = Literal["block", "ask", "warn"]
Access = Literal["write", "any"]

SUBJECTS = ("preset", "command", "paths", "content", "tool", "skill", "python")
# The keys that mean something only beside certain subjects.
_BELONGS_TO = {
    "flags": ("command",),
    "access": ("paths",),
    "tools": ("python",),
    "branches": ("preset",),
    "except": ("preset", "command", "paths", "content", "tool", "skill"),
    "example": ("content", "tool", "python"),
}


def _command(value: str) -> str:
    fix = "Give a program and its subcommands, such as `terraform destroy`."
    if one_command(value, fix)[0].startswith("-"):
        raise Problem(f"{value} names no program, so the guard would never fire.", fix)
    return value


def _flag(value: str) -> str:
    if not re.fullmatch(r"--?[^\s-]\S*", value):
        raise Problem(f"{value} is not a flag.", "Write each flag with its dashes, such as [--all, -A].")
    return value


def _glob(value: str) -> str:
    if value.startswith("!"):
        raise Problem(f"{value} would be taken for a file's name.", "List what to leave alone under `except`.")
    return value


def _skill_pattern(value: str) -> str:
    name = value.strip().removeprefix("/")
    if not re.fullmatch(r"[\w*.-]+(:[\w*.-]+)*", name):
        raise Problem(f"{value} is not a skill's name.", "Write deploy, other-plugin:deploy or a pattern with *.")
    return name


Glob = Annotated[Pattern, AfterValidator(_glob)]
SkillPattern = Annotated[str, AfterValidator(_skill_pattern)]


def _check_exceptions(preset: str, exceptions: list[str]) -> None:
    """A misspelt rule id would silently except nothing."""
    ids = [rule.id for rule in presets.load(preset).RULES] if exceptions else []
    for name in exceptions:
        could_be_path = preset in presets.TAKES_PATHS and not get_close_matches(name, ids, cutoff=0.85)
        if name.lower() not in ids and not could_be_path:
            raise Problem(f"the preset {preset} has no rule {name}.", suggest(name, ids), "except")


class Guard(Part):
    """Stops, questions or remarks on a call. Has one of: preset, command, paths, content, tool, skill, python."""

    refused: ClassVar = {
        "matcher": ("a guard has no matcher; it is derived from the subject.", "Use `tool:` to guard a tool by name."),
        "onfailure": ("a guard always blocks when it fails.", "Remove the key."),
        "async": ("a guard in the background would answer too late.", "Remove the key."),
    }

    name: Name = ""
    """Shown in messages and the log. A preset goes by its own name."""
    preset: Annotated[Preset, keyword("preset", get_args(Preset))] | None = None
    """A built-in set of rules."""
    command: Annotated[Pattern, AfterValidator(_command)] | None = None
    """A program and its subcommands, such as `terraform destroy`."""
    flags: Many[Annotated[str, AfterValidator(_flag)]] = []
    """With `command`: it matches only with one of these flags."""
    paths: Many[Glob] = []
    """Glob patterns, relative to the project."""
    access: Annotated[Access, keyword("access", get_args(Access))] = "write"
    """With `paths`: guard writing only, or reading too."""
    content: Regex | None = None
    """A regular expression, sought in text that is about to be written."""
    tool: ToolPattern | None = None
    """A regular expression for the whole name of a tool."""
    skill: SkillPattern | None = None
    """A skill of this plugin, `plugin:skill`, or a pattern with `*`. Guarded when typed and when the model picks it."""
    python: InsidePath | None = None
    """A file in the plugin with `def check(event) -> str | None`; a string is the reason."""
    tools: ToolNames = []
    """With `python`: the tools whose calls it judges. Default: the shell tools."""
    branches: Many[Pattern] = []
    """With the preset protected-branch: the branches. Default: main and master."""
    action: Annotated[Verdict, keyword("action", get_args(Verdict))] = "block"
    """What a match does: block the call, ask the person, or only warn."""
    message: Text | None = None
    """What to do instead. The model reads it."""
    exceptions: Many[Pattern] = Field([], alias="except")
    """Rule ids of a preset, or paths, commands, tools or skills, that this guard leaves alone."""
    example: Text | None = None
    """Something that it must stop, for its first scenario: text, a tool's name or a shell command."""

    @classmethod
    def from_text(cls, text: str) -> dict[str, str]:
        return {"preset": text}

    @property
    def subject(self) -> str:
        return next(key for key in SUBJECTS if getattr(self, key))

    @property
    def id(self) -> str:
        return self.name or self.preset or ""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        given: dict[str, Any] = self.written()
        subjects = [key for key in SUBJECTS if key in given]
        if not subjects:
            raise Problem("the guard has nothing to guard.", f"Give it one of: {', '.join(SUBJECTS)}.")
        if len(subjects) > 1:
            what = f"a guard has one subject, and this has {' and '.join(subjects)}."
            raise Problem(what, "Make one guard of each.", subjects[1])
        if not self.id:
            example = slug(f"no {given[self.subject]}")
            raise Problem("the guard has no name.", f"Give it a name, such as {example}.", "name")
        for key, owners in _BELONGS_TO.items():
            if key in given and self.subject not in owners:
                raise Problem(f"{key} does nothing beside {self.subject}.", f"Use it with {' or '.join(owners)}.", key)
        if self.branches and self.preset != "protected-branch":
            raise Problem("only the preset protected-branch has branches.", "Remove the key.", "branches")
        if self.preset:
            _check_exceptions(self.preset, self.exceptions)
        if self.python and not self.python.endswith(".py"):
            raise Problem(f"{self.python} is not a Python file.", f"Write guards/{self.name}.py.", "python")
        if self.example and self.content and not re.search(self.content, self.example):
            raise Problem("the example does not match the content pattern.", "Correct one of them.", "example")
        if self.example and self.tool and not re.fullmatch(self.tool, self.example):
            raise Problem("the example does not match the tool pattern.", "Correct one of them.", "example")
        return self
