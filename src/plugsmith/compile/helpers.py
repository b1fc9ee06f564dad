"""Compiles the entries under `hooks` in plugin.yaml into rules, which the runtime calls helpers.

A hook gets one rule for each of its effects: giving a text, giving a file, or running a program.
Claude Code limits the context that one process may give, so rules whose texts could exceed that
limit together are spread over several processes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, cast

from plugsmith.compile.events import events_before
from plugsmith.compile.programs import ResolvedRun
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.runtime.hosts.claude_code import SHOWS_NOTICES
from plugsmith.runtime.hosts.neutral import MAX_CONTEXT, context_length
from plugsmith.runtime.rules import HelperRule
from plugsmith.runtime.run.shorten import MAX_OUTPUT
from plugsmith.spec.event_hooks import host_matcher
from plugsmith.spec.hook import Hook
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.spellings.globs import guarded_globs
from plugsmith.spec.spellings.regexes import read_regex

# A formatter must finish before a linter starts, so rules of these kinds share the first process.
_IN_ORDER = ("check", "gate")
_CHARACTERS_PER_VARIABLE = 300  # the room that is kept for each {variable} in a text


def compile_helpers(hooks: Sequence[tuple[Hook, ResolvedRun]], scope: PluginScope) -> list[HelperRule]:
    rules = []
    for hook, run in hooks:
        for effect in _effects(hook, run, scope):
            keys = {"name": hook.name, **effect, **_trigger_keys(hook, scope), "process": 0}
            rules.append(cast(HelperRule, keys))
    shared = [rule for rule in rules if not runs_alone(rule)]
    _assign_processes(shared)
    first_free = 1 + max((rule["process"] for rule in shared), default=0)
    for process, rule in enumerate(filter(runs_alone, rules), first_free):
        rule["process"] = process
    return rules


def compile_sink(hook: Hook, run: ResolvedRun) -> HelperRule:
    """Compile a `when: verdict` hook. It has no events, since the guards' process starts it."""
    return {
        "name": hook.name,
        "kind": "sink",
        "events": [],
        "tools": "",
        "process": 0,
        "secrets": hook.secrets,
        "run": run.words,
        "timeout": hook.timeout,
        "own_files": run.files,
    }


def runs_alone(rule: HelperRule) -> bool:
    """Say whether the rule needs a hook entry and a process of its own.

    It does if the entry needs keys such as `async`, or if its exit status is part of its answer.
    """
    return rule["kind"] == "event" or "background" in rule or rule["events"][0] not in SHOWS_NOTICES


def _effects(hook: Hook, run: ResolvedRun, scope: PluginScope) -> Iterator[dict[str, Any]]:
    if hook.context:
        yield {"kind": "text", "text": hook.context}
    if hook.context_file:
        yield {"kind": "file", "file": hook.context_file, "own_files": [hook.context_file]}
    if hook.skill:
        skill = scope.skill(hook.skill)
        text = f"Use the skill {skill} for this request: invoke it with the Skill tool first."
        yield {"kind": "text", "text": text, "own_skills": scope.own_skills([hook.skill])}
    if hook.run:
        yield {"run": run.words, "timeout": hook.timeout, "own_files": run.files, **_program_keys(hook)}


def _program_keys(hook: Hook) -> dict[str, Any]:
    keys: dict[str, Any]
    if hook.event:
        keys = event_keys(hook)
    else:
        moment = MOMENTS[str(hook.when)]
        keys = {"kind": (hook.async_ and moment.async_program) or moment.program}
    if hook.secrets:
        keys["secrets"] = hook.secrets
    if hook.repeat > 1:
        keys["repeat"] = hook.repeat
    if hook.rewake:
        keys["background"] = "asyncRewake"
    elif hook.async_:
        keys["background"] = "async"
    if hook.rewake_message:
        keys["rewake_message"] = hook.rewake_message
    return keys


def event_keys(hook: Hook) -> dict[str, Any]:
    """Return the keys of a rule that say what the program of an `event:` hook may answer."""
    protocol = PROTOCOLS[str(hook.event)]
    # In the background a hook can still give context, and with rewake its status 2 wakes the model.
    waited_for = not (hook.async_ or hook.rewake)
    fields = [field for field in protocol.fields if waited_for or field == "additionalContext"]
    blocks = hook.rewake or (protocol.blocks and waited_for)
    return {"kind": "event", "blocks": blocks, "fields": fields, "plain": protocol.text}


def _event_trigger_keys(hook: Hook, event: str, scope: PluginScope) -> dict[str, Any]:
    matcher = host_matcher(event, hook.matcher) if hook.matcher else ""
    if event in MATCHES_TOOL:
        return {"events": [event], "tools": scope.tool(matcher), "conditions": hook.if_}
    return {"events": [event], "tools": "", "matcher": matcher}


def _trigger_keys(hook: Hook, scope: PluginScope) -> dict[str, Any]:
    """Return the keys of a rule that say when it runs."""
    if hook.event:
        return _event_trigger_keys(hook, hook.event, scope)
    moment = MOMENTS[str(hook.when)]
    tools = scope.tools_with_siblings(hook.tools or moment.tools)
    keys: dict[str, Any] = {"events": [moment.event], "tools": tools}
    if moment.event == "PreToolUse":
        keys["events"] = events_before(tools)
    if hook.cause or moment.causes:
        keys["causes"] = hook.cause or list(moment.causes)
    if hook.match:
        keys["match"] = read_regex(hook.match)
    if hook.paths:
        keys["paths"] = guarded_globs(hook.paths)
    return keys


def _assign_processes(rules: list[HelperRule]) -> None:
    """Give each rule to the first process that has room for the longest text that it may give."""
    used: Counter[tuple[str, int]] = Counter()  # characters by event and process
    for rule in sorted(rules, key=lambda rule: rule["kind"] not in _IN_ORDER):
        size = _max_context(rule)
        process = 0
        if rule["kind"] not in _IN_ORDER:
            while any(used[event, process] + size > MAX_CONTEXT for event in rule["events"]):
                process += 1
        rule["process"] = process
        for event in rule["events"]:
            used[event, process] += size + 1  # A line break joins the texts.


def _max_context(rule: HelperRule) -> int:
    if rule["kind"] == "text":
        for_variables = _CHARACTERS_PER_VARIABLE * rule["text"].count("{")
        return min(context_length(rule["text"]) + for_variables, MAX_CONTEXT)
    if rule["kind"] == "output":
        return MAX_OUTPUT
    return MAX_CONTEXT  # a file can be edited without a sync, and a check's report names a file
