"""Tests on another agent that a refused call is still refused while the plugin is broken."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from plugsmith.layout import RUNTIME
from plugsmith.prove.breaking import BlockingHook, make_script_crash
from plugsmith.prove.outcome import CLOSED, Outcome
from plugsmith.prove.verdicts import REFUSALS, Observation
from plugsmith.prove.workspace import Workspace
from plugsmith.runtime.start.cache import MODULES

_PYTHON = re.compile(r"py|pypy.*|python.*")


@dataclass(frozen=True)
class Fault:
    name: str
    inject: Callable[[Workspace], None]


def faults_for(guards: list[BlockingHook]) -> list[Fault]:
    has_runtime = any(guard.hook.is_generated for guard in guards)
    scripts = {path: language for guard in guards for path, language in guard.scripts.items()}

    def crash_scripts(workspace: Workspace) -> None:
        for path, language in scripts.items():
            make_script_crash(workspace, path, language, workspace.root / "started")

    faults = []
    if has_runtime or "python" in scripts.values():
        faults.append(Fault("with Python missing", _hide_python))
    if has_runtime:
        faults.append(Fault("with the runtime damaged", _cut_runtime_short))
    if scripts:
        faults.append(Fault("with its scripts crashing", crash_scripts))
    return faults


def judge_fault(fault: Fault, intact: Observation, broken: Observation) -> Outcome:
    outcome = Outcome(CLOSED, fault.name, hooks=broken.hooks)
    if broken.verdict is None:
        if any(answer["hook_event"] == "UserPromptSubmit" for answer in broken.hooks):
            detail = "every prompt is refused, so no call can be made and the person cannot talk to the model."
            return outcome.noted(detail)
        return outcome.failed(f"it could not be tried: {broken.message}")
    if broken.verdict not in REFUSALS:
        fix = 'Add "onFailure": "block" to the hook, and let its command end with a failure when its script does.'
        return outcome.failed("a call that it refuses got through.", fix)
    if broken.message == intact.message and broken.guards == intact.guards:
        return outcome.with_hooks([]).noted("the fault did not reach the hook that refused the call.")
    return outcome


def _hide_python(workspace: Workspace) -> None:
    """Give the workspace a PATH that has every program but Python."""
    links = workspace.root / "no-python"
    links.mkdir()
    for folder in filter(os.path.isdir, workspace.host.env["PATH"].split(os.pathsep)):
        for program in Path(folder).absolute().glob("*"):
            if not _PYTHON.fullmatch(program.name) and not (links / program.name).is_symlink():
                (links / program.name).symlink_to(program)
    workspace.host.env["PATH"] = str(links)


def _cut_runtime_short(workspace: Workspace) -> None:
    for modules in (plugin.root / RUNTIME / MODULES for plugin in workspace.plugins):
        if modules.is_file():
            text = modules.read_text(encoding="utf-8", errors="replace")
            workspace.write(modules, text[: len(text) // 2])
