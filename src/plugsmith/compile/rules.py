"""Compiles a plugin's wiring, which is what plugin.yaml lists, into the content of rules.json.

Every rule gets its kind, its events and its tools here, so the runtime has nothing to work out.
"""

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
    """`skills` names the plugin's skills, and `required` the guards that a team's policy requires."""
    scope = wiring.scope(plugin, skills)
    guards = list(wiring.guards)
    if wiring.secrets:
        guards.append(CREDENTIALS_GUARD)
    guard_rules = [_compile_guard(guard, scope, has_file) for guard in guards]
    overrides = []
    if OVERRIDE_COMMAND not in skills:  # The user's skill of that name takes the command's place.
        for guard, rule in zip(wiring.guards, guard_rules, strict=False):
            if _can_be_lifted(guard, required):
                rule["override"] = True
                overrides = _override_rules()
    helpers, sinks = _compile_hooks(wiring, scope, has_file)
    return {
        "plugin": plugin,
        "guards": guard_rules,
        "masks": _compile_masks(guards, scope),
        "helpers": helpers,
        "sinks": sinks,
        "overrides": overrides,
        "detectors": [_compile_detector(each, scope, has_file) for each in wiring.detectors],
        "actions": [_compile_action(each, has_file) for each in wiring.actions],
        "options": {each.name: _default_as_text(each) for each in wiring.options if not each.secret},
        "secrets": wiring.secrets,
        "skills": _skills_guarded_by_full_name(guards, scope),
    }


def resolve_part_run(part: Runner, has_file: HasFile) -> ResolvedRun:
    gets_secrets = isinstance(part, Action | Hook | Server) and bool(part.secrets)
    return resolve_run(part.run, has_file, gets_secrets=gets_secrets)


def resolve_runs(wiring: object, has_file: HasFile) -> dict[tuple[str, int], ResolvedRun]:
    """Resolve the `run` of each part of a wiring or a policy, by the part's key and index."""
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


def _compile_guard(guard: Guard, scope: PluginScope, has_file: HasFile) -> GuardRule:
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
        **_condition_keys(guard),
    }
    if file:
        rule["own_files"] = [file]
    if isinstance(guard, RunGuard):
        run = resolve_part_run(guard, has_file)
        rule |= {"run": run.words, "own_files": run.files}
    skills = scope.own_skills(guard.guarded_skills()[0])
    if skills:
        rule["own_skills"] = skills
    return cast(GuardRule, rule)


def _can_be_lifted(guard: Guard, required: Collection[str]) -> bool:
    if guard.action == "log":  # It never stands in the way.
        return False
    if guard.override is not None:
        return guard.override
    return guard.id not in required


def _override_rules() -> list[CompiledRule]:
    """Return the rules that see the command for lifting a guard being typed or scheduled.

    They need not block on failure, since a runtime that cannot start lifts nothing.
    """
    name = OVERRIDE_COMMAND
    return [
        {"name": name, "kind": "override", "events": ["UserPromptExpansion"], "tools": "Skill"},
        {"name": name, "kind": "override", "events": ["PreToolUse"], "tools": "|".join(SCHEDULE)},
    ]


def _compile_masks(guards: list[Guard], scope: PluginScope) -> list[CompiledRule]:
    """Return a rule for each guard that also hides secrets in the output of every tool."""
    masks = []
    for guard in guards:
        if isinstance(guard, PresetGuard) and guard.masks_output:
            events = ["PostToolUse", "PostToolUseFailure"]
            rule = {"name": guard.id, "kind": "mask", "events": events, "tools": ""}
            masks.append(cast(CompiledRule, rule | guard.rule_keys(scope) | _condition_keys(guard)))
    return masks


def _condition_keys(guard: Guard) -> dict[str, Any]:
    if not guard.is_conditional:
        return {}
    only = [each.globs for each in guard.only]
    unless = [each.globs for each in guard.unless]
    return {"conditions": {"only": only, "unless": unless}}


def _compile_hooks(wiring: Wiring, scope: PluginScope, has_file: HasFile) -> tuple[list[HelperRule], list[HelperRule]]:
    """Return the helpers, which the host starts, and the sinks, which a guard's verdict starts."""
    hooks = [(hook, resolve_part_run(hook, has_file)) for hook in wiring.hooks]
    helpers = compile_helpers([(hook, run) for hook, run in hooks if not hook.is_sink], scope)
    if wiring.actions:
        helpers.append(_approval_helper())
    sinks = [compile_sink(hook, run) for hook, run in hooks if hook.is_sink]
    return helpers, sinks


def _compile_detector(detector: Detector, scope: PluginScope, has_file: HasFile) -> DetectorRule:
    run = resolve_part_run(detector, has_file)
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


def _compile_action(action: Action, has_file: HasFile) -> ActionRule:
    run = resolve_part_run(action, has_file)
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
    """Return the rule that approves the requests for actions.

    As a guard it would block every shell call when broken. It need not be one, since an action
    checks its request again before it runs.
    """
    return {
        "name": "action-approval",
        "kind": "approval",
        "events": ["PreToolUse", "PermissionRequest"],
        "tools": _REQUEST_TOOLS,
        "process": 0,
    }


def _default_as_text(option: Option) -> str | None:
    """Spell an option's default as Claude Code spells a value that the user has set."""
    value = option.typed_default
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)


def _skills_guarded_by_full_name(guards: list[Guard], scope: PluginScope) -> list[str]:
    """List the plugin's skills that a guard names as `plugin:skill`.

    The runtime finds those in skills/ by itself, but the manifest may put some elsewhere.
    """
    skills = set()
    for guard in guards:
        for pattern in guard.guarded_skills()[0]:
            if pattern.startswith(f"{scope.plugin}:"):
                skills |= {skill for skill in scope.skills if fits(pattern, [scope.skill(skill)])}
    return sorted(skills)
