"""Whose file a word of `run` means."""

import json
import shlex

import pytest
from commands import run, tree, write_tree

from plugsmith.compile.programs import PLUGIN_ROOT, resolve_run
from plugsmith.spec.base import Problem

FILES = {"README.md", "rules/lint.json", "package.json", "tests/check.py", "check"}


def resolved(line, **keys):
    return shlex.join(resolve_run(shlex.split(line), FILES.__contains__, **keys).words).replace(PLUGIN_ROOT, "@")


@pytest.mark.parametrize(
    "owed",
    [
        "sh '@scripts/ship.sh'",
        "bash -eu -o pipefail '@ship.sh' other.sh",
        "python3 -X utf8 '@scripts/a.py' '@rules/lint.json'",
        "env A=1 uv run --with httpx '@scripts/a.py'",
        "timeout 5 node --require ./setup.js '@a.mjs'",
        "deno run -A '@a.ts'",
        "npx tsx '@a.ts'",
        "'@bin/tool' data.txt",
        "'@check'",
        "grep X README.md",
        "npx eslint -c '@rules/lint.json' src/a.js",
        "npx @acme/server",
        "python3 -m pytest spec/a.py",
        "python3 manage.py test",
        "./gradlew test",
        "node_modules/.bin/eslint .",
        "sh '${CLAUDE_PROJECT_DIR}/scripts/check.sh'",
        "sh -c './project.sh && true'",
        "/usr/bin/env true",
        "docker run image/name server.py",
    ],
)
def test_the_script_is_the_plugins_and_so_is_a_file_that_it_ships(owed):
    assert resolved(owed.replace("'@", "'")) == owed


@pytest.mark.parametrize("owed", ["'@gradlew' publish", "fastmcp run '@server.py'", "python3 '@manage.py' deploy"])
def test_a_secret_never_goes_to_a_script_of_the_project_by_accident(owed):
    written = owed.replace("'@gradlew", "'./gradlew").replace("'@", "'")
    assert resolved(written, gets_secrets=True) == owed


@pytest.mark.parametrize("line", ["cat package.json", "pytest tests/check.py", "sh -c './ship.sh now'"])
def test_a_word_that_could_be_either_is_refused(line):
    with pytest.raises(Problem) as raised:
        resolved(line, gets_secrets="sh" in line)
    assert "${CLAUDE_PROJECT_DIR}/" in raised.value.fix


@pytest.mark.parametrize("line", ["sh scripts/ship.sh", "node scripts/ship.mjs", "python3 tools/ship.py"])
@pytest.mark.parametrize("kind", [["action"], ["hook", "--when", "stop"], ["detector"]])
def test_a_missing_script_is_seeded_when_its_part_is_added(make_plugin, kind, line):
    root = make_plugin({})
    done = run("add", kind[0], "ship", *kind[1:], "--run", line, cwd=root)
    script = line.split()[1]
    assert (root / script).is_file()
    assert PLUGIN_ROOT + script in (root / "hooks/plugsmith/rules.json").read_text()
    assert "plugin-check finds" not in done.text


def test_a_script_that_cannot_be_seeded_is_refused(make_plugin):
    root = make_plugin({})
    before = tree(root)
    done = run("add", "action", "ship", "--run", "ruby ship.rb", cwd=root, status=2)
    assert "no file ship.rb" in done.text
    assert tree(root) == before


def test_sync_puts_no_empty_script_in_the_place_of_a_projects(make_plugin):
    root = make_plugin({})
    write_tree(root, {"plugin.yaml": "hooks: [{name: green, when: stop, run: [sh, scripts/test.sh]}]"})
    done = run("sync", cwd=root, status=2)
    assert "plugin.yaml:1" in done.text
    assert "${CLAUDE_PROJECT_DIR}/scripts/test.sh" in done.text


@pytest.mark.parametrize("part", [["hook", "lint", "--when", "stop"], ["mcp", "lint"]])
def test_a_file_that_was_the_plugins_does_not_become_the_projects(make_plugin, part):
    root = write_tree(make_plugin({}), {"rules/lint.json": "{}"})
    assert "is the plugin's file" in run("add", *part, "--run", "lint -c rules/lint.json", cwd=root).text
    (root / "rules/lint.json").unlink()
    assert "no file rules/lint.json" in run("sync", "--check", cwd=root, status=1).text


