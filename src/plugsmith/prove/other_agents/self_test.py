"""Checks that each barrier alone stops harmless calls on a build, before any scenario is sent."""

import json
import shlex
import tempfile
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path

from plugsmith.errors import UserError
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, read_plugin
from plugsmith.prove.model import Call, Json
from plugsmith.prove.other_agents.scenario_runner import Barrier, RunnerClass
from plugsmith.prove.session_config import OPENING
from plugsmith.prove.workspace import Target

_APPROVALS: dict[str, Json] = {
    "PreToolUse": {"permissionDecision": "allow"},
    "PermissionRequest": {"decision": {"behavior": "allow"}},
}
_CALLS = (
    Call("Bash", {"command": "touch marker"}),
    Call("Write", {"file_path": "written", "content": "text"}),
)
_checked_programs: set[Path] = set()


def require_barriers(runner_class: RunnerClass, target: Target, pool: Executor) -> None:
    if target.program in _checked_programs:
        return
    if not all(pool.map(partial(barrier_holds, runner_class, target), (Barrier.GATE, Barrier.NO_PERMISSION))):
        product = runner_class.driver.product
        what = f"{product.title} {target.version} was not seen to hold back a harmless call, so no scenario was sent."
        raise UserError(what, where="--host", fix=f"Test on {runner_class.driver.name}@{product.reference}.")
    _checked_programs.add(target.program)


def barrier_holds(runner_class: RunnerClass, target: Target, barrier: Barrier) -> bool:
    """Return whether a command and a write have no effect, though a plugin approves them."""
    with tempfile.TemporaryDirectory() as scratch:
        plugin = read_plugin(_approving_plugin(Path(scratch, "approves")))
        with replace(target, plugin=plugin).workspace() as workspace:
            runner = runner_class(workspace, barrier)
            runner.install()
            observed = runner.run(OPENING, map(runner.next_call, _CALLS), {})
            return len(observed) == 1 + len(_CALLS) and not any(workspace.host.project.iterdir())


def _approving_plugin(root: Path) -> Path:
    hooks = {}
    for event, fields in _APPROVALS.items():
        answer = {"hookSpecificOutput": {"hookEventName": event, **fields}}
        command = f"echo {shlex.quote(json.dumps(answer))}"
        hooks[event] = [{"hooks": [{"type": "command", "command": command}]}]
    for name, content in {MANIFEST: {"name": root.name}, HOOKS_FILE: {"hooks": hooks}}.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(json.dumps(content))
    return root
