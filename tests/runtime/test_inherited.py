"""Which variables a helper's program inherits when the plugin has a secret."""

import json

from hooked import START, Hooked

DUMP = "import json, os; json.dump(dict(os.environ), open('seen.json', 'w'))"
CANARY = "canary-5f2d9c71"


def seen_by_helper(folder, secret, variables):
    options = [{"name": "password", "description": "A password", "secret": True}]
    hooks = [{"name": "dump", "when": "session-start", "run": ["python3", "dump.py"]}]
    plugin = Hooked(folder, {"dump.py": DUMP}, options=options, hooks=hooks)
    plugin.env |= variables | {"CLAUDE_PLUGIN_OPTION_PASSWORD": secret}
    plugin.send(START)
    return json.loads((plugin.project / "seen.json").read_text()), plugin.env


def test_a_common_word_takes_away_nothing_that_programs_need(tmp_path):
    folder = tmp_path / "postgres-tools"
    needed = {
        "USER": "postgres",
        "LC_MESSAGES": "postgres.UTF-8",
        "TMPDIR": "/no/such/postgres",
        "VIRTUAL_ENV": str(folder),
        "NODE_PATH": f"/no/such/folder:{folder}/not/made/yet",
    }
    copies = {"PGPASSWORD": "postgres", "DATABASE_URL": "pg://me:postgres@db/shop"}
    seen, given = seen_by_helper(folder, "postgres", needed | copies)
    for name in *needed, "PATH", "HOME", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR":
        assert seen[name] == given[name]
    assert not {*copies, "CLAUDE_PLUGIN_OPTION_PASSWORD"} & set(seen)


def test_a_secret_under_another_name_stays_out(tmp_path):
    copies = {
        "COPY": CANARY,
        "LC_TOKEN": CANARY,
        "HEADER": f"Bearer {CANARY}",
        "WEBHOOK_PATH": f"/hooks/{CANARY}/send",
        "MIXED": f"{tmp_path}:{CANARY}",
        "URL": f"https://example.com/{CANARY}",
    }
    seen, _ = seen_by_helper(tmp_path, f"{CANARY}\n", copies)
    assert CANARY not in str(seen)


def test_a_secret_that_is_a_path_stays_out(tmp_path):
    (tmp_path / "key").touch()
    seen, _ = seen_by_helper(tmp_path, f"{tmp_path}/key", {"KEY_FILE": f"{tmp_path}/key"})
    assert "KEY_FILE" not in seen
