"""What the author should hear about a guard or a sink that is new or has changed."""

from collections.abc import Iterator, Mapping
from typing import Any

from plugsmith.compile.scenarios import stops_an_example
from plugsmith.generate.project import Project
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.runtime.disk.globs import matches
from plugsmith.runtime.judge.conditions.tools import TOOLS
from plugsmith.runtime.patterns import fullmatch
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.spec.guards.preset import PresetGuard


def guard_remarks(project: Project) -> Iterator[str]:
    compiled = read_json(project.root / COMPILED_RULES).top
    earlier = {each["name"].text: each.value for each in compiled["guards"].items}
    had_guards_or_no_sink = bool(earlier) or not compiled["sinks"].items
    if project.rules["sinks"] and not project.rules["guards"] and had_guards_or_no_sink:
        yield "A `when: verdict` hook hears only of its own plugin's guards, and this plugin has none."
    if compiled["overrides"].items and OVERRIDE_COMMAND in project.skills:
        yield f"The skill {OVERRIDE_COMMAND} takes the name of the command that lifts a guard, so none can be lifted."
    for guard, rule in zip(project.wiring.guards, project.rules["guards"], strict=False):
        if earlier.get(guard.id) == rule:
            continue
        if any(each.target for each in guard.only + guard.unless) and not _meets_targets(rule):
            yield (
                f"The guard {guard.id} will apply whatever the target is, since only tools such as kubectl, aws, "
                "terraform and psql have one that can be determined."
            )
        if isinstance(guard, PresetGuard) or guard.runs_own_code:
            continue
        yield from (f"In the guard {guard.id}, {remark}" for remark in guard.remarks())
        if not stops_an_example(guard, rule, project.rules, project.scope):
            yield f"plugsmith could make up no call that the guard {guard.id} stops. Try one with plugin-explain."


def _meets_targets(rule: Mapping[str, Any]) -> bool:
    """Whether the guard is about any command whose target can be determined."""
    if rule["kind"] == "command":
        return any(matches(pattern["program"], program) for pattern in rule["patterns"] for program in TOOLS)
    if rule["kind"] in ("preset", "paths", "content"):
        return any(program in TOOLS for programs in rule.get("index", ()) for program in programs.split())
    return fullmatch(rule["tools"], "Bash")
