import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from commands import run
from samples import HOOKS, MANIFEST, ROOT, agent, catalog, hook, manifest, sh, skill

from plugsmith.check import reference
from plugsmith.check.rules import RULES

PROJECT = Path(__file__).parents[2]
ERROR, WARNING, NOTE = hook(matcher="bash"), manifest(strict=False), hook(matcher="Bash|PowerShell")


def found(*args, cwd):
    findings = json.loads(run("check", "--format", "json", *args, cwd=cwd, status=None).out)["findings"]
    return [(each["path"], each["rule"]) for each in findings]


@pytest.mark.parametrize(("files", "plain", "strict"), [({}, 0, 0), (NOTE, 0, 0), (WARNING, 0, 1), (ERROR, 1, 1)])
def test_exit_status(plugin, files, plain, strict):
    run("check", cwd=plugin(files), status=plain)
    run("check", "--strict", cwd=plugin(files), status=strict)


def test_text_shows_the_line_the_effect_and_the_fix(plugin):
    assert run("check", cwd=plugin(ERROR), status=1).out == (
        "error[matcher-dead] [*]: `bash` is not `Bash`.\n"
        " --> hooks/hooks.json:5:21\n"
        '5 | "matcher": "bash",\n'
        "  |             ^^^^\n"
        "  = The hook never fires for it, and `claude plugin validate` passes.\n"
        "  = fix: Write Bash.\n"
        "\n"
        "Checked 1 plugin: 1 error.\n"
        "[*] 1 can be repaired with --fix; --diff shows how.\n"
    )


def test_a_long_line_is_cut_around_the_mark(plugin):
    minified = json.dumps({"description": "x" * 500, **ERROR[HOOKS]})
    lines = run("check", cwd=plugin({HOOKS: minified}), status=1).out.splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[2][lines[3].index("^") :].startswith('bash"')


@pytest.mark.parametrize("format", ["text", "json", "github", "sarif"])
def test_a_plugins_text_cannot_steer_the_terminal_or_the_log(plugin, format):
    root = plugin(manifest(**{"\x1b[2J\n::error::x\x9b": 1}), "a\n::error::b,c")
    out = run("check", "--format", format, root.name, cwd=root.parent).out
    assert not {"\x1b", "\x9b"} & set(out)
    assert not any(line.startswith("::error") for line in out.splitlines())


def test_json(plugin):
    [finding] = json.loads(run("check", "--format", "JSON", cwd=plugin(ERROR), status=1).out)["findings"]
    assert finding == {
        "rule": "matcher-dead",
        "severity": "error",
        "path": HOOKS,
        "line": 5,
        "column": 21,
        "message": f"`bash` is not `Bash`. {RULES['matcher-dead'].effect}",
        "fix": "Write Bash.",
        "fixable": True,
    }


def test_github(plugin):
    root = plugin(NOTE, "a,b")
    [line] = run("check", "--format", "github", cwd=root.parent).out.splitlines()
    assert line.startswith("::notice title=plugin-check (guard-misses-monitor),file=a%2Cb/hooks/hooks.json,line=5,")


def test_sarif(plugin):
    root = plugin(ERROR | WARNING, "a b")
    [log] = json.loads(run("check", "--format", "sarif", cwd=root.parent, status=1).out)["runs"]
    result = log["results"][0]
    assert log["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "matcher-dead"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/hooks/hooks.json"},
        "region": {"startLine": 5, "startColumn": 21},
    }


def test_a_file_or_folder_in_a_plugin_stands_for_the_plugin(plugin):
    root = plugin(ERROR | skill())
    assert found("skills/s", "skills", HOOKS, ".", cwd=root) == [(HOOKS, "matcher-dead")]
    assert found(cwd=root / "skills/s") == [((root / HOOKS).as_posix(), "matcher-dead")]


def test_a_marketplace_covers_its_plugins_and_a_broken_one_hides_none(plugin):
    entries = [{"name": "p", "source": "./plugins/a"}, {"name": "b", "source": "./b"}, {"name": "c", "source": "./c"}]
    root = plugin(catalog(*entries) | {MANIFEST: None}, "team")
    plugin({MANIFEST: "{"}, "team/plugins/a")
    plugin(ERROR | {MANIFEST: None}, "team/b")
    expected = [
        (".claude-plugin/marketplace.json", "marketplace-source"),
        (f"b/{HOOKS}", "matcher-dead"),
        (f"plugins/a/{MANIFEST}", "invalid-json"),
    ]
    assert found(cwd=root) == expected
    assert found(cwd=root.parent) == [(f"team/{path}", rule) for path, rule in expected]
    assert found("b", cwd=root) == expected[1:2]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "there is no plugin or marketplace here"),
        (["nowhere"], "nowhere: there is no such file or folder"),
        (["--explain", "exit1s"], "Did you mean exit-1?"),
        (["--ignore", "zzz"], "See plugin-check --rules."),
    ],
)
def test_bad_usage(tmp_path, args, message):
    assert message in run("check", *args, cwd=tmp_path, status=2).text


def test_none_of_the_plugins_code_is_run(plugin, tmp_path):
    touch = f"touch {tmp_path}/marker"
    root = plugin(
        sh(touch) | hook(f'{touch}; sh "{ROOT}/run.sh" $({touch})') | skill("allowed-tools: Bash", f"!`{touch}`")
    )
    run("check", "--fix", cwd=root)
    assert not (tmp_path / "marker").exists()


def test_neither_copier_nor_pydantic_is_imported(plugin):
    root = plugin(ERROR | agent() | {".plugin-check.yaml": "ignore: exit-1"})
    code = "from plugsmith.cli.check import main; main()"
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", code], cwd=root, capture_output=True, text=True)
    assert "matcher-dead" in done.stdout
    assert "copier" not in done.stderr and "pydantic" not in done.stderr


def test_explain_and_the_list_come_from_the_rules(tmp_path):
    rule, text = RULES["manifest-bom"], run("check", "--explain", "manifest-bom", cwd=tmp_path).text
    assert all(part in text for part in (rule.title, rule.effect, rule.fix, "Warning; affects 2.1.150"))
    assert set(RULES) <= set(run("check", "--rules", cwd=tmp_path).out.split())


def test_the_reference_page_is_current():
    assert (PROJECT / "docs/rules.md").read_text() == reference.page(), "run: python -m plugsmith.check.reference"


@pytest.mark.parametrize("page", ["checks.md", "traps.md"])
def test_the_docs_link_only_to_rules_that_exist(page):
    links = [each.partition(")")[0] for each in (PROJECT / "docs" / page).read_text().split("rules.md#")[1:]]
    assert links and set(links) <= RULES.keys()


def test_the_pre_commit_hook_runs_as_defined(plugin):
    [definition] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    command, *args = definition["entry"].split()
    run(command.removeprefix("plugin-"), *args, cwd=plugin(ERROR).parent, status=1)
