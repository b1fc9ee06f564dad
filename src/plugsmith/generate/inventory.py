"""A plugin's parts, each with a line on what it does. The README, the wizard and plugin-explain show these."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugsmith.host.frontmatter import read_frontmatter
from plugsmith.host.offered import offered_styles
from plugsmith.host.plugin import SKILL_FILE, Plugin
from plugsmith.host.source import Source
from plugsmith.spec.base import Part
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.preset import HINTS
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.wiring import Detector, Option, Wiring

_LONGEST = 300
_VERBS = {"block": "Blocks", "ask": "Asks about", "warn": "Warns of", "log": "Logs"}
_SUBJECTS = {
    "command": "the command {}",
    "paths": "the files {}",
    "content": "writing text that matches {}",
    "tool": "the tool {}",
    "skill": "the skill {}",
}

# The files that a command is about to write, by their path in the plugin. None is for one that it removes.
Pending = Mapping[str, bytes | None]


@dataclass(frozen=True)
class Item:
    kind: str  # a key of KINDS
    name: str
    text: str


def inventory(plugin: Plugin, name: str, wiring: Wiring, pending: Pending) -> list[Item]:
    """Every kind of part is either a list in the wiring or a folder of Markdown files."""
    items = []
    for kind in KINDS.values():
        if kind.key in Wiring.model_fields:
            items += [Item(kind.word, part.id, describe(part)) for part in parts_of(kind, wiring)]
        else:
            items += _file_items(kind, plugin, name, pending)
    return items


def by_heading(items: list[Item]) -> dict[str, list[Item]]:
    groups = {}
    for word, kind in KINDS.items():
        if group := [item for item in items if item.kind == word]:
            groups[f"{kind.noun[0].upper()}{kind.noun[1:]}s"] = group
    return groups


def parts_of(kind: Kind, wiring: Wiring) -> list[Part]:
    """Options and secrets share one list."""
    parts = getattr(wiring, kind.key)
    return [part for part in parts if not isinstance(part, Option) or part.secret == (kind.word == "secret")]


def describe(part: Part) -> str:
    """A sentence, followed by the values that it does not mention."""
    values = {key: value for key, value in part.written().items() if key not in ("name", "title")}
    if isinstance(part, Option):
        values.pop("secret", None)
    if isinstance(part, Guard):
        for key in ("action", "message", "example"):
            values.pop(key, None)
        lead = guard_sentence(part.action, part.subject, _as_text(part.subject, values.pop(part.subject, "")))
    elif values.get("when") in MOMENTS:
        lead = f"When {MOMENTS[values.pop('when')].hint}"
    elif "event" in values:
        lead = f"At {values.pop('event')}"
    elif isinstance(part, Detector):
        lead = "Logs the use of skills on this machine"
    else:
        lead = values.pop("description", "")
    rest = "; ".join(f"{key.replace('_', ' ')}: {_as_text(key, value)}" for key, value in values.items())
    return shortened(f"{lead} ({rest})" if lead and rest else lead or rest)


def guard_sentence(action: str, subject: str, value: str) -> str:
    verb = _VERBS.get(action, action)
    if subject == "preset":
        return f"{verb} {HINTS.get(value, value)}"
    return f"{verb} {_SUBJECTS.get(subject, 'what {} refuses').format(value)}"


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _as_text(key: str, value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={_as_text(name, each)}" for name, each in value.items())
    if isinstance(value, list):
        return {"run": " ", "only": " or ", "unless": " or "}.get(key, ", ").join(_as_text("", each) for each in value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _file_items(kind: Kind, plugin: Plugin, plugin_name: str, pending: Pending) -> Iterator[Item]:
    for path, name in sorted(_files(kind, plugin, pending).items(), key=lambda found: found[1]):
        relative = path.relative_to(plugin.root).as_posix()
        if relative not in pending:
            source = plugin.read(path)
        elif (content := pending[relative]) is not None:
            source = Source(path, content.decode(errors="replace"))
        else:
            continue
        fields = read_frontmatter(source).fields
        if kind.word == "skill" and str(fields["user-invocable"].value).lower() != "false":
            name = f"/{plugin_name}:{name}"
        elif kind.word == "agent" and fields["name"].text:  # the host takes it in place of the file's name
            name = ":".join([*name.split(":")[:-1], fields["name"].text])
        elif kind.word == "output-style":
            name = fields["name"].text or path.stem
        yield Item(kind.word, name, shortened(fields["description"].text))


def _files(kind: Kind, plugin: Plugin, pending: Pending) -> dict[Path, str]:
    """The kind's files, with the name of each part."""
    folder = plugin.root / kind.key.replace("_", "-")
    coming = [path for path in map(plugin.root.joinpath, pending) if path.suffix == ".md"]
    if kind.word == "skill":
        found = {each.path: each.name for each in (*plugin.skills, *plugin.commands)}
        found |= {path: path.parent.name for path in coming if path == folder / path.parent.name / SKILL_FILE}
        folder = plugin.root / "commands"
    elif kind.word == "agent":
        found = {each.path: each.name for each in plugin.agents}
    else:
        found = {path: path.stem for path in offered_styles(plugin).values()}
    below = [path for path in coming if path.is_relative_to(folder)]
    return found | {path: ":".join(path.relative_to(folder).with_suffix("").parts) for path in below}
