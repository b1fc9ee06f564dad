"""What the wizard has been told so far, and how its summary shows that."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plugsmith.cli.output import paint, say, wrap
from plugsmith.errors import shown
from plugsmith.generate import create
from plugsmith.generate.inventory import describe, parts_of
from plugsmith.spec.base import build
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.starting import Spec
from plugsmith.spec.yamlfile import Document
from plugsmith.team.template import Team, under_policy


@dataclass(frozen=True, eq=False)
class DraftPart:
    kind: Kind
    values: dict[str, Any]
    answers: Mapping[str, Any] = field(default_factory=dict)  # by question; proposed when the part is changed

    @property
    def id(self) -> str:
        return str(self.values.get("name") or self.values["preset"])

    @property
    def label(self) -> str:
        return f"{self.kind.word} {self.id}"

    @property
    def text(self) -> str:
        return describe(self.kind.read(Document(self.values, "")))


@dataclass(frozen=True)
class Draft:
    product: str  # plugin, marketplace or template
    folder: Path | None
    basics: dict[str, Any]
    team: Team | None
    recipe: str | None
    parts: tuple[DraftPart, ...] = ()
    source: Path | None = None  # a project whose set-up is converted

    @property
    def values(self) -> dict[str, Any]:
        values = dict(self.basics)
        for part in self.parts:
            values.setdefault(part.kind.key, []).append(part.values)
        return values

    def spec(self) -> Spec:
        """With what the recipe and the team add. Raises a `UserError` if it does not fit together."""
        document = Document(self.values, "")
        spec = build(Spec, document)
        if self.product != "plugin":
            return spec
        return under_policy(create.whole_spec(spec, document, self.team, self.recipe), self.team)

    def with_part(self, new: DraftPart, old: DraftPart | None = None) -> "Draft":
        if old is None:
            return replace(self, parts=(*self.parts, new))
        return replace(self, parts=tuple(new if part is old else part for part in self.parts))

    def without_part(self, old: DraftPart) -> "Draft":
        return replace(self, parts=tuple(part for part in self.parts if part is not old))

    def settings(self) -> dict[str, str]:
        """All but the parts, as text. One that is not set is empty."""
        spec = self.spec()
        author = create.author_text(spec.author) if spec.author else ""
        settings = {"name": spec.name, "description": spec.description or "", "author": author}
        if self.product == "plugin":
            settings["license"] = spec.license or ""
        if self.product != "template":
            settings["template"] = self.team.layer.origin if self.team else ""
        return settings


def show_summary(draft: Draft) -> None:
    spec = draft.spec()
    rows = [("folder", shown((draft.folder or create.default_folder(spec.name)).resolve()))]
    rows += [(label, value or "none") for label, value in draft.settings().items()]
    rows += [("recipe", draft.recipe)] if draft.recipe else []
    rows += [("from", shown(draft.source.resolve()))] if draft.source else []
    for kind in KINDS.values():
        rows += [(kind.word, f"{part.id}: {describe(part)}") for part in parts_of(kind, spec)]
    say("\n" + paint("Summary", bold=True))
    for label, value in rows:
        say(wrap(value, " " * 17, first=f"  {label:<13}"))
