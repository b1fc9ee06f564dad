"""Builds the entries of Claude Code's hooks files from the compiled rules.

Each entry starts one process of the runtime, for the tools that its rules watch. At an event, the
first process (number 0) serves the guards and most other rules. An "observer" is a rule that is no
guard: if its process fails, the call goes on.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from plugsmith.compile.commands import HookCommands
from plugsmith.compile.helpers import runs_alone
from plugsmith.compile.matchers import ToolSet
from plugsmith.host.events import EVENTS, MATCHES_TOOL
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.versions import OLDEST
from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.runtime.rules import CompiledRule, HelperRule, Rules
from plugsmith.runtime.start import deadline

# An old host drops a whole file over an unknown event, so the newer events have their own file.
SKILL_SHELL_FILE = "hooks/skill-shell.json"

# The host must never give up first. This covers three interpreters that hang, and the deadline.
_SPARE_SECONDS = 20 + deadline.SECONDS

Group = dict[str, Any]  # a matcher group: {"matcher": ..., "hooks": [handler, ...]}
_Rule = TypeVar("_Rule", bound=CompiledRule)


def hook_entries(rules: Rules, commands: HookCommands | None = None) -> dict[str, dict[str, list[Group]]]:
    """Return the matcher groups by hooks file and event. Another agent brings its own `commands`."""
    events = {event for rule in all_rules(rules) for event in rule["events"]}
    if rules["guards"]:
        events.add("SessionStart")  # so that the person hears of damage before it blocks anything
    commands = commands or HookCommands(rules["plugin"])
    entries: dict[str, dict[str, list[Group]]] = {}
    for event in sorted(events):
        file = HOOKS_FILE if EVENTS[event] == OLDEST else SKILL_SHELL_FILE
        entries.setdefault(file, {})[event] = list(_groups(rules, event, commands))
    return entries


def all_rules(rules: Rules) -> list[CompiledRule]:
    return [*rules["guards"], *rules["helpers"], *rules["sinks"], *_always_in_first_process(rules)]


def _always_in_first_process(rules: Rules) -> list[CompiledRule]:
    return [*rules["masks"], *rules["detectors"], *rules["actions"], *rules["overrides"]]


def _groups(rules: Rules, event: str, commands: HookCommands) -> Iterator[Group]:
    yield from _first_process_groups(rules, event, commands)
    helpers = _at_event(event, rules["helpers"])
    further_processes = {rule["process"] for rule in helpers if not runs_alone(rule)} - {0}
    for process in sorted(further_processes):
        tools = _tools(event, [rule for rule in helpers if rule["process"] == process])
        yield _group(tools.text, [_handler(commands.observe(process), _timeout(rules, event))])
    for rule in filter(runs_alone, helpers):
        yield _lone_helper_group(rules["plugin"], event, rule, commands)


def _first_process_groups(rules: Rules, event: str, commands: HookCommands) -> Iterator[Group]:
    """The guards' entry also serves the observers. Those get an entry for the remaining tools."""
    timeout = _timeout(rules, event)
    guards = _at_event(event, rules["guards"])
    helpers = [rule for rule in rules["helpers"] if rule["process"] == 0]
    observers = _at_event(event, [*_always_in_first_process(rules), *helpers])
    if event == "SessionStart" and rules["guards"]:
        yield _group("", [_handler(commands.start_session(), timeout)])
    elif event == "UserPromptSubmit" and guards:
        command = commands.guard_prompt(observe_others=bool(observers))
        yield _group("", [_blocking_handler(command, timeout)])
    elif guards:
        guarded = _guarded_tools(event, guards)
        yield _group(guarded.text, [_blocking_handler(commands.guard(), timeout)])
        remaining = _tools(event, observers).without(guarded)
        if observers and remaining:
            yield _group(remaining.text, [_handler(commands.observe(), timeout)])
    elif observers:
        yield _group(_tools(event, observers).text, [_handler(commands.observe(), timeout)])


def _lone_helper_group(plugin: str, event: str, rule: HelperRule, commands: HookCommands) -> Group:
    timeout = _avoid_round_thousands(_SPARE_SECONDS + rule.get("timeout", 0))
    handler = _handler(commands.relay(rule["process"]), timeout)
    if "background" in rule:
        handler[rule["background"]] = True
    if rule.get("background") == "asyncRewake":
        # Without these, the host speaks of a Stop hook, whatever the event is.
        summary = f"{plugin}: the hook {rule['name']} reports"
        handler["rewakeSummary"] = summary
        handler["rewakeMessage"] = rule.get("rewake_message", f"{summary}:")
    conditional = [handler | {"if": condition} for condition in rule.get("conditions", ())]
    matcher = _tools(event, [rule]).text or rule.get("matcher") or "|".join(rule.get("causes", ()))
    return _group(matcher, conditional or [handler])


def _group(matcher: str, handlers: list[dict[str, Any]]) -> Group:
    if not matcher:
        return {"hooks": handlers}
    return {"matcher": matcher, "hooks": handlers}


def _handler(command: str, timeout: int) -> dict[str, Any]:
    return {"type": "command", "command": command, "timeout": timeout}


def _blocking_handler(command: str, timeout: int) -> dict[str, Any]:
    return _handler(command, timeout) | {"onFailure": "block"}


def _at_event(event: str, rules: Sequence[_Rule]) -> list[_Rule]:
    return [rule for rule in rules if event in rule["events"]]


def _tools(event: str, rules: Sequence[CompiledRule]) -> ToolSet:
    if event not in MATCHES_TOOL:
        return ToolSet()
    return ToolSet.of(rule["tools"] for rule in rules)


def _guarded_tools(event: str, guards: Sequence[CompiledRule]) -> ToolSet:
    if event == "PreSkillShellCommand":
        return ToolSet.of(tool for tool in SHELL if _any_watches(guards, tool))
    tools = _tools(event, guards)
    if tools.patterns and any(re.fullmatch(tools.regex, tool) for tool in WRITE):
        # People and plugin-check take a matcher with only some of the writing tools for a mistake.
        return ToolSet.of([*tools.patterns, *WRITE])
    return tools


def _any_watches(guards: Sequence[CompiledRule], tool: str) -> bool:
    return any(re.fullmatch(guard["tools"], tool) for guard in guards)


def _timeout(rules: Rules, event: str) -> int:
    """Return more seconds than all that one process may do at this event can take."""
    seconds = _SPARE_SECONDS
    for guard in _at_event(event, rules["guards"]):
        if "timeout" in guard:
            seconds += guard["timeout"] + deadline.SECONDS
    for helper in _at_event(event, rules["helpers"]):
        if not runs_alone(helper):
            seconds += helper.get("timeout", 0)
    for detector in _at_event(event, rules["detectors"]):
        if detector["run"]:
            seconds += detector["timeout"]
    # A call can request only one action.
    seconds += max((action["timeout"] for action in _at_event(event, rules["actions"])), default=0)
    return _avoid_round_thousands(seconds)


def _avoid_round_thousands(seconds: int) -> int:
    """Make a long timeout odd, since people and plugin-check would read 5000 as milliseconds."""
    if seconds >= 1000 and seconds % 2 == 0:
        return seconds + 1
    return seconds
