"""The model of an entry under `hooks`, which has one of two forms.

With `when`, it is a "helper" at one of the moments in moments.py, and plugsmith speaks the hook
protocol for it. With `event`, it is a program that speaks Claude Code's protocol itself.
"""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from plugsmith.host.answers import MOST_HOLDS, PROTOCOLS, SESSION_END_SECONDS
from plugsmith.runtime.hosts.neutral import MAX_CONTEXT, context_length
from plugsmith.spec.annotations import Flag, OneOf, Question
from plugsmith.spec.base import InsidePath, Many, Name, Part, Problem, Text
from plugsmith.spec.event_hooks import check_conditions, host_matcher, refuse_unknown_words
from plugsmith.spec.moments import MOMENTS, Moment
from plugsmith.spec.spellings.globs import Glob
from plugsmith.spec.spellings.programs import RUN_WITHOUT_SHELL, Program
from plugsmith.spec.spellings.regexes import Regex
from plugsmith.spec.spellings.skills import SkillPattern
from plugsmith.spec.spellings.tools import ToolNames
from plugsmith.spec.yamlfile import key_form

Seconds = Annotated[int, Field(ge=1, le=3600), Flag("SECONDS")]

_EVENT_KEYS = ("matcher", "if", "run", "secrets", "async", "rewake", "rewake_message")

EFFECT_HINTS = {
    "context": "give the model a line of text",
    "context_file": "give the model a file of the plugin",
    "skill": "point the model to a skill",
    "run": "run a program",
}


def _check_context_length(text: str) -> str:
    if context_length(text) > MAX_CONTEXT:
        what = f"the context has over {MAX_CONTEXT:,} characters, so the model would get only its beginning."
        raise Problem(what, "Split it between several hooks, or move it into a skill.")
    return text


def _fix_for_event(event: str) -> str:
    """What to tell someone who wrote one of the host's events under `when`."""
    moments = [word for word, moment in MOMENTS.items() if moment.event == event]
    fix = f"Give {event} as event."
    if moments:
        fix = f"Write {' or '.join(moments)}, or give {event} as event."
    if event == "PreToolUse":
        fix += " To block a call, add a guard."
    return fix


