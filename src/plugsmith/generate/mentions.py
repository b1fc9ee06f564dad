"""Finds where the other parts of a plugin name a part, so that plugin-remove can refuse to break them."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.compile.references import requested_actions
from plugsmith.generate.project import Project
from plugsmith.host.links import full_name_pattern, preloads
from plugsmith.host.offered import offered_styles
from plugsmith.host.plugin import LSP_FILE, MCP_FILE, Component, markdown_below
from plugsmith.host.source import Span
from plugsmith.host.tools import mcp_prefix
from plugsmith.host.variables import option_variable
from plugsmith.spec.base import Part
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.wiring import Wiring

# The keys of plugin.yaml that take the bare name of such a part.
_KEYS_THAT_NAME = {
    "options": ("secret", "secrets"),
    "skills": ("skill", "skills"),
    "agents": ("agent", "agents"),
}
# The events whose matcher is the name of such a part.
_MATCHED_AT = {"skills": ("UserPromptExpansion",), "agents": ("SubagentStart", "SubagentStop")}


@dataclass(frozen=True)
class Mention:
    who: str  # such as "the skill deploy"
    where: str  # a file and a line


def find_mentions(project: Project, kind: Kind, name: str, own_files: Collection[Path]) -> list[Mention]:
    """`own_files` are the part's own, in which it may name itself."""
    found = list(_mentions_in_wiring(project, kind, name))
    for component in project.plugin.components:
        if component.path in own_files:
            continue
        offset = _offset_in(component, project.name, kind, name)
        if offset is not None:
            who = f"the {component.kind} {component.name}"
            found.append(Mention(who, component.source.where(offset)))
    pattern = _name_pattern(project.name, kind, name)
    if pattern:
        for who, span in _other_texts(project, own_files):
            match = pattern.search(span.source.text, span.start, span.end)
            if match:
                found.append(Mention(who, span.source.where(match.start())))
    return found


def is_file_named(project: Project, relative: str, own_files: Collection[Path]) -> bool:
    """Say whether the text of any other part holds this path."""
    texts = [each.source.text for each in project.plugin.components if each.path not in own_files]
    texts += [span.source.text[span.start : span.end] for _, span in _other_texts(project, own_files)]
    return any(relative in text for text in texts)


def _name_pattern(plugin: str, kind: Kind, name: str) -> re.Pattern[str] | None:
    """Return a regex for the part's name in any text, or None for a kind that no text names."""
    if kind.key in ("skills", "agents"):
        return re.compile(full_name_pattern(plugin, re.escape(name)))
    if kind.key == "options":
        placeholder = re.escape(f"${{user_config.{name}}}")
        return re.compile(rf"{placeholder}|{option_variable(name)}\b")
    if kind.key == "mcp":
        return re.compile(f"{re.escape(mcp_prefix(plugin, name))}|mcp__{re.escape(name)}__")
    return None


def _mentions_in_wiring(project: Project, kind: Kind, name: str) -> Iterator[Mention]:
    pattern = _name_pattern(project.name, kind, name)
    if pattern is None:
        return
    for other in KINDS.values():
        if other.key not in Wiring.model_fields or other.key == "options":
            continue
        for index, part in enumerate(getattr(project.own, other.key)):
            text = json.dumps(part.written(), ensure_ascii=False)
            if pattern.search(text) or name in _bare_names(part, kind):
                where = project.document.where((other.key, index))
                yield Mention(f"the {other.noun} {part.id}", where)


def _bare_names(part: Part, kind: Kind) -> list[str]:
    """List the parts of this kind that `part` names without the plugin's prefix."""
    written = part.written()
    names = []
    for key in _KEYS_THAT_NAME.get(kind.key, ()):
        value = written.get(key) or []
        names += value if isinstance(value, list) else [value]
    if written.get("event") in _MATCHED_AT.get(kind.key, ()):
        names += re.findall(r"[\w:-]+", str(written.get("matcher", "")))
    return [str(name).removeprefix("/") for name in names]


def _offset_in(component: Component, plugin: str, kind: Kind, name: str) -> int | None:
    """Find where a skill or an agent first names the part."""
    if kind.key == "actions":
        starts = (span.start for action, span in requested_actions([component]) if action == name)
        return next(starts, None)
    if kind.key == "skills" and name in dict(preloads(component)):
        return component.fields["skills"].span.start
    pattern = _name_pattern(plugin, kind, name)
    match = pattern.search(component.source.text) if pattern else None
    return match.start() if match else None


def _other_texts(project: Project, own_files: Collection[Path]) -> Iterator[tuple[str, Span]]:
    """Yield `(owner, text)` for each text that can name a part, except the main files of skills and agents."""
    for path, who in _pages(project, own_files).items():
        if path not in own_files:
            source = project.plugin.read(path)
            yield who, Span(source, 0, len(source.text))
    yield from _hand_written_entries(project)


def _pages(project: Project, own_files: Collection[Path]) -> dict[Path, str]:
    """Map output styles, skills' reference files and hooks' context files to their owners."""
    plugin = project.plugin
    pages = {path: f"the output style {name}" for name, path in offered_styles(plugin).items()}
    for skill in plugin.skills:
        if skill.path in own_files or skill.path.parent == plugin.root:
            continue
        for path, _ in markdown_below(skill.path.parent):
            if path != skill.path:
                pages[path] = f"the skill {skill.name}"
    for hook in project.wiring.hooks:
        if hook.context_file:
            pages[plugin.root / hook.context_file] = f"the hook {hook.name}"
    return pages


def _hand_written_entries(project: Project) -> Iterator[tuple[str, Span]]:
    """Yield the JSON of each hook and server that does not come from plugin.yaml."""
    plugin = project.plugin
    for hook in plugin.hooks:
        if not hook.is_generated:
            yield "a hook", hook.group.span
    for file, servers in ((MCP_FILE, plugin.mcp_servers), (LSP_FILE, plugin.lsp_servers)):
        ours = {entry.place[-1] for entry in project.lock.shared.get(file, ())}
        for name, server in servers.items():
            if name not in ours:
                yield f"the server {name}", server.span
