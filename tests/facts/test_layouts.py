"""How host/ reads a plugin, against what the real host loads. Each test loads all its plugins in one session."""

import json

from commands import write_tree
from samples import MANIFEST, hooks_file, markdown, matcher_group, plugin

from plugsmith.host import marketplace, names, shapes
from plugsmith.host.plugin import HOOKS_FILE, MCP_FILE, SKILL_FILE, read_plugin
from plugsmith.prove.model import Call

TEXT = markdown()
LAYOUTS = {
    "usual": (
        {f"skills/a/{SKILL_FILE}": TEXT, "commands/b.md": TEXT, "commands/c/d.md": TEXT, "agents/e.md": TEXT},
        {},
    ),
    "root-skill": ({SKILL_FILE: markdown(name="top")}, {}),
    "root-hidden": ({SKILL_FILE: markdown(name="top"), "skills/a/SKILL.md": TEXT}, {}),
    "root-kept": ({SKILL_FILE: markdown(name="top"), "skills/a/SKILL.md": TEXT}, {"skills": ["./"]}),
    "more-skills": ({"more/a/SKILL.md": TEXT, "skills/b/SKILL.md": TEXT}, {"skills": "./more"}),
    "own-agents": ({"x.md": TEXT, "agents/unseen.md": TEXT}, {"agents": ["./x.md"]}),
    "own-commands": ({"x/y.md": TEXT, "commands/unseen.md": TEXT}, {"commands": "./x"}),
}
FRONTMATTER = [
    "---\ndescription: Plain.\ntools: Read\n---\n",
    "---\r\ndescription: CRLF.\r\ntools: Read\r\n---\r\n",
    "---\ndescription: Use when: asked [often]\ntools: Read\n---\n",
    "---\ndescription: one --- two\ntools: Read\n---\n",
    '---\ndescription: "one \\u002d\\u002d\\u002d two"\ntools: Read\n---\n',
    "\n---\ndescription: A blank line first.\ntools: Read\n---\n",
    "---\ndescription: runs on\n  to: a colon\ntools: Read\n---\n",
    "---\ndescription: A list.\ntools:\n\t- Read\n---\n",
]


def test_we_find_the_parts_that_the_host_finds(host, tmp_path):
    roots = [plugin(tmp_path / name, files, **manifest) for name, (files, manifest) in LAYOUTS.items()]
    init, ours = host.run(plugins=roots).init, [*map(read_plugin, roots)]
    skills = {f"{each.name}:{name}" for each in ours for name in each.skill_names}
    assert {name for name in init["slash_commands"] if ":" in name} == skills
    assert {name for name in init["agents"] if ":" in name} == {f"{p.name}:{a.name}" for p in ours for a in p.agents}


def test_we_find_the_hooks_and_servers_that_the_host_finds(host, tmp_path):
    def table(word):
        return {"SessionStart": [matcher_group(f"echo {word}")]}

    files = {HOOKS_FILE: {"hooks": table("default")}, "more.json": {"hooks": table("named")}}
    files |= {MCP_FILE: {"bare": {"command": "true"}}}
    root = plugin(
        tmp_path / "p", files, hooks=["./more.json", table("inline")], mcpServers={"in": {"command": "false"}}
    )
    run, ours = host.run(plugins=[root]), read_plugin(root)
    assert sorted(f"echo {answer['stdout'].strip()}" for answer in run.hooks()) == sorted(h.command for h in ours.hooks)
    assert {server["name"] for server in run.init["mcp_servers"]} == {f"plugin:p:{name}" for name in ours.mcp_servers}
    assert (len(ours.hooks), len(ours.mcp_servers)) == (3, 2)


def delegate(agent):
    return Call("Agent", {"description": "d", "prompt": "Go.", "subagent_type": agent, "run_in_background": False})


def test_we_read_frontmatter_as_the_host_does(host, tmp_path):
    texts = [text for text in FRONTMATTER if host.since("2.1.295") or "\t" not in text]
    root = plugin(tmp_path / "p", {f"agents/a{at}.md": f"{text}Agent." for at, text in enumerate(texts)})
    agents = read_plugin(root).agents
    run = host.run(script=[delegate(f"p:{agent.name}") for agent in agents], plugins=[root])
    restricted = [[tool["name"] for tool in request["tools"]] == ["Read"] for request in run.requests[1::2]]
    assert restricted == [bool(agent.fields["tools"]) for agent in agents]


