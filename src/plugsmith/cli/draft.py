"""What the wizard has been told so far, and how its summary shows that."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plugsmith.cli.output import paint, say, wrap
from plugsmith.convert.conversion import Conversion
from plugsmith.convert.project import convert
from plugsmith.errors import shown
from plugsmith.generate import create
from plugsmith.generate.inventory import Item, describe, inventory, parts_of
from plugsmith.host.plugin import read_plugin
from plugsmith.spec.base import build
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.starting import Spec
from plugsmith.spec.wiring import Wiring
from plugsmith.spec.yamlfile import Document
from plugsmith.team.template import Team, under_policy

_converted = functools.cache(convert)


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

    @property
    def conversion(self) -> Conversion | None:
        return _converted(self.source, self.basics["name"]) if self.source else None

    def brought(self) -> list[Item]:
        """The skills, agents and styles that come from the project as files."""
        if not self.conversion:
            return []
        name = self.basics["name"]
        files = {path: file.content for path, file in self.conversion.files.items()}
        items = inventory(read_plugin(self.folder or create.default_folder(name)), name, Wiring(), files)
        return [replace(item, name=item.name.removeprefix(f"/{name}:")) for item in items]

    def spec(self) -> Spec:
        """With what the project, the recipe and the team add. Raises a `UserError` if it does not fit together."""
        values = self.values
        for key, parts in self.conversion.parts.items() if self.conversion else ():
            values[key] = [*parts, *values.get(key, ())]
        document = Document(values, "")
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
    rows += [(label, value or "none") for label, value in draft.settings().items() if value or label != "template"]
    rows += [("recipe", draft.recipe)] if draft.recipe else []
    rows += [("from", shown(draft.source.resolve()))] if draft.source else []
    brought = draft.brought()
    for kind in KINDS.values():
        texts = [f"{item.name}: {item.text}".removesuffix(": ") for item in brought if item.kind == kind.word]
        texts += [f"{part.id}: {describe(part)}" for part in parts_of(kind, spec)]
        rows += [(kind.word, text) for text in texts]
    rows += [("not moved", why) for why in dict.fromkeys(draft.conversion.not_moved)] if draft.conversion else []
    say("\n" + paint("Summary", bold=True))
    for label, value in rows:
        say(wrap(value, " " * 17, first=f"  {label:<13}"))
