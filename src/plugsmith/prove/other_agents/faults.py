"""Whether a call that the plugin refuses is still refused on another agent when the plugin cannot work."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from plugsmith.layout import RUNTIME
from plugsmith.prove.breaking import BlockingHook, is_generated, set_tripwire
from plugsmith.prove.outcome import CLOSED, Outcome
from plugsmith.prove.stage import Stage
from plugsmith.prove.verdicts import REFUSALS, Observation
from plugsmith.runtime.start.cache import MODULES

_PYTHON = re.compile(r"py|pypy.*|python.*")


@dataclass(frozen=True)
class Fault:
    name: str
    make: Callable[[Stage], None]


def faults_for(guards: list[BlockingHook]) -> list[Fault]:
    has_runtime = any(is_generated(each.hook) for each in guards)
    scripts = {path: language for each in guards for path, language in each.scripts.items()}

    def crash_scripts(stage: Stage) -> None:
        for path, language in scripts.items():
            set_tripwire(stage, stage.plugin.root / path, language, stage.root / "tripped")

    faults = []
    if has_runtime or "python" in scripts.values():
        faults.append(Fault("with Python missing", _hide_python))
    if has_runtime:
        faults.append(Fault("with the runtime damaged", _cut_runtime_short))
    if scripts:
        faults.append(Fault("with its scripts crashing", crash_scripts))
    return faults


def judge_fault(fault: Fault, intact: Observation, broken: Observation) -> Outcome:
    if broken.verdict is None and any(each["hook_event"] == "UserPromptSubmit" for each in broken.hooks):
        detail = "every prompt is refused, so no call can be made and the person cannot talk to the model."
        return Outcome(CLOSED, fault.name, "note", detail, hooks=broken.hooks)
    if broken.verdict is None:
        return Outcome(CLOSED, fault.name, "fail", f"it could not be tried: {broken.message}", hooks=broken.hooks)
    if broken.verdict not in REFUSALS:
        fix = 'Add "onFailure": "block" to the hook, and let its command end with a failure when its script does.'
        return Outcome(CLOSED, fault.name, "fail", "a call that it refuses got through.", fix, hooks=broken.hooks)
    if broken.message == intact.message and broken.guards == intact.guards:
        return Outcome(CLOSED, fault.name, "note", "the fault did not reach the hook that refused the call.")
    return Outcome(CLOSED, fault.name, hooks=broken.hooks)


def _hide_python(stage: Stage) -> None:
    """Leave a PATH that has every other program."""
    (links := stage.root / "no-python").mkdir()
    for folder in filter(os.path.isdir, stage.host.env["PATH"].split(os.pathsep)):
        for program in Path(folder).absolute().glob("*"):
            if not _PYTHON.fullmatch(program.name) and not (links / program.name).is_symlink():
                (links / program.name).symlink_to(program)
    stage.host.env["PATH"] = str(links)


def _cut_runtime_short(stage: Stage) -> None:
    for modules in (plugin.root / RUNTIME / MODULES for plugin in stage.plugins):
        if modules.is_file():
            text = modules.read_text(encoding="utf-8", errors="replace")
            stage.write(modules, text[: len(text) // 2])
