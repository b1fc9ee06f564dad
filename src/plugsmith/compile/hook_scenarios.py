"""Writes each hook's first scenarios, which are test cases for plugin-test.

A scenario has a "trigger", the keys that make an event at which the hook fires, and an expected
outcome. Most use a stand-in for the hook's program, since the real one may need a real project.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any

from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import MATCHES_TOOL
from plugsmith.host.matchers import read_matcher
from plugsmith.host.tools import TOOLS
from plugsmith.runtime.rules import HelperRule, Rules
from plugsmith.spec.edit import dump
from plugsmith.spec.event_hooks import host_matcher
from plugsmith.spec.hook import Hook
from plugsmith.spec.scenario import hook_scenario_path
from plugsmith.spec.spellings.globs import example_path, split_globs
from plugsmith.spec.spellings.regex_samples import sample_text
from plugsmith.spec.spellings.regexes import example_text
from plugsmith.spec.spellings.tools import example_tools

Keys = dict[str, Any]  # some keys of one scenario, such as {"expect": "allow"}

_HEADER = """\
# Scenarios for the hook {}, yours to change. plugin-test starts it with a sample event.
"""
_ABOUT_STAND_INS = """\
# `exits` and `prints` stand in for its program. Without them, it runs in a scratch project.
"""
_OUTPUT = "Sample output"
_COMPLAINT = "Sample complaint"


def hook_scenario_files(hooks: list[Hook], rules: Rules, new_files: Collection[str]) -> dict[str, str]:
    """Return the files by path. A hook gets none if we can make up no event that sets it off.

    `new_files` are being written from templates, so a script among them is known to work.
    """
    files = {}
    for hook in hooks:
        own = [rule for rule in (*rules["helpers"], *rules["sinks"]) if rule["name"] == hook.name]
        trigger = _trigger(hook, own[0])
        if trigger is None:
            continue
        text = _HEADER.format(hook.name)
        if hook.run:
            text += _ABOUT_STAND_INS
        for outcome in _outcomes(own, new_files):
            text += "- " + dump({"hook": hook.name} | trigger | outcome, flow=True)
        files[hook_scenario_path(hook.name)] = text
    return files


def _outcomes(rules: list[HelperRule], new_files: Collection[str]) -> Iterator[Keys]:
    program = next((rule for rule in rules if "run" in rule), None)
    if program is None:
        yield {"expect": "allow", "gives_context": True}
    elif program["kind"] == "sink":
        yield from _sink_outcomes(program["name"])
    else:
        if program["kind"] in ("output", "report"):
            yield {"prints": _OUTPUT, "expect": "allow", "context": _OUTPUT}
        else:
            yield {"exits": 0, "expect": "allow", "gives_context": len(rules) > 1}
        yield _failure_outcome(program)
        is_new = any(file in new_files for file in program["own_files"])
        if is_new and _starts_offline(program):
            yield {"expect": "allow"}  # This one runs the real program.


def _sink_outcomes(name: str) -> Iterator[Keys]:
    """A `when: verdict` hook never runs its own program here, which would call a real server."""
    yield {"exits": 0, "expect": "allow", "name": f"hook {name} gets a verdict"}
    failure = f"a failure of {name} is logged"
    yield {"exits": 1, "expect": "warn", "message": "failed", "name": failure}


def _failure_outcome(program: HelperRule) -> Keys:
    fails: Keys = {"exits": 1, "prints": _COMPLAINT}
    if program["kind"] in ("check", "report"):
        return fails | {"expect": "allow", "context": _COMPLAINT}
    if program["kind"] == "gate":
        return fails | {"expect": "block", "message": _COMPLAINT}
    if program.get("blocks"):
        return fails | {"exits": 2, "expect": "block", "message": _COMPLAINT}
    return fails | {"expect": "warn", "message": _COMPLAINT}


def _starts_offline(program: HelperRule) -> bool:
    """Say whether a plain interpreter runs the program. One such as uv or npx may need the network."""
    first = program["run"][0]
    return first.endswith((".py", ".sh")) or first in ("python", "python3", "node", "sh", "bash")


def _trigger(hook: Hook, rule: HelperRule) -> Keys | None:
    """Return None if we can make up no event at which the hook fires."""
    if hook.is_sink:
        return {}
    event = rule["events"][0]
    if hook.match:
        prompt = example_text(hook.match)
        return {"prompt": prompt} if prompt else None
    if hook.when == "after-edit":
        return _first("write", _example_paths(hook.paths or ["example.txt"]))
    if event in MATCHES_TOOL:
        return _first("tool", hook.tools or _tools_matching(host_matcher(event, hook.matcher or "")))
    if "causes" in rule:
        return {"event": {PROTOCOLS[event].subject: rule["causes"][0]}}
    if hook.matcher and rule["matcher"]:
        return _matcher_trigger(event, hook.matcher, rule["matcher"])
    return {}


def _matcher_trigger(event: str, written: str, compiled: str) -> Keys | None:
    """Find a value for the field that the event's matcher looks at, such as an agent's name."""
    protocol = PROTOCOLS[event]
    matcher = read_matcher(written)
    sample = sample_text(matcher.regex.pattern) if matcher.regex else None
    for value in (*protocol.words, *matcher.names, sample):
        if value and read_matcher(compiled).hits(value):
            return {"event": {protocol.subject: value}}
    return None


def _example_paths(patterns: list[str]) -> list[str]:
    """Make up a path in the project for each glob."""
    paths = [example_path(glob) for pattern in patterns for glob in split_globs(pattern)]
    return [path for path in paths if not path.startswith(("/", "..", "!"))]


def _first(key: str, values: list[str]) -> Keys | None:
    return {key: values[0]} if values else None


def _tools_matching(pattern: str) -> list[str]:
    candidates = ("Bash", *TOOLS, *example_tools(pattern))
    return [tool for tool in candidates if re.fullmatch(pattern or ".*", tool)]
