"""A plugin's ties to the marketplace around it: its template, its entry, and its README section.

The catalog is the marketplace's marketplace.json. The carrier is the one plugin that holds its
team's policy. The workspace is the marketplace's folder, or that of a plugin that lies in none.
"""

import json
import re
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.names import RESERVED_PLUGIN_PREFIXES, is_reserved_marketplace
from plugsmith.host.plugin import MANIFEST, Plugin
from plugsmith.layout import LOCK, RUNTIME, WIRING
from plugsmith.spec import yamlfile
from plugsmith.spec.base import build, slug
from plugsmith.spec.policy import MarketplaceSettings
from plugsmith.spec.wiring import Wiring
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import PlannedChange, digest, read, resolve_inside
from plugsmith.sync.history import made_by_merge
from plugsmith.sync.merge import add_item
from plugsmith.team.merging import settled_catalog, settled_readme
from plugsmith.team.source import TemplateSource, parse_source

SETTINGS = "marketplace.yaml"

_CREDENTIAL_STORE = "~/.claude/.credentials.json"


def workspace_of(root: Path) -> Path:
    """Return the marketplace that the plugin lies in, or else the plugin itself."""
    for inner, folder in zip([root, *root.parents], root.parents, strict=False):
        if (inner / ".git").exists() or (folder / MANIFEST).exists():
            break
        if (folder / CATALOG).exists():
            return folder
    return root


def marketplace_name(root: Path, plugin: str) -> str:
    """Name the marketplace that the plugin is installed from.

    A plugin on its own is its own marketplace, under its own name unless Claude Code reserves that.
    """
    workspace = workspace_of(root)
    if workspace != root:
        return _listed_name(workspace)
    candidates = (plugin, f"{plugin}-local", "local-plugins")
    return next(name for name in candidates if not is_reserved_marketplace(name))


def inherited_template(workspace: Path) -> TemplateSource | None:
    written = _settings(workspace).template
    return parse_source(written, workspace) if written else None


def carrier_folder(workspace: Path) -> Path | None:
    """Return the folder of the marketplace's carrier, if it has one."""
    written = _settings(workspace).carrier
    return resolve_inside(workspace, written) if written else None


def carrier_name(marketplace: str, number: int = 1) -> str:
    """Name a carrier after its marketplace, since two installed plugins must not share a name."""
    stem = slug(marketplace)[:50].rstrip("-") or "team"
    name = f"{stem}-policy"
    if name.startswith(RESERVED_PLUGIN_PREFIXES):
        name = f"team-{name}"
    return name if number == 1 else f"{name}-{number}"


def _settings(workspace: Path) -> MarketplaceSettings:
    path = workspace / SETTINGS
    if not path.exists():
        return MarketplaceSettings()
    return build(MarketplaceSettings, yamlfile.refuse_empty(yamlfile.read(path, shown(path))))


def refuse_leaving(root: Path) -> None:
    """Refuse to free one plugin from a team template that its marketplace has all of them follow."""
    workspace = workspace_of(root)
    if workspace != root and inherited_template(workspace):
        raise UserError(
            "has every plugin here follow a team template.",
            where=shown(workspace / SETTINGS),
            fix="To free them all, run plugin-sync --no-template at the marketplace's top.",
        )


def was_generated(workspace: Path, root: Path, name: str) -> bool:
    """Check if plugsmith has ever written to the plugin, even if those files were deleted since."""
    start_mark, _ = _marks(name)
    if start_mark.encode() in (read(workspace / "README.md") or b""):
        return True
    return any((root / path).exists() for path in (WIRING, LOCK, RUNTIME))


def register(workspace: Path, root: Path, name: str, description: str) -> PlannedChange:
    """Plan the catalog's entry for a new plugin."""
    path = workspace / CATALOG
    text = _catalog(workspace)
    if not _entries_named(text, name):
        source = f"./{root.relative_to(workspace).as_posix()}"
        text = add_item(text, ("plugins",), {"name": name, "source": source, "description": description})
    elif root != carrier_folder(workspace):  # a deleted carrier is made anew under its old entry
        what = f"lists a plugin {name} already."
        raise UserError(what, where=shown(path), fix="Choose another name.")
    return PlannedChange(path, read(path), text.encode())


