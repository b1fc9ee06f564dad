"""The wiring compiled into rules. Every rule gets its kind, its events and its tools, so the runtime infers nothing."""

from collections.abc import Collection
from typing import Any, cast

from plugsmith.compile.events import events_before
from plugsmith.compile.helpers import compile_helpers, compile_sink
from plugsmith.compile.programs import HasFile, ResolvedRun, resolve_run
from plugsmith.runtime.hosts.tools import SCHEDULE
from plugsmith.runtime.judge.skills import fits
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.runtime.rules import ActionRule, CompiledRule, DetectorRule, GuardRule, HelperRule, Rules
from plugsmith.spec.base import Problem
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.preset import CREDENTIALS_GUARD, PresetGuard
from plugsmith.spec.guards.run import RunGuard
from plugsmith.spec.hook import Hook
from plugsmith.spec.lsp import LanguageServer
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.wiring import Action, Detector, Option, Server, Wiring

DETECTOR_SECONDS = 10
_REQUEST_TOOLS = "Bash|PowerShell"
_RUNNING_PARTS = ("guards", "actions", "hooks", "detectors", "mcp", "lsp")

Runner = Action | Hook | Detector | Server | LanguageServer | RunGuard


def compile_rules(
    plugin: str,
    wiring: Wiring,
    skills: Collection[str] = (),
    has_file: HasFile = lambda path: False,
    required: Collection[str] = (),
) -> Rules:
    """`skills` are the plugin's, `has_file` says which files it has, and a policy requires the guards in `required`."""
    scope = wiring.scope(plugin, skills)
    guards = [*wiring.guards, CREDENTIALS_GUARD] if wiring.secrets else wiring.guards
    guard_rules = [_guard(guard, scope, has_file) for guard in guards]
    if OVERRIDE_COMMAND not in skills:  # a skill of that name keeps it
        for guard, rule in zip(wiring.guards, guard_rules, strict=False):
            if _can_be_lifted(guard, required):
                rule["override"] = True
    hooks = [(hook, resolve_part_run(hook, has_file)) for hook in wiring.hooks]
    helpers = compile_helpers([(hook, run) for hook, run in hooks if not hook.is_sink], scope)
    if wiring.actions:
        helpers.append(_approval_helper())
    return {
        "plugin": plugin,
        "guards": guard_rules,
        "masks": [_mask(each, scope) for each in guards if isinstance(each, PresetGuard) and each.masks_output],
        "helpers": helpers,
        "sinks": [compile_sink(hook, run) for hook, run in hooks if hook.is_sink],
        "overrides": _overrides() if any("override" in rule for rule in guard_rules) else [],
        "detectors": [_detector(each, resolve_part_run(each, has_file), scope) for each in wiring.detectors],
        "actions": [_action(each, resolve_part_run(each, has_file)) for each in wiring.actions],
        "options": {option.name: _exported_default(option) for option in wiring.options if not option.secret},
        "secrets": wiring.secrets,
        "skills": _guarded_by_full_name(guards, scope),
    }


def resolve_part_run(part: Runner, has_file: HasFile) -> ResolvedRun:
    gets_secrets = isinstance(part, Action | Hook | Server) and bool(part.secrets)
    return resolve_run(part.run, has_file, gets_secrets=gets_secrets)


def resolve_runs(wiring: object, has_file: HasFile) -> dict[tuple[str, int], ResolvedRun]:
    """The `run` of each part, by its place in a wiring or a policy. A `Problem` gets that place too."""
    runs = {}
    for key in _RUNNING_PARTS:
        for index, part in enumerate(getattr(wiring, key, ())):
            if not isinstance(part, Runner):
                continue
            try:
                runs[key, index] = resolve_part_run(part, has_file)
            except Problem as problem:
                raise Problem(problem.what, problem.fix, key, index, *problem.at) from None
    return runs


def _guard(guard: Guard, scope: PluginScope, has_file: HasFile) -> GuardRule:
    tools = guard.tools_watched(scope)
    file = guard.own_file()
    rule: dict[str, Any] = {
        "name": guard.id,
        "kind": guard.subject,
        "events": events_before(tools, skill_commands=True, attachments=guard.judges_attachments),
        "tools": tools,
        "action": guard.action,
        "message": guard.message or "",
        "reads_shell": guard.reads_shell,
        **guard.rule_keys(scope),
        **_conditions(guard),
    }
    if file:
        rule["own_files"] = [file]
    if isinstance(guard, RunGuard):
        run = resolve_part_run(guard, has_file)
        rule |= {"run": run.words, "own_files": run.files}
    if skills := scope.own_skills(guard.guarded_skills()[0]):
        rule["own_skills"] = skills
    return cast(GuardRule, rule)


def _can_be_lifted(guard: Guard, required: Collection[str]) -> bool:
    if guard.action == "log":  # it never stands in the way
        return False
    return guard.id not in required if guard.override is None else guard.override


def _overrides() -> list[CompiledRule]:
    """These need not be guards: a runtime that cannot start lifts nothing."""
    return [
        {"name": OVERRIDE_COMMAND, "kind": "override", "events": ["UserPromptExpansion"], "tools": "Skill"},
        {"name": OVERRIDE_COMMAND, "kind": "override", "events": ["PreToolUse"], "tools": "|".join(SCHEDULE)},
    ]


def _mask(guard: PresetGuard, scope: PluginScope) -> CompiledRule:
    """The guard's second line, after every tool."""
    rule = {"name": guard.id, "kind": "mask", "events": ["PostToolUse"], "tools": "", **guard.rule_keys(scope)}
    return cast(CompiledRule, rule | _conditions(guard))


def _conditions(guard: Guard) -> dict[str, Any]:
    if not guard.is_conditional:
        return {}
    return {
        "conditions": {"only": [each.globs for each in guard.only], "unless": [each.globs for each in guard.unless]}
    }


def _detector(detector: Detector, run: ResolvedRun, scope: PluginScope) -> DetectorRule:
    return {
        "name": detector.name,
        "kind": "detector",
        "events": events_before("Skill"),
        "tools": "Skill",
        "skills": detector.skills,
        "run": run.words,
        "timeout": DETECTOR_SECONDS,
        "own_files": run.files,
        "own_skills": scope.own_skills(detector.skills),
    }


def _action(action: Action, run: ResolvedRun) -> ActionRule:
    return {
        "name": action.name,
        "kind": "action",
        "events": ["PostToolUse"],
        "tools": _REQUEST_TOOLS,
        "run": run.words,
        "secrets": action.secrets,
        "timeout": action.timeout,
        "own_files": run.files,
    }


def _approval_helper() -> HelperRule:
    """It need not be a guard, which would block every shell call when broken: the action checks for itself."""
    return {
        "name": "action-approval",
        "kind": "approval",
        "events": ["PreToolUse", "PermissionRequest"],
        "tools": _REQUEST_TOOLS,
        "process": 0,
    }


def _exported_default(option: Option) -> str | None:
    """The default, spelt as the host spells a value that is set."""
    value = option.typed_default
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)


def _guarded_by_full_name(guards: list[Guard], scope: PluginScope) -> list[str]:
    """The runtime finds skills/ by itself. Only a guard on `plugin:skill` must also know those that lie elsewhere."""
    patterns = [each for guard in guards for each in guard.guarded_skills()[0] if each.startswith(f"{scope.plugin}:")]
    return sorted(skill for skill in scope.skills if any(fits(each, [scope.skill(skill)]) for each in patterns))
