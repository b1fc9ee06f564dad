"""Words the notes that tell the author where a part may not do what they expect."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from plugsmith.compile.programs import PROJECT_DIR
from plugsmith.compile.rules import resolve_runs
from plugsmith.compile.scenarios import stops_an_example
from plugsmith.generate.project import Project
from plugsmith.generate.seeds import Seed
from plugsmith.host.source import Value, read_json
from plugsmith.layout import COMPILED_RULES
from plugsmith.runtime.disk.globs import matches
from plugsmith.runtime.judge.conditions.tools import TOOLS
from plugsmith.runtime.patterns import fullmatch
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.runtime.rules import GuardRule
from plugsmith.spec.delegation import hooks_on_user_only_skills
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.preset import PresetGuard
from plugsmith.spec.hook import Hook


def file_owner_notes(project: Project, seeds: list[Seed]) -> Iterator[str]:
    """Say so when a word of `run` gets an example script, or is first taken for the plugin's file."""
    for seed in seeds:
        is_created = not os.path.lexists(project.root / seed.path)
        if seed.is_script and is_created and not seed.template.startswith("action"):
            path = seed.path
            yield f"{path} starts as an example. For the project's file, write {PROJECT_DIR}{path}"
    runs = resolve_runs(project.own, project.has_file).values()
    inferred = {path for run in runs for path in run.inferred}
    for path in sorted(inferred - set(project.lock.own_files)):
        yield f"{path} in `run` is the plugin's file. For the project's, write {PROJECT_DIR}{path}"


def sink_notes(project: Project, seeds: list[Seed]) -> Iterator[str]:
    """Say so when no argument, option or secret gives a new `when: verdict` script its address."""
    for seed in seeds:
        hook = seed.part
        if not isinstance(hook, Hook) or not hook.is_sink or os.path.lexists(project.root / seed.path):
            continue
        if not hook.secrets and not any("://" in word or "${user_config." in word for word in hook.run):
            fix = "Add one to the end of its `run` in plugin.yaml."
            yield f"The hook {hook.name} has no address to send to. {fix}"


def wiring_notes(project: Project) -> Iterator[str]:
    """Comment on guards and hooks. What was so at the last sync is mostly not repeated."""
    last_rules = read_json(project.root / COMPILED_RULES).top
    if _has_no_verdicts_to_send(project, last_rules):
        yield "A `when: verdict` hook hears only of its own plugin's guards, and this plugin has none."
    if last_rules["overrides"].items and OVERRIDE_COMMAND in project.skills:
        yield f"The skill {OVERRIDE_COMMAND} takes the name of the command that lifts a guard, so none can be lifted."
    last_guards = {each["name"].text: each.value for each in last_rules["guards"].items}
    for guard, rule in zip(project.wiring.guards, project.rules["guards"], strict=False):
        if last_guards.get(guard.id) != rule:
            yield from _guard_notes(project, guard, rule)
    for problem in hooks_on_user_only_skills(project.wiring, project.name, project.known_parts):
        yield f"Note that {problem.what} {problem.fix}"


def _has_no_verdicts_to_send(project: Project, last_rules: Value) -> bool:
    """Say whether this command leaves a `when: verdict` hook without guards for the first time."""
    was_so = last_rules["sinks"].items and not last_rules["guards"].items
    return bool(project.rules["sinks"]) and not project.rules["guards"] and not was_so


def _guard_notes(project: Project, guard: Guard, rule: GuardRule) -> Iterator[str]:
    names_target = any(each.target for each in guard.only + guard.unless)
    if names_target and not _can_find_target(rule):
        yield (
            f"The guard {guard.id} will apply whatever the target is, since only tools such as "
            "kubectl, aws, terraform and psql have one that can be determined."
        )
    if isinstance(guard, PresetGuard) or guard.runs_own_code:
        return
    for remark in guard.remarks():
        yield f"In the guard {guard.id}, {remark}"
    if not stops_an_example(guard, rule, project.rules, project.scope):
        yield f"plugsmith could make up no call that the guard {guard.id} stops. Try one with plugin-explain."


def _can_find_target(rule: Mapping[str, Any]) -> bool:
    """Say whether the guard is about any program whose target, such as a cluster, we can find."""
    if rule["kind"] == "command":
        globs = [pattern["program"] for pattern in rule["patterns"]]
        return any(matches(glob, program) for glob in globs for program in TOOLS)
    if rule["kind"] in ("preset", "paths", "content"):
        programs = " ".join(rule.get("index", ())).split()
        return any(program in TOOLS for program in programs)
    return fullmatch(rule["tools"], "Bash")
