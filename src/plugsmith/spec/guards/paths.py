"""A guard on files."""

import re
import shlex
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from plugsmith.runtime.hosts.tools import READ, SEND, SHELL, WRITE
from plugsmith.spec.annotations import Flag, OneOf, Question
from plugsmith.spec.base import Many
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.globs import (
    ExceptedGlob,
    Glob,
    example_path,
    glob_remarks,
    guarded_globs,
    read_globs,
    refuse_excepting_all,
    split_globs,
)


class PathsGuard(Guard):
    """Guards files against writing, or against reading too."""

    subject: ClassVar = "paths"
    hint: ClassVar = "files, such as migrations/**"
    judges_attachments: ClassVar = True

    paths: Annotated[
        Many[Glob],
        Flag("GLOB", also="path"),
        Question("Paths", "Globs from the project's top, with commas between them."),
    ]
    """Glob patterns, from the top of the project."""
    access: Annotated[
        str,
        OneOf("access", {"write": "", "any": "reads too"}),
        Question("Guard", "File tools and the shell are both watched."),
    ] = "write"
    """With `paths`: guard writing only, or reading too."""
    exceptions: Many[ExceptedGlob] = Field([], alias="except")
    """With `paths` or `content`: paths to leave alone."""

    @property
    def _globs(self) -> list[str]:
        return [glob for entry in self.paths for glob in split_globs(entry)]

    @model_validator(mode="after")
    def _check_can_match(self) -> Self:
        refuse_excepting_all(guarded_globs(self.paths), read_globs(self.exceptions))
        return self

    def tools_watched(self, scope: PluginScope) -> str:
        if self.access == "any":
            return "|".join(SHELL + WRITE + READ + SEND)
        return "|".join(SHELL + WRITE)

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {
            "patterns": guarded_globs(self.paths),
            "exceptions": read_globs(self.exceptions),
            "guards_reading": self.access == "any",
        }

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        for path in map(example_path, self._globs[:3]):
            if not path.startswith(("/", "..")):  # plugin-test makes files only in its scratch folders
                yield {"write": path}
            word = _quote_path(path)
            yield {"bash": f"echo text > {word}"}
            yield {"bash": f"cat {word}"}

    def remarks(self) -> Iterator[str]:
        return glob_remarks(self.paths)

    def deny_rules(self) -> list[str]:
        tools = ("Read", "Edit") if self.access == "any" else ("Edit",)
        globs = self._globs
        # A value that was split at a space may also be one name with a space in it.
        globs += [glob for glob in guarded_globs(self.paths) if " " in glob and glob not in globs]
        rules = []
        for glob in globs:
            # In a permission rule, an absolute path starts with two slashes.
            path = re.sub(r"^/+", "//", glob)
            rules += [f"{tool}({path})" for tool in tools]
        return rules


def _quote_path(path: str) -> str:
    """The path as one word for a shell, which expands `~` only outside quotes."""
    if path.startswith("~/"):
        return "~/" + shlex.quote(path[2:])
    return shlex.quote(path)
