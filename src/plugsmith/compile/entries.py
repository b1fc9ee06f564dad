"""The runtime's files and the hook entries that start it, as pure functions of the wiring."""

import json
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from plugsmith import runtime
from plugsmith.compile.matchers import ToolSet
from plugsmith.compile.rules import compile_rules, guarded, observed
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.layout import RUNTIME
from plugsmith.runtime.bundle import RULES, digest
from plugsmith.runtime.hosts.answer import GO_ON, REFUSED
from plugsmith.runtime.judge.skills import fits
from plugsmith.runtime.run.helpers import DETECTOR_SECONDS
from plugsmith.runtime.start import deadline
from plugsmith.spec.wiring import Shell, Wiring

SKILL_SHELL_FILE = "hooks/skill-shell.json"  # apart, because an old host drops a whole file over an unknown event

# The host must never be the first to give up: this covers three interpreters that hang, and then the deadline.
_SPARE_SECONDS = 20 + deadline.SECONDS


def runtime_files(name: str, wiring: Wiring, skills: Iterable[str] = ()) -> dict[str, bytes]:
    """Everything under hooks/plugsmith/, by its path in the plugin. The rules come last, and vouch for the rest."""
    rules = compile_rules(name, wiring)
    if not guarded(rules) and not observed(rules):
        return {}
    # The runtime finds skills/ by itself. Only a guard on `plugin:skill` must also know those that lie elsewhere.
    qualified = [guard.skill for guard in wiring.guards if guard.skill and guard.skill.startswith(f"{name}:")]
    if named := sorted(skill for skill in skills if any(fits(each, [f"{name}:{skill}"]) for each in qualified)):
        rules["skills"] = named
    source = Path(runtime.__file__).parent
    names = [path.relative_to(source).as_posix() for path in source.rglob("*.py")]
    names.append("launch.ps1" if wiring.shell == "powershell" else "launch")
    if wiring.actions:
        names += ["request", "request.ps1"] if wiring.shell == "powershell" else ["request"]
    files = {file: (source / file).read_bytes() for file in sorted(names)}
    rules["files"] = {file: digest(content) for file, content in files.items()}
    files[RULES] = (json.dumps(rules, indent=2, ensure_ascii=False) + "\n").encode()
    return {RUNTIME + file: content for file, content in files.items()}


def _command(name: str, shell: Shell, guarding: bool) -> str:
    # The message is here because it must survive the loss of every file.
    broken = (
        f"{name}: blocked, because {RUNTIME}launch gave no verdict. "
        f"Repair or reinstall the plugin, or run: claude plugin disable {name}"
    )
    if shell == "powershell":
        launch = f'& "$env:CLAUDE_PLUGIN_ROOT/{RUNTIME}launch.ps1"'
        verdict = f"switch ($LASTEXITCODE) {{ {GO_ON} {{ exit 0 }} {REFUSED} {{ exit 2 }} }}"
        quoted = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", broken)  # it takes typographic quotes for quotes too
        verdict += f"; [Console]::Error.WriteLine('{quoted}'); exit 2"
    else:
        launch = f'sh "${{CLAUDE_PLUGIN_ROOT}}/{RUNTIME}launch"'
        verdict = f"case $? in {GO_ON}) ;; {REFUSED}) exit 2;; *) echo {shlex.quote(broken)} >&2; exit 2;; esac"
    return f"{launch} guard; {verdict}" if guarding else f"{launch} observe; exit 0"


def _seconds(rules: dict[str, Any], event: str) -> int:
    """Longer than everything that one process may do at this event."""
    limits = [hook["timeout"] for hook in rules.get("hooks", {}).get(event, ()) if "run" in hook]
    if event in ("PreToolUse", "UserPromptExpansion"):
        limits += [DETECTOR_SECONDS for detector in rules.get("detectors", ()) if detector["run"]]
    if event == "PostToolUse":
        limits.append(max((action["timeout"] for action in rules.get("actions", ())), default=0))
    total: int = _SPARE_SECONDS + sum(limits)
    return total | 1 if total >= 1000 else total  # a round thousand would read as milliseconds


def hook_entries(name: str, wiring: Wiring) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """Matcher groups by hooks file and event.

    A call starts one process. The guards' entry also serves the observers of the calls that it matches; what only
    observers watch has an entry that cannot block.
    """
    rules = compile_rules(name, wiring)
    guards, observers = guarded(rules), observed(rules)

    def group(event: str, matcher: ToolSet, *, guarding: bool) -> dict[str, Any]:
        hook = {"type": "command", "command": _command(name, wiring.shell, guarding), "timeout": _seconds(rules, event)}
        hook |= {"shell": "powershell"} if wiring.shell == "powershell" else {}
        hook |= {"onFailure": "block"} if guarding else {}
        return ({"matcher": matcher.text} if matcher.text else {}) | {"hooks": [hook]}

    entries: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for event in sorted(guards | observers):
        groups = [group(event, guards[event], guarding=True)] if event in guards else []
        if event in observers and (rest := observers[event].without(guards.get(event))):
            groups.append(group(event, rest, guarding=False))
        entries.setdefault(SKILL_SHELL_FILE if event == "PreSkillShellCommand" else HOOKS_FILE, {})[event] = groups
    return entries
