"""A guard that its author writes in Python."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import model_validator

from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import InsidePath, Problem
from plugsmith.spec.guards.own_code import OwnCodeGuard
from plugsmith.spec.scope import PluginScope


class PythonGuard(OwnCodeGuard):
    """Guards against whatever a Python function refuses."""

    subject: ClassVar = "python"
    hint: ClassVar = "whatever your own Python function refuses"

    python: Annotated[
        InsidePath,
        Flag("FILE"),
        Question("File", "It starts as a working example.", default="guards/{name}.py"),
    ]
    """A file in the plugin with `def check(event)`, which returns a reason to object, or None."""

    @model_validator(mode="after")
    def _check_suffix(self) -> Self:
        if not self.python.endswith(".py"):
            raise Problem(
                f"{self.python} is not a Python file.",
                f"Write guards/{self.name}.py.",
                "python",
            )
        return self

    def own_file(self) -> str:
        return self.python

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {"file": self.python}
