"""A guard on a skill."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from plugsmith.runtime.judge.skills import fits
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Many, Pattern, checked_by, everything_excepted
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

    @property
    def _excepted(self) -> list[str]:
        return [name for entry in self.exceptions for name in read_skills(entry)]

    @model_validator(mode="after")
    def _check_can_match(self) -> Self:
        if any(fits(pattern, [self.skill]) for pattern in self._excepted):
            raise everything_excepted()
        return self

    def guarded_skills(self) -> tuple[list[str], list[str]]:
        return [self.skill], self._excepted

    def tools_watched(self, scope: PluginScope) -> str:
        return "Skill"

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {"pattern": self.skill, "exceptions": self._excepted}

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        bare = self.skill.removeprefix(f"{scope.plugin}:")
        own = [skill for skill in scope.skills if fnmatchcase(skill, bare)]
        yield from ({"skill": skill} for skill in own[:2])
        if not own and bare == self.skill:
            name = self.skill.replace("*", "example")
            yield {"skill": PluginScope("another-plugin").skill(name)}
        yield {"skill": "another-plugin:hello"}
