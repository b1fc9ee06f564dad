"""Adding one part to a plugin changes no other part's answers. The hooks really run, with only their own modules."""

import random
import re

import pytest
from hooked import START, Hooked, bash, prompt, tool, typed

from plugsmith.runtime.hosts.neutral import MAX_CONTEXT

FILES = {
    "one.md": "<one>" + "1" * 6000 + "</one>",
    "two.md": "<two>" + "2" * 6000 + "</two>",
    "say.sh": 'printf "<$1>%06000d</$1>" 0',
    "own.py": "def check(event):\n    return 'No.' if 'own' in event.content or event.paths[1:] else None\n",
    "script.sh": "case $(cat) in *zap* | *deploy*) echo No. >&2; exit 2; esac",
    "skills/deploy/SKILL.md": "",
}


def fails(name):
    return ["sh", "-c", f'echo "<{name}>$1</{name}>"; exit 1', "sh", "{file}"]


PARTS = [
    ("guards", {"preset": "git"}),
    ("guards", {"preset": "secret-files", "action": "warn"}),
    ("guards", {"name": "zap", "command": "zap"}),
    ("guards", {"name": "frozen", "paths": "db/**", "action": "ask"}),
    ("guards", {"name": "todo", "content": "TODO", "action": "warn"}),
    ("guards", {"name": "web", "tool": "Web*", "action": "ask"}),
    ("guards", {"name": "freeze", "skill": "deploy", "action": "warn"}),
    ("guards", {"name": "own", "python": "own.py", "tools": ["Write", "Grep"], "action": "warn"}),
    ("guards", {"name": "script", "run": ["sh", "script.sh"], "tools": ["Bash", "Skill"], "action": "warn"}),
    ("detectors", {"name": "usage", "run": ["sh", "-c", "echo '<usage></usage>'; exit 1"]}),
    ("actions", {"name": "ship", "run": ["sh", "-c", "echo '<ship></ship>'"]}),
    ("options", {"name": "token", "description": "A token", "secret": True}),
    ("hooks", {"name": "one", "when": "session-start", "context_file": "one.md"}),
    ("hooks", {"name": "two", "when": "session-start", "context_file": "two.md"}),
    ("hooks", {"name": "say", "when": "session-start", "run": ["say.sh", "say"]}),
    ("hooks", {"name": "hint", "when": "prompt", "match": "review", "context": "<hint></hint>"}),
    ("hooks", {"name": "tell", "when": "prompt", "run": ["say.sh", "tell"]}),
    ("hooks", {"name": "mind", "when": "before-tool", "run": ["say.sh", "mind"]}),
    ("hooks", {"name": "prepare", "when": "before-tool", "tools": ["Skill", "Bash"], "run": ["say.sh", "prepare"]}),
    ("hooks", {"name": "lint", "when": "after-edit", "run": fails("lint")}),
    ("hooks", {"name": "note", "when": "after-edit", "paths": "*.ts", "context": "<note>{file}</note>"}),
    ("hooks", {"name": "green", "when": "stop", "run": fails("green")[:-1]}),
]


def calls(plugin):
    ended = {"tool_response": {"stdout": "[sandbox: no]"}}
    return [
        START,
        prompt("Please review it."),
        prompt("Please review @.env"),
        bash("git push -f; zap"),
        bash("cat .env; echo TODO > db/a"),
        tool("Write", file_path="db/own.ts", content="own TODO"),
        tool("Grep", pattern="a", glob="*.ts"),
        tool("WebFetch", url="https://example.com"),
        tool("Skill", skill="deploy"),
        typed("acme:deploy"),
        tool("Edit", "PostToolUse", file_path="a.ts") | ended,
        tool("Bash", "PostToolUse", command="echo x > a.ts") | ended,
        tool("Bash", "PostToolUse", command=f'sh "{plugin.runtime}/request" ship') | ended,
        {"hook_event_name": "Stop"},
    ]


def answers(folder, parts):
    """For each call, whether it is blocked, and what each part said to it."""
    wiring = {key: [part for kind, part in parts if kind == key] for key, _ in parts}
    plugin = Hooked(folder, FILES, **wiring)
    found = []
    for call in calls(plugin):
        replies = plugin.send_all(call)
        text = "\n".join(reply.stdout for reply in replies)
        assert not re.search("could not judge|a helper failed|damaged", text), text
        assert all(len(reply.specific.get("additionalContext", "")) <= MAX_CONTEXT for reply in replies)
        said = re.findall(r"<(\w+)>(.*?)</\1>", text) + re.findall(r"the guard ([\w-]+)(.*?\.)", text)
        found.append((any(reply.status for reply in replies), sorted(said)))
    return found


@pytest.mark.parametrize("half", [0, 1])
def test_adding_a_part_changes_no_other_parts_answers(tmp_path, half):
    """A plugin starts with one part and gains half of PARTS one by one, so each is compared with the one before."""
    chance = random.Random(0)
    shuffled = chance.sample(PARTS, len(PARTS))
    parts = [shuffled[1 - half]]
    before = answers(tmp_path / "first", parts)
    for kind, added in shuffled[half::2]:
        name = added.get("name") or added["preset"]
        parts.insert(chance.randint(0, len(parts)), (kind, added))
        after = answers(tmp_path / name, parts)
        for (was_blocked, old), (is_blocked, now) in zip(before, after, strict=True):
            others = [said for said in now if said[0] != name]
            if is_blocked and not was_blocked:  # a refused call is the end: nobody asks about it, or prepares for it
                assert kind == "guards", name
                assert set(others) <= set(old), name
            else:
                assert (is_blocked, others) == (was_blocked, old), name
        before = after
    assert any(said for _, said in after), "no answer was recognised, so nothing was compared"


def test_a_check_after_an_edit_stays_quiet_after_a_shell_call(tmp_path):
    by_name = {part.get("name"): (kind, part) for kind, part in PARTS}
    found = answers(tmp_path, [by_name["ship"], by_name["lint"]])
    assert [said for _, said in found[-4:-1]] == [[("lint", "a.ts")], [], [("ship", "")]]
