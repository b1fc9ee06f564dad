"""Lists a plugin's parts, each with a line on what it does.

The plugin's README, the wizard and plugin-explain show this list.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plugsmith.host.frontmatter import is_off, read_frontmatter
from plugsmith.host.offered import offered_styles
from plugsmith.host.plugin import SKILL_FILE, Plugin
from plugsmith.host.source import Source
from plugsmith.spec.base import Part
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.preset import HINTS
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.wiring import Detector, Option, Wiring
from plugsmith.words import cut

_LONGEST = 300
_VERBS = {"block": "Blocks", "ask": "Asks about", "warn": "Warns of", "log": "Logs"}
_SUBJECTS = {
    "command": "the command {}",
    "paths": "the files {}",
    "content": "writing text that matches {}",
    "tool": "the tool {}",
    "skill": "the skill {}",
}

_LIST_SEPARATORS = {"run": " ", "only": " or ", "unless": " or "}

# The files that a command is about to write, by their path in the plugin. None means a removal.
Pending = Mapping[str, bytes | None]


@dataclass(frozen=True)
class Item:
    kind: str  # a key of KINDS
    name: str
    text: str


def inventory(plugin: Plugin, name: str, wiring: Wiring, pending: Pending) -> list[Item]:
    """List the parts in the wiring, and the skills, agents and styles as they will be."""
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
        group = [item for item in items if item.kind == word]
        if group:
            groups[f"{kind.noun[0].upper()}{kind.noun[1:]}s"] = group
    return groups


def parts_of(kind: Kind, wiring: Wiring) -> list[Part]:
    if kind.key == "options":  # Options and secrets share this list.
        return [option for option in wiring.options if option.secret == (kind.word == "secret")]
    return list(getattr(wiring, kind.key))


def describe(part: Part) -> str:
    """Say what the part does, and add in brackets the values that this does not mention."""
    values = part.written()
    for key in "name", "title":
        values.pop(key, None)
    sentence = _take_sentence(part, values)
    rest = "; ".join(f"{key.replace('_', ' ')}: {_as_text(key, each)}" for key, each in values.items())
    if sentence and rest:
        return shortened(f"{sentence} ({rest})")
    return shortened(sentence or rest)


def _take_sentence(part: Part, values: dict[str, Any]) -> str:
    """Word the part's main sentence, and remove from `values` those that need no further mention."""
    if isinstance(part, Guard):
        for key in "action", "message", "example":
            values.pop(key, None)
        guarded = _as_text(part.subject, values.pop(part.subject, ""))
        return guard_sentence(part.action, part.subject, guarded)
    if values.get("when") in MOMENTS:
        return f"When {MOMENTS[values.pop('when')].hint}"
    if "event" in values:
        return f"At {values.pop('event')}"
    if isinstance(part, Detector):
        return "Logs the use of skills on this machine"
    if isinstance(part, Option):
        values.pop("secret", None)
    return str(values.pop("description", ""))


def guard_sentence(action: str, subject: str, value: str) -> str:
    verb = _VERBS.get(action, action)
    if subject == "preset":
        return f"{verb} {HINTS.get(value, value)}"
    return f"{verb} {_SUBJECTS.get(subject, 'what {} refuses').format(value)}"


def shortened(text: str) -> str:
    return cut(" ".join(text.split()), _LONGEST)


def _as_text(key: str, value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}={_as_text(name, each)}" for name, each in value.items())
    if isinstance(value, list):
        return _LIST_SEPARATORS.get(key, ", ").join(_as_text("", each) for each in value)
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def _file_items(kind: Kind, plugin: Plugin, plugin_name: str, pending: Pending) -> Iterator[Item]:
    names = _existing_files(kind, plugin) | _pending_files(kind, plugin, pending)
    for path, name in sorted(names.items(), key=lambda found: found[1]):
        source = _read_as_planned(plugin, path, pending)
        if source is None:
            continue
        fields = read_frontmatter(source).fields
        if kind.word == "skill" and not is_off(fields["user-invocable"]):
            name = f"/{plugin_name}:{name}"
        elif kind.word == "agent" and fields["name"].text:
            # Claude Code takes this in place of the file's name, and keeps the folders before it.
            name = ":".join([*name.split(":")[:-1], fields["name"].text])
        elif kind.word == "output-style":
            name = fields["name"].text or path.stem
        yield Item(kind.word, name, shortened(fields["description"].text))


def _read_as_planned(plugin: Plugin, path: Path, pending: Pending) -> Source | None:
    relative = path.relative_to(plugin.root).as_posix()
    if relative not in pending:
        return plugin.read(path)
    content = pending[relative]
    if content is None:
        return None
    return Source(path, content.decode(errors="replace"))


def _existing_files(kind: Kind, plugin: Plugin) -> dict[Path, str]:
    """Map the files of the skills, the agents or the output styles to the names that they imply."""
    if kind.word == "skill":
        return {each.path: each.name for each in (*plugin.skills, *plugin.commands)}
    if kind.word == "agent":
        return {each.path: each.name for each in plugin.agents}
    return {path: path.stem for path in offered_styles(plugin).values()}


def _pending_files(kind: Kind, plugin: Plugin, pending: Pending) -> dict[Path, str]:
    """Map the files of this kind that the running command writes or removes to the names that they imply."""
    folder = "commands" if kind.word == "skill" else kind.key.replace("_", "-")
    names = {}
    for path in map(Path, pending):
        if kind.word == "skill" and path == Path("skills", path.parent.name, SKILL_FILE):
            names[plugin.root / path] = path.parent.name
        elif path.suffix == ".md" and path.is_relative_to(folder):
            names[plugin.root / path] = ":".join(path.relative_to(folder).with_suffix("").parts)
    return names
