"""Does the work of `plugin-new`: gathers what is wanted, plans the files, and writes them.

The product is what is being made: a plugin, a marketplace or a team template.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plugsmith.cli.flags import Flags
from plugsmith.cli.next_steps import show_next_steps, show_unwritten_skills
from plugsmith.cli.writing import apply_plan, show_check, team_loader
from plugsmith.errors import UserError
from plugsmith.generate import create
from plugsmith.generate.carrier import plan_carrier, plan_first_carrier
from plugsmith.generate.ci import default_ci
from plugsmith.generate.loading import team_at
from plugsmith.generate.plan import Plan
from plugsmith.spec.base import build
from plugsmith.spec.starting import Spec
from plugsmith.spec.yamlfile import Document, key_form
from plugsmith.sync.apply import finish_staged, locked
from plugsmith.team.marketplace import carrier_folder, inherited_template, refuse_leaving, workspace_of
from plugsmith.team.settings import default_template
from plugsmith.team.source import TemplateSource, parse_source
from plugsmith.team.template import Team

if TYPE_CHECKING:
    from plugsmith.convert.conversion import Conversion


@dataclass(frozen=True)
class Creation:
    """What `plugin-new` has been asked to make."""

    product: str
    folder: Path | None
    values: dict[str, Any]  # keys of the spec, from flags or from the wizard
    file: Document | None  # given with --spec
    project: Path | None  # given with --from
    recipe: str | None
    template: str | None
    no_template: bool
    ci: str | None
    dry_run: bool
    team: Team | None = None


def make(creation: Creation, *, is_interactive: bool) -> None:
    creation = replace(creation, team=_load_team(creation))
    if is_interactive:
        creation = _ask(creation)
    elif creation.product == "plugin" and not (creation.file or creation.project):
        defaults = create.default_parts(creation.team, creation.recipe)
        creation = replace(creation, values=creation.values | defaults)

    conversion = _convert(creation)
    document = _spec_document(creation, conversion.parts if conversion else {})
    spec = build(Spec, document)
    root = (creation.folder or create.default_folder(spec.name)).resolve()
    workspace = _workspace(creation, root)
    request = f"new {root} {creation.product} {spec.model_dump_json()}"
    # The new folder does not exist yet, so the one above it is locked.
    with locked(root.parent if workspace == root else workspace):
        if creation.dry_run or not finish_staged(workspace, request):
            plan = _plan(creation, root, spec, document, conversion)
            apply_plan(workspace, plan, request, dry_run=creation.dry_run)
        if creation.dry_run:
            return
        if creation.product == "marketplace":
            _add_carrier(root, creation.team, request)
    _show_result(creation, spec, root, workspace, is_interactive=is_interactive)


def _load_team(creation: Creation) -> Team | None:
    if creation.product == "template":
        return None
    root = (creation.folder or Path("new")).resolve()
    source = _template_source(creation, root)
    if source is None:
        return None
    return team_at(root, source, None, team_loader())


def _template_source(creation: Creation, root: Path) -> TemplateSource | None:
    """Take the team template from the flag, the spec file, the marketplace or the settings."""
    if creation.template:
        return parse_source(creation.template, Path.cwd())
    in_file = _file_values(creation.file).get("template")
    if creation.file and isinstance(in_file, str):
        return parse_source(in_file, Path(creation.file.name).parent)
    inherited = inherited_template(workspace_of(root))
    if inherited or creation.no_template:
        return inherited
    return default_template()


def _ask(creation: Creation) -> Creation:
    from plugsmith.cli.draft import Draft  # only a terminal needs the prompts, which load slowly
    from plugsmith.cli.wizard import run_wizard

    start = Draft(creation.product, creation.folder, creation.values, creation.team, creation.recipe)
    draft = run_wizard(start)
    return replace(creation, values=draft.values, team=draft.team, recipe=draft.recipe, project=draft.source)


def _convert(creation: Creation) -> "Conversion | None":
    if creation.project is None:
        return None
    from plugsmith.convert.project import convert

    return convert(creation.project, build(Spec, _spec_document(creation, {})).name)


def _file_values(file: Document | None) -> dict[Any, Any]:
    if file is None or not isinstance(file.data, dict):
        return {}
    return {key_form(key): value for key, value in file.data.items() if value is not None}


def _spec_document(creation: Creation, converted_parts: dict[str, Any]) -> Document:
    """Lay the flags and a project's parts over the spec file. The name defaults to the folder's."""
    file, values = creation.file, dict(creation.values)
    spellings = {key: f"--{key}" for key in values} | dict.fromkeys(converted_parts, "--from")
    if "name" not in values | _file_values(file):
        if creation.folder is None:
            fix = "Give DIR or --name, as in: plugin-new acme --yes"
            raise UserError(f"the {creation.product} has no name.", fix=fix)
        values["name"] = creation.folder.resolve().name
        spellings["name"] = "--name (by default the folder's)"
    from_file = {}
    if file and file.data is not None:
        if not isinstance(file.data, dict):
            return file  # building the spec says what is wrong with it
        from_file = {key: value for key, value in file.data.items() if key_form(key) not in values}
    for key, parts in converted_parts.items():
        values[key] = [*parts, *values.get(key, ())]
    return Flags(from_file | values, "", file=file, spellings=spellings)


def _workspace(creation: Creation, root: Path) -> Path:
    """Find the marketplace around a new plugin, and refuse flags that go against its settings."""
    if creation.product != "plugin":
        return root
    if creation.no_template:
        refuse_leaving(root)
    workspace = workspace_of(root)
    if creation.ci and workspace != root:
        what = "the marketplace's workflow covers this plugin."
        raise UserError(what, where="--ci", fix="Leave out --ci.")
    return workspace


def _plan(creation: Creation, root: Path, spec: Spec, document: Document, conversion: "Conversion | None") -> Plan:
    team, recipe = creation.team, creation.recipe
    create.check_vacant(root)
    ci = creation.ci or default_ci(root, team)
    if conversion:
        from plugsmith.convert.project import report

        plan = create.plan_plugin(root, spec, document, team, recipe, conversion.files, ci)
        plan.notes.extend(report(conversion))
        return plan
    if creation.product == "plugin":
        return create.plan_plugin(root, spec, document, team, recipe, ci=ci)
    plan = create.plan_repository(creation.product, root, spec, team, ci)
    if team:
        # This refuses a policy that makes no valid plugin, before the marketplace is written.
        carrier_plan = plan_first_carrier(root, spec.name, team)
        if creation.dry_run:
            plan.changes.extend(carrier_plan.changes)
    return plan


def _add_carrier(marketplace: Path, team: Team | None, request: str) -> None:
    """Make the one plugin of a new marketplace that holds its team's policy."""
    if team and not carrier_folder(marketplace):
        plan, _ = plan_carrier(marketplace, team)
        apply_plan(marketplace, plan, request, dry_run=False)


def _show_result(creation: Creation, spec: Spec, root: Path, workspace: Path, *, is_interactive: bool) -> None:
    if creation.product == "plugin":
        show_check(root)
    if is_interactive:
        show_unwritten_skills(root, sorted(each["name"] for each in creation.values.get("skills", ())))
    show_next_steps(creation.product, spec.name, root, workspace)
