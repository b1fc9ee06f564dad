"""Questions that fill in the keys of a pydantic model, which validates each answer as it is given."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from plugsmith.cli.prompts import line, select, several
from plugsmith.spec.base import Model, Problem


@dataclass
class Form:
    """`values` starts with what flags gave, and those are not asked for again."""

    model: type[Model]
    values: dict[str, Any]

    def text(
        self,
        key: str,
        question: str,
        why: str,
        *,
        default: str = "",
        optional: bool = False,
        trusts_default: bool = False,
        convert: Callable[[str], Any] = str,
        refuse: Callable[[str], str] = lambda _: "",
    ) -> None:
        """Ask for a line of text, and store what `convert` makes of it.

        `refuse` returns a further objection, or "". With `trusts_default`, the default is not validated.
        """

        def problem_with(typed: str) -> str:
            if trusts_default and typed == default:
                return ""
            return self._problem(key, convert(typed)) or refuse(typed)

        if key in self.values:
            return
        typed = line(question, why, default, problem_with, optional=optional)
        if typed:
            self.values[key] = convert(typed)

    def select(self, key: str, question: str, why: str, choices: Mapping[str, str]) -> None:
        if key not in self.values:
            self.values[key] = select(question, why, choices)

    def several(self, key: str, question: str, why: str, choices: Collection[str], ticked: Collection[str]) -> None:
        if key not in self.values and choices:
            self.values[key] = several(question, why, dict.fromkeys(choices, ""), ticked)

    def _problem(self, key: str, value: Any) -> str:
        """Say what is wrong with the value. Errors at other keys do not count: they are yet to come."""
        try:
            self.model.model_validate(self.values | {key: value})
        except ValidationError as invalid:
            for error in invalid.errors():
                place, message = error["loc"], error["msg"]
                cause = error.get("ctx", {}).get("error")
                if isinstance(cause, Problem):
                    place, message = (*place, *cause.at), f"{cause.what} {cause.fix}"
                if place[:1] == (key,):
                    return message
        return ""
