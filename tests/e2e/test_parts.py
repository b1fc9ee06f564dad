"""Agents, forked skills, language servers and output styles on the real host."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest
from commands import run as command
from commands import write, write_tree
from pexpect.fdpexpect import fdspawn

from plugsmith.host.models import BUILT_IN_AGENTS, COLORS, EFFORTS, MODEL_ALIASES
from plugsmith.host.offered import offered_agents, offered_styles
from plugsmith.host.plugin import LSP_FILE, MANIFEST, read_plugin
from plugsmith.prove import process
from plugsmith.prove.model import Call, ScriptedModel, serving, text_of

SERVER = Path(__file__).with_name("language_server.py").read_text()

# The wiring of two plugins in anthropics/claude-plugins-official, in our own words.
# The originals' agents also list four tools that the host no longer has.
FEATURE_DEV = """
name: feature-dev
skills:
  - name: feature-dev
    description: Build a feature in stages.
    argument_hint: what to build
    body: "Explore, design and then review this: $ARGUMENTS"
agents:
  - name: code-explorer
    description: Traces how the code works today.
    tools: &tools [Glob, Grep, Read, WebFetch, TodoWrite, WebSearch]
    model: sonnet
    color: yellow
    body: BODY-code-explorer
  - {name: code-architect, description: Designs., tools: *tools, model: sonnet, color: green, body: BODY-code-architect}
  - {name: code-reviewer, description: Reviews., tools: *tools, model: sonnet, color: red, body: BODY-code-reviewer}
"""
PYRIGHT_LSP = """
name: pyright-lsp
lsp:
  - {name: pyright, run: pyright-langserver --stdio, languages: {.py: python, .pyi: python}}
