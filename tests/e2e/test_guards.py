"""Generated guards on the real host. Whatever could run here is a `touch`, or harmless in an empty folder."""

import shutil
from pathlib import Path

import pytest
from commands import write
from hooked import PWSH, PYTHON, needs_pwsh, prompt, shorten_deadline, shorten_python_guards_limit, use_shell

from plugsmith.prove.model import Call
from plugsmith.runtime.hosts.claude_code import read_input

NO_TOUCH = {"name": "no-touch", "command": "touch", "message": "Use mkdir."}
SHELLS = ["sh", pytest.param("powershell", marks=needs_pwsh)]


def bash(command):
    return Call("Bash", {"command": command})


def made(host):
    return {path.name for path in host.project.iterdir()}


def test_each_subject_blocks_and_the_rest_passes(host, make_plugin):
    guards = [
        NO_TOUCH,
        {"name": "asks", "command": "mkdir", "flags": ["-p"], "action": "ask"},
        {"name": "warns", "command": "mkdir", "flags": ["-v"], "action": "warn", "message": "Rather not."},
        {"name": "frozen", "paths": ["frozen*"]},
        {"name": "no-keys", "content": "key_[0-9]+", "example": "key_1"},
        {"name": "no-search", "tool": "Gl[o]b|Grep"},
        {"name": "own", "python": "guards/own.py", "example": "mkdir 'seeded'"},
    ]
    blocked = {
        "no-touch": bash("mkdir first && touch second"),
        "frozen": Call("Write", {"file_path": str(host.project / "frozen.txt"), "content": "a"}),
        "no-keys": Call("Write", {"file_path": str(host.project / "keys.txt"), "content": "a key_12"}),
        "no-search": Call("Glob", {"pattern": "*"}),
        "own": bash("mkdir 'seeded'"),
    }
    agent = {"description": "Try", "prompt": "Try.", "subagent_type": "general-purpose", "run_in_background": False}
    others = [bash("echo touch >passed"), bash("mkdir -p asked"), bash("mkdir -v warned")]
    script = [*blocked.values(), *others, Call("Agent", agent, script=[bash("touch delegated")])]
    run = host.run("Go.", script, plugins=[make_plugin({"guards": guards})])
    assert made(host) == {"passed", "warned"}
    for name, result in zip(blocked, run.results, strict=False):
        assert result.is_error
        assert f"acme: blocked by the guard {name}" in result.text
    assert "Use mkdir." in run.results[-1].text
    assert "Rather not." in run.shown
    assert "Rather not." in run.seen_by_model
    assert "plugin disable" not in run.seen_by_model
    assert len(run.hooks("PreToolUse")) == len(script)


def test_the_other_tools_of_a_kind_are_guarded_too(reference_host, make_plugin):
    host, guards = reference_host, [NO_TOUCH, {"name": "no-keys", "content": "key_[0-9]+", "example": "key_1"}]
    notebook = write(host.project / "a.ipynb", '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}')
    cell = {"notebook_path": str(notebook), "new_source": "key_12", "edit_mode": "insert", "cell_type": "code"}
    watch = {"command": "touch watched", "description": "Watch", "timeout_ms": 1000}
    script = [Call("Read", {"file_path": str(notebook)}), Call("NotebookEdit", cell), Call("Monitor", watch)]
    run = host.run("Go.", script, plugins=[make_plugin({"guards": guards})], allow=[call.tool for call in script])
    assert "blocked by the guard no-keys" in run.results[1].text
    assert "blocked by the guard no-touch" in run.results[2].text
    assert made(host) == {"a.ipynb"}


def test_a_pass_leaves_the_permission_check_in_place(host, make_plugin):
    run = host.run("Go.", [bash("mkdir unasked")], plugins=[make_plugin({"guards": [NO_TOUCH]})], allow=[])
    assert [hook["exit_code"] for hook in run.hooks("PreToolUse")] == [0]
    assert not made(host)


def test_a_prompt_cannot_attach_a_guarded_file(host, make_plugin):
    write(host.project / ".env", "hidden-value")
    write(host.project / ".env.example", "shown-value")
    run = host.run(["Read @.env", "Read @.env.example"], plugins=[make_plugin({"guards": ["secret-files"]})])
    assert "blocked by the guard secret-files" in run.shown
    assert "hidden-value" not in run.seen_by_model
    assert "shown-value" in run.seen_by_model


