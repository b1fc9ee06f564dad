"""The script as a process."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from commands import tree
from recipes.driver import BUILT, CLEAR, RUN, commands, contract, evaluation, plan


def call(run, *args, stdin="", python=sys.executable):
    program = [python, "-I", run.script, *args]
    env = os.environ | {"LC_ALL": "POSIX", "COLUMNS": "80"}
    return subprocess.run(program, input=stdin, cwd=run.project, env=env, capture_output=True, encoding="utf-8")


@pytest.fixture(params=[[9], range(30, 10, -1)], ids=["oldest", "newest"])
def python(request):
    for minor in request.param:
        program = shutil.which(f"python3.{minor}")
        if program and subprocess.run([program, "-c", ""], capture_output=True).returncode == 0:
            return program
    return pytest.skip("this Python is not on PATH; .ci/run installs it")


def test_a_whole_run_through_standard_input_writes_nothing_in_the_plugin(run, python):
    (run.plugin / "scripts/json.py").write_text("raise SystemExit('a sibling shadowed the standard library')")
    before = tree(run.plugin)
    assert call(run, "start", RUN, "--file", "-", stdin="환불 기능", python=python).returncode == 0
    replies = [("clarify", CLEAR), ("plan", plan("환불")), ("contract", contract()), ("gate", BUILT)]
    for step, reply in [*replies, ("evaluate", evaluation(9)), ("gate", BUILT), ("evaluate", evaluation())]:
        done = call(run, step, RUN, "--file", "-", "--json", stdin=json.dumps(reply), python=python)
        assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["step"] == "done"
    assert "환불 기능" in run.page("summary.md")
    assert tree(run.plugin) == before


def test_the_printed_command_works_from_any_folder_whatever_the_path_holds(run, tmp_path):
    run.start()
    project = run.project.rename(tmp_path / """it's $HOME "a" `b`""")
    now = json.loads(commands.Harness(run.script, project, as_json=True).next(RUN))
    with open(now["reply_file"], "w") as file:
        json.dump(CLEAR, file)
    path = {"PATH": os.path.dirname(sys.executable)}
    done = subprocess.run(now["command"], shell=True, cwd=tmp_path, env=path, capture_output=True, text=True)
    assert "NEXT: the planner is to write the spec" in done.stdout


def test_a_refusal_is_status_2_and_a_halt_is_not(run):
    run.reach("gate")
    refused = call(run, "gate", RUN, "--file", "-", stdin="{")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert refused.stderr.startswith("REFUSED, nothing has changed. The reply is not JSON")
    assert call(run, "gate", RUN, "--file", "-", stdin='{"files": [], "blocked": "Help."}').returncode == 0


def test_a_file_in_the_trails_way_is_an_error_without_a_traceback(run):
    (run.project / ".ai/specs/taken").touch()
    done = call(run, "start", "taken/name", "--file", "-", stdin="Build it.")
    assert done.returncode == 2
    assert done.stderr.startswith("FAILED") and "Traceback" not in done.stderr


def test_ending_the_script_ends_the_gate_and_leaves_the_run_as_it_was(run):
    run.configure("[commands]\ntests = touch began; until [ -e go ]; do sleep 0.05; done; touch late")
    run.reach("gate")
    (run.trail / "reply.json").write_text(json.dumps(BUILT))
    before = tree(run.trail)
    with subprocess.Popen([sys.executable, "-I", run.script, "gate", RUN], cwd=run.project) as process:
        while process.poll() is None and not (run.project / "began").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
    (run.project / "go").touch()
    time.sleep(0.3)
    assert process.returncode == 130
    assert not (run.project / "late").exists()
    assert tree(run.trail) == before


def test_the_help_fits_a_terminal_and_its_example_works(run):
    text = call(run, "--help").stdout
    pages = [text, *(call(run, step, "--help").stdout for step in commands.FORMS)]
    assert [line for page in pages for line in page.splitlines() if len(line) > 80] == []
    example = re.search(r"example:\n(.*)\n  harness.py plan", text, re.DOTALL)[1]
    script = example.replace("harness.py", f'"{sys.executable}" -I "{run.script}"')
    subprocess.run(["sh", "-ec", script], cwd=run.project, check=True, capture_output=True)
    assert call(run, "list").stdout == f"{RUN}: waiting for `plan`\n"
