"""Guards with their own code, from plugin-add to the real host. Whatever could run here is a `touch`."""

import json
import shutil

import pytest
from commands import run, write

from plugsmith.prove.model import Call

SCRIPT = """\
answer() { printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"%s"%s}}' "$1" "$2"; }
case $(cat) in
*'"command":"touch two"'*) echo "Not two." >&2; exit 2 ;;
*'touch denied'*) answer deny ',"permissionDecisionReason":"Not that."' ;;
*'touch asked'*) answer ask ;;
*'touch crashed'*) exit 1 ;;
*'touch hung'*) sleep 60 ;;
*'touch garbled'*) echo '{"a":' ;;
*) answer allow ',"additionalContext":"Mind the index."' ;;
esac
"""


def touch(name):
    return Call("Bash", {"command": f"touch {name}"})


def made(host):
    return {path.name for path in host.project.iterdir()}


@pytest.fixture
def plugin(make_plugin):
    root = make_plugin({})
    write(root / "guards/old.sh", SCRIPT)
    run("add", "guard", "old", "--run", "sh guards/old.sh", "--timeout", "2", cwd=root)
    assert (root / "guards/old.sh").read_text() == SCRIPT
    return root


def test_a_hook_script_is_honoured_and_fails_closed(host, plugin):
    names = ["two", "denied", "asked", "crashed", "hung", "garbled", "passed"]
    session = host.run("Go.", [touch(name) for name in names], plugins=[plugin])
    assert made(host) == {"passed"}
    results = dict(zip(names, (result.text for result in session.results), strict=True))
    assert "blocked by the guard old: Not two." in results["two"]
    assert "blocked by the guard old: Not that." in results["denied"]
    assert "blocked by" not in results["asked"]
    assert all("the guard old failed" in results[name] for name in ("crashed", "hung", "garbled"))
    assert "Mind the index." in session.seen_by_model


def test_its_allow_does_not_skip_the_permission_check(host, plugin):
    session = host.run("Go.", [touch("unasked")], plugins=[plugin], allow=[])
    assert [hook["exit_code"] for hook in session.hooks("PreToolUse")] == [0]
    assert not made(host)


def test_a_python_guard_chooses_for_each_call(host, make_plugin):
    root = make_plugin({"guards": [{"name": "own", "python": "guards/own.py"}]})
    write(root / "guards/own.py", "def check(event): return event.commands[0].args[0], 'My choice.'")
    session = host.run("Go.", [touch("block"), touch("ask"), touch("warn")], plugins=[root])
    assert made(host) == {"warn"}
    assert ["blocked by" in result.text for result in session.results] == [True, False, False]
    assert "warning from the guard own: My choice." in session.shown


@pytest.mark.parametrize("program", ["python3 guards/a.py", "sh guards/a.sh", "guards/a.js", "node guards/a.mjs"])
@pytest.mark.parametrize("example", [None, """touch "it's $HOME" 'a\\b' 한글 *"""])
def test_a_seeded_script_stops_its_example(make_plugin, program, example):
    if program.endswith("js") and not shutil.which("node"):
        pytest.skip("node is not on PATH")
    root = make_plugin({})
    run("add", "guard", "a", "--run", program, *(["--example", example] if example else []), cwd=root)
    stopped = run("explain", "--json", example or "touch do-not-touch", cwd=root).out
    assert "is not allowed here" in json.dumps(json.loads(stopped))
    assert "No guard objects" in run("explain", "touch other", cwd=root).text
    assert (root / "tests/a.yaml").exists() == bool(example)
