import json
from datetime import UTC, datetime, timedelta

import pytest
from commands import run, write_tree

from plugsmith.host.plugin import MANIFEST, read_plugin
from plugsmith.report.usage import dependencies_of


def lines(*entries, plugin="acme", days_ago=0):
    time = (datetime.now(UTC) - timedelta(days=days_ago)).strftime("%Y-%m-%dT%H:%M:%SZ")
    return "".join(json.dumps({"time": time, "plugin": plugin, **entry}) + "\n" for entry in entries)


def use(skill, via):
    return {"event": "skill", "skill": skill, "via": via}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    for name in "CLAUDE_PLUGIN_DATA", "CLAUDE_CODE_PLUGIN_CACHE_DIR":
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "config"


@pytest.fixture
def plugin(make_plugin, config):
    skills = [{"name": name, "description": "A skill."} for name in ("deploy", "deny", "delay", "unwatched")]
    root = make_plugin({"skills": skills, "detectors": [{"name": "usage", "skills": ["de*"]}]})
    verdict = {"event": "verdict", "guard": "git", "rule": "force-push", "verdict": "block"}
    logs = {
        "acme-team/events.1.jsonl": lines(use("acme:deny", "slash"), days_ago=10),
        "acme-team/events.jsonl": lines(use("acme:deploy", "slash"), use("acme:deploy", "model"), verdict),
        "acme-inline/events.jsonl": lines(use("acme:deploy", "model")),
        "acme-tools-team/events.jsonl": lines(use("acme:deploy", "model"), plugin="acme-tools"),
    }
    write_tree(config / "plugins/data", logs)
    return root


def report(*args, cwd):
    return json.loads(run("log", "--json", *args, cwd=cwd).out)


def test_the_table(plugin):
    assert run("log", cwd=plugin / "skills").out.endswith(
        "\nSkill        slash  model\n"
        "acme:deploy      1      2  ############\n"
        "acme:deny        1      0  ####\n"
        "\nGuard           block    ask   warn    log  lifted\n"
        "git/force-push      1      0      0      0       0  ############\n"
        "\nNever used: acme:delay\n"
    )


@pytest.mark.parametrize("since", ["7d", "1W", "48 hours", (datetime.now() - timedelta(days=5)).date().isoformat()])
def test_since(plugin, since):
    recent = report("--since", since, cwd=plugin)
    assert [row["skill"] for row in recent["skills"]] == ["acme:deploy"]
    assert recent["unused"] == ["acme:delay", "acme:deny"]


def test_an_installed_plugin_is_found_by_name(plugin, config):
    installed = {"plugins": {"acme@team": [{"installPath": str(plugin)}]}}
    write_tree(config, {"plugins/installed_plugins.json": json.dumps(installed)})
    assert report("acme", cwd=config) == report(cwd=plugin)
    assert "Did you mean acme?" in run("log", "acne", cwd=config, status=2).text


def test_damaged_lines_are_counted_and_names_stay_text(plugin, tmp_path):
    good = lines(use("acme:\x1b[2J한", "model"))
    damaged = ['{"skill": "a', "[]", "null", "7", '"time"', '{"time": 3}', '{"skill": [], "via": []}', "[" * 100_000]
    write_tree(tmp_path, {"copy/events.jsonl": "\r\n".join(["\ufeff" + good, *damaged]).encode() + b"\n\xff\n"})
    text = run("log", "--data", tmp_path / "copy", cwd=plugin).out
    assert "acme:\\x1b[2J한" in text
    assert "could not be read: 9." in text


@pytest.mark.parametrize(("line_end", "encoding"), [("\r\n", "utf-16"), ("\r", "utf-8"), ("\n\0\0", "utf-8-sig")])
def test_a_copy_that_was_saved_in_another_way_gives_the_same_counts(plugin, tmp_path, line_end, encoding):
    text = lines(use("acme:환불", "model"), use("acme:환불", "slash")).replace("\n", line_end)
    write_tree(tmp_path, {"copy/events.jsonl": text.encode(encoding)})
    counts = report("--data", tmp_path / "copy", cwd=plugin)
    assert counts["skills"] == [{"skill": "acme:환불", "slash": 1, "model": 1, "total": 2}]
    assert counts["unreadable"] == 0


def test_no_log_yet_is_no_error(make_plugin, config):
    assert "No log yet" in run("log", cwd=make_plugin({"guards": ["git"]})).text


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["acme", "--since", "01/02/2026"], "--since: 01/02/2026 is neither"),
        (["acme", "--since", "9" * 30 + "d"], "is neither"),
        (["acme", "--data", "."], "holds no events.jsonl"),
        (["other", "--data", "plugins/data/acme-team/events.jsonl"], "holds no line of the plugin other"),
        (["nobody"], "no plugin nobody is installed"),
        ([], "not a plugin's folder. fix: Run it in a plugin, or name one: plugin-log NAME. Installed: none."),
    ],
)
def test_bad_usage(plugin, config, args, message):
    assert message in run("log", *args, cwd=config, status=2).text


@pytest.mark.parametrize("dependency", ["policy", "policy@team", {"name": "policy", "version": "^1"}])
def test_an_installed_dependency_is_found_in_each_spelling(tmp_path, config, dependency):
    installed = {"plugins": {"policy@team": [{"installPath": str(tmp_path / "policy")}]}}
    write_tree(config, {"plugins/installed_plugins.json": json.dumps(installed)})
    write_tree(tmp_path / "acme", {MANIFEST: json.dumps({"name": "acme", "dependencies": [dependency]})})
    assert [each.root for each in dependencies_of(read_plugin(tmp_path / "acme"))] == [tmp_path / "policy"]
