"""Which calls are requests, and what an action's program gets and gives."""

import json
import time

import pytest
from commands import write
from hooked import Hooked, Reply, tool

CANARY = "canary/5f2d+9c71"
OPTIONS = [
    {"name": "token", "description": "A token", "secret": True},
    {"name": "other", "description": "Another", "secret": True},
    {"name": "region", "description": "Where", "default": "eu"},
    {"name": "dry", "description": "Pretend", "type": "boolean", "default": "no"},
    {"name": "path", "description": "A clash", "default": "x"},
]
ECHO = "import json, sys; open('ran', 'w'); print(json.dumps(sys.argv[1:]))"


def acting(tmp_path, source=ECHO, shell="sh", **keys):
    action = {"name": "ship", "run": ["python3", "scripts/ship.py"], "secrets": ["token"]} | keys
    plugin = Hooked(tmp_path, {"scripts/ship.py": source}, options=OPTIONS, actions=[action], shell=shell)
    plugin.env |= {"CLAUDE_PLUGIN_OPTION_TOKEN": CANARY, "CLAUDE_PLUGIN_OPTION_OTHER": "other-0a1b2c3d"}
    return plugin


def test_arguments_arrive_literally_after_the_programs_own(tmp_path):
    run = ["python3", "scripts/ship.py", "--in=${user_config.region}", "${CLAUDE_PROJECT_DIR}/a"]
    plugin = acting(tmp_path, run=run)
    title, output = plugin.request(
        """ship 'a $b' "c \\"d\\"" '' scripts/ship.py '${CLAUDE_PLUGIN_ROOT}'"""
    ).splitlines()
    assert title == "The action ship succeeded."
    assert json.loads(output) == [
        "--in=eu",
        f"{plugin.project}/a",
        "a $b",
        'c "d"',
        "",
        "scripts/ship.py",
        "${CLAUDE_PLUGIN_ROOT}",
    ]
    assert [(line["action"], line["result"]) for line in plugin.log] == [("ship", "done")]


def test_only_the_whole_literal_command_in_the_foreground_is_a_request(tmp_path):
    plugin = acting(tmp_path)
    request = f'sh "{plugin.runtime}/request" ship'
    look_alike = write(plugin.project / "hooks/plugsmith/request", "")
    forms = [
        "echo {}",
        "false && {}",
        "{}; ls",
        "{} | cat",
        "{} &",
        "{} >a",
        "# {}",
        "{}\nls",
        "A=1 {}",
        "({})",
        "cat <<E\n{}\nE",
    ]
    forms += ["{} $A", '{} "$(ls)"', "{} `ls`", "{} *", "{} ~", "{} {{a,b}}", "{} 'a"]
    commands = [form.format(request) for form in forms] + [f"sh {look_alike} ship", request.replace("sh ", "cat ", 1)]
    for command in commands:
        assert (
            plugin.send(tool("Bash", "PostToolUse", command=command) | {"tool_response": {"stdout": request}})
            == Reply()
        )
    for call, response in ({"run_in_background": True}, {}), ({}, {"interrupted": True}):
        assert (
            plugin.send(tool("Bash", "PostToolUse", command=request, **call) | {"tool_response": response}) == Reply()
        )
    assert plugin.send(tool("Bash", command=request)).verdict == "pass"
    assert not (plugin.project / "ran").exists()


def test_it_gets_its_own_secrets_and_every_option(tmp_path):
    source = "import os; e = os.environ\n"
    source += f"print(e['TOKEN'] == {CANARY!r}, 'other-0a' in str(e), e['REGION'], e['DRY'], e['PATH'])"
    plugin = acting(tmp_path, source)
    assert plugin.request("ship").endswith(f"True False eu false {plugin.bin}")
    plugin.env["CLAUDE_PLUGIN_OPTION_REGION"] = "us"
    assert " us false" in plugin.request("ship")


def test_a_failure_is_reported_with_its_secrets_masked(tmp_path):
    plugin = acting(tmp_path, "import os; raise RuntimeError(os.environ['TOKEN'])")
    text = plugin.request("ship")
    assert text.startswith("The action ship failed with exit status 1.")
    assert text.endswith("RuntimeError: [secret]")


@pytest.mark.parametrize("count", [2000, 300_000])
def test_no_cut_of_long_output_leaves_a_piece_of_a_secret(tmp_path, count):
    plugin = acting(tmp_path, f"import os; print('FIRST', os.environ['TOKEN'] * {count}, 'LAST')")
    _, head, gap, tail = plugin.request("ship").splitlines()
    assert head.startswith("FIRST [secret]")
    assert "truncated" in gap
    assert tail.endswith("[secret] LAST")
    assert set(head + tail) <= set("FIRST [secret] LAST")
    assert len(head + tail) <= 8000


def test_a_timeout_ends_all_that_the_program_started(tmp_path):
    plugin = acting(tmp_path, run=["sh", "-c", "echo begun; (sleep 1.5; : >late) & sleep 30"], timeout=1)
    assert plugin.request("ship") == "The action ship timed out after 1 s and may be half done.\nbegun"
    time.sleep(1)
    assert not (plugin.project / "late").exists()


def test_a_program_left_running_does_not_hold_the_answer(tmp_path):
    assert (
        acting(tmp_path, run=["sh", "-c", "echo begun; sleep 20 &"], timeout=5)
        .request("ship")
        .endswith("succeeded.\nbegun")
    )


def test_what_cannot_start_says_why(tmp_path):
    plugin = acting(tmp_path, run=["no-such-program"])
    assert plugin.request("ship").startswith("Nothing was done, because no-such-program could not be started")
    assert plugin.request("shop") == "Nothing was done: acme has no action 'shop'. Its actions: ship."
    del plugin.env["CLAUDE_PLUGIN_OPTION_TOKEN"]
    plugin.env["CLAUDE_PLUGIN_DATA"] = str(tmp_path / "acme-our-team")
    assert "claude plugin install acme@our-team --config token=" in plugin.request("ship")


def test_a_lost_script_is_not_replaced_by_the_projects(tmp_path):
    plugin = acting(tmp_path)
    (plugin.root / "scripts").rename(plugin.project / "scripts")
    assert plugin.request("ship").startswith("The action ship failed")
    assert not (plugin.project / "ran").exists()


def test_python3_means_the_python_that_works(tmp_path):
    plugin = acting(tmp_path)
    (plugin.bin / "python3").rename(plugin.bin / "python")
    plugin.put_on_path("python3", "exit 49")
    assert plugin.request("ship").endswith("succeeded.\n[]")