class Hook(Part):
    """With `when`, a helper, which never stops a tool call or a prompt. With `event`, a hook in the host's terms."""

    name: Name
    """The hook's name."""
    when: Annotated[
        str | None,
        OneOf(
            "moment",
            {word: moment.hint for word, moment in MOMENTS.items()},
            {event: _fix_for_event(event) for event in PROTOCOLS},
        ),
    ] = None
    """The moment at which it runs."""
    event: Annotated[str | None, OneOf("event", PROTOCOLS)] = None
    """In place of when: an event of Claude Code. The program speaks the host's hook protocol."""
    matcher: Annotated[Text | None, Flag("PATTERN")] = None
    """With event: the tools, or whatever else the event's matcher is tried against."""
    if_: Annotated[Many[Text], Field(alias="if"), Flag("RULE", commas=False)] = []
    """With the event of a tool: permission rules, such as Bash(git commit *), of which the call must fit one."""
    cause: Annotated[Many[Text], Flag("WORD")] = []
    """With session-start, session-end, before-compact or notification: the causes, such as startup. Default: all."""
    match: Annotated[
        Regex | None,
        Flag("REGEX"),
        Question("Words", "A regular expression such as review|audit. Empty: every prompt.", optional=True),
    ] = None
    """With prompt: a regular expression, sought in the prompt in any letter case."""
    tools: Annotated[
        ToolNames,
        Flag(also="tool"),
        Question("Tools", "Such as Bash, Write. Empty: every tool.", optional=True),
    ] = []
    """With before-tool or after-tool: the tools. Default: all."""
    paths: Annotated[
        Many[Glob],
        Flag("GLOB", also="path"),
        Question("Files", "Globs such as **/*.ts. Empty: every file.", optional=True),
    ] = []
    """With after-edit: glob patterns for the edited file. Default: all."""
    context: Annotated[
        Annotated[Text, AfterValidator(_check_context_length)] | None,
        Question("Text", "The model reads it."),
    ] = None
    """Text for the model."""
    context_file: Annotated[
        InsidePath | None,
        Flag("FILE"),
        Question("File", "It is started for you.", default="rules/{name}.md"),
    ] = None
    """A file in the plugin whose text goes to the model."""
    skill: Annotated[
        SkillPattern | None,
        Flag("NAME"),
        Question("Skill", "The model is told to use it.", names_skill=True),
    ] = None
    """With prompt: a skill that the model is told to use."""
    run: Annotated[Program, Question("Program", RUN_WITHOUT_SHELL)] = []
    """A program. Its failure (after-edit, stop) or its output reaches the model. `{file}` is the edited file."""
    timeout: Seconds = 60
    """Seconds until the program is stopped."""
    repeat: Annotated[int, Field(ge=1, le=MOST_HOLDS), Flag("TIMES")] = 1
    """With stop or subagent-stop: how often in one turn a failing check sends the model back to work."""
    secrets: Annotated[Many[str], Flag("NAME", also="secret")] = []
    """The secrets that the program gets, as upper-case variables. They are masked in its output."""
    async_: Annotated[bool, Field(alias="async")] = False
    """Run the program in the background. It can then stop nothing."""
    rewake: bool = False
    """With event: run in the background, and wake the model with the program's complaint if it exits with 2."""
    rewake_message: Text | None = None
    """With rewake: the words before the complaint. Default: the names of the plugin and the hook."""

    @property
    def is_sink(self) -> bool:
        """Whether its program is sent each verdict of a guard."""
        return self.when == "verdict"

    @classmethod
    def one_needed(cls, values: dict[str, Any]) -> tuple[str, ...]:
        if "event" in values:
            return ("run",)
        if "when" not in values:
            return ("when", "event")
        moment = moment_named(values["when"])
        return moment.effects if moment else ()

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_moment_as_event(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        event = str(data.get("event"))
        is_event = key_form(event) in map(key_form, PROTOCOLS)
        if moment_named(event) and not is_event:
            raise Problem(
                f"{event} is a moment, not an event of Claude Code.",
                f"Write `when: {event}`.",
                "event",
            )
        return data

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.when and self.event:
            raise Problem("a hook has when or event, not both.", "Remove one of them.", "event")
        if self.event:
            self._check_event(self.event)
        elif self.when:
            self._check_moment(MOMENTS[self.when])
        else:
            raise Problem(
                "when is missing.",
                "Add when, or event for one of Claude Code's own events.",
            )
        if "{file}" in self.run and not (self.when and MOMENTS[self.when].has_file):
            what = f"there is no {{file}} at {self.when or self.event}."
            raise Problem(what, "Take it out, or use `when: after-edit`.", "run")
        self._check_timeout()
        return self

    def _refuse_other_keys(self, takes: tuple[str, ...], effects: tuple[str, ...]) -> None:
        """The hook may have only the keys in `takes`, and needs one of `effects`."""
        at = self.when or self.event
        given = self.written()
        for key in given:
            if key not in ("name", "when", "event", "timeout", *takes):
                raise Problem(
                    f"{key} does nothing at {at}.",
                    f"Remove it; {at} takes {', '.join(takes)}.",
                    key,
                )
        if not given.keys() & set(effects):
            raise Problem(f"the hook {self.name} does nothing.", f"Give it {' or '.join(effects)}.")
        for key in ("secrets", "async"):
            if key in given and not self.run:
                raise Problem(
                    f"{key} is for a program, and the hook has none.",
                    "Remove it, or add run.",
                    key,
                )

    def _check_moment(self, moment: Moment) -> None:
        self._refuse_other_keys(moment.keys, moment.effects)
        if self.cause:
            refuse_unknown_words(self.cause, PROTOCOLS[moment.event].words, "cause")
        if self.async_ and self.repeat > 1:
            raise Problem(
                "a check in the background cannot hold the model.",
                "Remove async or repeat.",
                "repeat",
            )

    def _check_event(self, event: str) -> None:
        # The matcher is checked first, because the wizard tries it before it asks for the program.
        tools = host_matcher(event, self.matcher) if self.matcher else ""
        check_conditions(event, self.if_, tools)
        self._refuse_other_keys(_EVENT_KEYS, ("run",))
        key = "rewake" if self.rewake else "async"
        if (self.async_ or self.rewake) and PROTOCOLS[event].decides:
            raise Problem(
                f"Claude Code needs this hook's answer at {event}.",
                f"Remove {key}.",
                key,
            )
        if self.rewake_message and not self.rewake:
            raise Problem(
                "rewake_message does nothing without rewake.",
                "Add `rewake: true`.",
                "rewake_message",
            )
        if self.rewake and event == "SessionEnd":
            raise Problem(
                "no model is left to wake at SessionEnd.",
                "Write async in place of rewake.",
                key,
            )

    def _check_timeout(self) -> None:
        ends_session = self.event == "SessionEnd" or self.when == "session-end"
        timeout = self.written().get("timeout", 0)  # the default is no mistake of the user's
        if ends_session and not self.async_ and timeout > SESSION_END_SECONDS:
            what = f"at a session's end Claude Code stops a hook after {SESSION_END_SECONDS} s, whatever its timeout."
            raise Problem(
                what,
                "Add `async: true`, with which the program outlives the session.",
                "timeout",
            )


def moment_named(word: object) -> Moment | None:
    for name, moment in MOMENTS.items():
        if key_form(name) == key_form(str(word)):
            return moment
    return None
