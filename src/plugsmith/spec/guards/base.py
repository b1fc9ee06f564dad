"""The keys that every guard has, and the methods that the class of each subject must provide."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import SerializerFunctionWrapHandler, model_serializer, model_validator

from plugsmith.spec.annotations import Flag, OneOf, Question
from plugsmith.spec.base import Name, Part, Problem, T, Text, slug
from plugsmith.spec.conditions import Conditions
from plugsmith.spec.scope import PluginScope

ExampleCall = dict[str, Any]  # a scenario without its verdict
Example = Annotated[
    Text | None,
    Question("Example", "Something that it must stop; plugin-test proves it with this.", optional=True),
]

_ACTIONS = {
    "block": "refuse the call",
    "ask": "let the person decide",
    "warn": "tell the person and the model, and go on",
    "log": "only record it, to try the guard out",
}
_LAST_KEYS = (
    "tools",
    "timeout",
    "only",
    "unless",
    "action",
    "override",
    "message",
    "except",
    "example",
)


class Guard(Part):
    """Stops, questions or remarks on a call. A subclass adds one subject, and the keys that go with it."""

    # The key that selects this class. Its module in runtime/judge/subjects has the same name.
    subject: ClassVar[str]
    # A few words for a menu.
    hint: ClassVar[str]
    # Whether it needs the runtime's parser for shell commands.
    reads_shell: ClassVar[bool] = True
    # Whether its verdicts come from its author's code, so that we cannot predict them.
    runs_own_code: ClassVar[bool] = False
    # Whether it also judges `@file` in a prompt, if it watches Read.
    judges_attachments: ClassVar[bool] = False

    refused: ClassVar = {
        "matcher": ("a guard has no matcher; it is derived from the subject.", "Use `tool:` to guard a tool by name."),
        "onfailure": ("a guard always blocks when it fails.", "Remove the key."),
        "async": ("a guard in the background would answer too late.", "Remove the key."),
        "trial": ("a trial is one of the actions.", "Write `action: log`."),
    }

    name: Name = ""
    """Shown in messages and the log. A preset goes by its own name."""
    action: Annotated[
        str,
        OneOf("action", _ACTIONS),
        Question("On a match", "A guard that breaks blocks, unless it only logs."),
    ] = "block"
    """What a match does: block the call, ask the person, warn, or only log it. Some presets ask by default."""
    message: Annotated[
        Text | None,
        Question("Message", "The model reads it, so say what to do instead.", optional=True),
    ] = None
    """What to do instead. The model reads it."""

    only: Annotated[Conditions, Flag("KEY=GLOB", commas=False)] = []
    """It applies only to this target, repository or branch, such as target=prod*."""
    unless: Annotated[Conditions, Flag("KEY=GLOB", commas=False)] = []
    """It does not apply to this target, repository or branch, such as repository=*/acme/sandbox."""

    override: bool | None = None
    """Whether the person can lift it with /PLUGIN:allow. Default: yes, but not if a policy requires it."""

    @property
    def is_conditional(self) -> bool:
        return bool(self.only or self.unless)

    def tools_watched(self, scope: PluginScope) -> str:
        """A regular expression for the tools whose calls it judges."""
        raise NotImplementedError

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        """The keys that its module in the runtime reads."""
        raise NotImplementedError

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        """Calls that it should stop, and similar ones that it should not, for its first scenarios."""
        raise NotImplementedError

    def remarks(self) -> Iterator[str]:
        """Notes for its author, on spellings that are valid but are often meant otherwise."""
        return iter(())

    def deny_rules(self) -> list[str]:
        """Permission rules that refuse what this guard would, if it blocked and had no exceptions."""
        return []

    def own_file(self) -> str | None:
        """The file of the plugin that holds its code."""
        return None

    def guarded_skills(self) -> tuple[list[str], list[str]]:
        """Patterns for the skills that it guards, and for those among them that it leaves alone."""
        return [], []

    @model_validator(mode="after")
    def _require_name(self) -> Self:
        if not self.id:
            example = slug(f"no {self.written()[self.subject]}")
            raise Problem("the guard has no name.", f"Give it a name, such as {example}.", "name")
        return self

    @model_serializer(mode="wrap")
    def _subject_first(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return subject_first(serialize(self))


def subject_first(by_key: dict[str, T]) -> dict[str, T]:
    """A guard's keys in the order in which people read them."""
    last = {key: by_key[key] for key in _LAST_KEYS if key in by_key}
    return {key: value for key, value in by_key.items() if key not in last} | last
