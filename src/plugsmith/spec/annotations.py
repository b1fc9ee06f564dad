"""Marks on a model's field, from which its flag, its question in the wizard and its schema are made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import GetCoreSchemaHandler
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, core_schema

from plugsmith.errors import suggest
from plugsmith.spec.base import Problem, describe
from plugsmith.spec.yamlfile import key_form

T = TypeVar("T")


@dataclass(frozen=True)
class Flag:
    """How plugin-add takes the key. Its help is the field's docstring."""

    metavar: str = "TEXT"
    also: str = ""  # a second name, such as the singular
    commas: bool = True  # for a list: whether commas separate several values


@dataclass(frozen=True)
class Question:
    """How the wizard asks for the key. `{name}` in the default is the part's name."""

    prompt: str
    why: str
    default: str = ""
    optional: bool = False
    names_skill: bool = False  # the plugin's skills are offered


class OneOf:
    """A key that takes one of a few words, in any letter case. Each word may have a hint for menus.

    `fixes` has what to write in place of a word that people know from elsewhere.
    """

    def __init__(
        self,
        what: str,
        choices: Mapping[str, str] | Iterable[str],
        fixes: Mapping[str, str] | None = None,
    ) -> None:
        self.what = what
        self.fixes = {key_form(word): fix for word, fix in (fixes or {}).items()}
        if isinstance(choices, Mapping):
            self.choices = dict(choices)
        else:
            self.choices = dict.fromkeys(choices, "")

    def choose(self, value: Any) -> str:
        for choice in self.choices:
            if isinstance(value, str) and key_form(value) == key_form(choice):
                return choice
        fix = self.fixes.get(key_form(str(value))) or suggest(str(value), self.choices)
        raise Problem(f"unknown {self.what}: {describe(value)}.", fix)

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        literal = core_schema.literal_schema(list(self.choices))
        return core_schema.no_info_before_validator_function(self.choose, literal)


def annotation(field: FieldInfo, kind: type[T]) -> T | None:
    """The field's mark of this kind, such as its `Flag`."""
    return next((each for each in field.metadata if isinstance(each, kind)), None)
