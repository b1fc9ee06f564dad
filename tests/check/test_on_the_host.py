"""What the rules say of a host is so: each `error` that a guard can show, and what `unloads` means."""

import json

import pytest
from samples import (
    HOOKS,
    MANIFEST,
    REFUSE,
    REGION,
    ROOT,
    SAY_DENY,
    Executable,
    events,
    hook,
    hooks,
    launcher,
    manifest,
    options,
    says,
    sh,
)

from plugsmith.check.rules import RULES
from plugsmith.check.run import check_plugin
from plugsmith.prove.model import Call

GUARD = hook()


def bare(command, **keys):
    return hook(command, onFailure=None, **keys)


# Each has a guard that would refuse the call, and one fault that disarms it.
DISARMED = [
    ("invalid-json", {HOOKS: json.dumps(GUARD[HOOKS])[:-1] + ",}"}),
    ("hooks-file-bom", {HOOKS: "\ufeff" + json.dumps(GUARD[HOOKS])}),
    ("manifest-bom", GUARD | {MANIFEST: '\ufeff{"name": "p"}'}),
    ("hooks-wrapper", {HOOKS: events()}),
    ("hooks-wrapper", manifest(hooks=GUARD[HOOKS])),
    ("inside-manifest-folder", {f".claude-plugin/{HOOKS}": GUARD[HOOKS]}),
    ("manifest-invalid", GUARD | manifest(version=1)),
    ("manifest-invalid", GUARD | manifest(agents="./agents")),
    ("manifest-metadata", GUARD | manifest(keywords="a")),
    ("option-invalid", GUARD | options(a=REGION | {"secret": True})),
    ("option-choices", GUARD | options(a=REGION | {"options": ["eu"]})),
    ("option-unavailable", bare("echo ${user_config.a} >&2; exit 2") | options(a=REGION)),
    ("hook-invalid", hooks(events(), events(None, "PermissionRequest"))),
    ("event-misspelt", hook(event="pretooluse")),
    ("event-too-new", hooks(events(), events("true", "Interrupt"))),
    ("matcher-invalid", hook(matcher="(?i)bash")),
    ("matcher-dead", hook(matcher="bash")),
    ("matcher-dead", hook(matcher="Bash(echo *)")),
    ("matcher-separator", hook(matcher="Read | Bash")),
    ("condition-dead", hook(**{"if": "Bash(echo *)|Bash(ls *)"})),
    ("on-failure-misspelt", bare("exit 9", on_failure="block")),
    ("script-missing", bare(f'"{ROOT}/g.sh"')),
    ("script-not-executable", bare(f'"{ROOT}/g.sh"') | {"g.sh": f"#!/bin/sh\n{REFUSE}"}),
    ("script-crlf", bare(f'"{ROOT}/g.sh"') | {"g.sh": Executable(f"#!/bin/sh\r\n{REFUSE}")}),
    ("script-broken", sh(f"#!/bin/sh\0\n{REFUSE}", onFailure=None)),
    ("output-spoils-decision", sh(f"echo checking\n{SAY_DENY}")),
    ("output-spoils-decision", sh(f"{SAY_DENY}echo done")),
    ("output-spoils-decision", sh(f"""echo '{{"systemMessage": "hi"}}'\n{SAY_DENY}""", onFailure=None)),
    ("guard-only-talks", says({"block": True, "permission": "deny"})),
    ("guard-status-hidden", launcher('sh "${0%/*}/g.sh"\nexit 0')),
]


def blocks(host, root):
    run = host.run(
        "go", [Call("Bash", {"command": "echo marker"})], plugins=[root], allow=["Bash"], options={"p": {"a": "eu"}}
    )
    return run.results[0].is_error


def test_the_guard_blocks_where_nothing_is_found(plugin, host):
    root = plugin(GUARD)
    assert check_plugin(root) == []
    assert blocks(host, root)


@pytest.mark.parametrize(("rule", "files"), DISARMED, ids=[rule for rule, _ in DISARMED])
def test_a_fault_bites_on_the_hosts_that_its_rule_names(plugin, host, rule, files):
    root = plugin(files)
    assert rule in {finding.rule for finding in check_plugin(root)}
    never_protected = rule == "on-failure-misspelt"  # the oldest host ignores the right spelling too
    assert blocks(host, root) == (host.release not in RULES[rule].hosts and not never_protected)


def test_a_guard_that_ends_in_a_test_blocks_harmless_calls(plugin, reference_host):
    root = plugin(hook("grep -q nowhere && exit 2"))
    assert [finding.rule for finding in check_plugin(root)] == ["guard-fails-on-pass"]
    assert blocks(reference_host, root)


@pytest.mark.parametrize(
    ("event", "sent", "absent"),
    [("UserPromptSubmit", "prompt", "user_prompt"), ("PostToolUse", "tool_response", "tool_result")],
)
def test_the_fields_that_an_event_sends(plugin, host, event, sent, absent):
    blocks(host, plugin(hook("cat > input.json", event)))
    assert json.loads((host.project / "input.json").read_text()).keys() & {sent, absent} == {sent}
