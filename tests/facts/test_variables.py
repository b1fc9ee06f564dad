"""host/variables.py against the real host: every variable, tried in every tier."""

import re
from typing import get_args

from samples import hooks_file, markdown, matcher_group, option, plugin

from plugsmith.host import variables
from plugsmith.prove.model import Call

TIERS = get_args(variables.Tier)
OPTIONS = {"plain": option(), "hidden": option(sensitive=True), "preset": option(default="the-default")}
VALUES = {"p": {"plain": "plain-value", "hidden": "hidden-value"}}
NAMES = [*variables.VARIABLES, "user_config.plain", "user_config.hidden"]
AGENT = Call("Agent", {"description": "d", "prompt": "Help.", "subagent_type": "p:a", "run_in_background": False})


def everywhere(root, commands, args, text, servers):
    """A plugin that runs `commands(tier)` and `args(tier)` as hooks, and has `text(tier)` in a skill and an agent."""
    in_plugin = [
        *map(matcher_group, commands("hook-shell")),
        *(matcher_group("sh", args=each) for each in args("hook-exec")),
    ]
    in_skill = {"PostToolUse": [*map(matcher_group, commands("frontmatter-hook"))]}
    files = hooks_file(PostToolUse=in_plugin) | {
        "skills/s/SKILL.md": markdown(text("skill"), hooks=in_skill),
        "agents/a.md": markdown(text("agent")),
        ".mcp.json": {"mcpServers": {f"m{at}": {"command": "sh", "args": each} for at, each in enumerate(servers)}},
    }
    return plugin(root, files, userConfig=OPTIONS)


def test_where_a_variable_has_a_value(host, tmp_path):
    log = tmp_path / "log"

    def marks(tier):
        return [f"<{tier} {name}=${{{name}}}>" for name in NAMES]

    def args(tier):
        return [["-c", f'echo "$0" >> {log}', mark] for mark in marks(tier)]

    def commands(tier):
        return [f'echo "{mark}" >> {log}' for mark in marks(tier)]

    root = everywhere(tmp_path / "p", commands, args, lambda tier: " ".join(marks(tier)), args("mcp"))
    run = host.run("/p:s", [AGENT], plugins=[root], options=VALUES)
    found = {name: set() for name in NAMES}
    for tier, name, value in re.findall(
        rf"<({'|'.join(TIERS)}) ({'|'.join(NAMES)})=([^>]*)>", log.read_text() + run.seen_by_model
    ):
        if value.endswith("-value") if name.startswith("user_config") else value and "$" not in value:
            found[name].add(tier)
    old = set() if host.since("2.1.295") else {"hook-shell"}  # withdrawn since, so never to be relied on
    assert found == variables.VARIABLES | {
        "user_config.plain": variables.OPTION_TIERS | old,
        "user_config.hidden": variables.SECRET_TIERS | old,
    }


def test_which_programs_find_a_variable_in_their_environment(host, tmp_path):
    def dump(tier):
        return f"env > {tmp_path / tier}"

    root = everywhere(tmp_path / "p", lambda t: [dump(t)], lambda t: [["-c", dump(t)]], str, [["-c", dump("mcp")]])
    agent = Call(AGENT.tool, AGENT.input, script=[Call("Bash", {"command": dump("agent")})])
    host.run("/p:s", [Call("Bash", {"command": dump("skill")}), agent], plugins=[root], options=VALUES)
    dumps = {tier: "\n" + (tmp_path / tier).read_text() for tier in TIERS}
    for name, tiers in variables.ENVIRONMENT.items():
        assert {tier for tier in TIERS if f"\n{name}" in dumps[tier]} == tiers, name
    assert f"{variables.OPTION_PREFIX}HIDDEN=hidden-value" in dumps["hook-shell"]
    assert "the-default" not in dumps["hook-shell"]
