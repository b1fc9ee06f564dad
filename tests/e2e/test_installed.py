"""Plugins as people get them: validated, installed, and in awkward places."""

import shutil
import subprocess

from commands import tree

from plugsmith.prove.model import Call

SPEC = {
    "description": "Team tools",
    "skills": [{"name": "deploy", "description": "Deploy.", "actions": ["ship"]}],
    "agents": [{"name": "reviewer", "description": "Reviews."}],
    "options": [{"name": "api_token", "description": "A token", "secret": True}],
    "guards": ["git", "delete", "secret-files", {"name": "no-mark", "command": "touch 표시", "message": "안 됩니다."}],
    "detectors": [{"name": "usage"}],
    "actions": [{"name": "ship", "run": ["python3", "scripts/ship.py"], "secrets": ["api_token"]}],
    "hooks": [
        {"name": "hint", "when": "before-tool", "context": "조심"},
        {"name": "green", "when": "stop", "run": ["true"]},
    ],
}


def assert_it_works(host, log_of, **keywords):
    script = [Call("Bash", {"command": f"touch {name}"}) for name in ("표시", "다른")]
    run = host.run(["Go.", "/acme:deploy"], script, **keywords)
    assert "안 됩니다." in run.results[0].text
    assert "조심" in run.seen_by_model
    assert [path.name for path in host.project.iterdir()] == ["다른"]
    assert [line["event"] for line in log_of()] == ["verdict", "skill"]


def test_strict_validation_passes(reference_host, make_plugin):
    plugin = make_plugin(SPEC)
    for target in plugin, plugin / ".claude-plugin/plugin.json":
        done = reference_host.cli("plugin", "validate", "--strict", target)
        assert done.returncode == 0, done.stdout + done.stderr


def test_after_a_real_install(host, make_plugin, log_of):
    for args in ("marketplace", "add", make_plugin(SPEC)), ("install", "acme@acme"):
        done = host.cli("plugin", *args)
        assert done.returncode == 0, done.stdout + done.stderr
    assert_it_works(host, log_of)


def test_read_only_in_a_korean_path_and_a_latin_locale(host, make_plugin, log_of, tmp_path):
    plugin = make_plugin(SPEC, "내 플러그인 (copy)")
    env = {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    define = ["localedef", "-i", "en_US", "-f", "ISO-8859-1", tmp_path / "en_US.ISO-8859-1"]
    if shutil.which("localedef") and subprocess.run(define, capture_output=True).returncode == 0:
        env |= {"LOCPATH": str(tmp_path), "LC_ALL": "en_US.ISO-8859-1"}
    before = tree(plugin)
    subprocess.run(["chmod", "-R", "a-w", plugin], check=True)
    assert_it_works(host, log_of, plugins=[plugin], env=env)
    assert tree(plugin) == before  # root may write anywhere
