"""A file with other line ends or another encoding is read as the clean one, or gets a finding that names the cause."""

import pytest
from commands import run
from samples import REFUSE, agent, sh

from plugsmith.check.run import check_all, check_plugin
from plugsmith.check.script import file_script
from plugsmith.check.targets import targets_for
from plugsmith.host.source import Source
from plugsmith.prove.model import Call

SCRIPTS = {
    "a.js": '// Notes.\nconst file = join(dir, "state.json");\nfs.writeFileSync(file, "");\nprocess.exit(2);\n',
    "a.py": '# Notes.\nopen("state.json", mode="w")\nsys.exit(2)\n',
}
CR_AGENT = {"agents/a.md": agent("tools: Read", description="MARKER")["agents/a.md"].replace("\n", "\r")}
CR_GUARD = sh(f"#!/bin/sh\n{REFUSE}".replace("\n", "\r"))


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
def test_python_and_javascript_take_any_line_end(tmp_path, name, line_end):
    script = file_script(Source(tmp_path / name, SCRIPTS[name].replace("\n", line_end)))
    assert [each.status for each in script.exits] == [2]
    assert script.has("state.json")
    assert [(use.path, use.is_write) for use in script.outline.file_uses] == [("state.json", True)]


@pytest.mark.parametrize(("rule", "files"), [("frontmatter-not-found", CR_AGENT), ("script-crlf", CR_GUARD)])
def test_lines_that_end_in_cr_alone_are_reported_and_repaired(plugin, rule, files):
    root = plugin(files)
    assert ["CR alone" in each.what for each in check_plugin(root) if each.rule == rule] == [True]
    run("check", "--fix", cwd=root)
    assert check_plugin(root) == []


def test_the_host_reads_neither_frontmatter_nor_a_guard_whose_lines_end_in_cr_alone(plugin, host):
    root = plugin(CR_AGENT | CR_GUARD)
    session = host.run("go", [Call("Bash", {"command": "echo marker"})], plugins=[root], allow=["Bash"])
    assert not session.results[0].is_error
    assert "p:a" in session.seen_by_model
    assert "MARKER" not in session.seen_by_model


def write_agent_in_utf_16(project):
    folder = project / ".claude/agents"
    folder.mkdir(parents=True)
    (folder / "a.md").write_text("---\nname: wide-one\ndescription: Reviews.\n---\nDo it.\n", encoding="utf-16")


def test_a_projects_agent_in_utf_16_is_reported(tmp_path):
    write_agent_in_utf_16(tmp_path)
    assert [each.what for each in check_all(targets_for([tmp_path]))] == ["The file is saved as UTF-16."]


def test_the_host_does_not_load_a_projects_agent_in_utf_16(host):
    write_agent_in_utf_16(host.project)
    (host.project / ".claude/agents/b.md").write_text("---\nname: plain-one\ndescription: Reviews.\n---\nDo it.\n")
    seen = host.run("go", []).seen_by_model
    assert "plain-one" in seen
    assert "wide-one" not in seen
