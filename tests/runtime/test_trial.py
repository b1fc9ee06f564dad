"""A guard with `action: log` records what it would have stopped, and does nothing else."""

import pytest
from hooked import Hooked, bash, tool

ON_TRIAL = {"name": "pnpm", "command": "npm install", "action": "log"}


def verdicts(plugin):
    return [(line["guard"], line["rule"], line["verdict"]) for line in plugin.log]


def test_a_trial_shows_nothing_and_is_recorded(tmp_path):
    plugin = Hooked(tmp_path, guards=[ON_TRIAL])
    for command in "npm install left-pad", "npm test":
        reply = plugin.send(bash(command))
        assert (reply.status, reply.stdout, reply.stderr) == (0, "", "")
    assert verdicts(plugin) == [("pnpm", "pnpm", "log")]


def test_a_trial_is_recorded_beside_another_guards_block(tmp_path):
    plugin = Hooked(tmp_path, guards=[ON_TRIAL, {"name": "no-global", "command": "npm install -g"}])
    reply = plugin.send(bash("npm install -g left-pad"))
    assert reply.verdict == "block"
    assert "pnpm" not in reply.stderr
    assert verdicts(plugin) == [("no-global", "no-global", "block"), ("pnpm", "pnpm", "log")]


@pytest.mark.parametrize("command", ['git push "$FLAG" --force', "git push --force; if (", "$X push --force"])
def test_a_trial_asks_nothing_where_the_text_does_not_settle_it(tmp_path, command):
    plugin = Hooked(tmp_path, guards=[{"preset": "git", "action": "log"}])
    assert plugin.send(bash(command)).stdout == ""


@pytest.mark.parametrize(
    ("code", "rule"),
    [("def check(event):\n    return 'warn', 'Hm.'\n", "own"), ("def check(event):\n    1 / 0\n", "failure")],
)
def test_a_guards_own_code_on_trial_stops_nothing_even_when_it_crashes(tmp_path, code, rule):
    plugin = Hooked(
        tmp_path, {"guards/own.py": code}, guards=[{"name": "own", "python": "guards/own.py", "action": "log"}]
    )
    reply = plugin.send(bash("ls"))
    assert (reply.status, reply.stdout) == (0, "")
    assert verdicts(plugin) == [("own", rule, "log")]


def test_a_script_on_trial_tells_the_model_nothing(tmp_path):
    script = """echo '{"hookSpecificOutput": {"additionalContext": "Psst.", "permissionDecision": "deny"}}'"""
    plugin = Hooked(tmp_path, {"g.sh": script}, guards=[{"name": "own", "run": ["sh", "g.sh"], "action": "log"}])
    assert plugin.send(bash("ls")).stdout == ""
    assert verdicts(plugin) == [("own", "own", "log")]


def test_secret_files_on_trial_masks_nothing(tmp_path):
    plugin = Hooked(tmp_path, guards=[{"preset": "secret-files", "action": "log"}])
    assert not plugin.matching(tool("Bash", "PostToolUse", command="cat .env"))


def test_a_warning_reaches_the_person_and_the_model(tmp_path):
    plugin = Hooked(tmp_path, guards=[ON_TRIAL | {"action": "warn", "message": "Use pnpm."}])
    reply = plugin.send(bash("npm install"))
    assert "Use pnpm." in reply.body["systemMessage"]
    assert "Use pnpm." in reply.specific["additionalContext"]
    assert "permissionDecision" not in reply.specific


def test_a_missing_file_is_not_said_to_block(tmp_path):
    plugin = Hooked(tmp_path, guards=[{"name": "own", "python": "own.py", "action": "log"}])
    assert "the guard own judges nothing" in plugin.send({"hook_event_name": "SessionStart"}).body["systemMessage"]
