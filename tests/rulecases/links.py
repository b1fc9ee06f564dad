"""Cases about parts that name each other, the text of skills, and what an event expects."""

from samples import PAD, ROOT, agent, catalog, hook, hooks, manifest, sh, skill

PLAIN = "---\ndescription: Does it.\n---\n"
USER_ONLY = skill("disable-model-invocation: true", name="t")
GO = {"command": "gopls", "extensionToLanguage": {".go": "go"}}
LONG = "Keep each change small.\n" * 500


def command(body, name="s", fields=""):
    return {f"commands/{name}.md": f"---\ndescription: Starts it.\n{fields}\n---\n{body}\n"}


def forked(name):
    return skill(f"context: fork\nagent: {name}") | agent()


def typed(event, kind, matcher="", **keys):
    return hooks({event: [{"matcher": matcher, "hooks": [{"type": kind, **keys}]}]})


def http(**keys):
    return typed("PostToolUse", "http", **{"url": "https://example.com/"} | keys)


def code(text, fields="argument-hint: FOLDER"):
    return skill(fields, f"```sh\n{text}\n```")


def described(number, length, fields=""):
    text = f"---\ndescription: {'x' * length}\n{fields}\n---\n"
    return {f"skills/s{at}/SKILL.md": text for at in range(number)}


def listed(**keys):
    return catalog({"name": "p", "source": "./", **keys}) | skill()


