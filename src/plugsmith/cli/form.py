"""Questions that fill in a model, which judges each answer."""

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
        def problem_with(typed: str) -> str:
            if trusts_default and typed == default:
                return ""
            return self._problem(key, convert(typed)) or refuse(typed)

        if key not in self.values and (typed := line(question, why, default, problem_with, optional=optional)):
            self.values[key] = convert(typed)

    def select(self, key: str, question: str, why: str, choices: Mapping[str, str]) -> None:
        if key not in self.values:
            self.values[key] = select(question, why, choices)

    def several(self, key: str, question: str, why: str, choices: Collection[str], ticked: Collection[str]) -> None:
        if key not in self.values and choices:
            self.values[key] = several(question, why, dict.fromkeys(choices, ""), ticked)

    def _problem(self, key: str, value: Any) -> str:
        try:
            self.model.model_validate(self.values | {key: value})
        except ValidationError as invalid:
            for error in invalid.errors():
                cause = error.get("ctx", {}).get("error")
                place = (*error["loc"], *(cause.at if isinstance(cause, Problem) else ()))
                if place[:1] == (key,):
                    return f"{cause.what} {cause.fix}" if isinstance(cause, Problem) else error["msg"]
        return ""
