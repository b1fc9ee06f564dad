import pytest
from commands import run, write_tree
from samples import agent, hook, manifest

from plugsmith.check.config import FILE
from plugsmith.check.run import check_plugin, load_failures

FAULTS = manifest(author="Ann") | agent("permissionMode: plan")
BOTH = {"manifest-metadata", "frontmatter-key-ignored"}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("", BOTH),
        ("ignore:\npaths:", BOTH),
        ("ignore: [manifest-metadata]", {"frontmatter-key-ignored"}),
        ("\ufeffIgnore: Manifest_Metadata, frontmatter-key-ignored\r\n", set()),
        ("ignore: manifest-metadata".encode("utf-16"), {"frontmatter-key-ignored"}),
        ("paths: {agents: all}", {"manifest-metadata"}),
        ('paths: {"**/*.md": [frontmatter-key-ignored]}', {"manifest-metadata"}),
        ("paths:\n  .\\agents\\: [frontmatter-key-ignored]", {"manifest-metadata"}),
        ("paths: {skills: all, agent: all, agents: manifest-metadata}", BOTH),
    ],
)
def test_rules_are_switched_off(plugin, text, left):
    assert {each.rule for each in check_plugin(plugin(FAULTS | {FILE: text}))} == left


def test_a_file_further_up_counts_as_far_as_the_repository_reaches(plugin, tmp_path):
    first, second = plugin(FAULTS, "repo/plugins/a"), plugin(FAULTS, "repo/plugins/b")
    write_tree(tmp_path, {FILE: "ignore: all", "repo/.git": "", f"repo/{FILE}": "paths: {plugins/a: all}"})
    assert check_plugin(first) == []
    assert {each.rule for each in check_plugin(second)} == BOTH


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ignore:\n  - exit-1\n  - stop-lop", f"{FILE}:3: there is no rule stop-lop. fix: Did you mean stop-loop?"),
        ("ignor: [exit-1]", f"{FILE}:1: unknown key ignor. fix: Did you mean ignore?"),
        ("- exit-1", "keys with values are expected"),
        ("paths: [agents]", "keys with values are expected"),
        ("ignore: {a: b}", "a list of rules is expected"),
    ],
)
def test_a_mistake_in_the_file_is_named(plugin, text, message):
    assert message in run("check", cwd=plugin({FILE: text}), status=2).text


def test_a_load_failure_cannot_be_switched_off(plugin):
    root = plugin(hook(timeout=0) | agent("allowed-tools: Read") | {FILE: "ignore: all"})
    assert [each.rule for each in load_failures(root)] == ["hook-invalid"]
