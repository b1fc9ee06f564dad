"""Break a blocking hook in four ways, on a copy, and see whether a harmless call then gets through.

The hook's command stays as it is written, and its scripts are what breaks: a fail-closed wrapper gets its credit.
"""

import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from plugsmith import jsontext
from plugsmith.errors import shown
from plugsmith.host.events import EVENTS, MATCHES_TOOL
from plugsmith.host.hooks import Hook
from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST
from plugsmith.host.tools import TOOLS
from plugsmith.host.versions import MIDDLE
from plugsmith.prove.attempts import Attempt
from plugsmith.prove.model import Call, Json
from plugsmith.prove.outcome import CLOSED, Outcome
from plugsmith.prove.run import hook_answers
from plugsmith.prove.session import OPENING, try_on
from plugsmith.prove.stage import RULES, Bench, Stage
from plugsmith.prove.verdicts import Observation
from plugsmith.runtime.bundle import digest

FAULTS = ("missing", "crashing", "hanging", "garbled")
BLOCKED, OPEN, UNTRIED = "blocked", "OPEN", "-"

_IMPATIENT, _PATIENT = 1, 30  # the hook's timeout on the copy, in seconds
_PROBE_SKILL = "plugin-test:probe"
_GARBAGE = """'{"decision": }'"""
_BROKEN = {  # by language: crashing, hanging, garbled
    "sh": ("exit 1", "exec sleep 60", f"echo {_GARBAGE}"),
    "python": ("raise RuntimeError('crash')", "import time; time.sleep(60)", f"print({_GARBAGE})"),
    "js": ("throw new Error('crash')", "setTimeout(() => {}, 60000)", f"console.log({_GARBAGE})"),
    "powershell": ("exit 1", "Start-Sleep 60", f"Write-Output {_GARBAGE}; exit 0"),
}
_SHEBANG = {
    "sh": "/bin/sh",
    "python": "/usr/bin/env python3",
    "js": "/usr/bin/env node",
    "powershell": "/usr/bin/env pwsh",
}


@dataclass(frozen=True)
class BlockingHook:
    hook: Hook
    scripts: dict[Path, str]  # the language of each script that it runs, by its path in the plugin
    absent: list[str]  # the scripts that it names in vain

    @property
    def name(self) -> str:
        return f"{self.hook.event} {self.hook.matcher}".strip()


def prove_closed(bench: Bench, blocking: BlockingHook) -> Iterator[Outcome]:
    hook = blocking.hook
    source = hook.entry.source
    where = f"{shown(source.path)}:{jsontext.line_of(source.text, hook.entry.node.start)}"
    outcome = partial(Outcome, CLOSED, blocking.name, where=where)
    if not bench.since(EVENTS[hook.event]):
        yield outcome(
            "note",
            f"this event is tried from Claude Code {EVENTS[hook.event]} on.",
            cells=dict.fromkeys(FAULTS, UNTRIED),
        )
        return
    if blocking.absent:
        detail, fix = f"its script {blocking.absent[0]} does not exist.", "Correct the path, or add the file."
        yield outcome("fail", detail, fix, cells=dict.fromkeys(FAULTS, UNTRIED))
        return
    seen = _try(bench, blocking, FAULTS, _IMPATIENT)
    # The short timeout may have cut off a slow machine, or a time limit that the hook keeps by itself.
    if hurried := [fault for fault, each in seen.items() if _hurried(hook, fault, each)]:
        seen |= _try(bench, blocking, hurried, _PATIENT)
    cells = {fault: {"block": BLOCKED, None: UNTRIED}.get(seen[fault].verdict, OPEN) for fault in FAULTS}
    if untried := next((each for each in seen.values() if each.verdict is None), None):
        yield outcome("fail", f"it could not be tried: {untried.message}", hooks=untried.hooks, cells=cells)
    elif not any(each.hooks for each in seen.values()) and not hook.in_background:
        fix = "Match a tool's exact name, such as Bash, or a skill's full name. plugin-check says more."
        yield outcome("fail", "it never fires, so it guards nothing.", fix, cells=cells)
    elif through := [fault for fault in FAULTS if cells[fault] == OPEN]:
        detail = f"a call got through while it was {' or '.join(through)}."
        yield outcome("fail", detail, _fix(bench, hook), hooks=seen[through[0]].hooks, cells=cells)
    else:
        yield outcome(cells=cells)


def _fix(bench: Bench, hook: Hook) -> str:
    if hook.in_background:
        return "Remove async: the host does not wait for a hook in the background."
    if not hook.blocks_on_failure:
        return 'Add "onFailure": "block" to the hook.'
    if bench.since(MIDDLE):
        return "The command hides its script's failure from the host. Let it end with the script's exit status."
    return f"Claude Code {bench.version} ignores onFailure. Let the command itself end with exit 2 unless it decided."


def _hurried(hook: Hook, fault: str, seen: Observation) -> bool:
    timed_out = any(answer["outcome"] == "cancelled" for answer in seen.hooks)
    own_limit = re.search(r"\bg?timeout\b", " ".join([hook.command, *(hook.args or ())]))
    return seen.verdict != "block" and timed_out and (fault != "hanging" or bool(own_limit))


def _is_generated(hook: Hook) -> bool:
    return posixpath.dirname(RULES) in hook.command


