"""The commands that `plugin-new` suggests once it has made a plugin, a marketplace or a template."""

import shlex
from pathlib import Path
from typing import NamedTuple

from plugsmith.cli.output import paint, plain, relative_name, say, wrap
from plugsmith.errors import shown
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.plugin import SKILL_FILE, read_plugin
from plugsmith.host.versions import REFERENCE
from plugsmith.team.installation import source_to_install
from plugsmith.team.marketplace import carrier_folder, marketplace_name


class _Suggestion(NamedTuple):
    command: str
    why: str = ""


def show_next_steps(product: str, name: str, root: Path, workspace: Path) -> None:
    """`workspace` is the marketplace that a plugin lies in, or else `root` itself."""
    if product == "plugin":
        steps = _plugin_steps(name, root, workspace)
    elif product == "marketplace":
        steps = _marketplace_steps(name, root)
    else:
        steps = _template_steps(root)
    say("\n" + wrap(f"The {product} {name} is ready. Next:") + "\n")
    _show_commands(_preparations(root) + steps)
    if product != "template" and workspace == root:
        advice = "To publish it, commit the folder and push it. Others install it with its URL in place of ./"
        say("\n" + wrap(advice))


def show_unwritten_skills(root: Path, names: list[str]) -> None:
    """Say where the instructions go of skills that have only a name and a description so far."""
    if names:
        files = ", ".join(shown(root / "skills" / name / SKILL_FILE) for name in names)
        say("\n" + wrap(f"Write what Claude is to do into: {files}"))


def _show_commands(steps: list[_Suggestion]) -> None:
    width = max(len(step.command) for step in steps if step.why)
    for step in steps:
        if step.why:
            comment = paint(f"# {step.why}", dim=True)
            say(f"  {plain(step.command):<{width}}  {comment}")
        else:
            say(f"  {plain(step.command)}")


def _preparations(root: Path) -> list[_Suggestion]:
    steps = []
    source = source_to_install()
    if source:
        steps.append(_Suggestion(f"uv tool install {shlex.quote(source)}"))
    if root != Path.cwd():
        steps.append(_Suggestion(f"cd {shlex.quote(shown(root))}"))
    return steps


def _plugin_steps(name: str, root: Path, workspace: Path) -> list[_Suggestion]:
    folders = ["."] + [relative_name(plugin.root, root) for plugin in local_dependencies(root)]
    plugin_dirs = " ".join(f"--plugin-dir {shlex.quote(folder)}" for folder in folders)
    return [
        _Suggestion(f"plugin-test --host {REFERENCE}", "test it on Claude Code; no API key"),
        _Suggestion(f"claude {plugin_dirs}", "try it for one session"),
        _Suggestion("plugin-add", "add a skill, a hook or anything else"),
        _Suggestion(f"claude plugin marketplace add {relative_name(workspace, root)}/", "install it"),
        _Suggestion(f"claude plugin install {name}@{marketplace_name(root, name)}"),
    ]


def _marketplace_steps(name: str, root: Path) -> list[_Suggestion]:
    steps = [_Suggestion("plugin-new plugins/my-plugin", "make a plugin in it")]
    carrier = carrier_folder(root)
    if carrier:
        steps.append(_Suggestion("claude plugin marketplace add ./", "install the team's rules"))
        steps.append(_Suggestion(f"claude plugin install {read_plugin(carrier).name}@{name}"))
    return steps


def _template_steps(root: Path) -> list[_Suggestion]:
    return [
        _Suggestion("plugin-check", "after editing policy.yaml"),
        _Suggestion(f"plugin-test --host {REFERENCE}", "test it on Claude Code"),
        _Suggestion("git init && git add . && git commit -m Start"),
        _Suggestion("cd .."),
        _Suggestion(f"plugin-new my-team --kind marketplace --template {shlex.quote(root.name)}"),
    ]
