"""Every layout, and the real host's opinion of it."""

import json

import pytest
from samples import HOOKS, MANIFEST, agent, catalog, events, hook, manifest, skill, write_plugin

from plugsmith.host.discover import nearest_root, plugins_in
from plugsmith.host.plugin import Plugin, read_plugin

TEXT = "---\ndescription: Does it.\n---\nDo it.\n"
LAYOUTS = {
    "default": (
        skill() | {"commands/c.md": TEXT, "commands/git/up.md": TEXT, "commands/z/SKILL.md": TEXT},
        "s c git:up z",
    ),
    "no manifest": (skill() | {MANIFEST: None}, "s"),
    "root skill": ({"SKILL.md": "---\nname: solo\n---\n"}, "solo"),
    "root skill, displaced": (skill() | {"SKILL.md": TEXT}, "s"),
    "root skill, kept": (skill() | {"SKILL.md": TEXT} | manifest(skills=["./"]), "s p"),
    "more skills": (skill() | {"x/a/SKILL.md": TEXT, "y/SKILL.md": TEXT} | manifest(skills=["./x", "./y"]), "s a y"),
    "other commands": ({"commands/c.md": TEXT, "x/d.md": TEXT} | manifest(commands="./x"), "d"),
    "inline command": (manifest(commands={"c": {"content": "Do it."}}), "c"),
    "near misses": ({"skills/a/b/SKILL.md": TEXT, "skills/c.md": TEXT}, ""),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_skills_are_found_as_the_host_finds_them(tmp_path, reference_host, layout):
    files, names = LAYOUTS[layout]
    root = write_plugin(tmp_path / "p", files)
    assert read_plugin(root).skill_names == names.split()
    offered = reference_host.run("hello", [], plugins=[root]).init["slash_commands"]
    assert {name[2:] for name in offered if name.startswith("p:")} == set(names.split())


def test_skill_names_open_no_skill(tmp_path):
    opened = []
    root = write_plugin(tmp_path, skill() | {MANIFEST: None})
    assert Plugin(root, read=opened.append).skill_names == ["s"]
    assert opened == []


def test_hooks_and_servers_come_from_every_place(tmp_path):
    declared = manifest(
        hooks=["./more.json", "./hooks/hooks.json", events("c", "Stop")],
        mcpServers=["./wrapped.json", {"inline": {"command": "x"}}],
        agents=["./b.md"],
    )
    files = {"more.json": hook("b")[HOOKS], ".mcp.json": {"bare": {}}, "wrapped.json": {"mcpServers": {"wrapped": {}}}}
    plugin = read_plugin(write_plugin(tmp_path, hook("a") | agent() | {"b.md": TEXT} | files | declared))
    assert [each.command for each in plugin.hooks] == ["a", "b", "c"]
    assert list(plugin.mcp_servers) == ["bare", "wrapped", "inline"]
    assert [each.name for each in plugin.agents] == ["b"]


def test_a_manifest_with_a_byte_order_mark_is_read(tmp_path):
    assert read_plugin(write_plugin(tmp_path, {MANIFEST: "\ufeff" + json.dumps({"name": "acme"})})).name == "acme"


def test_discovery(tmp_path):
    bare = skill() | {MANIFEST: None, "skills/s/agents/helper.md": TEXT}
    team = write_plugin(tmp_path / "team", catalog({"name": "a", "source": "./a"}) | {MANIFEST: None, "docs/x": ""})
    listed, alone = write_plugin(team / "a", bare), write_plugin(tmp_path / "agents/alone", bare)
    unlisted = write_plugin(team / "plugins/b", {})
    write_plugin(tmp_path / "node_modules/x", {})
    assert plugins_in(tmp_path) == [alone, listed, unlisted]
    assert [nearest_root(each / "skills/s") for each in (listed, alone)] == [listed, alone]
    assert (nearest_root(team / "docs"), nearest_root(tmp_path)) == (team, None)