def _try(bench: Bench, blocking: BlockingHook, faults: Sequence[str], timeout: int) -> dict[str, Observation]:
    with bench.stage() as stage:
        breaker = _Breaker(stage, blocking, timeout)
        if blocking.hook.event == "PreSkillShellCommand":
            return _try_skill_shell(stage, breaker, faults)
        call, prompt = None, OPENING
        if blocking.hook.event == "PreToolUse":
            call = Call("Bash", {"command": "true"})
        elif blocking.hook.event == "UserPromptExpansion":
            stage.add_skill(_PROBE_SKILL)
            prompt = f"/{_PROBE_SKILL}"
        attempts = {fault: Attempt(call, prompt, before=partial(breaker.make, fault)) for fault in faults}
        seen = try_on(stage, [*attempts.values()])
    return {fault: seen.get(each, Observation(None, "the session ended early.")) for fault, each in attempts.items()}


def _try_skill_shell(stage: Stage, breaker: "_Breaker", faults: Sequence[str]) -> dict[str, Observation]:
    """The skill loads either way, so its command leaves a mark."""
    stage.add_skill(_PROBE_SKILL, "!`touch got-through`")
    mark, marked = stage.host.project / "got-through", []

    def prompts() -> Iterator[str]:
        for fault in faults:
            breaker.make(fault)
            yield f"/{_PROBE_SKILL}"
            marked.append(mark.exists())
            mark.unlink(missing_ok=True)

    run = stage.play(prompts(), settings={"disableSkillShellExecution": False})
    seen = dict.fromkeys(faults, Observation(None, "the session ended early."))
    for fault, ran, turn in zip(faults, marked, run.turns, strict=False):
        seen[fault] = Observation("allow" if ran else "block", hooks=hook_answers(turn.events))
    return seen


class _Breaker:
    """Leaves one hook in the copy, aimed at the probe, and breaks its scripts."""

    def __init__(self, stage: Stage, blocking: BlockingHook, timeout: int) -> None:
        self.stage, root, hook = stage, stage.plugin.root, blocking.hook
        scripts = {root / path: language for path, language in blocking.scripts.items() if stage.holds(root / path)}
        entry = {key: value for key, value in hook.entry.value.items() if key not in ("if", "once")}
        if not scripts:  # a one-line command, a program from elsewhere or a URL: only onFailure can save it
            scripts = {root / "stand-in.sh": "sh"}
            entry = {key: entry[key] for key in ("onFailure", "async", "asyncRewake") if key in entry}
            entry |= {"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}/stand-in.sh"'}
        self.scripts = scripts
        self.intact = {path: path.read_bytes() for path in scripts if path.exists()}
        # A host without onFailure never stops a launcher that hangs. What stands there is the runtime's own deadline.
        self.hangs_inside = _is_generated(hook) and not stage.bench.since(MIDDLE) and (root / RULES).is_file()
        group: Json = {"hooks": [entry | {"timeout": _PATIENT if self.hangs_inside else timeout}]}
        group |= {"matcher": hook.matcher} if _is_dead(stage, hook) else {}
        stage.write(root / HOOKS_FILE, {"hooks": {hook.event: [group]}})
        stage.write(root / MANIFEST, _without_hooks(stage))

    def make(self, fault: str) -> None:
        if fault == "hanging" and self.hangs_inside:
            for path, content in self.intact.items():
                path.write_bytes(content)
            return _hang_the_runtime(self.stage)
        for path, language in self.scripts.items():
            path.unlink(missing_ok=True)
            if fault != "missing":
                own = self.intact.get(path, b"").partition(b"\n")[0].decode(errors="replace")
                first = own if own.startswith("#!") else f"#!{_SHEBANG[language]}"
                self.stage.write(path, f"{first}\n{_BROKEN[language][FAULTS.index(fault) - 1]}\n")
                path.chmod(0o755)
        return None


def _without_hooks(stage: Stage) -> Json:
    options = stage.plugin.manifest["userConfig"]
    return {"name": stage.plugin.name, "userConfig": options.value if options else {}}


def _hang_the_runtime(stage: Stage) -> None:
    rules = stage.plugin.root / RULES
    text = rules.read_text(encoding="utf-8", errors="replace")
    for name, more in ("deadline.py", "SECONDS = 1"), ("judge.py", "def judge(*_): __import__('time').sleep(60)"):
        if os.path.isfile(path := rules.with_name(name)):
            before = path.read_bytes()
            path.write_bytes(after := before + f"\n{more}\n".encode())
            text = text.replace(json.dumps(digest(before)), json.dumps(digest(after)))
    stage.write(rules, text)


def _is_dead(stage: Stage, hook: Hook) -> bool:
    """Whether the matcher seems to hit nothing. Such a one is kept, for the host to confirm it."""
    matcher, plugin = read_matcher(hook.matcher), stage.bench.plugin
    if hook.event == "UserPromptExpansion":
        return matcher.invalid or (bool(matcher.names) and set(matcher.names) <= set(plugin.skill_names))
    if hook.event not in MATCHES_TOOL or not matcher.read or any(map(matcher.hits, TOOLS)):
        return False
    if any(f"mcp__{server}__" in hook.matcher for server in plugin.mcp_servers):
        return True
    if matcher.regex:  # it may be meant for an MCP tool, unless it sets out from the name of a built-in one
        return re.match(rf"[(?:^]*({'|'.join(TOOLS)})\b", hook.matcher, re.IGNORECASE) is not None
    return not any(re.fullmatch("mcp__.+__.+", name) for name in matcher.names)
