"""Each hook's first scenarios. A stand-in takes its program's place, since that may need a real project."""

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

Keys = dict[str, Any]

_HEADER = "# Scenarios for the hook {}, yours to change. plugin-test starts it with a sample event.\n"
_ON_STAND_INS = "# `exits` and `prints` stand in for its program. Without them, it runs in a scratch project.\n"
_OUTPUT, _COMPLAINT = "Sample output", "Sample complaint"


def hook_scenario_files(hooks: list[Hook], rules: Rules, new_files: Collection[str]) -> dict[str, str]:
    """A file for each hook that some event can be shown to set off. `new_files` are being seeded, so they work."""
    files = {}
    for hook in hooks:
        own = [rule for rule in (*rules["helpers"], *rules["sinks"]) if rule["name"] == hook.name]
        occasion = {} if hook.is_sink else _occasion(hook, own[0])
        if occasion is None:
            continue
        lines = [f"- {dump({'hook': hook.name} | occasion | each, flow=True)}" for each in _cases(own, new_files)]
        header = _HEADER.format(hook.name) + (_ON_STAND_INS if hook.run else "")
        files[hook_scenario_path(hook.name)] = header + "".join(lines)
    return files


def _cases(rules: list[HelperRule], new_files: Collection[str]) -> Iterator[Keys]:
    program = next((rule for rule in rules if "run" in rule), None)
    if program is None:
        yield {"expect": "allow", "gives_context": True}
        return
    if program["kind"] == "sink":  # its own program would send the sample to a real server
        yield {"exits": 0, "expect": "allow", "name": f"hook {program['name']} gets a verdict"}
        yield {"exits": 1, "expect": "warn", "message": "failed", "name": f"a failure of {program['name']} is logged"}
        return
    kind, fails = program["kind"], {"exits": 1, "prints": _COMPLAINT}
    if kind in ("output", "report"):
        yield {"prints": _OUTPUT, "expect": "allow", "context": _OUTPUT}
    else:
        yield {"exits": 0, "expect": "allow", "gives_context": len(rules) > 1}
    if kind in ("check", "report"):
        yield fails | {"expect": "allow", "context": _COMPLAINT}
    elif kind == "gate":
        yield fails | {"expect": "block", "message": _COMPLAINT}
    elif program.get("blocks"):
        yield fails | {"exits": 2, "expect": "block", "message": _COMPLAINT}
    else:
        yield fails | {"expect": "warn", "message": _COMPLAINT}
    if any(file in new_files for file in program["own_files"]) and _starts_plainly(program):
        yield {"expect": "allow"}


def _starts_plainly(program: HelperRule) -> bool:
    """Another launcher, such as uv or npx, may need the network."""
    first = program["run"][0]
    return first.endswith((".py", ".sh")) or first in ("python", "python3", "node", "sh", "bash")


def _occasion(hook: Hook, rule: HelperRule) -> Keys | None:
    """The keys that make an event for which the hook fires. None where we cannot think of one."""
    event = rule["events"][0]
    if hook.match:
        prompt = example_text(hook.match)
        return {"prompt": prompt} if prompt else None
    if hook.when == "after-edit":
        paths = [example_path(glob) for entry in hook.paths or ["example.txt"] for glob in split_globs(entry)]
        return _first("write", [path for path in paths if not path.startswith(("/", "..", "!"))])
    if event in MATCHES_TOOL:
        return _first("tool", hook.tools or _tools_matching(host_matcher(event, hook.matcher or "")))
    subject, words = PROTOCOLS[event].subject, PROTOCOLS[event].words
    if "causes" in rule:
        return {"event": {subject: rule["causes"][0]}}
    if hook.matcher and rule["matcher"]:
        written = read_matcher(hook.matcher)
        sample = sample_text(written.regex.pattern) if written.regex else None
        candidates = filter(None, [*words, *written.names, sample])
        fitting = [each for each in candidates if read_matcher(rule["matcher"]).hits(each)]
        return {"event": {subject: fitting[0]}} if fitting else None
    return {}


def _first(key: str, values: list[str]) -> Keys | None:
    return {key: values[0]} if values else None


def _tools_matching(pattern: str) -> list[str]:
    return [tool for tool in ("Bash", *TOOLS, *example_tools(pattern)) if re.fullmatch(pattern or ".*", tool)]
