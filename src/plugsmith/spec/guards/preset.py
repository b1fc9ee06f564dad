"""A guard made of a built-in set of rules."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from plugsmith.errors import suggest
from plugsmith.runtime.judge import presets
from plugsmith.spec.annotations import Flag, OneOf, Question
from plugsmith.spec.base import Many, Pattern, Problem
from plugsmith.spec.guards.base import ExampleCall, Guard
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.branches import Branches, read_branches
from plugsmith.spec.spellings.globs import read_globs
from plugsmith.spec.spellings.text import as_typed, split_at

PRESETS = {name: presets.load(name).ABOUT for name in presets.NAMES}
HINTS = {name: about.hint for name, about in PRESETS.items()}


class PresetGuard(Guard):
    """Guards by a built-in set of rules."""

    subject: ClassVar = "preset"
    hint: ClassVar = "a ready-made set of rules"
    judges_attachments: ClassVar = True

    preset: Annotated[
        str, OneOf("preset", HINTS), Question("Preset", "Each rule tells the model the safe way to do the same.")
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
    def _module(self) -> "presets.PresetModule":
        return presets.load(self.preset)

    @property
    def _branches(self) -> list[str]:
        return [branch for entry in self.branches for branch in read_branches(entry)]

    @model_validator(mode="after")
    def _fits_the_preset(self) -> Self:
        if self.branches and not self._module.ABOUT.branches:
            raise Problem(f"the preset {self.preset} has no branches.", "Remove the key.", "branches")
        try:
            self._read_exceptions()
        except Problem as problem:
            raise Problem(problem.what, problem.fix, "except") from None
        return self

    def _read_exceptions(self) -> tuple[list[str], list[str]]:
        """The ids of the rules that are off, and the patterns for paths. A misspelt id would except nothing."""
        ids = [rule.id for rule in self._module.RULES]
        rules_off, paths = [], []
        for entry in self.exceptions:
            # plugin-log shows a rule as git/force-push.
            words = [word.lower().removeprefix(f"{self.preset}/") for word in split_at(", \n", as_typed(entry))]
            unknown = [word for word in words if word not in ids]
            if not unknown:
                rules_off += words
            elif self._module.ABOUT.takes_paths and not any(get_close_matches(w, ids, cutoff=0.85) for w in words):
                paths.append(entry)
            else:
                raise Problem(f"the preset {self.preset} has no rule {unknown[0]}.", suggest(unknown[0], ids))
        return rules_off, read_globs(paths)

    def tools_watched(self, scope: PluginScope) -> str:
        return "|".join(self._module.ABOUT.tools)

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        rules_off, paths = self._read_exceptions()
        branches = self._branches or list(self._module.ABOUT.branches)
        return {"preset": self.preset, "rules_off": rules_off, "exceptions": paths, "branches": branches}

    def example_calls(self, scope: PluginScope) -> Iterator[ExampleCall]:
        for rule in self._module.RULES:
            yield {"bash": rule.stops}
            yield {"bash": rule.passes}
        for pattern in self._branches[:3]:
            branch = re.sub(r"\*+", "example", re.sub(r"\[(.)[^\]]*\]", r"\1", pattern)).replace("?", "x")
            yield {"bash": f"git push origin {branch}"}
        yield from self._module.ABOUT.examples

    def deny_rules(self) -> list[str]:
        return [f"{tool}({path})" for path in self._module.ABOUT.deny_paths for tool in ("Read", "Edit")]


# Every plugin that declares a secret has it, whatever its other guards say. Users cannot choose it.
CREDENTIALS_GUARD = PresetGuard.model_construct(preset="credential-store")
