"""A guard made of a built-in set of rules."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, SerializationInfo, SerializerFunctionWrapHandler, model_serializer, model_validator

from plugsmith.errors import suggest
from plugsmith.spec.annotations import Flag, OneOf, Question
from plugsmith.spec.base import Many, Pattern, Problem, problems_at
from plugsmith.spec.guards.base import ExampleCall, Guard, subject_first
from plugsmith.spec.presets import PRESETS, Preset, from_module
from plugsmith.spec.presets.compiled import command_preset_keys
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.branches import Branches, read_branches
from plugsmith.spec.spellings.glob_samples import fill_wildcards
from plugsmith.spec.spellings.globs import read_globs
from plugsmith.spec.spellings.text import as_typed, split_at

HINTS = {name: preset.about.hint for name, preset in PRESETS.items()}


class PresetGuard(Guard):
    """Guards by a built-in set of rules."""

    subject: ClassVar = "preset"
    hint: ClassVar = "a ready-made set of rules"
    judges_attachments: ClassVar = True

    preset: Annotated[
        str,
        OneOf("preset", HINTS),
        Question("Preset", "Each rule tells the model the safe way to do the same."),
    ]
    """A built-in set of rules."""
    branches: Annotated[Many[Branches], Flag(also="branch")] = []
    """With the preset protected-branch: the branches. Default: main and master."""
    exceptions: Many[Pattern] = Field([], alias="except")
    """With `preset`: ids of rules to switch off, and for some presets paths."""

    @property
    def id(self) -> str:
        return self.name or self.preset

    @property
    def definition(self) -> Preset:
        return PRESETS.get(self.preset) or from_module(self.preset)

    @property
    def _branches(self) -> list[str]:
        return [branch for entry in self.branches for branch in read_branches(entry)]

    @model_validator(mode="after")
    def _set_default_action(self) -> Self:
        if "action" not in self.model_fields_set:
            self.__dict__["action"] = self.definition.action  # the model is frozen
        return self

    @model_serializer(mode="wrap")
    def _subject_first(  # type: ignore[override]
        self,
        serialize: SerializerFunctionWrapHandler,
        info: SerializationInfo,
    ) -> dict[str, Any]:
        """Leave `action` out with the other defaults only if it is the preset's own default."""
        by_key = serialize(self) | {"action": self.action}
        if info.exclude_defaults and self.action == self.definition.action:
            del by_key["action"]
        return subject_first(by_key)

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.branches and not self.definition.about.branches:
            raise Problem(
                f"the preset {self.preset} has no branches.",
                "Remove the key.",
                "branches",
            )
        with problems_at("except"):
            self._read_exceptions()
        return self

    def _read_exceptions(self) -> tuple[list[str], list[str]]:
        """Split `except` into the ids of the rules that are off, and globs for paths."""
        ids = [rule.id for rule in self.definition.rules]
        rules_off, paths = [], []
        for entry in self.exceptions:
            words = split_at(", \n", as_typed(entry).lower())
            # plugin-log shows a rule as git/force-push, so people may write it that way.
            words = [word.removeprefix(f"{self.preset}/") for word in words]
            unknown = [word for word in words if word not in ids]
            if not unknown:
                rules_off += words
                continue
            # A misspelt id that is taken for a path would except nothing.
            looks_like_id = any(get_close_matches(word, ids, cutoff=0.85) for word in words)
            if looks_like_id or not self.definition.about.takes_paths:
                what = f"the preset {self.preset} has no rule {unknown[0]}."
                raise Problem(what, suggest(unknown[0], ids))
            paths.append(entry)
        return rules_off, read_globs(paths)

    def tools_watched(self, scope: PluginScope) -> str:
        return "|".join(self.definition.about.tools)

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        rules_off, paths = self._read_exceptions()
        if self.definition.guards:
            return {"preset": self.preset, **command_preset_keys(self.definition, rules_off)}
        branches = self._branches or list(self.definition.about.branches)
        return {
            "preset": self.preset,
            "rules_off": rules_off,
            "exceptions": paths,
            "branches": branches,
        }

    @property
    def masks_output(self) -> bool:
        """Whether secrets in a tool's output are replaced by masks."""
        if not self.definition.about.masks_output or self.action not in ("block", "ask"):
            return False
        # The rule `masking` keeps a mask from being written back over the real secret.
        rules_off, _ = self._read_exceptions()
        return "masking" not in rules_off

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        for rule in self.definition.rules:
            if not rule.depends_on_files:  # a scenario has none
                yield {"bash": rule.stops}
            yield {"bash": rule.passes}
        for pattern in self._branches[:3]:
            yield {"bash": f"git push origin {fill_wildcards(pattern)}"}
        yield from self.definition.about.examples

    def deny_rules(self) -> list[str]:
        paths = self.definition.about.deny_paths
        return [f"{tool}({path})" for path in paths for tool in ("Read", "Edit")]


# Every plugin that declares a secret gets this guard. Users cannot choose it or change it.
CREDENTIALS_GUARD = PresetGuard.model_construct(preset="credential-store")
