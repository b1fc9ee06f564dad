"""The wizard's answers so far, which are called the draft, and the summary that shows them."""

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

_convert_once = functools.cache(convert)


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
        if self.source is None:
            return None
        return _convert_once(self.source, self.basics["name"])

    def root_for(self, name: str) -> Path:
        """Return the folder that will be written if the plugin gets this name."""
        return (self.folder or create.default_folder(name)).resolve()

    def copied_items(self) -> list[Item]:
        """List the skills, agents and styles that are copied from the project as files."""
        if not self.conversion:
            return []
        name = self.basics["name"]
        files = {path: file.content for path, file in self.conversion.files.items()}
        items = inventory(read_plugin(self.root_for(name)), name, Wiring(), files)
        return [replace(item, name=item.name.removeprefix(f"/{name}:")) for item in items]

    def spec(self) -> Spec:
        """Join the answers with the parts of the project, the recipe and the team.

        Raises a `UserError` if they do not fit together.
        """
        values = self.values
        if self.conversion:
            for key, parts in self.conversion.parts.items():
                values[key] = [*parts, *values.get(key, ())]
        document = Document(values, "")
        spec = build(Spec, document)
        if self.product != "plugin":
            return spec
        return under_policy(create.whole_spec(spec, document, self.team, self.recipe), self.team)

    def find_part(self, label: str) -> DraftPart | None:
        return next((part for part in self.parts if part.label == label), None)

    def with_part(self, new: DraftPart, old: DraftPart | None = None) -> "Draft":
        if old is None:
            return replace(self, parts=(*self.parts, new))
        return replace(self, parts=tuple(new if part is old else part for part in self.parts))

    def without_part(self, old: DraftPart) -> "Draft":
        return replace(self, parts=tuple(part for part in self.parts if part is not old))

    def settings(self) -> dict[str, str]:
        """Return every answer that is not a part, as text. One that is not set is empty."""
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
    rows = _setting_rows(draft, spec) + _part_rows(draft, spec)
    if draft.conversion:
        rows += [("not moved", why) for why in dict.fromkeys(draft.conversion.not_moved)]
    say("\n" + paint("Summary", bold=True))
    for label, value in rows:
        say(wrap(value, " " * 17, first=f"  {label:<13}"))


def _setting_rows(draft: Draft, spec: Spec) -> list[tuple[str, str]]:
    rows = [("folder", shown(draft.root_for(spec.name)))]
    for label, value in draft.settings().items():
        if value or label != "template":
            rows.append((label, value or "none"))
    if draft.recipe:
        rows.append(("recipe", draft.recipe))
    if draft.source:
        rows.append(("from", shown(draft.source.resolve())))
    return rows


def _part_rows(draft: Draft, spec: Spec) -> list[tuple[str, str]]:
    copied = draft.copied_items()
    rows = []
    for kind in KINDS.values():
        for item in copied:
            if item.kind == kind.word:
                rows.append((kind.word, f"{item.name}: {item.text}".removesuffix(": ")))
        for part in parts_of(kind, spec):
            rows.append((kind.word, f"{part.id}: {describe(part)}"))
    return rows
