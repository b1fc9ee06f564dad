"""What the author should hear about a guard that is new or has changed."""

from collections.abc import Iterator

from plugsmith.compile.scenarios import stops_an_example
from plugsmith.generate.project import Project
from plugsmith.host.source import read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.spec.guards.preset import PresetGuard


def guard_remarks(project: Project) -> Iterator[str]:
    earlier = {each["name"].text: each.value for each in read_json(project.root / COMPILED_RULES).top["guards"].items}
    for guard, rule in zip(project.wiring.guards, project.rules["guards"], strict=False):
        if earlier.get(guard.id) == rule or isinstance(guard, PresetGuard) or guard.runs_own_code:
            continue
        yield from (f"In the guard {guard.id}, {remark}" for remark in guard.remarks())
        if not stops_an_example(guard, rule, project.rules, project.scope):
            yield f"plugsmith could make up no call that the guard {guard.id} stops. Try one with plugin-explain."
