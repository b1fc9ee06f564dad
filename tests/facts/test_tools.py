"""host/tools.py and the runtime's kinds of tools against the real host."""

import sys

import pytest
from samples import hooks_file, plugin

from plugsmith.host import tools
from plugsmith.prove.model import Call
from plugsmith.prove.workspace import STANDINS
from plugsmith.runtime.hosts.tools import READ, SHELL, WRITE
from plugsmith.spec.scenario import LEAST_INPUT


@pytest.fixture
def offered(host):
    """Each tool's input schema."""
    [request] = host.run(env={"ENABLE_TOOL_SEARCH": "false"}).requests
    return {tool["name"]: tool["input_schema"] for tool in request["tools"]}


def test_we_know_every_tool_and_its_fields(offered):
    assert offered.keys() <= set(tools.TOOLS) <= set(tools.ACCEPTED_TOOL_NAMES)
    assert not offered.keys() & {*tools.RETIRED, *tools.FORMER_NAMES}
    for name in offered.keys() & tools.INPUT_FIELDS.keys():
        assert set(tools.INPUT_FIELDS[name]) <= offered[name]["properties"].keys()
    for name in WRITE:
        assert {tools.PATH_FIELDS[name], tools.TEXT_FIELDS[name]} <= set(offered[name]["required"])
    for name, given in LEAST_INPUT.items():
        assert set(offered[name].get("required", ())) - {"old_string"} <= given.keys()


def test_no_tool_takes_a_command_or_a_file_past_the_guards(offered):
    def taking(*fields):
        return {name for name, schema in offered.items() if schema.get("properties", {}).keys() & set(fields)}

    assert {"Bash"} <= taking("command") <= set(SHELL)
    assert taking("file_path", "notebook_path") == {*WRITE, *READ} - {"Grep"}


def test_how_a_plugins_own_mcp_tools_are_named(host, tmp_path):
    server = {"command": sys.executable, "args": [str(STANDINS / "mcp_server.py"), "act"], "alwaysLoad": True}
    root = plugin(tmp_path / "my-p", hooks_file(PreToolUse="cat >&2") | {".mcp.json": {"my-server": server}})
    name = tools.mcp_prefix("my-p", "my-server") + "act"
    run = host.run(script=[Call(name, {})], plugins=[root], allow=[name])
    assert run.results[0].text == "Nothing was done."
    assert f'"tool_name":"{name}"' in run.hooks("PreToolUse")[0]["stderr"]
