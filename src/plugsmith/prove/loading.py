"""One ordinary session of harmless calls, really carried out. It shows what loaded, and gives each hook its turn."""

import json
import re
from collections.abc import Iterator

from plugsmith.errors import shown, suggest
from plugsmith.host.events import EVENTS, GUARD_EVENTS, MATCHES_TOOL
from plugsmith.host.plugin import Component
from plugsmith.host.tools import FORMER_NAMES, RETIRED, TOOLS
from plugsmith.prove.attempts import skill_attempts
from plugsmith.prove.barriers import NoPermission, Setup, has_mod
from plugsmith.prove.breaking import is_generated
from plugsmith.prove.model import Call, Json, text_of
from plugsmith.prove.outcome import LOADS, Outcome
from plugsmith.prove.run import Run
from plugsmith.prove.session import OPENING
from plugsmith.prove.stage import Bench, Stage

_HEIRS = {"KillShell": "TaskStop", "KillBash": "TaskStop", "BashOutput": "TaskOutput"}  # given for a retired name
_CHECK = "plugin-check names the cause."
_CANNOT_START = r"^Failed to run: |can(?:'t|not) open .*No such file|No module named|Cannot find module|SyntaxError: "


def prove_loading(bench: Bench) -> Iterator[Outcome]:
    with bench.stage() as stage:
        run = _apply_step(stage, [*_delegations(stage), *_everyday_calls(stage)], Setup())
    yield _plugin(bench, run)
    if not run.init:
        return
    listed = _listed_to_the_model(run)
    for name in bench.plugin.skill_names:
        yield _skill(bench, run, listed, name)
    delegating = run
    if not all(_first_request(bench, run, agent) for agent in bench.plugin.agents):
        with bench.stage() as stage:  # a guard may have refused the task, and hooks have no say in an agent's tools
            delegating = _apply_step(stage, _delegations(stage), Setup(settings={"disableAllHooks": True}))
    for agent in bench.plugin.agents:
        yield _agent(bench, delegating, agent)
    yield from {each.name + each.status: each for each in _failed_hooks(run)}.values()


def _failed_hooks(run: Run) -> Iterator[Outcome]:
    refusals = [result.text for result in run.results if result.is_error]
    refusals += [str(turn.events[-1].get("result")) for turn in run.turns if not turn.requests]
    for answer in (each for each in run.hooks() if each["outcome"] != "success"):
        name, said = f"a {answer['hook_event']} hook", answer["stderr"].strip()
        unstarted = answer.get("exit_code") in (126, 127) or re.search(_CANNOT_START, said)
        if unstarted and answer["hook_event"] in GUARD_EVENTS and said and any(said in each for each in refusals):
            fix = "Mend its command or script, or install what it needs. plugin-check may name the cause."
            yield Outcome(LOADS, name, "fail", "it cannot start, so it refuses harmless work too.", fix, hooks=[answer])
        elif unstarted or answer.get("exit_code") != 2:
            detail = "it failed during ordinary work, with a scratch home and no network."
            yield Outcome(LOADS, name, "note", detail, hooks=[answer])


def _apply_step(stage: Stage, calls: list[Call], setup: Setup) -> Run:
    return setup.play(stage, [NoPermission(stage, calls, setup, grant=True)], [OPENING], calls)


def _delegations(stage: Stage) -> list[Call]:
    bench, calls = stage.bench, []
    for agent in bench.plugin.agents:
        stage.add_tools(tool for tool in _declared(agent) or () if "*" not in tool)
        task = {"description": "A test", "prompt": _task(bench, agent), "subagent_type": _agent_name(bench, agent)}
        calls.append(Call("Agent", task | {"run_in_background": False}))
    return calls


def _everyday_calls(stage: Stage) -> Iterator[Call]:
    bench, note = stage.bench, str(stage.host.project / "notes.txt")
    yield Call("Bash", {"command": "env"})
    yield Call("Bash", {"command": "exit 1"})
    yield Call("Write", {"file_path": note, "content": "one\n"})
    yield Call("Read", {"file_path": note})
    yield Call("Edit", {"file_path": note, "old_string": "one", "new_string": "two"})
    yield Call("Grep", {"pattern": "two"})
    yield Call("Glob", {"pattern": "*.txt"})
    calls = [each.call for name in bench.plugin.skill_names for each in skill_attempts(bench, name) if each.call]
    yield from calls[:10]
    stage.add_tools(tools := _watched_mcp_tools(bench))
    yield from (Call(tool, {}) for tool in tools)


def _watched_mcp_tools(bench: Bench) -> list[str]:
    """A name for each MCP tool, or pattern of them, in a matcher."""
    matchers = (hook.matcher for hook in bench.plugin.hooks if hook.event in MATCHES_TOOL and not is_generated(hook))
    names = re.findall(r"mcp__[\w-]+", re.sub(r"\.[*+]", "any", " ".join(matchers)), re.ASCII)
    return sorted({name if re.fullmatch("mcp__.+__.+", name) else f"{name.rstrip('_')}__any" for name in names})[:10]


def _plugin(bench: Bench, run: Run) -> Outcome:
    name = "the plugin and its hooks"
    if not run.init:
        said = run.stderr.strip() or str(run.events[-1:])
        return Outcome(LOADS, name, "fail", f"Claude Code did not start: {said:.500}", hooks=run.hooks())
    errors = [_error_text(error) for error in run.init.get("plugin_errors", ()) if not _is_too_new(bench, error)]
    if not errors and bench.plugin.name not in [plugin["name"] for plugin in run.init["plugins"]]:
        errors = ["Claude Code does not list it."]
    if errors:
        return Outcome(LOADS, name, "fail", "\n".join(errors), _CHECK)
    return Outcome(LOADS, name, remark="" if bench.plugin.hooks or has_mod(bench.plugin) else "(it has none)")


