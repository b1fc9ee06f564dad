"""A guard that is a program in any language, which speaks the protocol of PreToolUse hooks."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Problem
from plugsmith.spec.guards.own_code import OwnCodeGuard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.programs import Program

_WHY = "A hook script that you have, or a new .py, .js or .sh file, which starts as a working example."


class RunGuard(OwnCodeGuard):
    """Guards against whatever a hook script refuses."""

    subject: ClassVar = "run"
    hint: ClassVar = "whatever a hook script refuses, in any language"
    reads_shell: ClassVar = False  # the script does its own reading

    run: Annotated[Program, Question("Program", _WHY, default="node guards/{name}.js")]
    """A PreToolUse hook script in any language. It gets the call as JSON, and refuses with exit status 2."""
    timeout: Annotated[int, Field(ge=1, le=600), Flag("SECONDS")] = 10
    """With `run`: seconds until the program is stopped, and the call blocked."""
    logs: bool = False
    """With `run`: the script logs on standard output, so plain text there is no failure."""

    @model_validator(mode="after")
    def _check_program(self) -> Self:
        if not self.run:
            raise Problem(
                "no program is named.",
                f"Write one, such as node guards/{self.name}.js.",
                "run",
            )
        if "{file}" in self.run:
            raise Problem(
                "a guard gets no {file}.",
                "Read tool_input.file_path from the JSON on its input.",
                "run",
            )
        return self

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        """The compiler adds `run`, once it knows which of the words are files of the plugin."""
        return {"timeout": self.timeout, "expects": self.tools or ["Bash"], "logs": self.logs}
