"""Plans a marketplace's "carrier": the one plugin that runs the team's policy for all the others.

The others, its "members", depend on it, so Claude Code installs it with each of them.
"""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from plugsmith import jsontext
from plugsmith.errors import UserError, shown
from plugsmith.generate.create import plan_plugin
from plugsmith.generate.loading import open_carrier, read_project
from plugsmith.generate.plan import Plan
from plugsmith.generate.project import Project
from plugsmith.generate.release import is_released
from plugsmith.generate.update import Request, with_requested_template
from plugsmith.generate.versions import next_version
from plugsmith.host.dependencies import dependency_names
from plugsmith.host.discover import plugins_in
from plugsmith.host.marketplace import CATALOG, read_marketplace
from plugsmith.host.plugin import MANIFEST, Plugin
from plugsmith.layout import WIRING
from plugsmith.spec import edit
from plugsmith.spec.base import Part, build
from plugsmith.spec.policy import is_same_part
from plugsmith.spec.starting import Spec, Starting
from plugsmith.spec.wiring import FORMAT, MANIFEST_KEYS
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.files import PlannedChange, json_text, read
from plugsmith.sync.merge import add_item
from plugsmith.team.carrier import HOOKED_PARTS, is_portable
from plugsmith.team.marketplace import SETTINGS, carrier_folder, carrier_name, inherited_template, relist
from plugsmith.team.source import TemplateSource, parse_source
from plugsmith.team.template import Team


def has_carrier(top: Path) -> bool:
    root = carrier_folder(top)
    return root is not None and (root / WIRING).exists()


def carrier_after(top: Path, request: Request) -> Project | None:
    """Open the marketplace's carrier, with the template that the request gives it."""
    root = carrier_folder(top)
    if root and request.moves_pin and has_carrier(top):
        return with_requested_template(read_project(root), request)
    return open_carrier(top, request.load)


def check_listed(top: Path, carrier: Project) -> None:
    """Refuse a marketplace that does not list its carrier, since none of its plugins would load."""
    marketplace = read_marketplace(top)
    if not marketplace.entries:
        return
    entry = next((each for each in marketplace.entries if each["name"].text == carrier.name), None)
    folder = marketplace.folder_of(entry) if entry else None
    if folder and folder.resolve() == carrier.root:
        return
    source = f"./{carrier.root.relative_to(top).as_posix()}"
    raise UserError(
        f"does not list {carrier.name} at {source}, so the plugins would be installed without the policy.",
        where=shown(top / CATALOG),
        fix=f'Give it the entry {{"name": "{carrier.name}", "source": "{source}"}}.',
        status=1,
    )


def plan_move(top: Path, request: Request) -> tuple[Plan, Project]:
    """Give a marketplace its carrier, with the policy that its plugins have now."""
    named = request.template or inherited_template(top)
    if named is None:
        fix = "Give it one: plugin-sync --template URL --carrier"
        what = "names no team template, so there is no policy to carry."
        raise UserError(what, where=shown(top / SETTINGS), fix=fix)
    members = [read_project(root) for root in plugins_in(top) if (root / WIRING).exists()]
    commit = None if request.moves_pin else _common_commit(members, named)
    team = request.load(named, commit)
    return plan_carrier(top, team, _common_parts(members, team))


def plan_carrier(top: Path, team: Team, parts: dict[str, Any] | None = None) -> tuple[Plan, Project]:
    """Plan a new carrier with these `parts` beside the policy's. Also return it as it will be."""
    root = carrier_folder(top) or _free_folder(top)
    if root.exists() and any(root.iterdir()):
        what = "is to hold the policy, and is not empty."
        fix = f"Restore its {WIRING} from git, or delete the folder."
        raise UserError(what, where=shown(root), fix=fix, status=1)
    owner = read_marketplace(top).catalog["owner"].value
    plan, carrier = _plan_carrier_plugin(root, owner, team, parts or {})
    path = top / SETTINGS
    before = read(path)
    after = before or f"format: {FORMAT}\n".encode()
    if inherited_template(top) != team.source:
        after = edit.assign(after, shown(path), "template", team.source.written(top, top))
    after = edit.assign(after, shown(path), "carrier", root.relative_to(top).as_posix())
    return replace(plan, root=top, changes=[*plan.changes, PlannedChange(path, before, after)]), carrier


def plan_first_carrier(top: Path, marketplace: str, team: Team) -> Plan:
    """Try the carrier of a marketplace before that is written, so a faulty template leaves nothing."""
    root = top / "plugins" / carrier_name(marketplace)
    plan, _ = _plan_carrier_plugin(root, None, team, {})
    return replace(plan, changes=[each for each in plan.changes if each.path != root / CATALOG])


