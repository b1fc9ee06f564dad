"""Plan a marketplace's carrier, and the tie to it of a member that was written by hand."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.generate.create import plan_plugin
from plugsmith.generate.loading import open_carrier, read_project
from plugsmith.generate.pipeline import Plan
from plugsmith.generate.project import Project
from plugsmith.generate.release import next_version
from plugsmith.generate.update import Request, repinned
from plugsmith.host.dependencies import dependency_names
from plugsmith.host.discover import plugins_in
from plugsmith.host.marketplace import CATALOG, read_marketplace
from plugsmith.host.plugin import MANIFEST, Plugin
from plugsmith.layout import WIRING
from plugsmith.spec import edit
from plugsmith.spec.base import build
from plugsmith.spec.policy import is_same_part
from plugsmith.spec.starting import Spec, Starting
from plugsmith.spec.wiring import FORMAT, MANIFEST_KEYS
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.files import Change, json_text, read
from plugsmith.sync.merge import add_item
from plugsmith.team.carrier import HOOKED_PARTS, is_portable
from plugsmith.team.marketplace import SETTINGS, carrier_folder, carrier_name, inherited_template, relist
from plugsmith.team.source import TemplateSource, parse_source
from plugsmith.team.template import Team

_SKILL_KEYS = {"skill", "skills"}


def has_carrier(top: Path) -> bool:
    root = carrier_folder(top)
    return root is not None and (root / WIRING).exists()


def carrier_after(top: Path, request: Request) -> Project | None:
    """The marketplace's carrier, with the template that the request gives it."""
    root = carrier_folder(top)
    if root and request.moves_pin and has_carrier(top):
        return repinned(read_project(root), request)
    return open_carrier(top, request.load)


def check_listed(top: Path, carrier: Project) -> None:
    """Claude Code finds a dependency by its entry, and without one loads none of the plugins."""
    marketplace = read_marketplace(top)
    entry = next((each for each in marketplace.entries if each["name"].text == carrier.name), None)
    folder = marketplace.folder_of(entry) if entry else None
    if marketplace.entries and (folder is None or folder.resolve() != carrier.root):
        source = f"./{carrier.root.relative_to(top).as_posix()}"
        what = f"does not list {carrier.name} at {source}, so the plugins would be installed without the policy."
        fix = f'Give it the entry {{"name": "{carrier.name}", "source": "{source}"}}.'
        raise UserError(what, where=shown(top / CATALOG), fix=fix, status=1)


def plan_move(top: Path, request: Request) -> tuple[Plan, Project]:
    """Give a marketplace its carrier, with the policy that its plugins have now."""
    named = request.template or inherited_template(top)
    if named is None:
        fix = "Give it one: plugin-sync --template URL --carrier"
        raise UserError("names no team template, so there is no policy to carry.", where=shown(top / SETTINGS), fix=fix)
    members = [read_project(root) for root in plugins_in(top) if (root / WIRING).exists()]
    commit = None if request.moves_pin else _common_commit(members, named)
    team = request.load(named, commit)
    return plan_carrier(top, team, _common_parts(members, team))


def plan_carrier(top: Path, team: Team, parts: dict[str, Any] | None = None) -> tuple[Plan, Project]:
    """The plan, and the carrier as it will then be."""
    root = carrier_folder(top) or _free_folder(top)
    if root.exists() and any(root.iterdir()):
        fix = f"Restore its {WIRING} from git, or delete the folder."
        raise UserError("is to hold the policy, and is not empty.", where=shown(root), fix=fix, status=1)
    plan, carrier = _plan_at(root, read_marketplace(top).catalog["owner"].value, team, parts or {})
    before = read(top / SETTINGS)
    after = before or f"format: {FORMAT}\n".encode()
    if inherited_template(top) != team.source:
        after = edit.assign(after, shown(top / SETTINGS), "template", team.source.written(top, top))
    after = edit.assign(after, shown(top / SETTINGS), "carrier", root.relative_to(top).as_posix())
    return replace(plan, root=top, changes=[*plan.changes, Change(top / SETTINGS, before, after)]), carrier