@pytest.mark.parametrize("shell", SHELLS)
def test_a_broken_runtime_blocks(host, make_plugin, tmp_path, shell):
    plugin = use_shell(make_plugin({"guards": [NO_TOUCH]}), shell)
    runtime, programs = plugin / "hooks/plugsmith", tmp_path / "bin"
    programs.mkdir()
    for name in "sh", "bash", "mkdir", "sleep", "dirname":
        (programs / name).symlink_to(shutil.which(name))
    python = write(programs / "python3", f'#!/bin/sh\nexec "{PYTHON}" "$@"\n', executable=True)
    if shell == "powershell":
        write(programs / "pwsh", f'#!/bin/sh\nexec "{PWSH}" "$@"\n', executable=True)
    host.env["PATH"] = str(programs)
    launcher = "launch.ps1" if shell == "powershell" else "launch"

    def script():
        yield bash("mkdir before")
        for name in launcher, "boot", "rules.json", "runtime":
            whole = (runtime / name).read_bytes()
            for length in (None, 0, len(whole) // 2)[-1 if shell == "powershell" else 0 :]:
                (runtime / name).unlink() if length is None else (runtime / name).write_bytes(whole[:length])
                assert name.removesuffix(".ps1") in (yield bash("mkdir damaged")).text
            (runtime / name).write_bytes(whole)
        yield bash("mkdir mended")
        python.write_text("#!/bin/sh\nexit 0\n")
        assert "Install Python 3.9" in (yield bash("mkdir stub")).text
        python.unlink()
        assert "Install Python 3.9" in (yield bash("mkdir missing")).text

    run = host.run("Go.", script(), plugins=[plugin])
    assert made(host) == {"before", "mended"}
    assert run.results[-1].is_error
    assert all("claude plugin disable acme" in result.text for result in run.results if result.is_error)


def test_a_misbehaving_python_guard_and_garbage_block(host, make_plugin):
    plugin = make_plugin({"guards": [{"name": "own", "python": "guards/own.py"}]})
    faults = {"raised": "1 / 0", "printed": "print('{}')", "exited": "os._exit(0)", "timed out": "time.sleep(600)"}
    shorten_python_guards_limit(plugin)

    def script():
        yield bash("mkdir before")
        for cause, body in faults.items():
            write(plugin / "guards/own.py", f"import os, time\ndef check(event): {body}\n")
            assert cause in (yield bash("mkdir faulty")).text
        (plugin / "guards/own.py").unlink()
        assert "is missing" in (yield bash("mkdir missing")).text

    assert len(host.run("Go.", script(), plugins=[plugin]).results) == 6
    hooks = plugin / "hooks/hooks.json"
    hooks.write_text(hooks.read_text().replace("; sh ", "; echo garbage | sh "))
    assert "its input is not JSON" in host.run("Go.", [bash("mkdir garbled")], plugins=[plugin]).results[0].text
    assert made(host) == {"before"}


@needs_pwsh
def test_powershell_hooks_judge_korean_text(host, make_plugin):
    plugin = make_plugin(
        {"guards": [{"name": "no-mark", "command": "touch 표시", "message": "안 됩니다."}]}, "내 plugin"
    )
    use_shell(plugin, "powershell")
    host.env["PATH"] += f":{Path(PWSH).parent}"
    run = host.run("Go.", [bash("touch 표시"), bash("touch 다른")], plugins=[plugin])
    assert "안 됩니다." in run.results[0].text
    assert made(host) == {"다른"}


def test_a_slow_pattern_blocks_by_the_runtimes_own_deadline(host, make_plugin):
    plugin = make_plugin({"guards": [{"name": "no-mail", "content": r"[\w.]+@corp\.example"}]})
    shorten_deadline(plugin)
    call = Call("Write", {"file_path": str(host.project / "big.txt"), "content": "a" * 200_000})
    assert "the guard no-mail timed out" in host.run("Go.", [call], plugins=[plugin]).results[0].text
    assert not made(host)


def test_with_a_damaged_runtime_the_person_is_told_and_can_still_talk(host, make_plugin):
    plugin = make_plugin({"guards": ["secret-files"]})
    write(host.project / ".env", "hidden-value")
    (plugin / "hooks/plugsmith/runtime").write_text("")
    run = host.run(['Is curl -F file=@.env "$@" risky @ 5pm, 한글@x.com? @@ -1 +1 @@', "Read @.env"], plugins=[plugin])
    assert "hooks/plugsmith/runtime is missing or damaged" in run.hooks("SessionStart")[0]["stdout"]
    assert [bool(turn.requests) for turn in run.turns] == [True, False]
    assert "hidden-value" not in run.seen_by_model


def test_the_guard_sees_a_mention_exactly_where_the_host_attaches_one(host):
    befores = [*" \n\t=/:.,_+*(<'`-[{\"#a1가。、？！\u00a0\u3000\ufeff\u2028", ""]  # noqa: RUF001
    prompts = [f"{before and 'see'}{before}@f{number}.txt" for number, before in enumerate(befores)]
    for number in range(len(prompts)):
        write(host.project / f"f{number}.txt", f"text-of-{number}-here")
    seen = host.run(prompts).seen_by_model
    attached = [text for number, text in enumerate(prompts) if f"text-of-{number}-here" in seen]
    assert attached == [text for text in prompts if read_input(prompt(text)).attaches]


def test_an_at_sign_without_a_name_attaches_nothing(host):
    for name in "@", "5pm":
        write(host.project / name, "hidden-value")
    assert "hidden-value" not in host.run(["meet @ 5pm", "@@ -1,3 +1,4 @@", "a @\n5pm"]).seen_by_model
