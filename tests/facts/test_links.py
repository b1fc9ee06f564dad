"""How the real host finds one part from another, treats a skill's text, and which hooks and servers it takes."""

import json
import re
import time

from commands import commit, write_tree
from samples import hooks_file, markdown, matcher_group, plugin

from plugsmith.host import handlers, listing, shapes
from plugsmith.host.links import PartNames
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.models import HOST_AGENTS
from plugsmith.host.plugin import LSP_FILE, read_plugin
from plugsmith.host.skill_text import NEEDS_APPROVAL, is_approved
from plugsmith.prove.model import Call

SERVER = """
import json, sys
hello = {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
results = {"initialize": hello, "tools/list": {"tools": []}, "tools/call": {"content": []}}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": results.get(request["method"], {})}))
        sys.stdout.flush()
"""


def delegate(agent):
    return Call("Agent", {"description": "d", "prompt": "Go.", "subagent_type": agent, "run_in_background": False})


def start(skill):
    return Call("Skill", {"skill": skill})


def test_the_names_by_which_parts_find_each_other(host, tmp_path):
    files = {
        "agents/file.md": markdown(name="auditor", tools="Read", skills=["alias", "typed"]),
        "agents/twin.md": markdown(name="auditor", tools="Read", skills=["alias", "typed"]),
        "agents/README.md": "Notes.",
        "skills/open/SKILL.md": markdown("Open words.", name="alias"),
        "skills/typed/SKILL.md": markdown("Typed words.", disable_model_invocation=True),
        "skills/plan/SKILL.md": markdown("Hidden words."),
        "commands/plan.md": markdown("Command words."),
        "skills/bare/SKILL.md": markdown("Bare fork.", context="fork", agent="auditor"),
        "skills/full/SKILL.md": markdown("Full fork.", context="fork", agent="p:auditor"),
    }
    root = plugin(tmp_path / "p", files)
    run = host.run(
        script=[delegate("auditor"), delegate("p:auditor"), *map(start, ("p:bare", "p:full", "p:plan"))], plugins=[root]
    )

    def tools_with(words):
        return next(len(each["tools"]) for each in run.requests if words in json.dumps(each["messages"][0]))

    assert set(run.init["agents"]) == {*HOST_AGENTS, *(f"p:{name}" for name in PartNames(read_plugin(root)).agents)}
    assert run.results[0].is_error
    assert tools_with("Full fork.") == 1 < tools_with("Bare fork.")
    assert set(re.findall(r"(Open|Typed|Hidden|Command) words", run.seen_by_model)) == {"Open", "Command"}


def test_the_commands_that_need_a_rule(reference_host, tmp_path):
    cases = [(f"{each} a b", "") for each in NEEDS_APPROVAL]
    cases += [("touch a", rule) for rule in ("Bash(touch:*)", "Read Bash", "Bash(t*)", "Bash(touch b)", "*")]
    files = {
        f"skills/s{at}/SKILL.md": markdown(f"!`{text}`", allowed_tools=rule) for at, (text, rule) in enumerate(cases)
    }
    prompts = [f"/p:s{at}" for at in range(len(cases))]
    run = reference_host.run(prompts, plugins=[plugin(tmp_path / "p", files)], allow=[])
    assert [bool(turn.requests) for turn in run.turns] == [is_approved(text, [rule]) for text, rule in cases]
    assert run.shown.count("permission check failed") >= len(NEEDS_APPROVAL)


def test_arguments_count_from_zero_also_in_code(host, tmp_path):
    root = plugin(tmp_path / "p", {"skills/s/SKILL.md": markdown("<$0> `f() { du $1 ${1}; }`")})
    assert "<a> `f() { du b ${1}; }`" in host.run("/p:s a b", plugins=[root]).seen_by_model


def test_the_room_for_descriptions(reference_host, tmp_path):
    files = {f"skills/s{at}/SKILL.md": markdown(description="q" * 2000) for at in range(30)}
    root = plugin(tmp_path / "p", files)
    for model, room in ("opus", listing.LISTING_ROOM), ("claude-haiku-4-5", listing.SMALL_LISTING_ROOM):
        run = reference_host.run(plugins=[root], args=["--model", model])
        lengths = [len(each) + 1 for each in re.findall("q{99,}", json.dumps(run.requests[0]))]  # and an ellipsis
        assert set(lengths) <= {listing.LONGEST_DESCRIPTION}
        assert 0 <= room - listing.OWN_SKILLS_ROOM - sum(lengths) < 2 * listing.LONGEST_DESCRIPTION


