"""What the generator emits has no finding, and a copy that has drifted has one."""

import json
import os
import random

import pytest
from commands import commit, git, run, tree

from plugsmith.check.run import check_all, check_plugin
from plugsmith.check.targets import targets_for
from plugsmith.generate.loading import open_project
from plugsmith.generate.remove import names_of
from plugsmith.host.answers import PROTOCOLS
from plugsmith.host.events import TOOL_EVENTS
from plugsmith.spec.kinds import KINDS
from plugsmith.spec.moments import MOMENTS

SEEDS = range(int(os.environ.get("PLUGSMITH_SEEDS", "25")))
TEXTS = [
    "Deploy a service.",
    'Ship it: "now" # really --- please',
    "배포를 시작합니다 🚀",
    "A read-only reviewer that never modifies files.",
    "{{ name }} [x] *y* & `z`",
    "no",
    "Two\nlines: with a colon",
]
PRESETS = ["git", "delete", "secret-files", "protected-branch", "pipe-to-shell", "tamper"]
TOOLS = ["Bash", "PowerShell", "Read", "Grep", "Write", "Edit", "NotebookEdit", "Skill", "Agent", "WebFetch"]
PATTERNS = [
    *TOOLS,
    "Write|Edit",
    "Web.*",
    ".*",
    "(Read|Grep)",
    "mcp__github__delete_.*",
    "mcp__tracker__close",
    "mcp__.*",
]
PROGRAMS = [["pnpm", "test"], ["python3", "scripts/job.py"], ["npx", "tracker-mcp", "--quiet"]]


def event_hook(rng, event):
    protocol = PROTOCOLS[event]
    hook = {"event": event, "run": rng.choice([["node", "hooks/a.js"], ["sh", "hooks/a.sh"], ["hooks/a.py"]])}
    if protocol.subject == "tool_name":
        hook |= rng.choice([{}, {"matcher": rng.choice(PATTERNS)}])
        if event in TOOL_EVENTS and "matcher" not in hook:
            hook["if"] = ["Bash(git commit *)", "Edit(*.ts)"]
    elif protocol.subject:
        hook["matcher"] = rng.choice(protocol.words or ["one,two", "^one.*"])
    if not protocol.decides and event != "SessionEnd":
        hook |= rng.choice([{}, {}, {"async": True}, {"rewake": True}])
        if "rewake" in hook and rng.random() < 0.5:
            hook["rewake_message"] = rng.choice(TEXTS)
    return hook


