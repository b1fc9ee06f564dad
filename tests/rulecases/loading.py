"""Cases about files, layouts, manifests and marketplaces."""

from samples import CATALOG, GOOD_HOOKS, HOOKS, MANIFEST, PAD, agent, catalog, events, hook, manifest, server, skill

CASES = {
    "invalid-json": (
        [{HOOKS: GOOD_HOOKS[:-1] + ",}"}, {HOOKS: ""}, {MANIFEST: "// c\n{}"}, {HOOKS: GOOD_HOOKS.encode("utf-16")}],
        [{HOOKS: GOOD_HOOKS + "\r\n"}, {MANIFEST: None} | skill()],
    ),
    "hooks-file-bom": ([{HOOKS: "\ufeff" + GOOD_HOOKS}], [hook()]),
    "manifest-bom": ([{MANIFEST: '\ufeff{"name": "p"}'}], [{}]),
    "hooks-wrapper": (
        [{HOOKS: events()}, {HOOKS: {}}, {HOOKS: {"hooks": []}}, manifest(hooks={"hooks": events()})],
        [manifest(hooks=events()), {HOOKS: {"modules": ["./r.js"]}}, {HOOKS: {"hooks": {}}}],
    ),
    "repeated-key": (
        [{HOOKS: '{"hooks": {"Stop": [{"hooks": []}], "Stop": []}}'}, agent("tools: Read\ntools: Bash")],
        [agent("x: &x {a: 1}\ny:\n  <<: *x\n  a: 2")],
    ),
    "mcp-invalid": (
        [
            server(url="https://example.com"),
            server(command=["npx"]),
            {".mcp.json": "\ufeff{}"},
            {".mcp.json": "{"},
            server(type="HTTP", url="https://example.com"),
            server(type="local", command="npx"),
            server(type="http", command="npx"),
        ],
        [
            PAD,
            server(type="http", url="https://example.com"),
            {".mcp.json": {"pad": {"command": "npx"}}},
            server(type="streamable-http", url="https://example.com"),
            server(type="stdio", command="npx"),
        ],
    ),
    "file-not-checked": ([skill(body="x" * 2_000_000)], [skill()]),
    "inside-manifest-folder": (
        [{".claude-plugin/hooks.json": GOOD_HOOKS}, {".claude-plugin/skills/s/SKILL.md": "x"}],
        [{".claude-plugin/hooks.json": GOOD_HOOKS} | manifest(hooks="./.claude-plugin/hooks.json")],
    ),
    "file-not-loaded": (
        [
            {"skill/s/SKILL.md": "x"},
            {".claude/agents/a.md": "x"},
            {"hooks.json": GOOD_HOOKS},
            {"skills/s/skill.md": "x"},
            {"skills/s.md": "---\n---"},
            skill(name="group/s"),
        ],
        [
            skill() | {".claude/agents/a.md": "x"},
            {"hooks.json": GOOD_HOOKS} | manifest(hooks="./hooks.json"),
            {"skills/README.md": "# Skills"},
        ],
    ),
    "component-hidden": (
        [skill() | {"SKILL.md": "x"}, agent() | manifest(agents=["./b.md"]) | {"b.md": "x"}],
        [{"SKILL.md": "x"}, skill() | {"SKILL.md": "x"} | manifest(skills=["./"])],
    ),
    "settings-ignored": ([{"settings.json": {"permissions": {"deny": ["Bash"]}}}], [{"settings.json": {"agent": "a"}}]),
    "hooks-disabled": (
        [{".claude/settings.json": {"disableAllHooks": True}}],
        [{".claude/settings.json": {"disableAllHooks": False}}],
    ),
    "mod-overrides-guards": (
        [{HOOKS: {"modules": ["./r.js"]}, "hooks/r.js": "on('tool.check', () => ({decision: 'allow'}))"}],
        [{HOOKS: {"modules": ["./r.js"]}, "hooks/r.js": "on('tool.check', ($, e, next) => next(e))"}],
    ),
    "root-claude-md": ([{"CLAUDE.md": "x"}], [{".claude/CLAUDE.md": "x"}]),
    "bin-folder": ([{"bin/tool": "x"}], [{"scripts/tool": "x"}]),
    "manifest-invalid": (
        [{MANIFEST: {}}, {MANIFEST: []}, manifest(name="a b"), manifest(version=1), manifest(skills="skills")],
        [manifest(skills="."), manifest(commands={"c": {"content": "x"}}), manifest(agents=[])],
    ),
    "manifest-metadata": (
        [manifest(author="A"), manifest(author={}), manifest(keywords="a"), manifest(homepage="example.com")],
        [manifest(author={"name": "A", "github": 1}, homepage="https://example.com")],
    ),
    "manifest-incomplete": ([{MANIFEST: {"name": "p"}}], [{}, {MANIFEST: None} | skill()]),
    "manifest-unknown-key": ([manifest(category="x"), manifest(userconfig={})], [manifest(metadata={"x": 1})]),
    "manifest-path": (
        [manifest(hooks="./none.json"), manifest(skills="./../s"), manifest(skills="./skills/s/SKILL.md") | skill()],
        [manifest(skills="./skills/s") | skill()],
    ),
    "hooks-file-named-twice": ([manifest(hooks=["./hooks/../hooks/hooks.json"]) | hook()], [hook()]),
    "reserved-name": ([manifest(name="claude-tools")], [manifest(name="claudette")]),
    "engines-no-gate": ([manifest(engines={"claude-code": ">=2.1.295"})], [{}]),
    "marketplace-invalid": (
        [{CATALOG: "{,}"}, catalog(owner="Team"), catalog({"name": "p"})],
        [catalog(), catalog({"name": "q", "source": {"source": "github", "repo": "a/b"}})],
    ),
    "marketplace-source": (
        [catalog({"name": "q", "source": each}) | {"q/SKILL.md": "x"} for each in ("./none", "../q", "q")],
        [catalog({"name": "q", "source": "q"}, metadata={"pluginRoot": "./all"}) | {"all/q/SKILL.md": "x"}],
    ),
    "marketplace-conflict": (
        [catalog({"name": "p", "source": "./", "version": "2"}), catalog(*[{"name": "p", "source": "./"}] * 2)],
        [catalog({"name": "p", "source": "./", "version": "1.0.0"})],
    ),
    "marketplace-reserved-name": ([catalog(name="agent-skills"), catalog(name="claude-official")], [catalog()]),
}