"""


def delegate(agent, script=()):
    task = {"description": "Work", "prompt": f"Go, {agent}.", "subagent_type": agent, "run_in_background": False}
    return Call("Agent", task, script=script)


def request_of(run, mark):
    return next(request for request in run.requests if mark in str(request["system"]))


def tools_in(request):
    return {tool["name"] for tool in request["tools"]}


def hovers(host, plugin, names, **keys):
    """What the model hears about each file. The host may begin a turn while a server is still starting."""
    heard = []

    def script():
        for name in names:
            place = {"filePath": str(write(host.project / name, "x = 1\n")), "line": 1, "character": 1}
            for _ in range(40):
                result = yield Call("LSP", {"operation": "hover", **place})
                if "No such tool" not in result.text:
                    break
                time.sleep(0.25)
            heard.append(result.text)

    host.run("Go.", script(), plugins=[plugin], allow=["LSP"], **keys)
    return heard


def assert_valid(host, plugin):
    done = host.cli("plugin", "validate", "--strict", plugin / ".claude-plugin/plugin.json")
    assert done.returncode == 0, done.stdout + done.stderr


def test_feature_dev_is_rebuilt(host, make_plugin):
    plugin, names = make_plugin(FEATURE_DEV), ["code-explorer", "code-architect", "code-reviewer"]
    read = Call("Read", {"file_path": str(write(host.project / "app.py", "THE-CODE"))})
    attempts = [read, Call("Bash", {"command": "touch marker"})]
    script = [delegate(f"feature-dev:{name}", attempts) for name in names]
    run = host.run("/feature-dev:feature-dev a login page", script, plugins=[plugin])
    assert "and then review this: a login page" in run.seen_by_model
    for name in names:
        own = request_of(run, f"BODY-{name}")
        assert "sonnet" in own["model"]
        assert (
            {"Glob", "Grep", "Read"} <= tools_in(own) <= {"Glob", "Grep", "Read", "WebFetch", "TodoWrite", "WebSearch"}
        )
    assert [result.is_error for result in run.results] == [False, False, True] * 3
    assert not (host.project / "marker").exists()
    assert_valid(host, plugin)


def test_pyright_lsp_is_rebuilt(host, make_plugin):
    plugin = make_plugin(PYRIGHT_LSP)
    assert (plugin / LSP_FILE).exists()
    program = write(host.root / "bin/pyright-langserver", f"#!/usr/bin/env python3\n{SERVER}", executable=True)
    path = f"{program.parent}{os.pathsep}{host.env['PATH']}"
    source, stub, other = hovers(host, plugin, ["a.py", "a.pyi", "a.go"], env={"PATH": path})
    assert "stand-in: python --stdio" in source
    assert "stand-in: python --stdio" in stub
    assert "No LSP server" in other
    assert_valid(host, plugin)


def test_a_language_server_can_be_the_plugins_script_and_get_an_option(host, make_plugin):
    plugin = make_plugin({"options": [{"name": "flavour", "description": "Which.", "default": "lime"}]})
    write(plugin / "server.py", SERVER)
    flags = ["--language", "TOY=toy", "--env", "FLAVOUR=${user_config.flavour}", "--timeout", "60"]
    flags += ["--initialization-options", '{"depth": 2, "version": "3"}', "--settings", "{toy: {strict: true}}"]
    command("add", "lsp", "toy", "--run", "python3 server.py", *flags, cwd=plugin)
    heard = hovers(host, plugin, ["a.toy"], options={"acme": {"flavour": "mint"}})[0]
    assert 'stand-in: toy mint [{"depth": 2, "version": "3"}' in heard
    assert ('{"toy": {"strict": true}}' in heard) == host.since("2.1.295")
    if host.since("2.1.295"):  # the oldest build does not start a server whose option has only a default
        assert "stand-in: toy lime" in hovers(host, plugin, ["a.toy"])[0]


def test_an_agent_with_all_tools_can_write_and_is_still_guarded(host, make_plugin):
    agent = {"name": "worker", "description": "Works.", "tools": "all"}
    plugin = make_plugin({"agents": [agent], "guards": [{"name": "frozen", "paths": ["frozen"]}]})
    attempts = [Call("Bash", {"command": f"touch {name}"}) for name in ("marker", "frozen")]
    host.run("Go.", [delegate("acme:worker", attempts)], plugins=[plugin])
    assert [path.name for path in host.project.iterdir()] == ["marker"]


def test_the_host_knows_every_alias_and_effort(reference_host, make_plugin):
    words = [("model", each) for each in MODEL_ALIASES] + [("effort", each) for each in EFFORTS]
    words += [("color", each) for each in COLORS]
    agents = [{"name": word, "description": "Works.", key: word, "body": f"BODY-{word}."} for key, word in words]
    plugin = make_plugin({"agents": agents})
    run = reference_host.run("Go.", [delegate(f"acme:{word}") for word in MODEL_ALIASES + EFFORTS], plugins=[plugin])
    assert all(request_of(run, f"BODY-{word}.")["model"].startswith("claude-") for word in MODEL_ALIASES)
    assert tuple(request_of(run, f"BODY-{word}.")["output_config"]["effort"] for word in EFFORTS) == EFFORTS
    assert_valid(reference_host, plugin)


def test_a_misspelt_alias_goes_to_the_api_as_it_is(host, make_plugin):
    plugin = make_plugin({})
    write(plugin / "agents/a.md", "---\ndescription: Works.\nmodel: sonet\n---\nBODY-agent.\n")
    write(plugin / "skills/s/SKILL.md", "---\ndescription: Works.\nmodel: hiaku\n---\nBODY-skill.\n")
    run = host.run("/acme:s", [delegate("acme:a")], plugins=[plugin])
    assert run.requests[0]["model"] == "hiaku"
    assert request_of(run, "BODY-agent.")["model"] == "sonet"


def test_an_agents_name_is_shown_on_its_colour(reference_host, make_plugin):
    """Only the interactive interface has colours, so the host gets a terminal."""
    host, plugin = reference_host, make_plugin({"agents": [{"name": "a", "description": "Works.", "color": "cyan"}]})
    answered = {
        "hasCompletedOnboarding": True,
        "theme": "dark-ansi",
        "customApiKeyResponses": {"approved": ["scripted"]},
        "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
    }
    write(host.home / ".claude.json", json.dumps(answered))
    on_terminal = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
    program = [*on_terminal, str(host.program), "--plugin-dir", str(plugin), "--permission-mode", "default", "Go."]

    def environment(port):
        model = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "ANTHROPIC_API_KEY": "scripted"}
        return host.env | {"TERM": "xterm"} | model

    with (
        process.started(program, environment, host.project, subprocess.DEVNULL, sealed=True) as (child, socket),
        serving(ScriptedModel([delegate("acme:a")]), socket),
    ):
        on_cyan = r"\x1b\[106m(\x1b\[\d+m)*acme:a"
        assert fdspawn(child.stdout.fileno(), timeout=60).expect([on_cyan, pexpect.TIMEOUT]) == 0


def test_an_agent_and_a_style_go_by_the_name_in_their_frontmatter(host, tmp_path):
    named = "---\nname: given\ndescription: Works.\n---\nTHE-BODY"
    files = {"agents/sub/file.md": named, "styles/file.md": named}
    plugin = write_tree(tmp_path / "acme", files | {MANIFEST: '{"name": "acme", "outputStyles": "./styles"}'})
    run = host.run(plugins=[plugin], settings={"outputStyle": "acme:given"})
    assert "acme:sub:given" in run.init["agents"] and "THE-BODY" in run.seen_by_model
    assert [*offered_agents(read_plugin(plugin)), *offered_styles(read_plugin(plugin))] == ["sub:given", "given"]


def test_the_host_has_its_own_agents(host):
    assert set(BUILT_IN_AGENTS) <= set(host.run().init["agents"])


def test_a_forked_skill_runs_in_its_agent_with_its_model(host, make_plugin):
    skill = {"name": "audit", "description": "Audit.", "agent": "reader", "model": "haiku", "body": "AUDIT $ARGUMENTS"}
    agent = {"name": "reader", "description": "Reads.", "tools": ["Read"], "body": "READER-BODY"}
    run = host.run("/acme:audit src", plugins=[make_plugin({"skills": [skill], "agents": [agent]})])
    own = request_of(run, "READER-BODY")
    assert "AUDIT src" in str(own["messages"])
    assert tools_in(own) == {"Read"}
    assert "haiku" in own["model"]


def test_a_skills_starter_files_work_as_it_tells_the_model(host, make_plugin):
    skill = {"name": "s", "description": "Do.", "scripts": ["a.py", "b.sh"], "references": ["api"]}
    plugin = make_plugin({"skills": [skill]})
    told = text_of(host.run("/acme:s", plugins=[plugin]).requests[0]["messages"][0]["content"])
    calls = [Call("Bash", {"command": f"{line} x"}) for line in re.findall(r"- Run `(.*)`", told)]
    calls += [Call("Read", {"file_path": path}) for path in re.findall(r"- Read `(.*)`", told)]
    python, shell, reference = (result.text for result in host.run("Go.", calls, plugins=[plugin]).results)
    assert "got the arguments ['x']" in python
    assert "got the arguments [x]" in shell
    assert "Reference for the skill s" in reference


def test_an_action_that_was_attached_later_can_be_requested(host, make_plugin):
    plugin = make_plugin({"skills": [{"name": "s", "description": "Do."}]})
    command("add", "action", "ship", cwd=plugin)
    command("add", "skill", "s", "--action", "ship", cwd=plugin)
    told = text_of(host.run("/acme:s", plugins=[plugin]).requests[0]["messages"][0]["content"])
    request = re.findall(r"```sh\n(.*)\n```", told)[0]
    assert "ship ran in" in host.run("/acme:s", [Call("Bash", {"command": request})], plugins=[plugin]).results[0].text


def test_a_skills_commands_run_without_a_prompt_and_its_code_arrives_whole(host, make_plugin):
    body = """
    - !`touch one && touch 'two words'`
    - !`touch three 2>/dev/null | cat`
    - !`python3 "${CLAUDE_SKILL_DIR}/scripts/a.py" 2>&1`
    ```!
    touch four
    touch five
    ```
    `echo "${1}" $ARGUMENTS[0] | awk '{print $(1)}'`
    """.replace("\n    ", "\n")
    plugin = make_plugin({"skills": [{"name": "s", "description": "Do.", "scripts": ["a.py"], "body": body}]})
    run = host.run("/acme:s first second", plugins=[plugin], allow=[])
    assert run.requests, run.events[-1]
    assert {path.name for path in host.project.iterdir()} == {"one", "two words", "three", "four", "five"}
    told = text_of(run.requests[0]["messages"][0]["content"])
    assert "The script of s got" in told
    assert """echo "${1}" first | awk '{print $(1)}'""" in told


@pytest.mark.parametrize("always", [False, True])
def test_an_output_style_applies_when_chosen_or_always(host, make_plugin, always):
    style = {"name": "terse", "description": "Short --- ones.", "body": "STYLE-BODY", "always": always}
    plugin = make_plugin({"output_styles": [style]})
    assert ("STYLE-BODY" in host.run(plugins=[plugin]).seen_by_model) == always
    assert "STYLE-BODY" in host.run(plugins=[plugin], settings={"outputStyle": "acme:terse"}).seen_by_model


def test_an_output_style_can_replace_the_coding_instructions(host, make_plugin):
    style = {"description": "Short.", "body": "STYLE-BODY"}
    styles = [style | {"name": "keep"}, style | {"name": "drop", "replace_coding_instructions": True}]
    plugin = make_plugin({"output_styles": styles})
    # A recent model's system prompt has no such section to leave out.
    keys = {"plugins": [plugin], "args": ["--model", "claude-sonnet-4-6"]}
    kept, dropped = (host.run(settings={"outputStyle": f"acme:{name}"}, **keys) for name in ("keep", "drop"))
    assert "# Doing tasks" in kept.seen_by_model
    assert "# Doing tasks" not in dropped.seen_by_model


def test_a_plugin_loads_only_beside_its_dependency(host, make_plugin):
    plugin = make_plugin({"dependencies": ["base"], "repository": "https://example.com/acme/tools"})
    for plugins, loaded in ([plugin], False), ([plugin, make_plugin({"name": "base"})], True):
        assert ("acme" in [each["name"] for each in host.run(plugins=plugins).init["plugins"]]) == loaded
    assert_valid(host, plugin)


def test_a_dependency_from_another_marketplace_is_installed_with_the_plugin(host, make_plugin):
    for marketplace in make_plugin({"name": "base"}), make_plugin({"dependencies": ["base@base"]}):
        assert host.cli("plugin", "marketplace", "add", marketplace).returncode == 0
    assert host.cli("plugin", "install", "acme@acme").returncode == 0
    assert {"acme", "base"} <= {each["name"] for each in host.run().init["plugins"]}
