"""Making the repairs. They are planned in memory, round after round, because one can bring the next to light."""

import difflib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from plugsmith.check.rule import Finding, Repair
from plugsmith.errors import shown
from plugsmith.host.source import Reader, Source, read_source
from plugsmith.sync.files import Change

MAX_ROUNDS = 100


@dataclass
class RepairPlan:
    """`left` is what the check finds once the repairs in `made` are written. Files are known by their real paths."""

    texts: dict[Path, str] = field(default_factory=dict)
    originals: dict[Path, bytes] = field(default_factory=dict)  # as they were when the repairs were planned
    executable: set[Path] = field(default_factory=set)
    made: list[Finding] = field(default_factory=list)
    left: list[Finding] = field(default_factory=list)

    def read(self, path: Path) -> Source:
        text = self.texts.get(_real(path))
        return read_source(path) if text is None else Source(path, text)

    def diff(self) -> Iterator[str]:
        for path in sorted({*self.texts, *self.executable}):
            name = shown(path)
            yield f"diff --git a/{name} b/{name}\n"
            if path in self.executable:
                yield from ("old mode 100644\n", "new mode 100755\n")
            old, new = (_lines(each.text) for each in (read_source(path), self.read(path)))
            yield from difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")

    def changes(self) -> list[Change]:
        changes = []
        for path, before in sorted(self.originals.items()):
            after = self.texts[path].encode("utf-8", "surrogateescape") if path in self.texts else before
            chmod = path in self.executable
            changes.append(Change(path, before, after, executable=chmod, chmod=chmod))
        return changes


def plan_repairs(check: Callable[[Reader], list[Finding]], roots: Iterable[Path]) -> RepairPlan:
    """Only files that really lie below `roots` are changed, so a link cannot lead a repair elsewhere."""
    plan, real_roots = RepairPlan(), set(map(_real, roots))
    for _ in range(MAX_ROUNDS):
        plan.left = [each for each in check(plan.read) if not (_is_chmod(each) and _real(each.path) in plan.executable)]
        repairs = [(each, each.repair) for each in plan.left if each.repair]
        repairs = [pair for pair in repairs if real_roots.intersection(_real(pair[0].path).parents)]
        if not repairs:
            break
        _take(plan, repairs)
    return plan


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def _is_chmod(finding: Finding) -> bool:
    return bool(finding.repair and finding.repair.make_executable)


def _take(plan: RepairPlan, repairs: list[tuple[Finding, Repair]]) -> None:
    """From the end of each file to its start; a repair that touches another waits for the next round."""
    reached: dict[Path, int] = {}
    for finding, repair in sorted(repairs, key=lambda pair: -pair[1].start):
        path = _real(finding.path)
        if path not in plan.originals:
            plan.originals[path] = path.read_bytes()
        if repair.make_executable:
            plan.executable.add(path)
        elif path in reached and repair.end >= reached[path]:
            continue
        else:
            text = plan.read(path).text
            plan.texts[path] = text[: repair.start] + repair.text + text[repair.end :]
            reached[path] = repair.start
        plan.made.append(finding)


def _lines(text: str) -> list[str]:
    *ended, last = text.split("\n")
    return [f"{line}\n" for line in ended] + ([f"{last}\n\\ No newline at end of file\n"] if last else [])
