"""Finds and counts what an installed plugin has logged, for plugin-log.

The log has a line of JSON for each use of a skill, each verdict of a guard, and each run of an
action or of a sink, which is a hook that passes verdicts on.
"""

import codecs
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict

from plugsmith.host.dependencies import local_dependencies, read_dependency
from plugsmith.host.installed import loaded_folder, plugins_folder, recorded_copies
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.runtime.disk.places import Places
from plugsmith.runtime.judge.skills import Skills, fits
from plugsmith.runtime.judge.verdict import ACTIONS
from plugsmith.runtime.run.log import LOG, OLDER_LOG
from plugsmith.runtime.run.verdicts import LIFTED

PATHS = ("slash", "model")  # a skill is typed as a slash command, or chosen by the model
VERDICTS = (*ACTIONS, LIFTED)
RESULTS = ("done", "failed", "timeout", "not-started")


def data_root() -> Path:
    """Return the folder in which Claude Code keeps a data folder for each plugin."""
    return plugins_folder() / "data"


def installed_folders() -> dict[str, Path]:
    """Map each installed plugin's name to one copy of its files."""
    folders = {}
    for plugin_id, copies in recorded_copies().items():
        name = plugin_id.partition("@")[0]
        for copy in copies:
            folders[name] = loaded_folder(plugin_id, copy)
    return folders


def dependencies_of(plugin: Plugin) -> list[Plugin]:
    """Find the plugins that this one depends on, because they may log its skills for it."""
    in_source = local_dependencies(plugin.root)
    if in_source:
        return in_source
    folders = installed_folders()
    names = [read_dependency(each).name for each in plugin.manifest["dependencies"].items]
    return [Plugin(folders[name]) for name in names if name in folders]


def watched_skills(plugin: Plugin) -> list[str]:
    """List the plugin's skills whose use is logged. Only those can be called unused."""
    patterns = []
    for each in (plugin, *dependencies_of(plugin)):
        rules = read_json(each.root / COMPILED_RULES).top
        for detector in rules["detectors"].each:
            patterns += [pattern.text for pattern in detector["skills"].each]
    skills = Skills(plugin.name, [], Places(str(plugin.root), {}))
    watched = []
    for name in plugin.skill_names:
        full_name = f"{plugin.name}:{name}"
        if any(fits(pattern, skills.names(full_name)) for pattern in patterns):
            watched.append(full_name)
    return watched


def logs_in(folder: Path) -> list[Path]:
    return [path for path in (folder / OLDER_LOG, folder / LOG) if path.is_file()]


def find_logs(plugin: str) -> list[Path]:
    """Find the logs that may be this plugin's.

    A plugin has a data folder for each marketplace that it came from, and one for `--plugin-dir`.
    """
    folders = [each for each in data_root().glob("*") if each.name.startswith(f"{plugin}-")]
    if os.environ.get("CLAUDE_PLUGIN_DATA"):  # plugin-log is run by a hook
        folders.append(Path(os.environ["CLAUDE_PLUGIN_DATA"]))
    logs = []
    for folder in sorted({folder.resolve() for folder in folders}):
        logs += logs_in(folder)
    return logs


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
        for line in _read_lines(log):
            try:
                time, entry = _parse_line(line)
            except (ValueError, TypeError, RecursionError):
                self.unreadable += 1
                continue
            # `find_logs` cannot tell the folder of acme-tools from a folder of acme.
            if entry.get("plugin", self.plugin) not in (self.plugin, *self.dependencies):
                continue
            if log not in self.logs:
                self.logs.append(log)
            if self.since is None or time >= self.since:
                self._count(entry)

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

    def report(self, watched: Iterable[str]) -> "UsageReport":
        skills = _rank(self.skills, PATHS)
        rules = _rank(self.rules, VERDICTS)
        actions = _rank(self.actions, RESULTS)
        sinks = _rank(self.sinks, RESULTS)
        overrides = self.overrides.most_common()
        return {
            "plugin": self.plugin,
            "since": self.since.isoformat(timespec="seconds") if self.since else None,
            "logs": [str(log) for log in self.logs],
            "skills": [{"skill": skill, **counts} for skill, counts in skills],
            "unused": sorted(skill for skill in watched if skill not in self.skills),
            "verdicts": [{"guard": guard, "rule": rule, **counts} for (guard, rule), counts in rules],
            "actions": [{"action": action, **counts} for action, counts in actions],
            "sinks": [{"hook": hook, **counts} for hook, counts in sinks],
            "overrides": [{"guard": guard, "total": total} for guard, total in overrides],
            "failures": self.failures,
            "unreadable": self.unreadable,
        }


Row = dict[str, Any]  # a name, a count for each column, and "total"


class UsageReport(TypedDict):
    """What `plugin-log --json` prints. In each table the most frequent row comes first."""

    plugin: str
    since: str | None
    logs: list[str]
    skills: list[Row]
    unused: list[str]
    verdicts: list[Row]
    actions: list[Row]
    sinks: list[Row]
    overrides: list[Row]
    failures: int
    unreadable: int


def _read_lines(log: Path) -> Iterator[str]:
    """Yield the lines that are not blank, also of a copy that PowerShell's `>` has made in UTF-16."""
    with log.open("rb") as start:
        is_utf16 = start.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with log.open(encoding="utf-16" if is_utf16 else "utf-8", errors="replace") as file:
        for line in file:
            # Joined logs have a byte order mark inside, and a power cut may leave zero bytes.
            line = line.strip("\ufeff\0 \t\n")
            if line:
                yield line


def _parse_line(line: str) -> tuple[datetime, dict[str, Any]]:
    entry = json.loads(line)
    if not isinstance(entry, dict):
        raise TypeError("a line of the log must be an object")
    time = datetime.min
    if "time" in entry:
        time = datetime.fromisoformat(entry["time"])
    return time.replace(tzinfo=time.tzinfo or UTC), entry


def _rank(counters: dict[Any, Counter[str]], columns: tuple[str, ...]) -> list[tuple[Any, Row]]:
    rows = []
    for key in sorted(counters, key=lambda key: (-counters[key].total(), key)):
        counts = {column: counters[key][column] for column in columns}
        rows.append((key, counts | {"total": counters[key].total()}))
    return rows
