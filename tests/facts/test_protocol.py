"""host/answers.py against the real host, for the events that a scripted session can cause."""

import json

from loopback import eventually
from samples import hooks_file, markdown, matcher_group, plugin, prints, specific

from plugsmith.host.answers import MOST_HOLDS, PROTOCOLS, SESSION_END_SECONDS
from plugsmith.host.events import EVENTS, IGNORES_EXIT_2, IGNORES_MATCHER, MATCHES_TOOL
from plugsmith.prove.model import Call

AGENT = Call(
    "Agent", {"description": "d", "prompt": "Help.", "subagent_type": "general-purpose", "run_in_background": False}
)
CALLS = [Call("Bash", {"command": "true"}), Call("Bash", {"command": "exit 1"}), AGENT]
HEARD_BY_THE_MODEL = (
    *("SessionStart", "UserPromptSubmit", "UserPromptExpansion", "SubagentStart"),
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
)


def test_the_table_agrees_with_the_others():
    assert PROTOCOLS.keys() == EVENTS.keys()
    assert {event for event, each in PROTOCOLS.items() if each.subject == "tool_name"} == set(MATCHES_TOOL)
    assert not any(PROTOCOLS[event].subject for event in IGNORES_MATCHER)
    assert not any(PROTOCOLS[event].blocks for event in IGNORES_EXIT_2)


def test_what_hooks_are_given_and_what_reaches_the_model(host, tmp_path):
    events = (*HEARD_BY_THE_MODEL, "Stop", "SubagentStop", "PreCompact", "PostCompact", "SessionEnd")
    groups = {event: [matcher_group(f"cat > {event}; echo plain-{event}.")] for event in events}
    for event in HEARD_BY_THE_MODEL:
        groups[event].append(matcher_group(specific(event, additionalContext=f"context-{event}.")))
    root = plugin(tmp_path / "p", hooks_file(**groups) | {"skills/s/SKILL.md": markdown()})
    seen = host.run(["/p:s", "/compact", "Again."], CALLS, plugins=[root]).seen_by_model
    for event in events:
        protocol, given = PROTOCOLS[event], json.loads((host.project / event).read_text())
        assert not protocol.subject or protocol.subject in given, event
        assert not protocol.words or given[protocol.subject] in protocol.words, event
        assert (f"plain-{event}." in seen) == bool(protocol.text), event
    for event in HEARD_BY_THE_MODEL:
        assert f"context-{event}." in seen
        assert "additionalContext" in PROTOCOLS[event].fields


TASK_TOOLS = {"CLAUDE_CODE_ENABLE_TASKS": "1", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}


def test_the_rarer_events_are_given_their_subject_and_can_block(host, tmp_path):
    events = ["Setup", "InstructionsLoaded", "TaskCreated", "TaskCompleted"]
    if host.since("2.1.295"):
        events += ["PreModelSwitch", "PostModelSwitch"]
    # Each refuses the first time only.
    groups = {event: f"[ -e {event} ] && exit 0; cat > {event}; echo NO-$((1))-{event} >&2; exit 2" for event in events}
    (host.project / "CLAUDE.md").write_text("Be brief.")
    create = Call("TaskCreate", {"subject": "a", "description": "b"})
    calls = [create, create, *(Call("TaskUpdate", {"taskId": number, "status": "completed"}) for number in "12")]
    prompts = ["Go.", "/model haiku", "Again.", "/model haiku", "Again."] if "PreModelSwitch" in events else "Go."
    root = plugin(tmp_path / "p", hooks_file(**groups))
    run = host.run(prompts, calls, plugins=[root], args=["--init"], env=TASK_TOOLS, allow=["TaskCreate", "TaskUpdate"])
    for event in events:
        protocol, given = PROTOCOLS[event], json.loads((host.project / event).read_text())
        assert not protocol.subject or protocol.subject in given, event
        assert not protocol.words or given[protocol.subject] in protocol.words, event
        assert (f"NO-1-{event}" in run.seen_by_model) == protocol.blocks, event
    if "PreModelSwitch" in events:
        assert ["haiku" in run.turns[at].requests[-1]["model"] for at in (2, 4)] == [False, True]


def test_a_worktrees_path_is_plain_output_and_never_json(host, tmp_path):
    def entered(name, command):
        root = plugin(tmp_path / name, hooks_file(WorktreeCreate=f"mkdir -p tree; {command}"))
        run = host.run(script=[Call("EnterWorktree", {"name": "a"})], plugins=[root], allow=["EnterWorktree"])
        return run.results[0].text.startswith("Created worktree")

    tree = str(host.project / "tree")
    assert entered("plain", f"echo {tree}")
    assert not entered("json", specific("WorktreeCreate", worktreePath=tree))
    assert (PROTOCOLS["WorktreeCreate"].text, PROTOCOLS["WorktreeCreate"].fields) == ("result", ())


def test_the_host_gives_in_after_so_many_holds(host, tmp_path):
    root = plugin(tmp_path / "p", hooks_file(Stop=prints(decision="block", reason="More.")))
    assert len(host.run(plugins=[root]).requests) == MOST_HOLDS + 1


def test_only_a_hook_in_the_background_outlives_the_session(host, tmp_path):
    ends = [
        matcher_group(f"sleep {SESSION_END_SECONDS + 1}; touch waited", timeout=30),
        matcher_group(f"sleep {SESSION_END_SECONDS + 1.5}; touch apart", **{"async": True}),
    ]
    host.run(plugins=[plugin(tmp_path / "p", hooks_file(SessionEnd=ends))])
    eventually((host.project / "apart").exists)  # the other hook would have finished earlier
    assert [path.name for path in host.project.iterdir()] == ["apart"]
