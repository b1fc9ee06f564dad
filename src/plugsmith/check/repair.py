"""Plans what `--fix` changes. The check runs again on the repaired text, since one repair can uncover another."""

import difflib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plugsmith.check.rule import Finding
from plugsmith.errors import shown
from plugsmith.host.source import Reader, Source, read_source
from plugsmith.sync.files import PlannedChange

MAX_ROUNDS = 100


@dataclass
class RepairPlan:
    """The repairs so far, in memory. Files are known by their real paths."""

    texts: dict[Path, str] = field(default_factory=dict)  # as repaired
    originals: dict[Path, bytes] = field(default_factory=dict)  # as they were when the repairs were planned
    executable: set[Path] = field(default_factory=set)
    made: list[Finding] = field(default_factory=list)  # the findings that are repaired
    left: list[Finding] = field(default_factory=list)  # what the check finds afterwards

    def read(self, path: Path) -> Source:
        text = self.texts.get(_real_path(path))
        if text is None:
            return read_source(path)
        return Source(path, text)

    def diff(self) -> Iterator[str]:
        for path in sorted({*self.texts, *self.executable}):
            name = shown(path)
            yield f"diff --git a/{name} b/{name}\n"
            if path in self.executable:
                yield from ("old mode 100644\n", "new mode 100755\n")
            old = _diff_lines(read_source(path).text)
            new = _diff_lines(self.read(path).text)
            yield from difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")

    def changes(self) -> list[PlannedChange]:
        changes = []
        for path, before in sorted(self.originals.items()):
            after = before
            if path in self.texts:
                after = self.texts[path].encode("utf-8", "surrogateescape")
            chmod = path in self.executable
            changes.append(PlannedChange(path, before, after, executable=chmod, chmod=chmod))
        return changes


def plan_repairs(check: Callable[[Reader], list[Finding]], roots: Iterable[Path]) -> RepairPlan:
    """Only files that really lie below `roots` are changed, so a link cannot lead a repair elsewhere."""
    plan = RepairPlan()
    real_roots = {_real_path(root) for root in roots}
    for _ in range(MAX_ROUNDS):
        plan.left = [each for each in check(plan.read) if not _is_made_executable(plan, each)]
        repairable = [each for each in plan.left if each.repair and _is_below(each.path, real_roots)]
        if not repairable:
            break
        _add_repairs(plan, repairable)
    return plan


def _real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def _is_below(path: Path, real_roots: set[Path]) -> bool:
    return not real_roots.isdisjoint(_real_path(path).parents)


def _is_made_executable(plan: RepairPlan, finding: Finding) -> bool:
    """The check reads a file's mode from the disk, so it does not see that the plan has changed it."""
    if not finding.repair or not finding.repair.make_executable:
        return False
    return _real_path(finding.path) in plan.executable


def _add_repairs(plan: RepairPlan, findings: list[Finding]) -> None:
    """Work from the end of each file, so that offsets stay valid. A repair that overlaps another waits a round."""
    changed_from: dict[Path, int] = {}
    repairs = [(each, each.repair) for each in findings if each.repair]
    for finding, repair in sorted(repairs, key=lambda pair: -pair[1].start):
        path = _real_path(finding.path)
        if path not in plan.originals:
            plan.originals[path] = path.read_bytes()
        if repair.make_executable:
            plan.executable.add(path)
        elif path in changed_from and repair.end >= changed_from[path]:
            continue
        else:
            text = plan.read(path).text
            plan.texts[path] = text[: repair.start] + repair.text + text[repair.end :]
            changed_from[path] = repair.start
        plan.made.append(finding)


def _diff_lines(text: str) -> list[str]:
    *ended, last = text.split("\n")
    lines = [f"{line}\n" for line in ended]
    if last:
        lines.append(f"{last}\n\\ No newline at end of file\n")
    return lines
