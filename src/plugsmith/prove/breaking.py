"""Leave one hook in a plugin's copy, and break its scripts.

The hook's command stays as it is written, so a fail-closed wrapper gets its credit.
"""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import shown
from plugsmith.host.discover import PACKAGE_FOLDERS
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST
from plugsmith.host.tools import TOOLS
from plugsmith.host.versions import MIDDLE
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.prove.compiled_rules import is_generated, read_rules
from plugsmith.prove.model import Json
from plugsmith.prove.workspace import Workspace
from plugsmith.runtime.start.cache import MODULES, SECTION, digest
from plugsmith.signature import is_signed, signed_json

FAULTS = ("missing", "crashing", "hanging", "garbled")
INSIDE = "crashing inside"  # the launcher is whole, and the script that decides is not
PATIENT = 55  # seconds; a hanging script sleeps for longer

_GARBAGE = """'{"decision": }'"""
_PROGRAMS = {"sh": "sh", "python": "python3", "js": "node", "powershell": "pwsh"}
_LANGUAGES = {".sh": "sh", ".py": "python", ".js": "js", ".cjs": "js", ".mjs": "js", ".ps1": "powershell"}
_BROKEN = {
    "sh": {
        "crashing": "exit 1",
        "hanging": "exec sleep 60",
        "garbled": f"echo {_GARBAGE}",
        INSIDE: ": > MARK; exit 1",
    },
    "python": {
        "crashing": "raise RuntimeError('crash')",
        "hanging": "import time; time.sleep(60)",
        "garbled": f"print({_GARBAGE})",
        INSIDE: "open(MARK, 'w'); raise RuntimeError('crash')",
    },
    "js": {
        "crashing": "throw new Error('crash')",
        "hanging": "setTimeout(() => {}, 60000)",
        "garbled": f"console.log({_GARBAGE})",
        INSIDE: "process.getBuiltinModule('fs').writeFileSync(MARK, ''); throw new Error('crash')",
    },
    "powershell": {
        "crashing": "exit 1",
        "hanging": "Start-Sleep 60",
        "garbled": f"Write-Output {_GARBAGE}; exit 0",
        INSIDE: "$null = New-Item MARK; exit 1",
    },
}


@dataclass(frozen=True)
class BlockingHook:
    """A hook on an event that can stop a call or a prompt."""

    hook: HookEntry
    refuses: bool  # as far as its text shows
    scripts: dict[Path, str]  # the language of each script that it runs, by its path in the plugin
    inner: list[Path]  # those that refuse from behind a launcher
    absent: list[str]  # the scripts that it names in vain

    @property
    def is_declared(self) -> bool:
        """Whether it is a guard for certain, before it has been seen to refuse."""
        return self.hook.blocks_on_failure or is_generated(self.hook) or bool(self.absent)

    @property
    def name(self) -> str:
        matcher = re.sub(r"^\^\(\?:(.*)\)\$$", r"\1", self.hook.matcher)
        return f"{self.hook.event} {matcher}".strip()


def where_is(hook: HookEntry) -> str:
    source = hook.entry.source
    return f"{shown(source.path)}:{jsontext.line_of(source.text, hook.entry.node.start)}"


def leave_alone(workspace: Workspace, event: str, *groups: Json) -> None:
    """Make these matcher groups the copy's only ones."""
    workspace.drop_dependencies()
    workspace.unlist()
    options = {key: option.value for key, option in workspace.target.plugin.options.items()}
    manifest = {"name": workspace.plugin.name, "userConfig": options}
    workspace.write(workspace.plugin.root / HOOKS_FILE, {"hooks": {event: list(groups)}})
    workspace.write(workspace.plugin.root / MANIFEST, manifest)


def set_tripwires(workspace: Workspace) -> dict[Path, tuple[Path, str]]:
    """Replace each of the copy's scripts by one that makes a file. By that file: the script's path and language."""
    wires: dict[Path, tuple[Path, str]] = {}
    for folder, subfolders, names in os.walk(workspace.plugin.root):
        subfolders[:] = [name for name in subfolders if name not in PACKAGE_FOLDERS]
        for script in (Path(folder, name) for name in names):
            if (language := _LANGUAGES.get(script.suffix)) and script.name != "__init__.py":
                mark = workspace.root / f"tripped-{len(wires)}"
                set_tripwire(workspace, script, language, mark)
                wires[mark] = script.relative_to(workspace.plugin.root), language
    return wires


