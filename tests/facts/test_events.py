"""host/events.py and host/matchers.py against the real host."""

import json
import re

import pytest
from commands import write_tree
from samples import hooks_file, markdown, matcher_group, plugin

from plugsmith.host import events
from plugsmith.host.matchers import read_matcher
from plugsmith.prove.model import Call

TOUCH = Call("Bash", {"command": "touch ran"})
AGENT = Call(
    "Agent", {"description": "d", "prompt": "Help.", "subagent_type": "general-purpose", "run_in_background": False}
)
SKILL = {"skills/s/SKILL.md": markdown("!`touch ran`")}
# These need auto mode, an agent team, a full context window or a person.
DOCUMENTED_ONLY = {"PermissionDenied", "TaskCompleted", "TeammateIdle", "PreCompact auto", "SessionStart fork"}


def known(host, names):
    return [name for name in names if host.since(events.EVENTS[name])]


def fired(run):
    return {answer["stderr"].strip() for answer in run.hooks()}


def test_the_host_knows_exactly_these_events(host, tmp_path):
    bogus = hooks_file(Bogus="true")
    if host.since("2.1.295"):
        write_tree(host.home, {".claude/settings.json": json.dumps(*bogus.values())})
        listed = re.search(r"Valid events: (.*)", host.cli("doctor").stdout)[1]
    else:
        [error] = host.run(plugins=[plugin(tmp_path / "p", bogus)]).init["plugin_errors"]
        listed = re.search(r'"values": \[(.*?)\]', error["message"], re.DOTALL)[1]
    assert set(re.findall(r"\w+", listed)) == set(known(host, events.EVENTS))


def test_what_each_matcher_is_tried_against(host, tmp_path):
    by_tool = set(known(host, events.MATCHES_TOOL)) - DOCUMENTED_ONLY
    assert set(events.TOOL_EVENTS) <= set(events.MATCHES_TOOL)
    words = {event: ["Bash", "Other"] for event in by_tool} | {event: ["Other"] for event in events.IGNORES_MATCHER}
    words |= {event: [*known_words, "Other"] for event, known_words in events.MATCHES_WORD.items()}
    groups = {event: [matcher_group(f"echo {event} {word} >> fired", word) for word in words[event]] for event in words}
    root = plugin(tmp_path / "p", hooks_file(**groups) | {"skills/s/SKILL.md": markdown("!`echo hello`")})
    calls = [TOUCH, Call("Bash", {"command": "echo fine"}), Call("Bash", {"command": "ls no-such-file"})]
    host.run(["Go.", "/p:s", "/compact", "/clear", "Again."], calls, plugins=[root], allow=[])
    host.run(plugins=[root], args=["--continue"])
    expected = {f"{event} Bash" for event in by_tool} | {f"{event} Other" for event in events.IGNORES_MATCHER}
    expected -= set() if host.since("2.1.295") else {"PermissionRequest Bash"}  # not fired in plain print mode
    expected |= {f"{event} {word}" for event, known_words in events.MATCHES_WORD.items() for word in known_words}
    assert set((host.project / "fired").read_text().splitlines()) == expected - DOCUMENTED_ONLY


def test_matchers_hit_what_we_say(host, tmp_path):
    texts = ["", "*", "Bash", "bash", "Bas", "Read|Bash", "Bas.", "^as", "^Bash$", "Bash(touch *)", "Bash(", "(?i)bash"]
    texts += ["Task", "^(?!(?:Read)$)", *(["Read,Bash", "Read, Agent"] if host.since("2.1.295") else [])]
    root = plugin(
        tmp_path / "p", hooks_file(PreToolUse=[matcher_group(f"echo {at} >&2", text) for at, text in enumerate(texts)])
    )
    answers = host.run(script=[TOUCH, AGENT], plugins=[root]).hooks("PreToolUse")
    for tool in "Bash", "Agent":
        seen = {texts[int(answer["stderr"])] for answer in answers if answer["hook_name"].endswith(tool)}
        assert seen == {text for text in texts if read_matcher(text).hits(tool)}


@pytest.mark.parametrize("event", events.GUARD_EVENTS)
def test_where_a_hook_can_refuse(host, tmp_path, event):
    if not known(host, [event]) or (event == "PermissionRequest" and not host.since("2.1.295")):
        pytest.skip("this build does not fire the event in plain print mode")

    def got_through(command, **keys):
        (host.project / "ran").unlink(missing_ok=True)
        root = plugin(tmp_path / "p", hooks_file(**{event: matcher_group(command, **keys)}) | SKILL)
        if event == "PermissionRequest":  # print mode refuses in any case, so it is the reason that tells
            return command not in host.run(script=[TOUCH], plugins=[root], allow=[]).results[0].text
        typed = event in ("UserPromptExpansion", "PreSkillShellCommand")
        host.run("/p:s" if typed else "Go.", [] if typed else [TOUCH], plugins=[root])
        return (host.project / "ran").exists()

    assert got_through("exit 1")
    assert got_through("exit 2") == (event in events.IGNORES_EXIT_2)
    assert got_through("exit 1", onFailure="block") == (not host.since("2.1.295"))


@pytest.mark.parametrize(("table", "status"), [(events.IGNORES_ON_FAILURE, 1), (events.IGNORES_EXIT_2, 2)])
def test_where_a_failure_stops_nothing(host, tmp_path, table, status):
    measured = set(table) - {"PermissionRequest"} - DOCUMENTED_ONLY
    failing = {event: matcher_group(f"echo {event} >&2; exit {status}", onFailure="block") for event in measured}
    run = host.run(script=[AGENT, TOUCH], plugins=[plugin(tmp_path / "p", hooks_file(**failing))])
    assert fired(run) == measured
    assert [result.is_error for result in run.results] == [False, False]
    assert len(run.requests) == 4


def test_a_refusal_to_stop_makes_the_model_go_on(host, tmp_path):
    once = {
        event: f"[ -e {event} ] || {{ touch {event}; echo More-{event} >&2; exit 2; }}" for event in events.STOP_EVENTS
    }
    run = host.run(script=[AGENT], plugins=[plugin(tmp_path / "p", hooks_file(**once))])
    assert len(run.requests) == 3 + len(events.STOP_EVENTS)
    assert all(f"More-{event}" in run.seen_by_model for event in events.STOP_EVENTS)


def test_where_an_invalid_entry_takes_the_other_hooks_down(host, tmp_path):
    names = known(host, events.EVENTS)
    invalid = {"hooks": [{"type": "command"}]}
    roots = []
    for name in names:
        table = {"SessionStart": [matcher_group(f"echo {name} >&2")]}
        table.setdefault(name, []).append(invalid)
        roots.append(plugin(tmp_path / name.lower(), hooks_file(**table)))
    off = set(names) - fired(host.run(plugins=roots))
    assert off == set(known(host, events.STRICT_EVENTS) if host.since("2.1.295") else names)


def test_frontmatter_hooks_come_too_late_for_the_start(host, tmp_path):
    late = {event: [matcher_group(f"echo {event} >&2")] for event in (*events.BEFORE_SKILLS, "PreToolUse")}
    root = plugin(tmp_path / "p", {"skills/s/SKILL.md": markdown(hooks=late)})
    assert fired(host.run("/p:s", [TOUCH], plugins=[root], args=["--init"])) == {"PreToolUse"}
