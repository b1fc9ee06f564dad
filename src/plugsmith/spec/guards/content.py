"""A guard on text that is about to be written."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Many, Problem
from plugsmith.spec.guards.base import Example, ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.globs import ExceptedGlob, read_globs, refuse_excepting_all
from plugsmith.spec.spellings.regexes import Regex, example_text, read_regex, regex_remarks


class ContentGuard(Guard):
    """Guards against writing certain text to a file."""

    subject: ClassVar = "content"
    hint: ClassVar = "text that is about to be written"

    content: Annotated[
        Regex,
        Flag("REGEX"),
        Question("Pattern", "A regular expression, sought in text that is about to be written."),
    ]
    """A regular expression, sought in text that is about to be written. ^ and $ hold on every line."""
    exceptions: Many[ExceptedGlob] = Field([], alias="except")
    """With `paths` or `content`: paths to leave alone."""
    example: Example = None
    """Something that it must stop, for its first scenario."""

    @model_validator(mode="after")
    def _check_can_match(self) -> Self:
        refuse_excepting_all(["*"], read_globs(self.exceptions))
        if self.example and not re.search(read_regex(self.content), self.example, re.MULTILINE):
            raise Problem(
                "the example does not match the content pattern.",
                "Correct one of them.",
                "example",
            )
        return self

    def tools_watched(self, scope: PluginScope) -> str:
        return "|".join(SHELL + WRITE)

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {"pattern": read_regex(self.content), "exceptions": read_globs(self.exceptions)}

    def remarks(self) -> Iterator[str]:
        return regex_remarks(self.content)

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        matching = self.example or example_text(self.content)
        if matching:
            yield {"write": "example.txt", "content": matching}
        yield {"write": "example.txt", "content": "plain words"}
