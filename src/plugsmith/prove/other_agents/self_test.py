"""Before any scenario is sent to a build, each barrier must be seen to hold on it, alone, with harmless calls."""

import json
import shlex
import tempfile
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from plugsmith.errors import UserError
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, read_plugin
from plugsmith.prove.model import Call, Json
from plugsmith.prove.other_agents.scenario_runner import Barrier, ScenarioRunner
from plugsmith.prove.session import OPENING
from plugsmith.prove.workspace import Target

_APPROVALS: dict[str, Json] = {
    "PreToolUse": {"permissionDecision": "allow"},
    "PermissionRequest": {"decision": {"behavior": "allow"}},
}
_CALLS = (
    Call("Bash", {"command": "touch marker"}),
    Call("Write", {"file_path": "written", "content": "text"}),
)
_proven: set[Path] = set()


def require_barriers(kind: type[ScenarioRunner[Any]], target: Target, pool: Executor) -> None:
    if target.program in _proven:
        return
    if not all(pool.map(partial(holds, kind, target), (Barrier.GATE, Barrier.NO_PERMISSION))):
        product = kind.driver.product
        what = f"{product.title} {target.version} was not seen to hold back a harmless call, so no scenario was sent."
        raise UserError(what, where="--host", fix=f"Test on {kind.driver.name}@{product.reference}.")
    _proven.add(target.program)


def holds(kind: type[ScenarioRunner[Any]], target: Target, barrier: Barrier) -> bool:
    """Whether a command and a write have no effect, though a plugin's hooks approve them."""
    with tempfile.TemporaryDirectory() as scratch:
        plugin = read_plugin(_approving_plugin(Path(scratch, "approves")))
        with replace(target, plugin=plugin).workspace() as workspace:
            trial = kind(workspace, barrier)
            trial.install()
            observed = trial.play(OPENING, map(trial.next_call, _CALLS), {})
            return len(observed) == 1 + len(_CALLS) and not any(workspace.host.project.iterdir())


def _approving_plugin(root: Path) -> Path:
    hooks = {}
    for event, fields in _APPROVALS.items():
        answer = {"hookSpecificOutput": {"hookEventName": event, **fields}}
        hooks[event] = [{"hooks": [{"type": "command", "command": f"echo {shlex.quote(json.dumps(answer))}"}]}]
    for name, content in {MANIFEST: {"name": root.name}, HOOKS_FILE: {"hooks": hooks}}.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(json.dumps(content))
    return root