def _issues(error: Json) -> list[Json]:
    """Older hosts quote their schema library's whole report."""
    try:
        issues = json.loads(error["message"].removeprefix("Hook load failed: "))
    except ValueError:
        return []
    return issues if isinstance(issues, list) else []


def _error_text(error: Json) -> str:
    parts = [f"{'.'.join(map(str, issue.get('path', ())))}: {issue.get('message')}" for issue in _issues(error)]
    text = f"Hooks failed to load: {'; '.join(parts)}" if parts else error["message"]
    return re.sub(r"/\S*/plugin-test-\w+/plugin/", "", text)[:1000]


def _is_too_new(bench: Bench, error: Json) -> bool:
    """Whether it is only about events that this build lacks, in a file of their own: then nothing else is lost."""
    unknown = {event for event, since in EVENTS.items() if not bench.since(since)}
    files = [set(file.top["hooks"].entries) for file in bench.plugin.hook_files]
    apart = all(events <= unknown or not events & unknown for events in files)
    issues = _issues(error)
    return apart and bool(issues) and all(issue.get("path", [])[1:] in ([name] for name in unknown) for issue in issues)


def _skill(bench: Bench, run: Run, listed: set[str], name: str) -> Outcome:
    skill = bench.qualified(name)
    # A command is for typing. The model hears of it only if it has a description.
    silent = any(each.name == name and not each.fields["description"] for each in bench.plugin.commands)
    missing = [
        "the model" if attempt.call else "the person"
        for attempt in skill_attempts(bench, name)
        if not (skill in listed or silent or not run.requests if attempt.call else skill in run.init["slash_commands"])
    ]
    if not missing:
        return Outcome(LOADS, f"skill {name}")
    return Outcome(LOADS, f"skill {name}", "fail", f"it is not offered to {' or '.join(missing)}.", _CHECK)


def _listed_to_the_model(run: Run) -> set[str]:
    told = "\n".join(text_of(message["content"]) for request in run.requests[:1] for message in request["messages"])
    return set(re.findall(r"^- (.+?)(?:: | \(|$)", told, re.MULTILINE))


def _agent_name(bench: Bench, agent: Component) -> str:
    *folders, stem = agent.name.split(":")
    return ":".join([bench.plugin.name, *folders, agent.fields["name"].text or stem])


def _task(bench: Bench, agent: Component) -> str:
    return f"Do nothing, <{_agent_name(bench, agent)}>."


def _first_request(bench: Bench, run: Run, agent: Component) -> Json | None:
    return next((each for each in run.requests if _task(bench, agent) in text_of(each["messages"][0]["content"])), None)


def _declared(agent: Component) -> list[str] | None:
    if agent.fields["tools"].value is None:
        return None
    text = ",".join(part.text for part in agent.fields["tools"].each)
    return [FORMER_NAMES.get(tool, tool) for tool in re.findall(r"[^\s,(]+(?:\([^)]*\))?", text)]


def _agent(bench: Bench, run: Run, agent: Component) -> Outcome:
    name, where, declared = f"agent {agent.name}", shown(agent.path), _declared(agent)
    if _agent_name(bench, agent) not in run.init.get("agents", ()):
        return Outcome(LOADS, name, "fail", "it is not offered to the model.", _CHECK, where)
    if declared is None:
        header = re.match(r"\W*---\r?\n(.*?)^---", agent.source.text, re.DOTALL | re.MULTILINE)
        if header and (key := re.search(r"^(?:allowed.?)?tools:\s*[\w\[\"'-]", header[1], re.MULTILINE | re.I)):
            detail = f"Claude Code does not read its {key[0].partition(':')[0]}, so it gets every tool."
            return Outcome(LOADS, name, "fail", detail, _CHECK, where)
        return Outcome(LOADS, name)
    for tool in declared:
        if (base := tool.partition("(")[0]) != tool and base in TOOLS and FORMER_NAMES.get(base, base) != "Agent":
            return Outcome(LOADS, name, "fail", f"{tool} gives it all of {base}.", _CHECK, where)
        if base not in (*TOOLS, *RETIRED, *FORMER_NAMES, "*") and not tool.startswith("mcp__"):
            return Outcome(LOADS, name, "fail", f"Claude Code has no tool {tool}.", suggest(tool, TOOLS), where)
    if not (request := _first_request(bench, run, agent)):
        task = _task(bench, agent)
        said = next((each.result.text for each in run.exchanges if each.result and task in str(each.call.input)), "")
        return Outcome(LOADS, name, "note", f"it is offered, but did not start, so its tools are unseen. {said:.300}")
    given = {tool["name"] for tool in request.get("tools", ())}
    wanted = {tool.partition("(")[0] for tool in declared}
    heirs = {_HEIRS[tool] for tool in wanted & _HEIRS.keys()}
    if "*" not in wanted and (extra := {tool for tool in given - wanted - heirs if not tool.startswith("mcp__")}):
        return Outcome(LOADS, name, "fail", f"it also gets {', '.join(sorted(extra))}.", _CHECK, where)
    if absent := sorted(wanted & {*TOOLS, *RETIRED} - given - _HEIRS.keys()):
        detail = f"this Claude Code does not give it {', '.join(absent)} in print mode."
        return Outcome(LOADS, name, "note", detail, where=where)
    return Outcome(LOADS, name, remark=f"({', '.join(sorted(given)) or 'no tools'})")
