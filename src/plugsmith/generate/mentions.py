"""Where the other parts of a plugin name a part."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.compile.references import requested_actions
from plugsmith.errors import shown
from plugsmith.generate.project import Project
from plugsmith.host.links import full_name_pattern, preloads
from plugsmith.host.offered import offered_styles
from plugsmith.host.plugin import LSP_FILE, MCP_FILE, Component, markdown_below
from plugsmith.host.source import Source
from plugsmith.host.tools import mcp_prefix
from plugsmith.layout import RUNTIME
from plugsmith.spec.base import Part
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.wiring import Wiring

# The events whose matcher is the name of such a part.
_MATCHED_AT = {"skills": ("UserPromptExpansion",), "agents": ("SubagentStart", "SubagentStop")}


@dataclass(frozen=True)
class Mention:
    who: str
    where: str


def mentions(project: Project, kind: Kind, name: str, own_files: Collection[Path]) -> list[Mention]:
    """`own_files` are the part's, in which it may name itself."""
    found = list(_in_wiring(project, kind, name))
    components = [each for each in project.plugin.components if each.path not in own_files]
    for component in components:
        offset = _offset_in(component, project.name, kind, name)
        if offset is not None:
            found.append(Mention(f"the {component.kind} {component.name}", _line(component.source, offset)))
    if pattern := _spelling(project.name, kind, name):
        for who, source, start, end in _other_texts(project, own_files):
            if match := pattern.search(source.text, start, end):
                found.append(Mention(who, _line(source, match.start())))
    return found


def is_file_named(project: Project, relative: str, own_files: Collection[Path]) -> bool:
    """Whether the text of any other part has this path."""
    texts = [each.source.text for each in project.plugin.components if each.path not in own_files]
    texts += [source.text[start:end] for _, source, start, end in _other_texts(project, own_files)]
    return any(relative in text for text in texts)


def _spelling(plugin: str, kind: Kind, name: str) -> re.Pattern[str] | None:
    """How any text names the part. Nothing names a guard, a hook, a detector or a language server."""
    if kind.key in ("skills", "agents"):
        return re.compile(full_name_pattern(plugin, re.escape(name)))
    if kind.key == "options":
        return re.compile(re.escape(f"${{user_config.{name}}}") + rf"|CLAUDE_PLUGIN_OPTION_{name.upper()}\b")
    if kind.key == "mcp":
        return re.compile(f"{re.escape(mcp_prefix(plugin, name))}|mcp__{re.escape(name)}__")
    return None


def _in_wiring(project: Project, kind: Kind, name: str) -> Iterator[Mention]:
    pattern = _spelling(project.name, kind, name)
    if pattern is None:
        return
    for other in KINDS.values():
        if other.key not in Wiring.model_fields or other.key == "options":
            continue
        for index, part in enumerate(getattr(project.own, other.key)):
            if pattern.search(json.dumps(part.written(), ensure_ascii=False)) or name in _bare_names(part, kind):
                yield Mention(f"the {other.noun} {part.id}", project.document.where((other.key, index)))


def _bare_names(part: Part, kind: Kind) -> list[str]:
    keys = {"options": ("secret", "secrets"), "skills": ("skill", "skills"), "agents": ("agent", "agents")}
    names = []
    for key in keys.get(kind.key, ()):
        value = part.written().get(key) or []
        names += value if isinstance(value, list) else [value]
    if part.written().get("event") in _MATCHED_AT.get(kind.key, ()):
        names += re.findall(r"[\w:-]+", str(part.written().get("matcher", "")))
    return [str(name).removeprefix("/") for name in names]


def _offset_in(component: Component, plugin: str, kind: Kind, name: str) -> int | None:
    if kind.key == "actions":
        return next((span.start for action, span in requested_actions([component]) if action == name), None)
    if kind.key == "skills" and name in dict(preloads(component)):
        return component.fields["skills"].span.start
    pattern = _spelling(plugin, kind, name)
    match = pattern.search(component.source.text) if pattern else None
    return match.start() if match else None


def _other_texts(project: Project, own_files: Collection[Path]) -> Iterator[tuple[str, Source, int, int]]:
    """Each text, beside those of skills and agents, that can name a part: whose it is, and where it starts and ends."""
    plugin = project.plugin
    pages = {path: f"the output style {name}" for name, path in offered_styles(plugin).items()}
    for skill in plugin.skills:
        if skill.path not in own_files and skill.path.parent != plugin.root:
            references = [path for path, _ in markdown_below(skill.path.parent) if path != skill.path]
            pages |= dict.fromkeys(references, f"the skill {skill.name}")
    for hook in project.wiring.hooks:
        if hook.context_file:
            pages[plugin.root / hook.context_file] = f"the hook {hook.name}"
    for path, who in pages.items():
        if path not in own_files:
            source = plugin.read(path)
            yield who, source, 0, len(source.text)
    yield from _hand_written(project)


def _hand_written(project: Project) -> Iterator[tuple[str, Source, int, int]]:
    """The text of each hook and server that plugin.yaml does not give."""
    plugin = project.plugin
    values = [("a hook", hook.group) for hook in plugin.hooks if RUNTIME not in hook.command]
    for file, servers in ((MCP_FILE, plugin.mcp_servers), (LSP_FILE, plugin.lsp_servers)):
        ours = {entry.place[-1] for entry in project.lock.shared.get(file, ())}
        values += [(f"the server {name}", value) for name, value in servers.items() if name not in ours]
    for who, value in values:
        yield who, value.span.source, value.span.start, value.span.end


def _line(source: Source, offset: int) -> str:
    return f"{shown(source.path)}:{source.position(offset)[0]}"
