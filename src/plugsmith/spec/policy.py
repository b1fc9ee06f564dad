"""The models of a team's policy.yaml, a recipe, marketplace.yaml and a person's own settings."""

import re
from typing import Annotated, TypeVar

from pydantic import AfterValidator

from plugsmith.spec.base import InsidePath, Many, Model, Part, Problem, Text
from plugsmith.spec.guards import AnyGuard
from plugsmith.spec.hook import Hook
from plugsmith.spec.starting import Starting
from plugsmith.spec.wiring import FORMAT, Detector, Format, Option, Wiring

W = TypeVar("W", bound=Wiring)


def _check_git_source(value: str) -> str:
    if not re.fullmatch(r"git\+\w+://[^/\s]*/[^@\s]+@[\w./+-]+", value):
        raise Problem("this is not a pinned git source.", "Write git+https://HOST/PATH@COMMIT.")
    return value


GitSource = Annotated[Text, AfterValidator(_check_git_source)]


class Required(Model):
    guards: Many[AnyGuard] = []
    """Guards that every plugin has."""
    detectors: Many[Detector] = []
    """Detectors that every plugin has."""
    hooks: Many[Hook] = []
    """Helper hooks that every plugin has."""
    options: Many[Option] = []
    """Options and secrets that every plugin has."""


class Policy(Model):
    """A team's rules for all its plugins."""

    format: Format = FORMAT
    """The version of this file's format."""
    defaults: Starting = Starting.model_construct()
    """Starting keys for new plugins."""
    require: Required = Required.model_construct()
    """What a plugin cannot remove or soften."""
    manage: Many[InsidePath] = []
    """Files, folders or globs of `files/` that plugin-sync keeps current. The rest is written once."""
    plugsmith: GitSource | None = None
    """The pinned git source from which generated CI workflows install plugsmith."""


class Recipe(Wiring, Starting):
    """Parts that are added to a new plugin."""

    manage: Many[InsidePath] = []
    default_guards: bool = True  # whether --yes adds the default presets and the log of skill use


class MarketplaceSettings(Model):
    format: Format = FORMAT
    template: Text | None = None
    carrier: InsidePath | None = None  # the folder of the one plugin that holds the policy


class Settings(Model):
    template: Text | None = None
    plugsmith: GitSource | None = None


def with_required(own: W, required: Required) -> W:
    """The plugin's wiring with the policy's parts. A plugin may repeat one, but not alter it."""
    merged = {}
    for key in Required.model_fields:
        parts = {part.id: part for part in getattr(required, key)}
        for index, part in enumerate(getattr(own, key)):
            first = parts.setdefault(part.id, part)
            if not is_same_part(first, part):
                raise Problem(
                    f"the team template requires {part.id} in its own form, so the plugin cannot change it.",
                    "Remove this entry, or give it another name so that both apply.",
                    key,
                    index,
                )
        merged[key] = list(parts.values())
    return own.model_copy(update=merged)


def is_same_part(one: Part, other: Part) -> bool:
    """A preset's guard is the same whether its name is written out or left to the default."""
    return one.written() | {"name": one.id} == other.written() | {"name": other.id}