def _plan_carrier_plugin(root: Path, owner: object, team: Team, parts: dict[str, Any]) -> tuple[Plan, Project]:
    team = _team_for_carrier(team)
    description = "The team's policy. Every other plugin here depends on it."
    values = {"name": root.name, "description": description, **parts}
    if isinstance(owner, dict) and owner.get("name") and not team.policy.defaults.author:
        values["author"] = {key: owner[key] for key in ("name", "email") if owner.get(key)}
    document = Document(values, "")
    plan = plan_plugin(root, build(Spec, document), document, team, None)
    text = next(change.after for change in plan.changes if change.path == root / WIRING)
    return plan, replace(read_project(root), text=text or b"").with_team(team)


def _team_for_carrier(team: Team) -> Team:
    """Keep of the team's defaults only the manifest's values. Skills, agents and dependencies are for members."""
    defaults = team.policy.defaults
    kept = (defaults.model_fields_set & set(MANIFEST_KEYS)) - {"dependencies"}
    starting = Starting.model_construct(**{key: getattr(defaults, key) for key in kept})
    policy = team.policy.model_copy(update={"defaults": starting})
    return replace(team, policy=policy, carrier=None, is_carrier=True)


def plan_dependency(top: Path, root: Path, request: Request) -> Plan:
    """Make a hand-written plugin depend on the carrier. With --bump its version rises too."""
    if not request.carrier or not request.carrier.team:
        return Plan(root, [])
    marketplace = read_marketplace(top)
    plugin = next((each for each in marketplace.plugins if each.root == root), Plugin(root))
    if request.carrier.name in dependency_names(plugin, marketplace.catalog["name"].text):
        return Plan(root, [])
    path = root / MANIFEST
    place: jsontext.Place = ()
    if plugin.entry and not path.exists():  # A new manifest would hide what its entry says.
        path = top / CATALOG
        place = ("plugins", marketplace.entries.index(plugin.entry))
    before = path.read_bytes()
    text = add_item(json_text(before, path), (*place, "dependencies"), request.carrier.name)
    version = jsontext.parse(text).find((*place, "version"))
    changes, notes = [], []
    if version and request.bump:
        raised = next_version(root, version.value, request.bump)
        text = jsontext.put(text, (*place, "version"), raised)
        if not place:
            changes = relist(top, plugin.name, raised)
        notes = [f"The version rises from {version.value} to {raised}."]
    elif version and is_released(plugin, version.value):
        notes = [f"Those who have {version.value} installed get this only when you raise its version."]
    return Plan(root, [PlannedChange(path, before, text.encode()), *changes], notes)


def _free_folder(top: Path) -> Path:
    marketplace = read_marketplace(top)
    taken = {entry["name"].text.lower() for entry in marketplace.entries}
    taken |= {Plugin(root).name.lower() for root in plugins_in(top)}
    base_name = marketplace.catalog["name"].text or top.name
    folders = (top / "plugins" / carrier_name(base_name, number) for number in count(1))
    return next(folder for folder in folders if folder.name not in taken and not folder.exists())


def _common_commit(members: list[Project], source: TemplateSource) -> str | None:
    """Find the commit that the members are pinned to, so that moving the policy does not change it."""
    commits = set()
    for member in members:
        pin = member.lock.template
        if pin and parse_source(pin.source, member.root) == source:
            commits.add(pin.commit)
    if len(commits) > 1:
        what = "the plugins are pinned to different commits of the team template."
        fix = "To take its latest for all of them, run: plugin-sync --carrier --upgrade"
        raise UserError(what, fix=fix, status=1)
    return commits.pop() if commits else None


def _common_parts(members: list[Project], team: Team) -> dict[str, Any]:
    """Find the parts that all members have, such as the default guards, for the carrier to run."""
    if len(members) < 2:
        return {}
    first, *others = members
    common: dict[str, Any] = {}
    for key in HOOKED_PARTS:
        required = {part.id for part in getattr(team.policy.require, key)}
        for part in getattr(first.own, key):
            is_common = all(_has_part(other, key, part) for other in others)
            if is_common and part.id not in required and _can_move(part):
                common.setdefault(key, []).append(part.written())
    return common


def _has_part(project: Project, key: str, part: Part) -> bool:
    return any(is_same_part(part, each) for each in getattr(project.own, key))


def _can_move(part: Part) -> bool:
    """A part that names a file or a skill would mean another one in another plugin."""
    return is_portable(part) and part.written().keys().isdisjoint(("skill", "skills"))
