"""Helper hooks as rules: one for each effect, in as many processes as their context needs.

The host limits the context that one process may give. So texts that could exceed that together get a process each.
"""

import itertools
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

_IN_ORDER = ("check", "gate")  # a formatter must finish before a linter starts, so these share the first process
_ROOM_FOR_A_VALUE = 300  # of a variable in a text


def compile_helpers(hooks: Sequence[tuple[Hook, ResolvedRun]], scope: PluginScope) -> list[HelperRule]:
    rules = [
        cast(HelperRule, {"name": hook.name, **effect, **_when(hook, scope), "process": 0})
        for hook, run in hooks
        for effect in _effects(hook, run, scope)
    ]
    shared = [rule for rule in rules if not runs_alone(rule)]
    _assign_processes(shared)
    first_free = 1 + max((rule["process"] for rule in shared), default=0)
    for process, rule in enumerate(filter(runs_alone, rules), first_free):
        rule["process"] = process
    return rules


def compile_sink(hook: Hook, run: ResolvedRun) -> HelperRule:
    """No event of the host starts it: the process that reached a verdict does."""
    rule = {"name": hook.name, "kind": "sink", "events": [], "tools": "", "process": 0, "secrets": hook.secrets}
    return cast(HelperRule, rule | {"run": run.words, "timeout": hook.timeout, "own_files": run.files})


def runs_alone(rule: HelperRule) -> bool:
    """Whether it needs an entry of its own: for its keys, or because its exit status is a part of its answer."""
    return rule["kind"] == "event" or "background" in rule or rule["events"][0] not in SHOWS_NOTICES


def _effects(hook: Hook, run: ResolvedRun, scope: PluginScope) -> Iterator[dict[str, Any]]:
    if hook.context:
        yield {"kind": "text", "text": hook.context}
    if hook.context_file:
        yield {"kind": "file", "file": hook.context_file, "own_files": [hook.context_file]}
    if hook.skill:
        text = f"Use the skill {scope.skill(hook.skill)} for this request: invoke it with the Skill tool first."
        yield {"kind": "text", "text": text, "own_skills": scope.own_skills([hook.skill])}
    if hook.run:
        yield {"run": run.words, "timeout": hook.timeout, "own_files": run.files, **_program(hook)}


def _program(hook: Hook) -> dict[str, Any]:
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
    if hook.async_ or hook.rewake:
        keys["background"] = "asyncRewake" if hook.rewake else "async"
    if hook.rewake_message:
        keys["rewake_message"] = hook.rewake_message
    return keys


def event_keys(hook: Hook) -> dict[str, Any]:
    """What the program of a hook with `event:` may answer."""
    protocol = PROTOCOLS[str(hook.event)]
    # In the background a hook can still give context, and with rewake its status 2 wakes the model.
    waited_for = not (hook.async_ or hook.rewake)
    fields = [field for field in protocol.fields if waited_for or field == "additionalContext"]
    blocks = hook.rewake or (protocol.blocks and waited_for)
    return {"kind": "event", "blocks": blocks, "fields": fields, "plain": protocol.text}


def _at_event(hook: Hook, event: str, scope: PluginScope) -> dict[str, Any]:
    matcher = host_matcher(event, hook.matcher) if hook.matcher else ""
    if event in MATCHES_TOOL:
        return {"events": [event], "tools": scope.tool(matcher), "conditions": hook.if_}
    return {"events": [event], "tools": "", "matcher": matcher}


def _when(hook: Hook, scope: PluginScope) -> dict[str, Any]:
    if hook.event:
        return _at_event(hook, hook.event, scope)
    moment = MOMENTS[str(hook.when)]
    tools = scope.tools_with_siblings(hook.tools or moment.tools)
    events = events_before(tools) if moment.event == "PreToolUse" else [moment.event]
    keys: dict[str, Any] = {"events": events, "tools": tools}
    if hook.cause or moment.causes:
        keys["causes"] = hook.cause or list(moment.causes)
    if hook.match:
        keys["match"] = read_regex(hook.match)
    if hook.paths:
        keys["paths"] = guarded_globs(hook.paths)
    return keys


def _assign_processes(rules: list[HelperRule]) -> None:
    """Each rule goes to the first process that has room for the most that it may say."""
    taken: Counter[tuple[str, int]] = Counter()
    for rule in sorted(rules, key=lambda rule: rule["kind"] not in _IN_ORDER):
        size = _most_context(rule)
        for process in itertools.count():
            has_room = all(taken[event, process] + size <= MAX_CONTEXT for event in rule["events"])
            if has_room or rule["kind"] in _IN_ORDER:
                break
        rule["process"] = process
        taken.update({(event, process): size + 1 for event in rule["events"]})


def _most_context(rule: HelperRule) -> int:
    if rule["kind"] == "text":
        return min(context_length(rule["text"]) + _ROOM_FOR_A_VALUE * rule["text"].count("{"), MAX_CONTEXT)
    if rule["kind"] == "output":
        return MAX_OUTPUT
    return MAX_CONTEXT  # a file can be edited without a sync, and a check's report names a file