def relist(workspace: Path, name: str, version: str | None) -> list[PlannedChange]:
    """Settle a merge conflict in the catalog, and put a new version into the entry if it has one."""
    before = read(workspace / CATALOG)
    if before is None or (version is None and not conflict_sides(before)):
        return []
    text = _catalog(workspace)
    for index, entry in _entries_named(text, name).items():
        # An entry with an address is another repository's plugin, unless this one lists itself so.
        is_ours = isinstance(entry.get("source"), str) or (workspace / MANIFEST).exists()
        if version and is_ours and "version" in entry:
            text = jsontext.put(text, ("plugins", index, "version"), version)
    return _changes(workspace / CATALOG, before, text.encode())


def rollout(workspace: Path, name: str, wiring: Wiring, written: str | None) -> tuple[list[PlannedChange], str | None]:
    """Keep the plugin's section of the README current, unless the user has edited or removed it.

    The section shows the settings that switch the plugin on for a project. `written` is the digest
    of the section that was last written. Returns the change, and the digest for the lock.
    """
    path = workspace / "README.md"
    before = read(path) if (workspace / SETTINGS).exists() else None
    if before is None:
        return [], written
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    section = _section(workspace, name, wiring).encode().replace(b"\n", newline)
    readme = settled_readme(before)
    old = _find_section(readme, name)
    if old is None:
        if written is None:
            readme += newline + section + newline
            written = _section_digest(section)
    elif _section_digest(old[0]) == _section_digest(section):
        written = _section_digest(section)
    elif _is_unedited(path, old[0], written):
        readme = readme[: old.start()] + section + readme[old.end() :]
        written = _section_digest(section)
    return _changes(path, before, readme), written


def _find_section(readme: bytes, name: str) -> re.Match[bytes] | None:
    start, end = (re.escape(mark.encode()) for mark in _marks(name))
    return re.search(start + b".*?" + end, readme, re.DOTALL)


def _is_unedited(path: Path, section: bytes, written: str | None) -> bool:
    # Older locks hold a digest of the exact bytes.
    return written in (_section_digest(section), digest(section)) or made_by_merge(path, section)


def _changes(path: Path, before: bytes, after: bytes) -> list[PlannedChange]:
    return [] if after == before else [PlannedChange(path, before, after)]


def _entries_named(catalog: str, name: str) -> dict[int, dict[str, Any]]:
    """Return the catalog's entries of that name, by their position."""
    entries = jsontext.parse(catalog).value.get("plugins")
    if not isinstance(entries, list):
        return {}
    return {index: each for index, each in enumerate(entries) if isinstance(each, dict) and each.get("name") == name}


def _section_digest(section: bytes) -> str:
    """Hash the section without its white space, which a formatter for Markdown may change."""
    return digest(b"".join(section.split()))


def _catalog(workspace: Path) -> str:
    return settled_catalog(workspace, (workspace / CATALOG).read_bytes())


def _listed_name(workspace: Path) -> str:
    return str(jsontext.parse(_catalog(workspace)).value.get("name") or workspace.name)


def _marks(name: str) -> tuple[str, str]:
    return f"<!-- plugsmith: {name} -->", f"<!-- end of {name} -->"


def _section(workspace: Path, name: str, wiring: Wiring) -> str:
    plugins = [name]
    carrier = carrier_folder(workspace)
    if carrier:
        plugins.append(Plugin(carrier).name)
    marketplace = _listed_name(workspace)
    settings: dict[str, object] = {"enabledPlugins": {f"{each}@{marketplace}": True for each in plugins}}
    deny = _deny_rules(wiring)
    if deny:
        settings["permissions"] = {"deny": deny}
    settings_text = json.dumps(settings, indent=2, ensure_ascii=False)
    start, end = _marks(name)
    return f"{start}\n### {name}\n\n```json\n{settings_text}\n```\n{end}"


def _deny_rules(wiring: Wiring) -> list[str]:
    """Give a permission rule for each path that is always blocked.

    A guard that asks, has exceptions or has conditions gets none, because the rule would override it.
    """
    rules = [f"Read({_CREDENTIAL_STORE})"] if wiring.secrets else []
    for guard in wiring.guards:
        if guard.action == "block" and "except" not in guard.written() and not guard.is_conditional:
            rules += guard.deny_rules()
    return list(dict.fromkeys(rules))