CASES = {
    "name-taken": (
        [
            agent() | {"agents/b.md": "---\nname: a\ndescription: Another.\n---\n"},
            manifest(agents=["./x/AGENT.md", "./y/AGENT.md"]) | {"x/AGENT.md": PLAIN, "y/AGENT.md": f"{PLAIN}Y"},
            manifest(skills="./more") | skill() | {"more/s/SKILL.md": PLAIN},
        ],
        [
            {"agents/x/AGENT.md": PLAIN, "agents/y/AGENT.md": f"{PLAIN}Y"},
            agent() | skill(name="a"),
            manifest(skills="./more") | {"skills/s/SKILL.md": PLAIN, "more/s/SKILL.md": PLAIN},
        ],
    ),
    "skill-shadowed": (
        [skill() | command("Invoke the p:s skill."), skill() | command("Do another thing.")],
        [
            skill() | command("Invoke the p:s skill.", "start"),
            skill() | command("Read skills/s/SKILL.md."),
            skill() | command("Invoke the p:s skill.", fields="disable-model-invocation: true"),
        ],
    ),
    "skill-agent-unknown": (
        [*map(forked, ("a", "p:b", "p:A", "explore", "nobody", "old-name:a")), skill("agent: p:a") | agent()],
        [*map(forked, ("p:a", "Explore", "other:b")), skill("agent: any")],
    ),
    "preload-skipped": (
        [agent(f"skills: {each}") | skill() | USER_ONLY for each in ("t", "[p:t]", "s, gone", "p:gone", "/s")],
        [agent(f"skills: {each}") | skill() | command("", "c") for each in ("s", "[p:s, c]", "other:gone")],
    ),
    "mention-dead": (
        [
            skill(body=each) | agent() | USER_ONLY
            for each in ("Run /p:gone.", "Ask the `p:gone` agent.", 'subagent_type: "a"', "Invoke the p:t skill.")
        ],
        [
            skill(body=each) | agent() | USER_ONLY
            for each in ("Run /p:s or /p:t.", 'subagent_type="p:a"', "npm run p:build", "/p:NAME, /p:do-*", "/up:gone")
        ],
    ),
    "matcher-names-no-part": (
        [hook("true", "UserPromptExpansion", "^p:gone$"), hook("true", "SubagentStop", "p:a|p:b") | agent()],
        [hook("true", "SubagentStop", each) | agent() for each in ("^p:a$", "p:.*", "other:b")],
    ),
    "hook-server-unscoped": (
        [typed("Stop", "mcp_tool", server="pad", tool="t") | PAD],
        [typed("Stop", "mcp_tool", server=each, tool="t") | PAD for each in ("plugin:p:pad", "other")],
    ),
    "marketplace-dependency": (
        [listed() | manifest(dependencies=["gone"]), listed(dependencies=[{"name": "gone"}])],
        [listed() | manifest(dependencies=["base@other"])],
    ),
    "notes-loaded": (
        [{name: "# Notes\n"} for name in ("agents/README.md", "agents/docs/style.md", "commands/README.md")],
        [{"commands/go.md": "Go.\n"}, {"agents/README.md": PLAIN}, {"docs/README.md": "# Notes\n"}],
    ),
    "skill-command-not-allowed": (
        [
            *(skill(body=each) for each in ("!`npm test`", "```!\nls\n./x.sh\n```", f"!`cat {ROOT}/a.md`")),
            skill("allowed-tools: Bash(git diff:*)", "!`git diff && gh pr view`"),
        ],
        [
            *(skill(body=each) for each in ("!`git status | head`", "!`node --version`", "Wow!`npm test`")),
            *(skill(f"allowed-tools: {each}", "!`npm test 2>&1`") for each in ("Read Bash", "[Bash(npm:*)]")),
            skill(f"allowed-tools: Bash({ROOT}/x.sh:*)", f'!`"{ROOT}/x.sh" a`'),
            skill("allowed-tools: Bash(python3 *)", '```!\npython3 -c "\nmake = 1\n"\n```'),
        ],
    ),
    "skill-parameter-replaced": (
        [*map(code, ('f() {\n  du "$1"\n}', "sed 's/(a)/$1/'", "awk '\n{print $2}'", '#!/bin/sh\ncat "$1"'))],
        [*map(code, ('f() { du "\\$1" "${2}"; }', "gh pr view $0", "f() { :; }\ngh pr view $0"))],
    ),
    "skill-argument-skipped": (
        [command("Fix issue $1."), code("gh pr view $1")],
        [command("Move $0 to $1."), command("It costs $1.50."), command("Write \\$1."), skill(body="It costs $1.")],
    ),
    "skill-file-missing": (
        [skill(body=f"Read {ROOT}/docs/a.md."), skill(body="Run `${CLAUDE_SKILL_DIR}/a.py`.")],
        [skill(body="Run ${CLAUDE_SKILL_DIR}/a.py.") | {"skills/s/a.py": ""}, skill(body=f"See {ROOT}/docs/NAME*.md")],
    ),
    "skill-listing-full": (
        [described(30, 900), described(1, 1600)],
        [described(30, 100), described(30, 900, "disable-model-invocation: true")],
    ),
    "lsp-invalid": (
        [
            *({".lsp.json": {"go": GO | each}} for each in ({"command": "gopls serve"}, {"languages": []})),
            {".lsp.json": {"go": GO | {"extensionToLanguage": {"go": "go"}}}},
            {".lsp.json": {"lspServers": {"go": GO}}},
            manifest(lspServers={"go": {"command": "gopls"}}),
        ],
        [{".lsp.json": {"go": GO | {"args": ["serve"]}}}, manifest(lspServers={"go": GO})],
    ),
    "marketplace-parts": (
        [listed(strict=False, skills=["./skills/s"]), listed(hooks="./more.json") | {"more.json": {"hooks": {}}}],
        [listed(strict=False), listed(skills=["./skills/s"]), listed(hooks="./hooks/hooks.json") | hook()],
    ),
    "hook-type-refused": (
        [
            typed("SessionStart", "prompt", prompt="Read."),
            typed("PermissionRequest", "agent", prompt="Judge."),
            typed("SessionStart", "http", url="https://example.com/"),
            typed("SessionStart", "mcp_tool", server="s", tool="t"),
        ],
        [typed("Stop", "prompt", prompt="Done?"), typed("SessionStart", "mcp_tool", "compact", server="s", tool="t")],
    ),
    "guard-asks-a-model": (
        [typed("PreToolUse", kind, prompt="Safe?") for kind in ("prompt", "agent")],
        [typed("Stop", "prompt", prompt="Done?")],
    ),
    "http-value-not-filled": (
        [
            http(url="https://${user_config.host}/"),
            http(headers={"A": "Bearer ${user_config.token}"}),
            http(headers={"A": "$CLAUDE_PLUGIN_OPTION_TOKEN"}, allowedEnvVars=["CLAUDE_PLUGIN_OPTION_TOKEN"]),
            http(headers={"A": "Bearer $TOKEN"}),
        ],
        [http(url="https://example.com/?$top=1"), http(headers={"A": "${TOKEN}"}, allowedEnvVars=["TOKEN"])],
    ),
    "session-end-cut-short": (
        [sh("make", "SessionEnd", timeout=60)],
        [sh("make", "SessionEnd", timeout=60, **{"async": True}), sh("make", "Stop", timeout=60)],
    ),
    "worktree-not-created": (
        [sh("cat >> log\n", "WorktreeCreate"), hook("echo Made one.", "WorktreeCreate")],
        [sh('git worktree add "$d" >&2\necho "$d"\n', "WorktreeCreate"), hook("npx maker", "WorktreeCreate")],
    ),
    "context-too-long": (
        [
            hook(f'cat "{ROOT}/a.md"', "SessionStart") | {"a.md": LONG},
            hook(f'cat "{ROOT}/a.md" "{ROOT}/b.md"', "UserPromptSubmit") | {"a.md": LONG[:6000], "b.md": LONG[:6000]},
        ],
        [
            hook(f'cat "{ROOT}/a.md"', "SessionStart") | {"a.md": "한" * 9000},
            hook(f'cat "{ROOT}/a.md" | head', "SessionStart") | {"a.md": LONG},
            hook(f'cat "{ROOT}/a.md"', "Stop") | {"a.md": LONG},
        ],
    ),
}
