"""What an installed plugin's log says: skill uses by path, verdicts by rule, and actions by result."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.installed import loaded_folder, plugins_folder, recorded_copies
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import read_json, read_source
from plugsmith.layout import COMPILED_RULES
from plugsmith.runtime.disk.places import Places
from plugsmith.runtime.judge.skills import Skills, fits
from plugsmith.runtime.judge.verdict import ACTIONS
from plugsmith.runtime.run.log import LOG, OLDER_LOG
from plugsmith.runtime.run.verdicts import LIFTED

PATHS = ("slash", "model")
VERDICTS = (*ACTIONS, LIFTED)
RESULTS = ("done", "failed", "timeout", "not-started")


def data_root() -> Path:
    """Where the host keeps a folder for each installed plugin."""
    return plugins_folder() / "data"


def installed() -> dict[str, Path]:
    """A copy of each installed plugin, by name."""
    recorded = recorded_copies().items()
    return {key.partition("@")[0]: loaded_folder(key, copy) for key, copies in recorded for copy in copies}


def dependencies_of(plugin: Plugin) -> list[Plugin]:
    """They log for it, as a marketplace's carrier does. Those in the source come before installed copies."""
    copies = installed()
    names = [each.text for each in plugin.manifest["dependencies"].items]
    return local_dependencies(plugin.root) or [Plugin(copies[name]) for name in names if name in copies]


def watched_skills(plugin: Plugin) -> list[str]:
    """Only a skill that a detector watches can be called unused."""
    patterns = []
    for each in (plugin, *dependencies_of(plugin)):
        detectors = read_json(each.root / COMPILED_RULES, read_source).top["detectors"].each
        patterns += [pattern.text for detector in detectors for pattern in detector["skills"].each]
    skills = Skills(plugin.name, [], Places(str(plugin.root), {}))
    full_names = [f"{plugin.name}:{name}" for name in plugin.skill_names]
    return [name for name in full_names if any(fits(pattern, skills.names(name)) for pattern in patterns)]


def logs_in(folder: Path) -> list[Path]:
    return [path for path in (folder / OLDER_LOG, folder / LOG) if path.is_file()]


def find_logs(plugin: str) -> list[Path]:
    """A plugin has a folder for each marketplace that it came from, and one for `--plugin-dir`."""
    folders = {folder for folder in data_root().glob("*") if folder.name.startswith(f"{plugin}-")}
    if in_hook := os.environ.get("CLAUDE_PLUGIN_DATA"):
        folders.add(Path(in_hook))
    return [log for folder in sorted({folder.resolve() for folder in folders}) for log in logs_in(folder)]


def _counters() -> defaultdict[Any, Counter[str]]:
    return defaultdict(Counter)


@dataclass
class Usage:
    plugin: str
    since: datetime | None = None
    dependencies: tuple[str, ...] = ()  # their lines count too
    logs: list[Path] = field(default_factory=list)  # those that hold lines of this plugin
    skills: defaultdict[str, Counter[str]] = field(default_factory=_counters)
    rules: defaultdict[tuple[str, str], Counter[str]] = field(default_factory=_counters)  # by guard and rule
    actions: defaultdict[str, Counter[str]] = field(default_factory=_counters)
    sinks: defaultdict[str, Counter[str]] = field(default_factory=_counters)
    overrides: Counter[str] = field(default_factory=Counter)  # by guard
    failures: int = 0  # calls that were blocked because the guards could not judge them
    unreadable: int = 0  # lines

    def read(self, log: Path) -> None:
        for time, entry in self._entries(log):
            # The folder of acme-tools begins like those of acme.
            if entry.get("plugin", self.plugin) in (self.plugin, *self.dependencies):
                self.logs += [] if log in self.logs else [log]
                if not self.since or time >= self.since:
                    self._count(entry)

    def _entries(self, log: Path) -> Iterator[tuple[datetime, dict[str, Any]]]:
        with log.open("rb") as lines:
            for line in filter(bytes.strip, lines):
                try:
                    entry = json.loads(line)
                    time = datetime.fromisoformat(entry["time"]) if "time" in entry else datetime.min
                    yield time if time.tzinfo else time.replace(tzinfo=UTC), {**entry}
                except (ValueError, TypeError, RecursionError):
                    self.unreadable += 1

    def _count(self, entry: dict[str, Any]) -> None:
        match entry:
            case {"skill": str(skill), "via": via} if via in PATHS:
                self.skills[skill][via] += 1
            case {"guard": str(guard), "verdict": verdict} if verdict in VERDICTS:
                self.rules[guard, str(entry.get("rule", guard))][verdict] += 1
            case {"action": str(action), "result": result} if result in RESULTS:
                self.actions[action][result] += 1
            case {"event": "sink", "hook": str(hook), "result": result} if result in RESULTS:
                self.sinks[hook][result] += 1
            case {"event": "override", "guard": str(guard)}:
                self.overrides[guard] += 1
            case {"event": "failure"}:
                self.failures += 1
            case _:
                self.unreadable += 1

    def report(self, watched: Iterable[str]) -> dict[str, Any]:
        """Plain data, with the most frequent first."""

        def rows(counters: dict[Any, Counter[str]], columns: tuple[str, ...]) -> list[tuple[Any, dict[str, int]]]:
            ranked = sorted(counters.items(), key=lambda item: (-item[1].total(), item[0]))
            return [
                (key, {each: counts[each] for each in columns} | {"total": counts.total()}) for key, counts in ranked
            ]

        return {
            "plugin": self.plugin,
            "since": self.since and self.since.isoformat(timespec="seconds"),
            "logs": [str(log) for log in self.logs],
            "skills": [{"skill": skill, **counts} for skill, counts in rows(self.skills, PATHS)],
            "unused": sorted(skill for skill in watched if skill not in self.skills),
            "verdicts": [{"guard": key[0], "rule": key[1], **counts} for key, counts in rows(self.rules, VERDICTS)],
            "actions": [{"action": action, **counts} for action, counts in rows(self.actions, RESULTS)],
            "sinks": [{"hook": hook, **counts} for hook, counts in rows(self.sinks, RESULTS)],
            "overrides": [{"guard": guard, "total": total} for guard, total in self.overrides.most_common()],
            "failures": self.failures,
            "unreadable": self.unreadable,
        }