def test_the_types_of_hook_that_an_event_refuses(reference_host, tmp_path):
    host = reference_host
    commit(host.project, {"CLAUDE.md": "Notes.", ".claude/settings.json": "{}"})
    events = {*handlers.REFUSED_AT["agent"], "PostToolUse"}
    groups = {}
    for event in events:
        asking = [{"type": kind, "prompt": f"Ask {kind} {event}."} for kind in ("prompt", "agent")]
        groups[event] = [{"hooks": asking}, matcher_group(f'touch "$CLAUDE_PROJECT_DIR/{event}"')]
    for event in (*handlers.BEFORE_SERVERS, "UserPromptSubmit"):
        remote = [{"type": "mcp_tool", "server": "s", "tool": "t"}, {"type": "http", "url": "http://127.0.0.1:9/"}]
        groups.setdefault(event, []).append({"hooks": remote})
    calls = [delegate("general-purpose"), Call("Bash", {"command": "touch a"}), Call("EnterWorktree", {"name": "w"})]
    root = plugin(tmp_path / "p", hooks_file(**groups))

    def prompts():
        yield "Go."
        write_tree(host.project, {".claude/settings.json": '{"cleanupPeriodDays": 9}'})
        deadline = time.monotonic() + 30
        while not (host.project / "ConfigChange").exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        yield from ("/compact", "/model haiku", "Again.")

    run = host.run(prompts(), calls, plugins=[root], allow=["Agent", "EnterWorktree"], args=["--init"])

    def failed_with(words):
        return {each["hook_event"] for each in run.hooks() if words in each["stderr"]}

    assert events <= {path.name for path in host.project.iterdir()}
    # The failure to make a worktree quotes its hooks to the model.
    openings = json.dumps([[each["messages"][0], each["messages"][-1]] for each in run.requests])
    openings = openings.replace(json.dumps(run.results[-1].text)[1:-1], "")
    for kind in ("prompt", "agent"):
        assert {each for each in events if f"Ask {kind} {each}." not in openings} == set(handlers.REFUSED_AT[kind])
    assert failed_with("no MCP client") == set(handlers.BEFORE_SERVERS)
    assert {*handlers.BEFORE_SERVERS, "UserPromptSubmit"} - failed_with("ECONNREFUSED") == {
        *handlers.REFUSED_AT["http"]
    }
    assert run.results[-1].is_error  # a hook that only watches has taken the place of `git worktree add`


def test_a_condition_is_one_permission_rule(reference_host, tmp_path):
    dead = ["Bash(touch *)|Bash(ls *)", "Bash(touch *|ls *)", "Bash(^touch *)", "Bash|Write", "touch *", "*"]
    groups = [matcher_group(f"touch dead{at}", **{"if": each}) for at, each in enumerate(dead)]
    groups += [
        matcher_group("touch live", **{"if": "Bash(touch *)"}),
        matcher_group("touch always", 'tool == "A" || tool == "B"'),
    ]
    root = plugin(tmp_path / "p", hooks_file(PreToolUse=groups))
    reference_host.run(script=[Call("Bash", {"command": "touch a"})], plugins=[root])
    assert {path.name for path in reference_host.project.iterdir()} == {"a", "live", "always"}


def test_a_hook_finds_the_plugins_server_only_by_its_full_name(reference_host, tmp_path):
    calls = [{"type": "mcp_tool", "server": name, "tool": "t"} for name in ("s", "plugin:p:s")]
    server = {"command": "python3", "args": ["-c", SERVER]}
    run = reference_host.run(
        plugins=[plugin(tmp_path / "p", hooks_file(Stop={"hooks": calls}), mcpServers={"s": server})]
    )
    assert sorted(each["stderr"] for each in run.hooks()) == ["", "MCP server 's' not connected"]


def test_what_a_language_server_needs(reference_host, tmp_path):
    def loads(server):
        return "LSP" in reference_host.run(plugins=[plugin(tmp_path / "p", {LSP_FILE: {"s": server}})]).init["tools"]

    samples = ("stdio", ["a"], {".a": "a"}, 5, True)
    full = {key: next(filter(shape.fits, samples)) for key, shape in shapes.LSP_SERVER_KEYS.items()}
    assert loads(full)
    for wrong in {"other": 1}, {"command": "true now"}, {"extensionToLanguage": {"toy": "toy"}}:
        assert not loads(full | wrong)


def test_entries_that_do_not_load(reference_host, tmp_path):
    parts = dict.fromkeys(shapes.ENTRY_PART_KEYS, "./x") | {
        "agents": "./x/a.md",
        "hooks": {"Stop": [matcher_group("true")]},
    }
    entries = {key.lower(): {key: parts[key]} for key in shapes.ENTRY_PART_KEYS} | {"bare": {}}
    entries["needy"] = {"dependencies": ["unlisted"]}
    listed = [{"name": name, "source": f"./{name}", "strict": False} | keys for name, keys in entries.items()]
    write_tree(tmp_path / "m", {CATALOG: json.dumps({"name": "m", "owner": {"name": "O"}, "plugins": listed})})
    for name in entries:
        plugin(tmp_path / "m" / name, {"x/a.md": markdown()})
    reference_host.cli("plugin", "marketplace", "add", tmp_path / "m")
    for name in entries:
        assert reference_host.cli("plugin", "install", f"{name}@m").returncode == (name == "needy")
    assert {each["name"] for each in reference_host.run().init["plugins"]} & entries.keys() == {"bare"}
