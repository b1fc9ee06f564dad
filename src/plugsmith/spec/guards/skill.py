"""A guard on a skill."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from plugsmith.runtime.judge.skills import fits
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Many, Pattern, Problem, checked_by
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.skills import SkillPattern, read_skills


class SkillGuard(Guard):
    """Guards a skill, whether it is typed or chosen by the model."""

    subject: ClassVar = "skill"
    hint: ClassVar = "a skill, typed or picked by the model"
    reads_shell: ClassVar = False

    skill: Annotated[
        SkillPattern,
        Flag("NAME"),
        Question("Skill", "It is guarded both when typed and when the model picks it.", names_skill=True),
    ]
    """A skill of this plugin, `plugin:skill`, or a pattern with `*`."""
    exceptions: Many[Annotated[Pattern, checked_by(read_skills)]] = Field([], alias="except")
    """With `skill`: skills to leave alone."""

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if any(fits(pattern, [self.skill]) for pattern in self.guarded_skills()[1]):
            raise Problem("the exceptions take in all that is guarded.", "Narrow them, or remove the guard.", "except")
        return self

    def guarded_skills(self) -> tuple[list[str], list[str]]:
        return [self.skill], [name for entry in self.exceptions for name in read_skills(entry)]

    def tools_watched(self, scope: PluginScope) -> str:
        return "Skill"

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {"pattern": self.skill, "exceptions": self.guarded_skills()[1]}

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        bare = self.skill.removeprefix(f"{scope.plugin}:")
        own = [skill for skill in scope.skills if fnmatchcase(skill, bare)]
        yield from ({"skill": skill} for skill in own[:2])
        if not own and bare == self.skill:
            name = self.skill.replace("*", "example")
            yield {"skill": name if ":" in name else f"another-plugin:{name}"}
        yield {"skill": "another-plugin:hello"}