def random_spec(seed):
    rng = random.Random(seed)

    def some(items, most=3):
        return rng.sample(items, rng.randint(0, min(most, len(items))))

    def named(prefix, parts):
        return [{"name": f"{prefix}-{number}", **part} for number, part in enumerate(parts)]

    def described(**keys):
        return {"description": rng.choice(TEXTS), **keys}

    secrets = some(["api_token", "dbPassword"])
    options = [described(name=name, secret=True, required=rng.random() < 0.5) for name in secrets]
    options += some(
        [described(name="region", default="eu"), described(name="github_token"), described(name="n", type="number")]
    )
    actions = named(
        "action",
        some([{"run": each, "secrets": some(secrets), "timeout": rng.choice([120, 970])} for each in PROGRAMS]),
    )
    invocations = [
        {"invocation": each, "actions": some([a["name"] for a in actions])} for each in ("both", "user", "model")
    ]
    skills = named("skill", [described(**each) for each in some(invocations)])
    subjects = [
        {"command": "terraform destroy"},
        {"command": "kubectl delete", "flags": ["--all"]},
        {"paths": ["migrations/**"], "access": rng.choice(["write", "any"])},
        {"content": "sk_live_[0-9a-z]+"},
        {"tool": rng.choice(PATTERNS)},
        {"tool": rng.choice(PATTERNS)},
        {"python": "guards/ticket.py", "tools": some(TOOLS)},
        {"run": ["node", "guards/sql.js"], "tools": some(TOOLS), "timeout": 30, "logs": rng.random() < 0.5},
        {"url": "https://policy.example.com/judge", "tools": some(TOOLS), "secret": rng.choice([None, *secrets])},
        {"skill": skills[0]["name"] if skills else "other:deploy"},
    ]
    guards = [{"preset": each} for each in some(PRESETS, rng.choice([0, 4]))] + named("guard", some(subjects))
    conditions = [{"target": ["dev*", "개발"]}, {"repository": "*/acme/*", "branch": "release/*"}, {"branch": "1.10"}]
    for guard in random.Random(seed).sample(guards, len(guards) // 2):
        guard |= {key: some(conditions, 2) for key in some(["only", "unless"])}
    for guard in some(guards):
        guard["override"] = rng.random() < 0.5
    helpers = [
        {"when": "session-start", "context": rng.choice(TEXTS)},
        {"when": "prompt", "match": "review|리뷰", "context": "Review it."},
        {"when": "before-tool", "tools": some(TOOLS), "context": "Take care."},
        {"when": "after-edit", "paths": ["**/*.ts"], "run": rng.choice(PROGRAMS)},
        {"when": "stop", "run": rng.choice(PROGRAMS), "timeout": rng.choice([60, 970, 3600])},
        {"when": "stop", "run": rng.choice(PROGRAMS), "repeat": rng.randint(1, 8), "secrets": some(secrets)},
        {"when": "session-start", "cause": some(["startup", "resume", "clear"]), "context": "Welcome."},
        {"when": "after-tool", "tools": some([each for each in TOOLS if each != "Skill"]), "run": rng.choice(PROGRAMS)},
        *(
            {"when": when, "run": rng.choice(PROGRAMS), "async": rng.random() < 0.5}
            for when in rng.sample(list(MOMENTS), 3)
        ),
        *(event_hook(rng, event) | {"secrets": some(secrets)} for event in rng.sample(list(PROTOCOLS), 6)),
    ]
    sinks = [{"when": "verdict", "run": ["python3", "scripts/send.py"], "secrets": some(secrets)}]
    servers = [
        {"name": "tracker", "run": rng.choice(PROGRAMS), "secrets": some(secrets)},
        {"name": "remote", "url": "https://example.com/mcp", "secrets": some(secrets, 1)},
    ]
    agents = named("agent", [described(tools=some(TOOLS, 5)) for _ in range(rng.randint(0, 2))])
    agents += some([{"name": "worker", "description": "Does the work.", "tools": "all"}])
    for agent in agents:
        agent.update(some([("color", "cyan"), ("effort", "max"), ("model", "sonnet")]))
    forks = ["Explore", "other:helper", *(agent["name"] for agent in agents if agent["tools"] == "all")]
    for skill in skills:
        skill.update(some([("fork", True), ("agent", rng.choice(forks)), ("model", "haiku"), ("effort", "low")]))
        skill.update(scripts=some(["a.py", "b.sh", "c.js"]), references=some(["api", "formats.md"]))
        skill.update(some([("body", "The branch: !`git branch --show-current`")]))
    language_servers = [
        {"name": "go", "run": "gopls", "languages": {".go": "go"}, "timeout": 120},
        {"name": "r", "run": "r-lsp", "languages": {".R": "r"}, "settings": {"r": {"lint": True, "paths": ["a"]}}},
        {"name": "lua", "run": "lua-lsp", "languages": {".lua": "lua"}, "initialization_options": {"depth": 2}},
        {"name": "c", "run": "clangd --background-index", "languages": {"c": "c", "*.h": "c"}, "env": {"A": "1"}},
    ]
    styles = [described(always=True), described(replace_coding_instructions=True, body=rng.choice(TEXTS))]
    return described(
        repository=rng.choice([None, "https://example.com/acme/tools"]),
        dependencies=some(["policy@platform", "base@team"]),
        lsp=some(language_servers),
        output_styles=named("style", some(styles)),
        author=rng.choice(["Acme", {"name": "Acme", "email": "dev@example.com"}]),
        skills=skills,
        agents=agents,
        options=options,
        guards=[{**each, "action": rng.choice(["block", "ask", "warn", "log"])} for each in guards],
        detectors=some([{"name": "usage"}], 1),
        actions=actions,
        hooks=named("helper", some(helpers, 8) + some(sinks)),
        mcp=some(servers),
    )


def all_findings(root):
    return [(each.rule, each.path.name, each.what) for each in check_all(targets_for([root]))]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_spec_gives_no_finding(make_plugin, seed):
    assert all_findings(make_plugin(random_spec(seed))) == []


@pytest.mark.parametrize("seed", range(10))
def test_a_random_specs_readme_names_every_part_and_is_current(make_plugin, seed):
    spec = random_spec(seed)
    root = make_plugin(spec)
    readme = (root / "README.md").read_text(encoding="utf-8")
    parts = [part for value in spec.values() if isinstance(value, list) for part in value if isinstance(part, dict)]
    assert [part for part in parts if f"{part.get('name') or part['preset']}`" not in readme] == []
    run("sync", "--check", cwd=root)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_a_random_spec_can_be_taken_apart(make_plugin, seed):
    root = make_plugin(random_spec(seed))
    for word in ("guard", "hook", "detector", "skill", "agent", "action", "mcp", "lsp", "option", "output-style"):
        for name in names_of(open_project(root), KINDS[word]):
            run("remove", word, name, cwd=root)
    assert all_findings(root) == []
    assert tree(root).keys() == tree(make_plugin({})).keys()


def test_a_hook_at_every_event_gives_no_finding(make_plugin):
    hooks = [{"name": event.lower(), "event": event, "run": [f"hooks/{event}.py"]} for event in PROTOCOLS]
    assert all_findings(make_plugin({"hooks": hooks})) == []


@pytest.mark.parametrize("flags", [[], ["--recipe", "harness"], ["--kind", "marketplace"]], ids=str)
def test_the_defaults_give_no_finding(tmp_path, flags):
    run("new", "acme", "--yes", *flags, cwd=tmp_path)
    assert all_findings(tmp_path / "acme") == []


def guard_of(events):
    return events["PreToolUse"][0]["hooks"][0]


DRIFTS = {
    "guard-passes-on-timeout": lambda events: guard_of(events).pop("onFailure"),
    "guard-in-background": lambda events: guard_of(events).update({"async": True}),
    "guard-misses-powershell": lambda events: events["PreToolUse"][0].update(matcher="Bash|Skill"),
    "matcher-dead": lambda events: events["PreToolUse"][0].update(matcher="bash|PowerShell|Monitor|Skill"),
    "skill-watch-unpaired": lambda events: events.pop("UserPromptExpansion"),
    "script-missing": lambda events: guard_of(events).update(
        command=guard_of(events)["command"].replace("/launch", "/x")
    ),
}


@pytest.mark.parametrize("rule", DRIFTS)
def test_a_drifted_copy_is_caught(make_plugin, rule):
    guards = [{"preset": "git"}, {"name": "freeze", "skill": "other:deploy"}]
    path = make_plugin({"guards": guards}) / "hooks/hooks.json"
    hooks = json.loads(path.read_text())
    DRIFTS[rule](hooks["hooks"])
    path.write_text(json.dumps(hooks))
    assert rule in {each.rule for each in check_plugin(path.parents[1])}


@pytest.mark.parametrize("name", ["runtime", "launch", "boot", "rules.json"])
@pytest.mark.parametrize("content", [None, "{}"])
def test_a_damaged_runtime_is_an_error(make_plugin, name, content):
    path = make_plugin({"guards": ["git"]}) / "hooks/plugsmith" / name
    path.unlink() if content is None else path.write_text(content)
    assert ("runtime-damaged", name) in [finding[:2] for finding in all_findings(path.parents[2])]


@pytest.mark.parametrize("pattern", ["runtime", "*.json", "scripts/", "*.lock", "/rules/", "SKILL.md"])
def test_a_needed_file_that_git_ignores_is_an_error_until_it_is_tracked(make_plugin, pattern):
    spec = {
        "skills": [{"name": "deploy", "description": "Deploy."}],
        "actions": [{"name": "ship", "run": ["python3", "scripts/ship.py"]}],
        "hooks": [{"name": "style", "when": "session-start", "context_file": "rules/style.md"}],
    }
    root = make_plugin(spec)
    commit(root, {".gitignore": f"{pattern}\nnotes.txt\n", "notes.txt": ""})
    assert {finding[0] for finding in all_findings(root)} == {"file-ignored"}
    assert "error[file-ignored]" in run("sync", cwd=root).text
    git(root, "add", "--force", "--", ".", ":!notes.txt")
    assert all_findings(root) == []
