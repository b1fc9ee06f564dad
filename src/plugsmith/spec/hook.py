"""A helper hook."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from plugsmith.runtime.hosts.claude_code import MAX_CONTEXT, context_length
from plugsmith.spec.annotations import Flag, OneOf, Question
from plugsmith.spec.base import InsidePath, Many, Name, Part, Problem, Text
from plugsmith.spec.moments import MOMENTS, Moment
from plugsmith.spec.spellings.globs import Glob
from plugsmith.spec.spellings.programs import RUN_WITHOUT_SHELL, Program
from plugsmith.spec.spellings.regexes import Regex
from plugsmith.spec.spellings.skills import SkillPattern
from plugsmith.spec.spellings.tools import ToolNames
from plugsmith.spec.yamlfile import key_form

Seconds = Annotated[int, Field(ge=1, le=3600), Flag("SECONDS")]

EFFECT_HINTS = {
    "context": "give the model a line of text",
    "context_file": "give the model a file of the plugin",
    "skill": "point the model to a skill",
    "run": "run a program",
}


def _arrives_whole(text: str) -> str:
    if context_length(text) > MAX_CONTEXT:
        what = f"the context has over {MAX_CONTEXT:,} characters, so the model would get only its beginning."
        raise Problem(what, "Split it between several hooks, or move it into a skill.")
    return text


class Hook(Part):
    """A helper. It never stops a tool call or a prompt."""

    name: Name
    """The helper's name."""
    when: Annotated[
        str,
        OneOf("moment", {word: moment.hint for word, moment in MOMENTS.items()}),
        Question("When?", "A helper never stops a tool call or a prompt."),
    ]
    """The moment at which it runs."""
    match: Annotated[
        Regex | None,
        Flag("REGEX"),
        Question("Words", "A regular expression such as review|audit. Empty: every prompt.", optional=True),
    ] = None
    """With prompt: a regular expression, sought in the prompt in any letter case."""
    tools: Annotated[
        ToolNames, Flag(also="tool"), Question("Tools", "Such as Bash, Write. Empty: every tool.", optional=True)
    ] = []
    """With before-tool: the tools. Default: all."""
    paths: Annotated[
        Many[Glob],
        Flag("GLOB", also="path"),
        Question("Files", "Globs such as **/*.ts. Empty: every file.", optional=True),
    ] = []
    """With after-edit: glob patterns for the edited file. Default: all."""
    context: Annotated[
        Annotated[Text, AfterValidator(_arrives_whole)] | None, Question("Text", "The model reads it.")
    ] = None
    """Text for the model."""
    context_file: Annotated[
        InsidePath | None, Flag("FILE"), Question("File", "It is started for you.", default="rules/{name}.md")
    ] = None
    """A file in the plugin whose text goes to the model."""
    skill: Annotated[
        SkillPattern | None, Flag("NAME"), Question("Skill", "The model is told to use it.", names_skill=True)
    ] = None
    """With prompt: a skill that the model is told to use."""
    run: Annotated[Program, Question("Program", RUN_WITHOUT_SHELL)] = []
    """A program. Its failure (after-edit, stop) or its output reaches the model. `{file}` is the edited file."""
    timeout: Seconds = 60
    """Seconds until the program is stopped."""

    @property
    def moment(self) -> Moment:
        return MOMENTS[self.when]

    @classmethod
    def one_needed(cls, values: dict[str, Any]) -> tuple[str, ...]:
        moment = moment_named(values.get("when"))
        return moment.effects if moment else ()

    @model_validator(mode="after")
    def _fits_its_moment(self) -> Self:
        moment, given = self.moment, self.written()
        takes = moment.filters + moment.effects
        for key in given:
            if key not in ("name", "when", "timeout", *takes):
                raise Problem(
                    f"{key} does nothing at {self.when}.", f"Remove it; {self.when} takes {', '.join(takes)}.", key
                )
        if not given.keys() & set(moment.effects):
            raise Problem(f"the hook {self.name} does nothing.", f"Give it {' or '.join(moment.effects)}.")
        if "{file}" in self.run and not moment.has_file:
            raise Problem(f"there is no {{file}} at {self.when}.", "Take it out, or use `when: after-edit`.", "run")
        return self


def moment_named(word: object) -> Moment | None:
    return next((moment for name, moment in MOMENTS.items() if key_form(name) == key_form(str(word))), None)
