"""Commands as agents type them, put to all presets and subjects at once, in a project that is on disk."""

import pytest
from commands import write
from judging import Session, labelled

from plugsmith.runtime.judge import presets

GUARDS = [
    *({"preset": name} for name in presets.NAMES),
    *({"command": words} for words in ("terraform destroy", "npm publish", "docker system prune", "pip install")),
    {"command": "dropdb"},
    {"command": "kubectl delete", "flags": ["--all", "-A"]},
    {"command": "aws s3 rm", "flags": ["--recursive"]},
    {"command": "gh pr merge", "flags": ["--admin"]},
    {"paths": ["migrations/**", "*.lock"]},
    {"paths": ["private/**"], "access": "any"},
    {"content": "sk_live_[0-9a-z]+"},
]
FILES = "src/app.py README.md .env migrations/001.sql private/plan.txt uv.lock build/x.js docs/a.md web/index.ts"


@pytest.mark.parametrize(("name", "tool"), [("every-guard", "Bash"), ("every-guard-powershell", "PowerShell")])
def test_each_command_has_its_verdict(tmp_path, name, tool):
    project = tmp_path / "work/app"
    for file in FILES.split():
        write(project / file, "text\n")
    write(project / ".git/HEAD", "ref: refs/heads/topic\n")
    session = Session(GUARDS, project, CLAUDE_PLUGIN_ROOT="/opt/acme")
    session.started_at("2020-01-01T00:00:00Z", tmp_path / "transcript.jsonl")
    results = [(command, owed, session.call(tool, command=command)) for owed, command in labelled(name)]
    assert [result for result in results if result[1] != result[2]] == []


@pytest.mark.parametrize(
    ("environ", "command", "verdict"),
    [
        ({"TMPDIR": "/scratch/t"}, 'rm -rf "$TMPDIR/x"', "allow"),
        ({"TMPDIR": "/scratch/t/"}, 'rm -rf "${TMPDIR}x"', "allow"),
        ({"TMPDIR": "/scratch/t"}, 'rm -rf "${TMPDIR}x"', "block"),
        ({"TMPDIR": "/scratch/t"}, 'rm -rf "$TEMP/x"', "ask"),
        ({"TEMP": "/scratch/t"}, 'rm -rf "$TMPDIR/x"', "ask"),
        ({"TEMP": "/scratch/t", "TMP": "/scratch/t"}, 'rm -rf "$TEMP/x" "$TMP/y"', "allow"),
        # The hook has this one, and the model's shell does not.
        ({"CLAUDE_PROJECT_DIR": "/home/dev/work/app"}, 'rm -rf "$CLAUDE_PROJECT_DIR/build"', "ask"),
    ],
)
def test_a_variable_is_known_only_as_the_models_shell_has_it(environ, command, verdict):
    assert Session(**environ).bash(command) == verdict
