"""A plugin's ties to the marketplace around it: its template, its entry, and its section of the README."""

import json
import re
from pathlib import Path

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
from plugsmith.sync.files import Change, digest, read, resolve_inside
from plugsmith.sync.history import made_by_merge
from plugsmith.sync.merge import add_item
from plugsmith.team.merging import settled_catalog, settled_readme
from plugsmith.team.source import TemplateSource, parse_source

SETTINGS = "marketplace.yaml"

_CREDENTIAL_STORE = "~/.claude/.credentials.json"


def workspace_of(root: Path) -> Path:
    """The marketplace that the plugin lies in, or else the plugin itself."""
    for inner, folder in zip([root, *root.parents], root.parents, strict=False):
        if (inner / ".git").exists() or (folder / MANIFEST).exists():
            break
        if (folder / CATALOG).exists():
            return folder
    return root


def marketplace_name(root: Path, plugin: str) -> str:
    """That of the marketplace around the plugin. One on its own gives its name to its own, where the host lets it."""
    if (workspace := workspace_of(root)) != root:
        return _listed_name(workspace)
    return next(name for name in (plugin, f"{plugin}-local", "local-plugins") if not is_reserved_marketplace(name))


def inherited_template(workspace: Path) -> TemplateSource | None:
    written = _settings(workspace).template
    return parse_source(written, workspace) if written else None


def carrier_folder(workspace: Path) -> Path | None:
    """Where the marketplace keeps its policy, if it keeps it in one plugin."""
    written = _settings(workspace).carrier
    return resolve_inside(workspace, written) if written else None


def carrier_name(marketplace: str, number: int = 1) -> str:
    """Plugins share one namespace for skills, so the carriers of two marketplaces must differ in name."""
    name = f"{slug(marketplace)[:50].rstrip('-') or 'team'}-policy"
    name = f"team-{name}" if name.startswith(RESERVED_PLUGIN_PREFIXES) else name
    return name if number == 1 else f"{name}-{number}"


def _settings(workspace: Path) -> MarketplaceSettings:
    path = workspace / SETTINGS
    if not path.exists():
        return MarketplaceSettings()
    return build(MarketplaceSettings, yamlfile.refuse_empty(yamlfile.read(path, shown(path))))


def refuse_leaving(root: Path) -> None:
    if (workspace := workspace_of(root)) != root and inherited_template(workspace):
        fix = "To free them all, run plugin-sync --no-template at the marketplace's top."
        raise UserError("has every plugin here follow a team template.", where=shown(workspace / SETTINGS), fix=fix)


def was_generated(workspace: Path, root: Path, name: str) -> bool:
    """Whether plugsmith has had a hand in the plugin, even if its own files were deleted since."""
    in_readme = _marks(name)[0].encode() in (read(workspace / "README.md") or b"")
    return in_readme or any((root / path).exists() for path in (WIRING, LOCK, RUNTIME))


def register(workspace: Path, root: Path, name: str, description: str) -> Change:
    text = _catalog(workspace)
    listed = jsontext.parse(text).value.get("plugins")
    if isinstance(listed, list) and any(isinstance(entry, dict) and entry.get("name") == name for entry in listed):
        if root == carrier_folder(workspace):  # it was deleted, and is being made anew
            return Change(workspace / CATALOG, read(workspace / CATALOG), text.encode())
        raise UserError(f"lists a plugin {name} already.", where=shown(workspace / CATALOG), fix="Choose another name.")
    entry = {"name": name, "source": f"./{root.relative_to(workspace).as_posix()}", "description": description}
    return Change(workspace / CATALOG, read(workspace / CATALOG), add_item(text, ("plugins",), entry).encode())


def relist(workspace: Path, name: str, version: str | None) -> list[Change]:
    """Settle the catalog after a merge, and give a new version to the plugin's entry if that repeats it."""
    before = read(workspace / CATALOG)
    if before is None or (version is None and not conflict_sides(before)):
        return []
    text = _catalog(workspace)
    listed = jsontext.parse(text).value.get("plugins")
    for index, entry in enumerate(listed if isinstance(listed, list) else []):
        if not version or not isinstance(entry, dict) or entry.get("name") != name or "version" not in entry:
            continue
        # An entry with an address is another repository's plugin, unless this one lists itself so.
        if isinstance(entry.get("source"), str) or (workspace / MANIFEST).exists():
            text = jsontext.put(text, ("plugins", index, "version"), version)
    return [Change(workspace / CATALOG, before, text.encode())] if text.encode() != before else []


def rollout(workspace: Path, name: str, wiring: Wiring, written: str | None) -> tuple[list[Change], str | None]:
    """Keep the plugin's section of the README current, unless the user has edited or removed it.

    Returns the change and the digest for the lock.
    """
    path = workspace / "README.md"
    before = read(path) if (workspace / SETTINGS).exists() else None
    if before is None:
        return [], written
    carrier = carrier_folder(workspace)
    needed = [Plugin(carrier).name] if carrier else []
    section = _section(name, needed, _listed_name(workspace), wiring).encode()
    if b"\r\n" in before:
        section = section.replace(b"\n", b"\r\n")
    marks = [re.escape(mark.encode()) for mark in _marks(name)]
    after = settled_readme(before)
    found = re.search(marks[0] + b".*?" + marks[1], after, re.DOTALL)
    if found and _section_digest(found[0]) == _section_digest(section):
        written = _section_digest(section)
    elif found and (written in (_section_digest(found[0]), digest(found[0])) or made_by_merge(path, found[0])):
        after, written = after[: found.start()] + section + after[found.end() :], _section_digest(section)
    elif not found and written is None:
        newline = b"\r\n" if b"\r\n" in before else b"\n"
        after, written = after + newline + section + newline, _section_digest(section)
    return [Change(path, before, after)] if after != before else [], written


def _section_digest(section: bytes) -> str:
    """Blind to white space, which a formatter for Markdown changes."""
    return digest(b"".join(section.split()))


def _catalog(workspace: Path) -> str:
    return settled_catalog(workspace, (workspace / CATALOG).read_bytes())


def _listed_name(workspace: Path) -> str:
    return str(jsontext.parse(_catalog(workspace)).value.get("name") or workspace.name)


def _marks(name: str) -> tuple[str, str]:
    return f"<!-- plugsmith: {name} -->", f"<!-- end of {name} -->"


def _section(name: str, needed: list[str], marketplace: str, wiring: Wiring) -> str:
    settings: dict[str, object] = {"enabledPlugins": {f"{each}@{marketplace}": True for each in (name, *needed)}}
    if deny := _deny_rules(wiring):
        settings["permissions"] = {"deny": deny}
    start, end = _marks(name)
    return f"{start}\n### {name}\n\n```json\n{json.dumps(settings, indent=2, ensure_ascii=False)}\n```\n{end}"


def _deny_rules(wiring: Wiring) -> list[str]:
    """A rule for each path that is blocked outright. None may override an `ask`, an `except` or a condition."""
    rules = [f"Read({_CREDENTIAL_STORE})"] if wiring.secrets else []
    for guard in wiring.guards:
        if guard.action == "block" and "except" not in guard.written() and not guard.is_conditional:
            rules += guard.deny_rules()
    return list(dict.fromkeys(rules))
