"""Tells our own files from edited ones where the lock cannot: after a merge, or when it is missing.

The rules.json on the disk holds a hash of itself and one of each file of the runtime, and the hook
entries can be compiled from it again. For the rest, git may know that a file is a merge of ours.
"""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from plugsmith.compile.agent_entries import agent_entries
from plugsmith.compile.entries import SKILL_SHELL_FILE, hook_entries
from plugsmith.compile.runtime_files import ATTRIBUTES
from plugsmith.generate.hook_copies import matcher_groups
from plugsmith.host.other_agents import AGENTS
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST
from plugsmith.jsontext import object_in
from plugsmith.layout import COMPILED_RULES, RUNTIME
from plugsmith.masking_mod import MOD_ENTRY, masks_tool_output
from plugsmith.runtime.start.cache import MODULES
from plugsmith.runtime.start.cache import digest as runtime_digest
from plugsmith.signature import is_signed
from plugsmith.spec.base import is_inside_path
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import Entry, PlannedChange, hook_entry, read
from plugsmith.sync.history import made_by_merge
from plugsmith.sync.lock import Lock
from plugsmith.sync.merge import record

# An earlier release may not have written these lists.
_LATER_LISTS: dict[str, Any] = {"masks": [], "sinks": [], "overrides": []}


class Evidence:
    def __init__(self, root: Path) -> None:
        self.root = root

    def complete_lock(self, lock: Lock) -> Lock:
        """Add to the lock the files and entries that the rules on the disk say we wrote."""
        paths = [RUNTIME + name for name in self._digests if is_inside_path(name)]
        if paths:
            paths += [COMPILED_RULES, f"{RUNTIME}.gitattributes"]
        managed = dict.fromkeys(paths, "") | lock.managed
        shared = {path: list(recorded) for path, recorded in lock.shared.items()}
        for path, entry in self._recompiled_entries():
            shared.setdefault(path, []).append(record(entry))
        return lock.model_copy(update={"managed": managed, "shared": shared})

    def clear_false_conflict(self, change: PlannedChange) -> PlannedChange:
        """A change is no conflict after all if what it replaces is provably not the user's work."""
        if not change.conflict or change.before is None:
            return change
        return replace(change, conflict=not self._is_ours(change.path, change.before))

    def _is_ours(self, path: Path, content: bytes) -> bool:
        name = path.relative_to(self.root).as_posix().removeprefix(RUNTIME)
        if name == ".gitattributes" and content.replace(b"\r\n", b"\n") == ATTRIBUTES:
            return True
        if is_signed(object_in(content)) or self._digests.get(name) == runtime_digest(content):
            return True
        # Two runtimes can merge without a conflict, but the rules that hold their digests cannot.
        if name == MODULES and conflict_sides(self._rules_file):
            return True
        return made_by_merge(path, content)

    @cached_property
    def _rules_file(self) -> bytes:
        return read(self.root / COMPILED_RULES) or b""

    @cached_property
    def _rules(self) -> Any:
        return object_in(self._rules_file)

    @property
    def _digests(self) -> dict[str, Any]:
        digests = self._rules.get("files")
        return digests if isinstance(digests, dict) else {}

    def _recompiled_entries(self) -> list[tuple[str, Entry]]:
        """Return `(file, entry)` for each entry that this release makes of the rules on the disk."""
        if not is_signed(self._rules):
            return []
        rules = _LATER_LISTS | self._rules
        try:
            by_file = hook_entries(rules)
            by_file |= {agent.hooks_file: agent_entries(rules, agent) for agent in AGENTS.values()}
        except (LookupError, TypeError):  # Another release gave them another shape.
            return []
        entries = []
        for path, events in by_file.items():
            entries += [(path, hook_entry(event, group)) for event, group in matcher_groups(events)]
        if masks_tool_output(rules):
            entries.append((HOOKS_FILE, Entry(("modules",), MOD_ENTRY, listed=True)))
        if SKILL_SHELL_FILE in by_file:
            entries.append((MANIFEST, Entry(("hooks",), f"./{SKILL_SHELL_FILE}", listed=True)))
        return entries
