"""How findings are grouped and ordered, and which of them plugin-add shows."""

import json

import pytest
from commands import run
from samples import HOOKS, MANIFEST, REFUSE, events, hook, hooks, manifest, sh

from plugsmith.check.run import check_plugin

MANY = {f"agents/a{at}.md": "---\ndescription: Plans.\npermissionMode: plan\n---\n" for at in range(30)}


def test_one_cause_is_told_once_after_the_errors(plugin):
    out = run("check", cwd=plugin(MANY | hook(matcher="bash")), status=1).out
    assert out.startswith("error[matcher-dead]")
    assert out.count("warning[frontmatter-key-ignored]") == 1
    assert "and 28 more places" in out
    assert "    1  error    matcher-dead\n   30  warning  frontmatter-key-ignored\n" in out
    assert len(out.splitlines()) < 30


def test_every_place_is_still_to_be_had(plugin):
    root = plugin(MANY)
    assert run("check", "--all", cwd=root).out.count("warning[frontmatter-key-ignored]") == 30
    assert len(json.loads(run("check", "--format", "json", cwd=root).out)["findings"]) == 30


def test_a_long_report_only_counts_its_notes(plugin):
    files = MANY | manifest(strict=False, name="claude-x", author="Ann", engines={"claude-code": ">=2"})
    files |= hook(matcher="bash|Shell", timeout=5000, colour="red") | {"bin/tool": ""}
    out = run("check", cwd=plugin(files), status=1).out
    assert "note[bin-folder]" not in out
    assert "1  note     bin-folder" in out


def test_each_error_of_a_rule_keeps_its_own_fix(plugin):
    out = run("check", cwd=plugin(hook(matcher="bash|write")), status=1).out
    assert "also hooks/hooks.json:5: `write` is not `Write`. Write Write." in out


def test_adding_a_part_shows_only_new_findings(plugin):
    root = plugin(MANY | sh(REFUSE, matcher="Bash") | manifest(strict=False))
    assert "plugin-check" not in run("add", "guard", "--preset", "git", cwd=root).out


@pytest.mark.parametrize(
    "files",
    [
        sh(REFUSE, matcher="Bash"),
        sh(REFUSE, matcher="Write"),
        sh(f"grep -q file_path\n{REFUSE}", matcher="Read"),
        hooks(events(matcher="Skill")),
        {"hooks.json": hook()[HOOKS]},
        {MANIFEST.replace("plugin.json", HOOKS): hook()[HOOKS]},
    ],
)
def test_our_guard_hides_nothing_about_the_authors_own(plugin, files):
    root = plugin(files)
    before = {each.rule for each in check_plugin(root)}
    run("add", "guard", "--preset", "secret-files", cwd=root)
    run("add", "detector", "uses", "--skill", "*", cwd=root)
    assert before
    assert before <= {each.rule for each in check_plugin(root)}
