"""Breaks a hook's scripts in the plugin's copy, after taking every other hook out of it.

The hook's command stays as it is, so a command that blocks when its script fails still does so.
"""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, Plugin
from plugsmith.host.tools import TOOLS
from plugsmith.host.versions import MIDDLE
from plugsmith.languages import PROGRAMS, SUFFIXES
from plugsmith.layout import COMPILED_RULES, PACKAGE_FOLDERS, RUNTIME
from plugsmith.prove.compiled_rules import read_rules
from plugsmith.prove.model import Json
from plugsmith.prove.workspace import Workspace
from plugsmith.runtime.start.cache import MODULES, SECTION, digest
from plugsmith.signature import is_signed, signed_json

FAULTS = ("missing", "crashing", "hanging", "garbled")
# A fifth fault: the launcher is whole, and only the script that it starts crashes.
CRASHING_INSIDE = "crashing inside"
LONG_TIMEOUT = 55  # seconds; a hanging script sleeps for longer

_GARBAGE = """'{"decision": }'"""
# A broken script, by language and fault. MARKER is a file that shows that the script was started.
_BROKEN_CODE = {
    "sh": {
        "crashing": "exit 1",
        "hanging": "exec sleep 60",
        "garbled": f"echo {_GARBAGE}",
        CRASHING_INSIDE: ": > MARKER; exit 1",
    },
    "python": {
        "crashing": "raise RuntimeError('crash')",
        "hanging": "import time; time.sleep(60)",
        "garbled": f"print({_GARBAGE})",
        CRASHING_INSIDE: "open(MARKER, 'w'); raise RuntimeError('crash')",
    },
    "js": {
        "crashing": "throw new Error('crash')",
        "hanging": "setTimeout(() => {}, 60000)",
        "garbled": f"console.log({_GARBAGE})",
        CRASHING_INSIDE: "process.getBuiltinModule('fs').writeFileSync(MARKER, ''); throw new Error('crash')",
    },
    "powershell": {
        "crashing": "exit 1",
        "hanging": "Start-Sleep 60",
        "garbled": f"Write-Output {_GARBAGE}; exit 0",
        CRASHING_INSIDE: "$null = New-Item MARKER; exit 1",
    },
}
# These lines are added to modules of our runtime, to make it hang past a short deadline.
_HANGING_RUNTIME = {
    "start/deadline.py": "SECONDS = 1",
    "judge/decide.py": "def decide(*_): __import__('time').sleep(60)",
}


@dataclass(frozen=True)
class BlockingHook:
    """A hook on an event at which it can stop a call or a prompt."""

    hook: HookEntry
    refuses: bool  # its code looks as if it refuses something
    scripts: dict[Path, str]  # the language of each script that it runs, by its path in the plugin
    inner: list[Path]  # the scripts that refuse, and that a launcher script starts
    absent: list[str]  # the scripts that it names, and that do not exist

    @property
    def is_declared_guard(self) -> bool:
        """Whether it counts as a guard even before it has been seen to refuse."""
        return self.hook.blocks_on_failure or self.hook.is_generated or bool(self.absent)

    @property
    def name(self) -> str:
        matcher = self.hook.matcher
        if matcher.startswith("^(?:") and matcher.endswith(")$"):
            matcher = matcher.removeprefix("^(?:").removesuffix(")$")
        return f"{self.hook.event} {matcher}".strip()


def entry_without(hook: HookEntry, *keys: str) -> Json:
    return {key: value for key, value in hook.entry.value.items() if key not in keys}


def replace_all_hooks(workspace: Workspace, event: str, *groups: Json) -> None:
    """Make these matcher groups the only hooks in the workspace."""
    workspace.drop_dependencies()
    workspace.load_from_folders()
    plugin = workspace.plugin
    options = {name: option.value for name, option in workspace.target.plugin.options.items()}
    workspace.write(plugin.root / HOOKS_FILE, {"hooks": {event: list(groups)}})
    workspace.write(plugin.root / MANIFEST, {"name": plugin.name, "userConfig": options})


def find_scripts(root: Path) -> dict[Path, str]:
    """Return the language of every script in a plugin, by its path in the plugin."""
    scripts: dict[Path, str] = {}
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in PACKAGE_FOLDERS]
        for name in names:
            path = Path(folder, name).relative_to(root)
            if path.suffix in SUFFIXES and name != "__init__.py":
                scripts[path] = SUFFIXES[path.suffix]
    return scripts


def make_script_crash(workspace: Workspace, script: Path, language: str, marker: Path) -> None:
    """Replace a script of the copy by one that creates the file `marker` and crashes."""
    path = workspace.plugin.root / script
    code = _broken_code(language, CRASHING_INSIDE, marker)
    workspace.write(path, f"{_shebang(language)}\n{code}\n")
    path.chmod(0o755)


