"""Helper hooks on the real host."""

import json
import shutil

from commands import write

from plugsmith.prove.model import Call
from plugsmith.runtime.hosts.neutral import MAX_CONTEXT

HOOKS = [
    {"name": "conventions", "when": "session-start", "context_file": "rules/conventions.md"},
    {"name": "review", "when": "prompt", "match": "review|리뷰", "context": "KEYWORD-CONTEXT"},
    {"name": "reminder", "when": "before-tool", "context": "TOOL-CONTEXT"},
    {"name": "types", "when": "after-edit", "paths": ["**/*.ts"], "run": ["grep", "-c", "typed", "{file}"]},
    {"name": "green", "when": "stop", "run": ["sh", "-c", "echo RED-$((1 + 1)); test -e green"]},
]


def writes(host, name, content):
    return Call("Write", {"file_path": str(host.project / name), "content": content})


def test_each_moment_reaches_the_model(host, make_plugin):
    plugin = make_plugin({"hooks": HOOKS, "guards": [{"name": "no-touch", "command": "touch"}]})
    write(plugin / "rules/conventions.md", "START-CONTEXT")
    calls = [writes(host, "good.ts", "typed"), writes(host, "bad.ts", "loose"), writes(host, "bad.py", "loose")]
    script = [*calls, "Finished.", Call("Bash", {"command": "mkdir green"})]
    run = host.run(["리뷰해 줘", "Thanks."], script, plugins=[plugin])
    last = json.dumps(run.requests[-1])
    assert [last.count(text) for text in ("START-CONTEXT", "KEYWORD-CONTEXT", "TOOL-CONTEXT")] == [1, 1, 4]
    assert last.count("the check types failed") == 1
    assert f"after the edit of {host.project / 'bad.ts'}" in last
    assert "RED-2" in last
    assert (host.project / "green").is_dir()
    assert len(run.hooks("PreToolUse")) == 4


def test_set_up_precedes_a_skill_on_both_paths(host, make_plugin):
    hook = {"name": "set-up", "when": "before-tool", "tools": ["Skill"], "context": "SET-UP"}
    plugin = make_plugin({"hooks": [hook], "skills": [{"name": "notes", "description": "Notes."}]})
    run = host.run(["Go.", "/acme:notes"], [Call("Skill", {"skill": "acme:notes"})], plugins=[plugin])
    assert [json.dumps(turn.requests[-1]).count("SET-UP") for turn in run.turns] == [1, 2]


def test_a_check_that_keeps_failing_holds_the_model_once(host, make_plugin):
    run = host.run("Go.", plugins=[make_plugin({"hooks": HOOKS[-1:]})])
    assert len(run.hooks("Stop")) == 2
    assert "the turn has ended all the same" in run.shown


def test_broken_helpers_neither_block_nor_loop(host, make_plugin):
    plugin = make_plugin({"hooks": HOOKS})
    shutil.rmtree(plugin / "hooks/plugsmith")
    run = host.run("Review.", [writes(host, "a.ts", "loose")], plugins=[plugin])
    assert (host.project / "a.ts").exists()
    assert len(run.hooks("Stop")) == 1
    assert {hook["exit_code"] for hook in run.hooks()} == {0}


def test_all_context_arrives_whole(host, make_plugin):
    sizes = {"one": 6000, "two": 6000, "full": MAX_CONTEXT}
    hooks = [{"name": name, "when": "session-start", "context_file": f"{name}.md"} for name in sizes]
    hooks += [{"name": name, "when": "prompt", "run": ["printf", f"%06000d{name}", "0"]} for name in ("three", "four")]
    plugin = make_plugin({"hooks": hooks})
    texts = [name.rjust(size, "x") for name, size in sizes.items()]
    for name, text in zip(sizes, texts, strict=True):
        write(plugin / f"{name}.md", text)
    seen = host.run("Go.", plugins=[plugin]).seen_by_model
    assert [text in seen for text in (*texts, "0" * 6000 + "three", "0" * 6000 + "four")] == [True] * 5