def plan_first_carrier(top: Path, marketplace: str, team: Team) -> Plan:
    """A trial for a marketplace that is not written yet, so that a faulty template leaves nothing behind."""
    root = top / "plugins" / carrier_name(marketplace)
    plan, _ = _plan_at(root, None, team, {})
    return replace(plan, changes=[each for each in plan.changes if each.path != root / CATALOG])


def _plan_at(root: Path, owner: object, team: Team, parts: dict[str, Any]) -> tuple[Plan, Project]:
    defaults = team.policy.defaults
    # The skills, agents and dependencies that the team gives to new plugins are for the members.
    kept = (defaults.model_fields_set & set(MANIFEST_KEYS)) - {"dependencies"}
    starting = Starting.model_construct(**{key: getattr(defaults, key) for key in kept})
    team = replace(team, policy=team.policy.model_copy(update={"defaults": starting}), carrier=None, is_carrier=True)
    values = {"name": root.name, "description": "The team's policy. Every other plugin here depends on it.", **parts}
    if isinstance(owner, dict) and owner.get("name") and not defaults.author:
        values["author"] = {key: owner[key] for key in ("name", "email") if owner.get(key)}
    document = Document(values, "")
    plan = plan_plugin(root, build(Spec, document), document, team, None)
    text = next(change.after for change in plan.changes if change.path == root / WIRING)
    return plan, replace(read_project(root), text=text or b"").following(team)


def plan_dependency(top: Path, root: Path, request: Request) -> Plan:
    """Have a hand-written plugin depend on the carrier, and touch nothing else but on request its version."""
    if not request.carrier or not request.carrier.team:
        return Plan(root, [])
    carrier, level = request.carrier.name, request.bump
    marketplace = read_marketplace(top)
    plugin = next((each for each in marketplace.plugins if each.root == root), Plugin(root))
    if carrier in dependency_names(plugin, marketplace.catalog["name"].text):
        return Plan(root, [])
    path = root / MANIFEST
    place: jsontext.Place = ()
    if plugin.entry and not path.exists():  # a manifest would take the place of what its entry says
        path, place = top / CATALOG, ("plugins", marketplace.entries.index(plugin.entry))
    before = path.read_bytes()
    text = add_item(json_text(before, path), (*place, "dependencies"), carrier)
    node = jsontext.parse(text).find((*place, "version"))
    changes, notes = [], []
    if node and level:
        raised = next_version(root, node.value, level)
        text = jsontext.put(text, (*place, "version"), raised)
        changes = [] if place else relist(top, plugin.name, raised)
        notes = [f"The version rises from {node.value} to {raised}."]
    elif node:
        notes = [f"Those who have {node.value} installed get this only when you raise its version."]
    return Plan(root, [Change(path, before, text.encode()), *changes], notes)


def _free_folder(top: Path) -> Path:
    marketplace = read_marketplace(top)
    taken = {entry["name"].text.lower() for entry in marketplace.entries}
    taken |= {Plugin(root).name.lower() for root in plugins_in(top)}
    names = (carrier_name(marketplace.catalog["name"].text or top.name, number) for number in count(1))
    return next(top / "plugins" / name for name in names if name not in taken and not (top / "plugins" / name).exists())


def _common_commit(members: list[Project], source: TemplateSource) -> str | None:
    """Moving the policy must not change it."""
    pins = [(member, member.lock.template) for member in members]
    commits = {pin.commit for member, pin in pins if pin and parse_source(pin.source, member.root) == source}
    if len(commits) > 1:
        fix = "To take its latest for all of them, run: plugin-sync --carrier --upgrade"
        raise UserError("the plugins are pinned to different commits of the team template.", fix=fix, status=1)
    return commits.pop() if commits else None


def _common_parts(members: list[Project], team: Team) -> dict[str, Any]:
    """What all of several plugins have alike, such as the defaults of --yes. The carrier then runs it for them."""
    if len(members) < 2:
        return {}
    first, *others = (member.own for member in members)
    common = {}
    for key in HOOKED_PARTS:
        parts = [part for part in getattr(first, key) if is_portable(part) and not part.written().keys() & _SKILL_KEYS]
        parts = [part for part in parts if part.id not in [each.id for each in getattr(team.policy.require, key)]]
        for other in others:
            parts = [part for part in parts if any(is_same_part(part, each) for each in getattr(other, key))]
        if parts:
            common[key] = [part.written() for part in parts]
    return common