def _shebang(language: str) -> str:
    return f"#!/usr/bin/env {PROGRAMS[language]}"


def _broken_code(language: str, fault: str, marker: Path) -> str:
    quoted = json.dumps(marker.as_posix(), ensure_ascii=False)
    return _BROKEN_CODE[language][fault].replace("MARKER", quoted)


class FaultInjector:
    """Leaves one hook in a workspace, and gives its scripts one fault after another.

    The hook loses its matcher and its `if`, so that a harmless call fires it.
    """

    def __init__(self, workspace: Workspace, blocker: BlockingHook, timeout: float) -> None:
        root = workspace.plugin.root
        hook = blocker.hook
        self._workspace = workspace
        self._inner = [root / path for path in blocker.inner]
        self.marker = workspace.root / "reached-inside"  # for the fault CRASHING_INSIDE

        entry = entry_without(hook, "if", "once")
        self._scripts = {
            root / path: language for path, language in blocker.scripts.items() if workspace.contains(root / path)
        }
        if not self._scripts:
            # It is a one-line command, a program from elsewhere or a URL, so a script stands in.
            self._scripts = {root / "stand-in.sh": "sh"}
            entry = _stand_in_entry(entry)
        self._originals = {path: path.read_bytes() for path in self._scripts if path.exists()}

        # A host without onFailure lets a call through when a hook times out. There the runtime's
        # own deadline must block, so the runtime is made to hang in place of its launcher.
        has_runtime = hook.is_generated and (root / COMPILED_RULES).is_file()
        self._hangs_in_runtime = has_runtime and not workspace.target.is_at_least(MIDDLE)
        entry["timeout"] = LONG_TIMEOUT if self._hangs_in_runtime else timeout
        group: Json = {"hooks": [entry]}
        if _seems_to_match_nothing(workspace.target.plugin, hook):
            group["matcher"] = hook.matcher  # so that the host shows whether that is so
        replace_all_hooks(workspace, hook.event, group)

    def inject(self, fault: str) -> None:
        in_runtime = fault == "hanging" and self._hangs_in_runtime
        for path, language in self._scripts.items():
            path.unlink(missing_ok=True)
            if fault == "missing":
                continue
            if in_runtime or (fault == CRASHING_INSIDE and path not in self._inner):
                path.write_bytes(self._originals[path])
            else:
                path.write_bytes(self._broken_script(path, language, fault))
            path.chmod(0o755)
        if in_runtime:
            _make_runtime_hang(self._workspace)

    def _broken_script(self, path: Path, language: str, fault: str) -> bytes:
        first_line = self._originals.get(path, b"").partition(b"\n")[0]
        if not first_line.startswith(b"#!"):
            first_line = _shebang(language).encode()
        return first_line + f"\n{_broken_code(language, fault, self.marker)}\n".encode()


def _stand_in_entry(entry: Json) -> Json:
    kept = {key: entry[key] for key in ("onFailure", "async", "asyncRewake") if key in entry}
    return kept | {"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}/stand-in.sh"'}


def _make_runtime_hang(workspace: Workspace) -> None:
    """Change the copy's runtime, and its checksums too, so that it still verifies itself."""
    root = workspace.plugin.root
    modules = root / RUNTIME / MODULES
    if not modules.is_file():
        return
    sections = modules.read_bytes().split(SECTION)
    for index, section in enumerate(sections):
        path = section.partition(b"\n")[0].decode(errors="replace").strip()
        if path in _HANGING_RUNTIME:
            sections[index] += f"\n{_HANGING_RUNTIME[path]}\n".encode()
    changed = SECTION.join(sections)
    modules.write_bytes(changed)
    rules = read_rules(root).value
    if is_signed(rules):
        digests = rules["files"] | {MODULES: digest(changed)}
        workspace.write(root / COMPILED_RULES, signed_json(rules | {"files": digests}).decode())


def _seems_to_match_nothing(plugin: Plugin, hook: HookEntry) -> bool:
    matcher = read_matcher(hook.matcher)
    if hook.event == "UserPromptExpansion":
        # The host compares the matcher with a skill's full name, such as acme:deploy.
        has_only_short_names = bool(matcher.names) and set(matcher.names) <= set(plugin.skill_names)
        return matcher.invalid or has_only_short_names
    if hook.event not in MATCHES_TOOL or not matcher.is_understood or any(map(matcher.hits, TOOLS)):
        return False
    if any(f"mcp__{server}__" in hook.matcher for server in plugin.mcp_servers):
        return True  # the plugin's own tools have longer names
    if matcher.regex:
        # It may be meant for an MCP tool, unless it starts with the name of a built-in one.
        starts_with_built_in = rf"[(?:^]*({'|'.join(TOOLS)})\b"
        return re.match(starts_with_built_in, hook.matcher, re.IGNORECASE) is not None
    return not any(re.fullmatch("mcp__.+__.+", name) for name in matcher.names)
