"""What a converted hook keeps of its settings and of its script's habits."""

import json

import pytest
import yaml
from commands import run, write
from samples import matcher_group


def converted(tmp_path, script, **events):
    write(tmp_path / "app/.claude/hooks/a.sh", script)
    write(tmp_path / "app/.claude/settings.json", json.dumps({"hooks": events}))
    run("new", "acme", "--from", tmp_path / "app", "--author", "Acme", cwd=tmp_path)
    return yaml.safe_load((tmp_path / "acme/plugin.yaml").read_text())


@pytest.mark.parametrize(
    ("line", "logs"), [('echo "✅ Checked"', True), ('echo "Checked" >&2', False), ("echo '{}'", False)]
)
def test_a_guard_that_logs_on_standard_output_may_go_on_doing_so(tmp_path, line, logs):
    script = f"grep -q zap && exit 2\n{line}\n"
    [guard] = converted(tmp_path, script, PreToolUse=[matcher_group("sh .claude/hooks/a.sh", "Bash")])["guards"]
    assert guard.get("logs", False) == logs


def test_the_words_that_wake_the_model_are_kept(tmp_path):
    entry = matcher_group("sh .claude/hooks/a.sh", asyncRewake=True, rewakeMessage="Found:")
    assert converted(tmp_path, "exit 2\n", Stop=[entry])["hooks"][0]["rewake_message"] == "Found:"