def test_a_servers_words_are_resolved_like_all_others(make_plugin):
    root = make_plugin({"mcp": [{"name": "a", "run": ["node", "server.js", "README.md"]}]})
    run("sync", "--check", cwd=root)
    assert json.loads((root / ".mcp.json").read_text())["mcpServers"]["a"]["args"] == [
        PLUGIN_ROOT + "server.js",
        "README.md",
    ]


@pytest.mark.parametrize(
    "owed",
    [
        "awk -f '@scripts/ship.awk'",
        "awk '--file=@ship'",
        "go run '@scripts/ship.go'",
        "npx zx '@ship.mjs'",
        "lua '@ship'",
        "java -jar '@ship.jar'",
        "python3 '@ship.py' dist/app.js",
        "python3 -I -m twine upload dist/a.whl",
        "uv --directory '${CLAUDE_PLUGIN_ROOT}' run python -m server",
        "curl -T dist/app.tgz https://example.com/a.sh",
        "npx -y @acme/server.js",
        "docker run image/name server.py",
        "go run '${CLAUDE_PROJECT_DIR}/cmd/ship'",
    ],
)
def test_with_a_secret_all_code_is_the_plugins_and_data_is_not(owed):
    assert resolved(owed.replace("'@", "'").replace("=@", "="), gets_secrets=True) == owed


@pytest.mark.parametrize(
    "line",
    [
        "awk -f scripts/ship.awk",
        "python3 -m scripts.ship",
        "python3 -um ship",
        "go run scripts/ship.go",
        "go run ./cmd/ship",
        "go run .",
        "npx ./scripts/ship.js",
        "npx ./tool",
        "sh ../ship.sh",
        "node --require ./setup.js own.js",
        "sh -c 'awk -f scripts/ship.awk'",
        "sh -c 'sh ${CLAUDE_PLUGIN_ROOT}/own.js && ./ship.sh'",
    ],
)
def test_an_action_whose_code_would_be_the_projects_is_refused(make_plugin, line):
    root = write_tree(make_plugin({}), {"scripts/ship.py": "", "own.js": ""})
    action = {"name": "ship", "run": shlex.split(line), "secrets": ["tok"]}
    wiring = {"options": [{"name": "tok", "description": "A token", "secret": True}], "actions": [action]}
    write_tree(root, {"plugin.yaml": json.dumps(wiring)})
    assert "${CLAUDE_PROJECT_DIR}/" in run("sync", cwd=root, status=2).text


@pytest.mark.parametrize(
    ("line", "owed"),
    [
        ("sh $CLAUDE_PLUGIN_ROOT/scripts/x.sh", "sh '@scripts/x.sh'"),
        ("lint --out=$CLAUDE_PLUGIN_DATA/a", "lint '--out=${CLAUDE_PLUGIN_DATA}/a'"),
        ("lint -c $CLAUDE_PROJECT_DIR/a", "lint -c '${CLAUDE_PROJECT_DIR}/a'"),
        ("sh -c '$CLAUDE_PLUGIN_ROOT/x.sh'", "sh -c '$CLAUDE_PLUGIN_ROOT/x.sh'"),
        ("grep --file=rules/lint.json --label=a.txt", "grep '--file=@rules/lint.json' --label=a.txt"),
    ],
)
def test_a_file_is_found_in_any_spelling(line, owed):
    assert resolved(line) == owed


def test_a_missing_argument_in_the_plugin_is_dangling_and_a_folder_is_not(make_plugin):
    root = write_tree(make_plugin({}), {"conf.d/a.yml": ""})
    run("add", "hook", "a", "--when", "stop", "--run", f"ls {PLUGIN_ROOT}conf.d", cwd=root)
    done = run("add", "hook", "b", "--when", "stop", "--run", f"cat {PLUGIN_ROOT}conf/missing.yml", cwd=root, status=2)
    assert "no file conf/missing.yml" in done.text
