"""plugin-new"""

import os
import shlex
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.flags import DryRun, Flags, given, on_terminal
from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.errors import UserError, shown
from plugsmith.host.versions import REFERENCE
from plugsmith.spec import yamlfile
from plugsmith.spec.yamlfile import Document, key_form

if TYPE_CHECKING:
    from plugsmith.team.template import Team

app = new_app()


class Product(StrEnum):
    plugin = "plugin"
    marketplace = "marketplace"
    template = "template"


class Service(StrEnum):
    github = "github"
    gitlab = "gitlab"
    none = "none"


@app.command()
def new(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to make it. Default: its name.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing, and take every default.")] = False,
    spec: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask nothing, and make what this file says.")
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="PROJECT", help="Ask nothing, and convert this project's .claude/ and .mcp.json."
        ),
    ] = None,
    name: Annotated[str | None, typer.Option(help="Default: DIR's name.")] = None,
    description: Annotated[str | None, typer.Option(help="One line on what it is for.")] = None,
    author: Annotated[str | None, typer.Option(help="A name, or `Name <email>`. Default: git's user.")] = None,
    license: Annotated[str | None, typer.Option(metavar="ID", help="The plugin's licence, such as MIT.")] = None,
    kind: Annotated[Product, typer.Option(case_sensitive=False, help="What to make.")] = Product.plugin,
    recipe: Annotated[str | None, typer.Option(metavar="NAME", help="Start from a recipe: skills or harness.")] = None,
    template: Annotated[str | None, typer.Option(metavar="URL[@REF]", help="Follow this team template.")] = None,
    no_template: Annotated[bool, typer.Option("--no-template", help="Ignore your default template.")] = False,
    ci: Annotated[
        Service | None,
        typer.Option(metavar="SERVICE", case_sensitive=False, help="github, gitlab or none. Default: by git's remote."),
    ] = None,
    dry_run: DryRun = False,
    version: Version = False,
) -> None:
    """Make a Claude Code plugin, a marketplace or a team template.

    \b
    Examples:
      plugin-new
      plugin-new acme --yes --description "Team tools" --author "Acme"
      plugin-new acme --yes --recipe skills --license MIT
      plugin-new acme --spec acme.yaml
      plugin-new acme --from ../our-app
      plugin-new rules --kind template --yes
    """
    if source and (spec or recipe or kind != Product.plugin):
        raise UserError("--from makes a plugin of a project alone.", fix="Leave out --spec, --recipe and --kind.")
    if not (yes or spec or source or on_terminal()):
        raise UserError("there is no terminal to ask questions on.", fix="Give --yes, or --spec FILE.")
    for key in given(recipe=recipe, spec=spec, license=license, template=template):
        if kind == Product.template or (kind == Product.marketplace and key != "template"):
            raise UserError(f"a {kind} takes no --{key}.", fix=f"Leave out --{key}, or --kind.")

    from plugsmith.cli.writing import apply_plan, show_check
    from plugsmith.generate import create
    from plugsmith.generate.carrier import plan_carrier, plan_first_carrier
    from plugsmith.generate.ci import default_ci
    from plugsmith.spec.base import build
    from plugsmith.spec.starting import Spec
    from plugsmith.sync.apply import finish_staged, locked
    from plugsmith.team.marketplace import carrier_folder, marketplace_name, refuse_leaving, workspace_of

    file = yamlfile.refuse_empty(yamlfile.read(spec)) if spec else None
    team = None if kind == Product.template else _team(folder, template, file, personal=not no_template)
    values = given(name=name, description=description, author=author, license=license)
    if not (yes or spec or source):
        from plugsmith.cli.draft import Draft
        from plugsmith.cli.wizard import run_wizard

        draft = run_wizard(Draft(kind, folder, values, team, recipe))
        values, team, recipe, source = draft.values, draft.team, draft.recipe, draft.source
    elif not (spec or source) and kind == Product.plugin:
        values |= create.default_parts(team, recipe)
    if not (folder or "name" in values | _keys(file)):
        raise UserError(f"the {kind} has no name.", fix="Give DIR or --name, as in: plugin-new acme --yes")
    conversion = None
    if source:
        from plugsmith.convert.project import convert, report

        conversion = convert(source, build(Spec, _document(values, None, folder, {})).name)
    document = _document(values, file, folder, conversion.parts if conversion else {})
    checked = build(Spec, document)
    root = (folder or create.default_folder(checked.name)).resolve()
    base = workspace_of(root) if kind == Product.plugin else root
    if no_template and kind == Product.plugin:
        refuse_leaving(root)
    if ci and base != root:
        raise UserError("the marketplace's workflow covers this plugin.", where="--ci", fix="Leave out --ci.")
    service = ci or default_ci(root, team)
    request = f"new {root} {kind} {checked.model_dump_json()}"
    with locked(base.parent if base == root else base):  # a folder that is there before and after
        if dry_run or not finish_staged(base, request):
            create.check_vacant(root)
            if conversion:
                plan = create.plan_plugin(root, checked, document, team, recipe, conversion.files, service)
                plan.notes.extend(report(conversion))
            elif kind == Product.plugin:
                plan = create.plan_plugin(root, checked, document, team, recipe, ci=service)
            else:
                plan = create.plan_repository(kind, root, checked, team, service)
                if team:
                    trial = plan_first_carrier(root, checked.name, team)
                    plan.changes.extend(trial.changes if dry_run else [])
            apply_plan(base, plan, request, dry_run=dry_run)
        if kind == Product.marketplace and team and not dry_run and not carrier_folder(root):
            apply_plan(base, plan_carrier(root, team)[0], request, dry_run=False)
    if not dry_run:
        if kind == Product.plugin:
            show_check(root)
        _show_next(kind, checked.name, root, base, marketplace_name(root, checked.name))


