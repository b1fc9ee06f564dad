"""Tells our own files from edited ones where the lock cannot: after a merge, or when the lock is missing."""

import contextlib
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith.compile.agent_entries import agent_entries
from plugsmith.compile.entries import SKILL_SHELL_FILE, hook_entries
from plugsmith.compile.runtime_files import ATTRIBUTES
from plugsmith.host.other_agents import AGENTS
from plugsmith.host.plugin import MANIFEST
from plugsmith.jsontext import object_in
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.runtime.start.cache import MODULES
from plugsmith.runtime.start.cache import digest as runtime_digest
from plugsmith.signature import is_signed
from plugsmith.spec.base import is_inside_path
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import Change, Entry, read
from plugsmith.sync.history import made_by_merge
from plugsmith.sync.lock import Lock
from plugsmith.sync.merge import record


class Evidence:
    """The rules on disk are signed, and vouch for the runtime's files and the hook entries. Git knows the rest."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def added_to(self, lock: Lock) -> Lock:
        """The lock, with the files and entries that the rules on disk say we wrote."""
        paths = [RUNTIME + name for name in self._digests if is_inside_path(name)]
        if paths:
            paths += [COMPILED_RULES, f"{RUNTIME}.gitattributes"]
        shared = {path: list(entries) for path, entries in lock.shared.items()}
        for path, entry in self._entries():
            shared.setdefault(path, []).append(record(entry))
        managed = dict.fromkeys(paths, "") | lock.managed
        return lock.model_copy(update={"managed": managed, "shared": shared})

    def weigh(self, change: Change) -> Change:
        """The change, which is no conflict after all if what it replaces is provably not the user's work."""
        if change.conflict and change.before is not None and self._is_ours(change.path, change.before):
            return replace(change, conflict=False)
        return change

    def _is_ours(self, path: Path, content: bytes) -> bool:
        name = path.relative_to(self.root).as_posix().removeprefix(RUNTIME)
        if name == ".gitattributes" and content.replace(b"\r\n", b"\n") == ATTRIBUTES:
            return True
        if is_signed(object_in(content)) or self._digests.get(name) == runtime_digest(content):
            return True
        if name == MODULES and conflict_sides(self._rules_file):  # git has merged its sections without a conflict
            return True
        return made_by_merge(path, content)

    @cached_property
    def _rules_file(self) -> bytes:
        return read(self.root / COMPILED_RULES) or b""

    @cached_property
    def _digests(self) -> dict[str, Any]:
        digests = object_in(self._rules_file).get("files")
        return digests if isinstance(digests, dict) else {}

    def _entries(self) -> list[tuple[str, Entry]]:
        rules: Any = object_in(self._rules_file)
        if not is_signed(rules):
            return []
        entries = []
        with contextlib.suppress(LookupError, TypeError):  # another release has compiled them
            for path, events in hook_entries(rules).items():
                for event, groups in events.items():
                    entries += [(path, Entry(("hooks", event), group, listed=True)) for group in groups]
                if path == SKILL_SHELL_FILE:
                    entries.append((MANIFEST, Entry(("hooks",), f"./{path}", listed=True)))
            for agent in AGENTS.values():
                for event, groups in agent_entries(rules, agent).items():
                    entries += [(agent.hooks_file, Entry(("hooks", event), group, listed=True)) for group in groups]
        return entries