def test_the_frontmatter_keys_that_work_and_those_that_do_not(host, tmp_path):
    ignored = {"hooks": {"PreToolUse": [matcher_group("touch hooked")]}, "permissionMode": "acceptEdits"}
    agent = {"description": "Agent words.", "tools": "Read, Write, Bash", "disallowedTools": "Read", "maxTurns": 1}
    agent |= {"skills": ["p:preloaded"]}
    skill = {"description": "Skill words.", "allowed-tools": "Bash", "argument-hint": "[what]"}
    skill |= {"hooks": {"Stop": [matcher_group("touch stopped")]}, "disable-model-invocation": True}
    assert (set(ignored), set(agent)) == (set(shapes.IGNORED_AGENT_KEYS), set(shapes.AGENT_KEYS))
    assert {*skill, "user-invocable"} == set(shapes.SKILL_KEYS)
    files = {"agents/a.md": markdown(**agent, **ignored), "skills/typed/SKILL.md": markdown(**skill)}
    files |= {"skills/preloaded/SKILL.md": markdown("Preloaded words.", user_invocable=False)}
    write = Call("Write", {"file_path": str(host.project / "written"), "content": ""})
    script = [Call("Bash", {"command": "touch granted"}), Call("Agent", delegate("p:a").input, [write, write])]
    run = host.run("/p:typed", script, plugins=[plugin(tmp_path / "p", files)], allow=[])
    assert {path.name for path in host.project.iterdir()} == {"granted", "stopped"}
    [inside] = [request for request in run.requests if "Preloaded words." in json.dumps(request)]
    assert {tool["name"] for tool in inside["tools"]} == {"Write", "Bash"}
    assert "Agent words." in run.seen_by_model
    assert "Skill words." not in run.seen_by_model
    assert "p:preloaded" not in run.init["slash_commands"]


def test_we_know_who_may_invoke_a_skill_however_that_is_spelt(host, tmp_path):
    words = ["true", "True", '"true"', "false", "FALSE", '"false"', "no", "off", "0", "maybe", ""]
    if host.since("2.1.295"):
        words += ["yes", "ON", "1"]
    files = {}
    for at, word in enumerate(words):
        files[f"skills/d{at}/SKILL.md"] = f"---\ndescription: About d{at}.\ndisable-model-invocation: {word}\n---\nGo."
        files[f"skills/u{at}/SKILL.md"] = f"---\ndescription: About u{at}.\nuser-invocable: {word}\n---\nGo."
    root = plugin(tmp_path / "p", files)
    run = host.run(plugins=[root])
    skills = read_plugin(root).skills
    unlisted = {skill.name for skill in skills if f"About {skill.name}." not in run.seen_by_model}
    untypable = {skill.name for skill in skills if f"p:{skill.name}" not in run.init["slash_commands"]}
    user_only = {skill.name for skill in skills if skill.is_user_only}
    model_only = {skill.name for skill in skills if skill.is_model_only}
    assert (user_only ^ unlisted, model_only ^ untypable) == (set(), set())


def test_reserved_plugin_names(host, tmp_path):
    for name in "fine", *(f"{prefix}x" for prefix in names.RESERVED_PLUGIN_PREFIXES):
        refused = host.cli("plugin", "validate", plugin(tmp_path / name) / MANIFEST).returncode != 0
        assert refused == (name != "fine" and host.since("2.1.295"))


def test_what_a_marketplace_needs(reference_host, tmp_path):
    def accepted(catalog):
        root = write_tree(tmp_path / catalog["name"], {marketplace.CATALOG: json.dumps(catalog)})
        return reference_host.cli("plugin", "marketplace", "add", root).returncode == 0

    def valid(catalog):
        write_tree(tmp_path / "m", {marketplace.CATALOG: json.dumps(catalog)})
        return reference_host.cli("plugin", "validate", tmp_path / "m").returncode == 0

    def without(table, key):
        return {name: value for name, value in table.items() if name != key}

    plugin(tmp_path / "m/p", hooks_file())
    entry = {"name": "p", "source": "./p"}
    catalog = {"name": "m", "owner": {"name": "Owner"}, "plugins": [entry]}
    reserved = [*names.RESERVED_MARKETPLACES, "official-claude-tools", "anthropic-plugins-v2"]
    assert all(map(names.is_reserved_marketplace, reserved))
    assert [name for name in reserved if accepted(catalog | {"name": name})] == []
    assert [key for key in shapes.CATALOG_KEYS if valid(without(catalog, key))] == []
    assert [key for key in shapes.CATALOG_ENTRY_KEYS if valid(catalog | {"plugins": [without(entry, key)]})] == []
    assert valid(catalog)
    assert accepted(catalog)