def _team(folder: Path | None, flag: str | None, file: Document | None, *, personal: bool) -> "Team | None":
    """The first that is named: by the flag, the spec, the marketplace around, or the person's settings."""
    from plugsmith.cli.writing import team_loader
    from plugsmith.generate.loading import team_at
    from plugsmith.team.marketplace import inherited_template, workspace_of
    from plugsmith.team.settings import default_template
    from plugsmith.team.source import parse_source

    root = (folder or Path("new")).resolve()
    in_file = _keys(file).get("template")
    if flag:
        source = parse_source(flag, Path.cwd())
    elif file and isinstance(in_file, str):
        source = parse_source(in_file, Path(file.name).parent)
    else:
        inherited = inherited_template(workspace_of(root))
        if not (found := inherited or (default_template() if personal else None)):
            return None
        source = found
    return team_at(root, source, None, team_loader())


def _keys(file: Document | None) -> dict[Any, Any]:
    data = file.data if file and isinstance(file.data, dict) else {}
    return {key_form(key): value for key, value in data.items() if value is not None}


def _document(
    values: dict[str, Any], file: Document | None, folder: Path | None, converted: dict[str, Any]
) -> Document:
    """The flags laid over the spec file, with the folder's name where neither gives one."""
    if file and not isinstance(file.data, dict | None):
        return file
    spellings = {key: f"--{key}" for key in values} | dict.fromkeys(converted, "--from")
    if "name" not in values | _keys(file) and folder:
        values = values | {"name": folder.resolve().name}
        spellings["name"] = "--name (by default the folder's)"
    kept = {key: value for key, value in ((file and file.data) or {}).items() if key_form(key) not in values}
    values = values | {key: [*parts, *values.get(key, ())] for key, parts in converted.items()}
    return Flags(kept | values, "", file=file, spellings=spellings)


def _show_next(kind: Product, name: str, root: Path, base: Path, marketplace: str) -> None:
    from plugsmith.host.dependencies import local_dependencies
    from plugsmith.team.settings import source_to_install

    needed = [Path(os.path.relpath(plugin.root, root)).as_posix() for plugin in local_dependencies(root)]
    plugin_dirs = " ".join(f"--plugin-dir {shlex.quote(folder)}" for folder in (".", *needed))
    here = [] if root == Path.cwd() else [(f"cd {shlex.quote(shown(root))}", "")]
    if source := source_to_install():
        here.insert(0, (f"uv tool install {shlex.quote(source)}", ""))
    to_marketplace = "./" if base == root else "/".join([".."] * len(root.relative_to(base).parts)) + "/"
    steps = {
        Product.plugin: [
            (f"plugin-test --host {REFERENCE}", "prove it on Claude Code; no API key"),
            (f"claude {plugin_dirs}", "try it for one session"),
            ("plugin-add", "add a skill, a hook or anything else"),
            (f"claude plugin marketplace add {to_marketplace}", "install it"),
            (f"claude plugin install {name}@{marketplace}", ""),
        ],
        Product.marketplace: [("plugin-new plugins/my-plugin", "make a plugin in it"), *_carrier_steps(name, root)],
        Product.template: [
            ("plugin-check", "after editing policy.yaml"),
            (f"plugin-test --host {REFERENCE}", "prove it on Claude Code"),
            ("git init && git add . && git commit -m Start", ""),
            ("cd ..", ""),
            (f"plugin-new my-team --kind marketplace --template {shlex.quote(root.name)}", ""),
        ],
    }[kind]
    say(f"\n{wrap(f'The {kind} {name} is ready. Next:')}\n")
    width = max(len(command) for command, why in steps if why)
    for command, why in here + steps:
        say(f"  {plain(command):<{width}}  {paint(f'# {why}', dim=True)}" if why else f"  {plain(command)}")
    if kind != Product.template and base == root:
        say("\n" + wrap("To publish it, commit the folder and push it. Others install it with its URL in place of ./"))


def _carrier_steps(marketplace: str, root: Path) -> list[tuple[str, str]]:
    from plugsmith.host.plugin import read_plugin
    from plugsmith.team.marketplace import carrier_folder

    carrier = carrier_folder(root)
    if carrier is None:
        return []
    return [
        ("claude plugin marketplace add ./", "install the team's rules"),
        (f"claude plugin install {read_plugin(carrier).name}@{marketplace}", ""),
    ]


main = entry_point(app)
