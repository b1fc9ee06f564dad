"""Cases about skills and agents."""

from samples import (
    PAD,
    REFUSE,
    SKILL_GUARD,
    TYPED,
    agent,
    events,
    hook,
    hooks,
    py_guard,
    skill,
    skill_guard,
    skill_hook,
)

CASES = {
    "frontmatter-invalid": (
        [agent(description=each) for each in ('"a "b" c"', "Use when:", "a\nmore text", '"a\nb"', r'"a\qb"')],
        [agent(description=each) for each in ("a: b", "*a", "[a] [b]", "a\n  b", "|\n  a: b")],
    ),
    "frontmatter-cut-short": (
        [agent("tools: Read", description=each) for each in ("a --- b", '"a --- b"', "|\n  a\n  ---\n  b")],
        [agent(description=r'"a \u002d\u002d\u002d b"'), agent(body="a\n\n---\n\nb")],
    ),
    "frontmatter-not-found": (
        [
            {"agents/a.md": each}
            for each in ("\n---\ntools: Read\n---\n", "---\ntools: Read\n", "---\n".encode("utf-16"))
        ],
        [{"commands/c.md": "Do it.\n\n---\nNote: x\n"}, {"agents/a.md": "---\r\ntools: Read\r\n---\r\n"}],
    ),
    "frontmatter-bom": ([{"agents/a.md": "\ufeff---\ntools: Read\n---\n"}], [agent()]),
    "frontmatter-key-misspelt": (
        [
            skill("disable_model_invocation: true"),
            skill("allowedTools: Read"),
            agent("disallowed-tools: Write"),
            agent("Tools: Read"),
        ],
        [skill("author: Ann\ntags: [a]"), agent("allowed-tools: Read")],
    ),
    "model-misspelt": (
        [agent("model: sonet"), agent("model: haiku."), skill("model: \uff4f\uff50\uff55\uff53")],
        [agent("model: Sonnet"), agent("model: opus[1m]"), agent("model: claude-opus-4-1"), skill("model: gpt-5")],
    ),
    "skill-unreachable": (
        [{"skills/s/SKILL.md": "---\nname: s\n---\n"}, skill("disable-model-invocation: true\nuser-invocable: false")],
        [skill("user-invocable: false"), {"skills/s/SKILL.md": "---\ndisable-model-invocation: true\n---\n"}],
    ),
    "skill-watch-unpaired": (
        [
            *(hook("true", "PostToolUse", "Skill"), hook("true", matcher="Bash|Skill"), hooks(TYPED)),
            hooks(SKILL_GUARD, events("true", "UserPromptExpansion")),
            py_guard("event['tool_name'] == 'Skill'", ""),
        ],
        [
            *(hooks(SKILL_GUARD, TYPED), hook(matcher=".*"), hooks(TYPED, events(matcher=None))),
            hook(REFUSE, "UserPromptExpansion", "^p:s$") | skill("disable-model-invocation: true"),
        ],
    ),
    "matcher-without-namespace": (
        [
            *(hook("true", "UserPromptExpansion", each) | skill() for each in ("s", "^s$", "/p:s")),
            hook("true", "SubagentStop", "a") | agent(),
        ],
        [hook("true", "UserPromptExpansion", "^p:s$") | skill(), hook("true", "SubagentStop", "Explore") | agent()],
    ),
    "matcher-unanchored": (
        [hook("true", "UserPromptExpansion", "p:s")],
        [hook("true", "UserPromptExpansion", "^p:s$")],
    ),
    "skill-name-as-written": (
        [
            skill_guard('[ "$name" = "p:s" ] && exit 2'),
            py_guard("event['tool_input']['skill'] == 's'", "Skill") | skill(),
        ],
        [
            skill_guard('[ "${name##*:}" = "s" ] && exit 2'),
            py_guard("event['tool_input']['skill'] in ('s', 'p:s')", "Skill") | skill(),
        ],
    ),
    "skill-hook-too-late": ([skill_hook("true", "SessionStart")], [skill_hook("true", "Stop")]),
    "skill-guards-itself": ([skill_hook(matcher="Skill"), skill_hook(event="UserPromptExpansion")], [skill_hook()]),
    "skill-preloaded": (
        [
            hooks(SKILL_GUARD, events(REFUSE, "UserPromptExpansion", "^p:s$")) | skill() | agent("skills: [s]"),
            py_guard("event['tool_input']['skill'].endswith('s')", "Skill") | skill() | agent("skills: p:s"),
        ],
        [hooks(SKILL_GUARD, events(REFUSE, "UserPromptExpansion", "^p:t$")) | skill() | agent("skills: [s]")],
    ),
    "skill-name-differs": (
        [hooks(SKILL_GUARD, TYPED) | {"skills/s/SKILL.md": "---\nname: t\n---\n"}],
        [{"skills/s/SKILL.md": "---\nname: t\n---\n"}],
    ),
    "agent-tools-ignored": (
        [agent("allowed-tools: Read"), agent("allowedTools: [Read]")],
        [skill("allowed-tools: Read")],
    ),
    "agent-denylist": (
        [agent("disallowedTools: Write, Edit"), agent("disallowedTools: [Write, Edit, Bash]")],
        [agent("tools: Read\ndisallowedTools: Write"), agent("disallowedTools: WebFetch")],
    ),
    "agent-unrestricted": (
        [
            agent(description="Reviews code; read-only."),
            agent("tools:", description="Reviews without changing files."),
            agent(body="You are read-only."),
            agent(description="A read-only reviewer."),
        ],
        [
            agent(description="Sets up read-only replicas."),
            agent("tools: Read", description="A read-only reviewer."),
            agent(description="Mends read-only mounts."),
        ],
    ),
    "agent-tool-pattern": ([agent("tools: Read, Bash(git diff *)")], [agent("tools: Agent(a, b), Bash")]),
    "agent-tool-unknown": (
        [agent("disallowedTools: write, edit"), agent("tools: [Read, Search]")],
        [agent("tools: Read Grep, mcp__a__b, Task")],
    ),
    "frontmatter-key-ignored": (
        [agent("permissionMode: plan"), agent("hooks: {}"), {"commands/c.md": "---\nhooks: {}\n---\n"}],
        [skill_hook()],
    ),
    "tool-mcp-unscoped": (
        [agent("tools: mcp__pad__jot") | PAD, skill("allowed-tools: Read mcp__pad__jot") | PAD],
        [agent("tools: mcp__pad__jot"), agent("tools: mcp__pad__jot, mcp__plugin_p_pad__jot") | PAD],
    ),
    "skill-preload-unseen": (
        [skill_guard("cat >> log") | agent("skills: [s]")],
        [skill_guard("cat >> log") | agent(), skill() | agent("skills: [s]")],
    ),
}
