"""A command after a `cd` that may fail is judged in both folders. Bash runs only harmless scripts."""

import os
import random
import shutil
import subprocess

import pytest
from commands import commit
from judging import Session

from plugsmith.prove.model import Call
from plugsmith.runtime.shell.values import is_known

BASH = shutil.which("bash")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))


@pytest.fixture
def session(tmp_path):
    project = tmp_path / "app"
    (project / "web").mkdir(parents=True)
    (project / "file").touch()
    return Session(project=project, home=tmp_path)


def folders_of_probe(session, script, tool="Bash"):
    commands = session.event(tool_name=tool, tool_input={"command": script}).commands
    return {each.cwd.replace(session.project, ".") for each in commands if each.program == "probe"}


def folders_in_bash(session, home, script):
    """Run the script, and return the folders in which it has started `probe`."""
    log, probe = home / "log", home / "probe"
    log.write_text("")
    probe.write_text('#!/bin/sh\npwd >> "$HOME/log"\n')
    probe.chmod(0o755)
    env = {"PATH": f"{home}:/usr/bin:/bin", "HOME": str(home), "PWD": session.project}
    as_the_host_runs_it = [BASH, "-c", 'eval "$1" && pwd', "bash", script]
    subprocess.run(as_the_host_runs_it, cwd=session.project, env=env, capture_output=True)
    return set(log.read_text().replace(session.project, ".").splitlines())