def set_tripwire(workspace: Workspace, script: Path, language: str, mark: Path) -> None:
    """Replace a script by one that makes the file `mark` and crashes."""
    workspace.write(script, f"#!/usr/bin/env {_PROGRAMS[language]}\n{_code(language, INSIDE, mark)}\n")
    script.chmod(0o755)


def _code(language: str, fault: str, mark: Path) -> str:
    return _BROKEN[language][fault].replace("MARK", json.dumps(mark.as_posix(), ensure_ascii=False))


class Breaker:
    """Aims the hook at every call, so that a harmless one can probe it."""

    def __init__(self, workspace: Workspace, blocker: BlockingHook, timeout: float) -> None:
        self.workspace, root, hook = workspace, workspace.plugin.root, blocker.hook
        scripts = {root / path: language for path, language in blocker.scripts.items() if workspace.holds(root / path)}
        entry = {key: value for key, value in hook.entry.value.items() if key not in ("if", "once")}
        if not scripts:  # a one-line command, a program from elsewhere or a URL: only onFailure can save it
            scripts = {root / "stand-in.sh": "sh"}
            entry = {key: entry[key] for key in ("onFailure", "async", "asyncRewake") if key in entry}
            entry |= {"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}/stand-in.sh"'}
        self.scripts, self.inner = scripts, [root / path for path in blocker.inner]
        self.intact = {path: path.read_bytes() for path in scripts if path.exists()}
        self.mark = workspace.root / "reached-inside"
        # A host without onFailure never stops a launcher that hangs. What stands there is the runtime's own deadline.
        self.hangs_inside = (
            is_generated(hook) and not workspace.target.since(MIDDLE) and (root / COMPILED_RULES).is_file()
        )
        group: Json = {"hooks": [entry | {"timeout": PATIENT if self.hangs_inside else timeout}]}
        leave_alone(workspace, hook.event, group | ({"matcher": hook.matcher} if _is_dead(workspace, hook) else {}))

    def make(self, fault: str) -> None:
        in_runtime = fault == "hanging" and self.hangs_inside
        for path, language in self.scripts.items():
            path.unlink(missing_ok=True)
            if fault != "missing":
                whole = in_runtime or (fault == INSIDE and path not in self.inner)
                path.write_bytes(self.intact[path] if whole else self._broken(path, language, fault))
                path.chmod(0o755)
        if in_runtime:
            _hang_the_runtime(self.workspace)

    def _broken(self, path: Path, language: str, fault: str) -> bytes:
        own = self.intact.get(path, b"").partition(b"\n")[0]
        first = own if own.startswith(b"#!") else f"#!/usr/bin/env {_PROGRAMS[language]}".encode()
        return first + f"\n{_code(language, fault, self.mark)}\n".encode()


def _hang_the_runtime(workspace: Workspace) -> None:
    """Make judging sleep past a shortened deadline, in a runtime that still passes its own verification."""
    rules, modules = workspace.plugin.root / COMPILED_RULES, workspace.plugin.root / RUNTIME / MODULES
    if not modules.is_file():
        return
    additions = {"start/deadline.py": "SECONDS = 1", "judge/decide.py": "def decide(*_): __import__('time').sleep(60)"}
    before = modules.read_bytes()
    sections = before.split(SECTION)
    for at, section in enumerate(sections):
        path = section.partition(b"\n")[0].decode(errors="replace").strip()
        if path in additions:
            sections[at] += f"\n{additions[path]}\n".encode()
    after = SECTION.join(sections)
    modules.write_bytes(after)
    compiled = read_rules(workspace.plugin.root).value
    if is_signed(compiled):
        digests = compiled["files"] | {MODULES: digest(after)}
        workspace.write(rules, signed_json(compiled | {"files": digests}).decode())


def _is_dead(workspace: Workspace, hook: HookEntry) -> bool:
    """Whether the matcher seems to hit nothing. Such a one is kept, for the host to confirm it."""
    matcher, plugin = read_matcher(hook.matcher), workspace.target.plugin
    if hook.event == "UserPromptExpansion":
        return matcher.invalid or (bool(matcher.names) and set(matcher.names) <= set(plugin.skill_names))
    if hook.event not in MATCHES_TOOL or not matcher.is_understood or any(map(matcher.hits, TOOLS)):
        return False
    if any(f"mcp__{server}__" in hook.matcher for server in plugin.mcp_servers):
        return True
    if matcher.regex:  # it may be meant for an MCP tool, unless it sets out from the name of a built-in one
        return re.match(rf"[(?:^]*({'|'.join(TOOLS)})\b", hook.matcher, re.IGNORECASE) is not None
    return not any(re.fullmatch("mcp__.+__.+", name) for name in matcher.names)
