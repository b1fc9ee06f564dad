"""The entries for the host's hooks files. Their matchers are the union of what the rules watch."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from plugsmith.compile.commands import HookCommands
from plugsmith.compile.helpers import runs_alone
from plugsmith.compile.matchers import ToolSet
from plugsmith.host.events import EVENTS, MATCHES_TOOL
from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.host.versions import OLDEST
from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.runtime.rules import CompiledRule, HelperRule, Rules
from plugsmith.runtime.start import deadline

# For the events that only newer hosts know, because an old host drops a whole file over an unknown event.
SKILL_SHELL_FILE = "hooks/skill-shell.json"

# The host must never be the first to give up: this covers three interpreters that hang, and then the deadline.
_SPARE_SECONDS = 20 + deadline.SECONDS

Group = dict[str, Any]


def hook_entries(rules: Rules, commands: HookCommands | None = None) -> dict[str, dict[str, list[Group]]]:
    """Matcher groups by hooks file and event. `commands` are for another agent than Claude Code."""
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
    return [*rules["guards"], *rules["helpers"], *rules["sinks"], *_served_first(rules)]


def _served_first(rules: Rules) -> list[CompiledRule]:
    """Beside helpers, the first process of an event serves these."""
    return [*rules["masks"], *rules["detectors"], *rules["actions"], *rules["overrides"]]


def _groups(rules: Rules, event: str, commands: HookCommands) -> Iterator[Group]:
    """The guards' entry also serves the observers of the calls that it matches. The others cannot block."""

    def group(tools: ToolSet, command: str, *, blocks: bool = False) -> Group:
        hook = {"type": "command", "command": command, "timeout": _seconds(rules, event)}
        if blocks:
            hook["onFailure"] = "block"
        return {"matcher": tools.text, "hooks": [hook]} if tools.text else {"hooks": [hook]}

    guards = _at(event, rules["guards"])
    observers = _at(event, _observers(rules, process=0))
    if event == "SessionStart" and rules["guards"]:
        yield group(ToolSet(), commands.start_session())
    elif event == "UserPromptSubmit" and guards:
        yield group(ToolSet(), commands.guard_prompt(observe_others=bool(observers)), blocks=True)
    elif guards:
        guarded = _guarded_tools(event, guards)
        yield group(guarded, commands.guard(), blocks=True)
        if observers and (rest := _tools(event, observers).without(guarded)):
            yield group(rest, commands.observe())
    elif observers:
        yield group(_tools(event, observers), commands.observe())
    helpers = [rule for rule in rules["helpers"] if event in rule["events"]]
    for process in sorted({rule["process"] for rule in helpers if not runs_alone(rule)} - {0}):
        yield group(_tools(event, _at(event, _observers(rules, process))), commands.observe(process))
    for rule in filter(runs_alone, helpers):
        yield _own_group(rules["plugin"], event, rule, commands)


def _own_group(plugin: str, event: str, rule: HelperRule, commands: HookCommands) -> Group:
    timeout = _unlike_milliseconds(_SPARE_SECONDS + rule.get("timeout", 0))
    hook = {"type": "command", "command": commands.relay(rule["process"]), "timeout": timeout}
    if "background" in rule:
        hook[rule["background"]] = True
    if rule.get("background") == "asyncRewake":  # the host's own words speak of a Stop hook, whatever the event
        hook["rewakeSummary"] = f"{plugin}: the hook {rule['name']} reports"
        hook["rewakeMessage"] = rule.get("rewake_message", f"{hook['rewakeSummary']}:")
    hooks = [hook | {"if": condition} for condition in rule.get("conditions", ())] or [hook]
    matcher = _tools(event, [rule]).text or rule.get("matcher") or "|".join(rule.get("causes", ()))
    return {"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks}


def _at(event: str, rules: Sequence[CompiledRule]) -> list[CompiledRule]:
    return [rule for rule in rules if event in rule["events"]]


def _observers(rules: Rules, process: int) -> list[CompiledRule]:
    helpers: list[CompiledRule] = [rule for rule in rules["helpers"] if rule["process"] == process]
    return helpers if process else [*_served_first(rules), *helpers]


def _tools(event: str, rules: list[CompiledRule]) -> ToolSet:
    return ToolSet.of(rule["tools"] for rule in rules) if event in MATCHES_TOOL else ToolSet()


def _guarded_tools(event: str, guards: list[CompiledRule]) -> ToolSet:
    tools = _tools(event, guards)
    if event == "PreSkillShellCommand":
        return ToolSet.of(tool for tool in SHELL if any(re.fullmatch(guard["tools"], tool) for guard in guards))
    if tools.patterns and any(re.fullmatch(tools.regex, tool) for tool in WRITE):
        # A matcher with only some of the tools that write reads as a mistake, to people and to plugin-check.
        return ToolSet.of([*tools.patterns, *WRITE])
    return tools


def _seconds(rules: Rules, event: str) -> int:
    """Longer than everything that one process may do at this event."""
    helpers = [rule.get("timeout", 0) for rule in rules["helpers"] if event in rule["events"] and not runs_alone(rule)]
    detectors = [rule["timeout"] for rule in rules["detectors"] if event in rule["events"] and rule["run"]]
    actions = [rule["timeout"] for rule in rules["actions"] if event in rule["events"]]
    guards = [
        rule["timeout"] + deadline.SECONDS for rule in rules["guards"] if event in rule["events"] and "timeout" in rule
    ]
    total = _SPARE_SECONDS + sum(guards) + sum(helpers) + sum(detectors) + max(actions, default=0)
    return _unlike_milliseconds(total)


def _unlike_milliseconds(seconds: int) -> int:
    return seconds | 1 if seconds >= 1000 else seconds  # a round thousand would read as milliseconds