SCRIPTS = {
    "cd web; probe": "./web",
    "cd nope; probe": ". ./nope",
    "cd nope\nprobe": ". ./nope",
    "cd file; probe": ". ./file",
    "cd nope/../web; probe": ". ./web",
    "cd web site; probe": ". ./web",
    "cd nope && probe": "./nope",
    "cd nope && true; probe": ". ./nope",
    "cd nope && true || probe": ". ./nope",
    "cd nope || true; probe": ". ./nope",
    "cd web || true; probe": "./web",
    "cd nope || cd web; probe": "./nope ./web",
    "cd nope || exit; probe": "./nope",
    "cd nope || { echo no; exit 1; }; probe": "./nope",
    "cd nope || return; probe": ". ./nope",
    "cd nope; cd web; probe": "./nope/web ./nope ./web",
    "if cd nope; then probe; fi": "./nope",
    "if cd nope; then :; else probe; fi": ".",
    "if ! cd nope; then exit; fi; probe": "./nope",
    "(cd nope; probe)": ". ./nope",
    "{ cd nope; } && probe": "./nope",
    "builtin cd nope; probe": ". ./nope",
    "eval 'cd nope' && probe": "./nope",
    "go() { cd nope; }; go; probe": ". ./nope",
    "go() { cd nope || return; probe; }; go": "./nope",
    "go() { cd nope || return; }; go; probe": ". ./nope",
    "for d in nope; do cd $d || continue; probe; done": "./nope",
    "for d in nope; do cd $d || continue; done; probe": ". ./nope",
    "for d in web nope; do (cd $d && probe); done": "./web ./nope",
    "pushd nope; probe": ". ./nope",
    "pushd nope; popd; probe": ".",
    "cd web; cd -; probe": ".",
    # An earlier failure skips the `cd`.
    "unknown-program && cd web; probe": ". ./web",
    "echo a | grep b && cd web; probe": ". ./web",
    "echo a | grep b || cd web; probe": ". ./web",
    "unknown-program && mkdir new; cd new; probe": ". ./new",
    "echo a && cd web; probe": "./web",
    # The call makes or removes the folder.
    "mkdir new; cd new; probe": "./new",
    "mkdir web 2>/dev/null || true; cd web; probe": "./web",
    "mkdir new && cd new; probe": "./new",
    "mkdir -p a/b && cd $_; probe": "./a/b",
    'mkdir new; echo web; cd "$_"; probe': "./web",
    "mkdir web && cd web; probe": ". ./web",
    "rm -d web && mkdir web && cd web; probe": "./web",
    "mkdir -p a/b && cd a; probe": "./a",
    "mkdir a/b; cd a/b; probe": ". ./a/b",
    "mkdir file; cd file; probe": ". ./file",
    "nice mkdir new; cd new; probe": "./new",
    "if false; then mkdir new; fi; cd new; probe": ". ./new",
    "[ -d new ] || mkdir new; cd new; probe": "./new",
    "if [[ ! -d new ]]; then mkdir new; fi; cd new; probe": "./new",
    "if [ -d nope ]; then cd nope; probe; fi": "./nope",
    "cp -r web copy; cd copy; probe": "./copy",
    "cp -r nope copy; cd copy; probe": ". ./copy",
    "mv web site; cd site; probe": "./site",
    "mv web site; cd web; probe": ". ./web",
    "rmdir web; cd web; probe": ". ./web",
    "rmdir w*; cd web; probe": ". ./web",
    "rmdir web; mkdir web; cd web; probe": "./web",
    "git init -q new; cd new; probe": "./new",
    "git clone nope copy; cd copy; probe": ". ./copy",
    "git clone nope copy || exit; cd copy; probe": "./copy",
    # `set -e` works only in a shell that the call starts.
    "set -e; cd nope; probe": ". ./nope",
    "(set -e; cd nope; probe)": ". ./nope",
    "bash -c 'cd nope; probe'": ". ./nope",
    "bash -ec 'cd nope; probe'": "./nope",
    "bash -c 'set -euo pipefail; cd nope; probe'": "./nope",
    "bash -c 'set -o errexit; cd nope; probe'": "./nope",
    "bash -ec 'set +e; cd nope; probe'": ". ./nope",
    "bash -ec 'cd nope && true; probe'": ". ./nope",
    "bash -ec '{ cd nope; probe; } && true'": ". ./nope",
    "bash -ec 'echo $(cd nope; probe)'": ". ./nope",
    "set -e; bash -c 'cd nope; probe'": ". ./nope",
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_command_is_judged_in_each_folder_where_it_may_run(session, tmp_path, script):
    judged = folders_of_probe(session, script)
    assert judged == set(SCRIPTS[script].split())
    if BASH:
        assert folders_in_bash(session, tmp_path, script) <= judged


def random_command(pick, depth):
    if not depth or pick([True, False]):
        folder = pick(["web", "new", "nope"])
        simple = ["probe", "true", "false", "ls nope", f"[ -d {folder} ]", f"mkdir {folder}", f"rmdir {folder}"]
        return pick([*simple, *[f"cd {folder}"] * 4])
    first, second = random_script(pick, depth - 1), random_script(pick, depth - 1)
    return pick(
        [
            f"{{ {first}; }}",
            f"! {{ {first}; }}",
            f"( {first} )",
            f"eval '{random_script(pick, 0)}'",
            f"if {first}; then {second}; fi",
            f"if {first}; then :; else {second}; fi",
            f"{{ {random_command(pick, 0)} || exit; }}",
        ]
    )


def random_script(pick, depth):
    script = random_command(pick, depth)
    for _ in range(pick([0, 1, 2])):
        script += pick(["; ", " && ", " || "]) + random_command(pick, depth)
    return script


@pytest.mark.skipif(not BASH, reason="bash is not installed")
def test_random_scripts_run_in_no_folder_that_was_not_judged(tmp_path):
    for seed in range(60 * ROUNDS):
        project = tmp_path / str(seed)
        (project / "web").mkdir(parents=True)
        session = Session(project=project, home=tmp_path)
        script = random_script(random.Random(seed).choice, 1) + "; probe"
        judged = folders_of_probe(session, script)
        if all(map(is_known, judged)):  # an unknown folder stands for any
            assert folders_in_bash(session, tmp_path, script) <= judged, script


def test_a_temporary_folder_exists(session):
    assert folders_of_probe(session, 'd=$(mktemp -d) && cd "$d"; probe') == {"/tmp/tmp.XXXXXXXXXX"}
    assert "." in folders_of_probe(session, 'cd "$(mktemp)"; probe')


def test_many_missing_folders_do_not_hide_the_project(session):
    script = "".join(f"cd /nope/{number}; make\n" for number in range(6))
    assert "." in folders_of_probe(session, script + "probe")


@pytest.mark.parametrize(
    ("script", "folders"),
    [
        ("cd nope; probe", ". ./nope"),
        ("Set-Location web; probe", "./web"),
        ("Set-Location nope -ErrorAction Stop; probe", "./nope"),
        ("$ErrorActionPreference = 'Stop'; cd nope; probe", "./nope"),
        ("New-Item -ItemType Directory new; cd new; probe", "./new"),
    ],
)
def test_powershell_goes_on_too(session, script, folders):
    assert folders_of_probe(session, script, "PowerShell") == set(folders.split())


def test_the_default_guards_protect_the_project(session, tmp_path):
    assert session.bash("cd build; rm -rf *") == "block"
    assert session.bash('cd "$BUILD"; rm -rf *') == "block"
    assert session.bash("cd build && rm -rf *") == "allow"
    assert session.bash("cd web; rm -rf *") == "allow"
    assert session.bash('rm -rf "$(cd /tmp/nope; pwd)"/*') == "ask"
    assert session.bash('rm -rf "$(cd web; pwd)"/*') == "allow"
    commit(tmp_path / "app")
    (tmp_path / "app/file").write_text("an edit")
    [verdict] = session.explain("cd /tmp/nope; git reset --hard")
    assert (verdict.action, verdict.rule) == ("block", "reset-hard")


@pytest.mark.parametrize(
    "script",
    [
        "git clone https://example.com/x.git; cd x; npm test; cd ..; rm -rf x",
        "tar xzf x.tgz\ncd x\nmake\ncd ..\nrm -rf x x.tgz",
        "npm ci && cd web && npm test; cd ..; rm -rf x",
    ],
)
def test_a_delete_that_a_failed_cd_leads_astray_is_stopped_only_if_something_is_there(session, tmp_path, script):
    assert session.bash(script) == "allow"
    (tmp_path / "x").mkdir()
    assert session.bash(script) == "block"


@pytest.mark.parametrize("script", ["cd nope; rm -rf ~/x", "cd nope; cd ../..; rm -rf x", "cd nope; rm -rf ../x"])
def test_a_delete_that_is_aimed_outside_is_stopped_even_if_nothing_is_there(session, script):
    assert session.bash(script) == "block"


def test_the_reason_says_that_the_cd_may_fail(session):
    assert "Join them to the `cd` with `&&`" in session.explain("cd build; rm -rf *")[0].reason
    assert "`cd`" not in session.explain("cd web; rm -rf ../*")[0].reason


def test_a_cd_on_another_machine_is_taken_to_succeed(session):
    assert folders_of_probe(session, "ssh host 'cd /srv/app; probe'") == {"/srv/app"}


def test_the_host_ignores_set_e_except_in_a_new_shell(host):
    scripts = ["set -e; cd nope; echo went on", "bash -ec 'cd nope; echo went on'"]
    results = host.run("Go.", [Call("Bash", {"command": each}) for each in scripts], allow=["Bash"]).results
    assert ["went on" in result.text for result in results] == [True, False]
