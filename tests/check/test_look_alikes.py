"""Mistakes in less usual forms, and right code that looks like a mistake. The labels are model-labelled."""

import json

import pytest
from samples import REGION, ROOT, agent, catalog, js, manifest, options, py, py_guard, server, sh, skill

from plugsmith.check.run import check_all, check_plugin
from plugsmith.check.targets import targets_for

CANARY = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hL4nR7"  # made up
FLAG = "CLAUDE_PLUGIN_OPTION_ON"
BOOLEAN = REGION | {"type": "boolean"}


def observer(text):
    return sh(text, "PostToolUse")


def sources_lib(folder):
    return observer(f'{folder}\n. "$DIR/lib.sh"\n')


def greps(arguments):
    return sh(f"if grep {arguments}; then echo no >&2; exit 2; fi")


def with_token(token):
    return server(command="npx", env={"TOKEN": token})


def below(text):
    return {"agents/a.md": f"{text}\nname: a\ndescription: Reviews.\n---\nDo it.\n"}


# For each rule, the plugins that have its mistake and the ones that do not.
CASES = {
    "dependency-missing": (
        [
            sources_lib('readonly DIR="$(dirname "$0")"'),
            sources_lib('DIR=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" &>/dev/null && pwd)'),
            sources_lib('DIR="$( cd "$( dirname "${BASH_SOURCE[0]:-$0}" )" && pwd -P )"'),
        ],
        [
            sources_lib('HERE=$(dirname "$0")\nDIR=$(dirname "$HERE")'),
            sources_lib('DIR=$(dirname "$edited_file")'),
            observer('. "$(dirname "$edited_file")/lib.sh"'),
        ],
    ),
    "state-in-plugin-root": (
        [
            observer(f'date | tee -a "{ROOT}/log"'),
            observer(f'touch "{ROOT}/seen"'),
            observer(f'LOG="{ROOT}/log"\ndate >> "$LOG"'),
        ],
        [observer(f'cp "{ROOT}/run.sh" "$CLAUDE_PLUGIN_DATA/run.sh"')],
    ),
    "shell-not-portable": (
        [greps("-e x -P"), greps("-qP -- x")],
        [greps("-qE -- '-ExecutionPolicy'"), greps("-qe -P"), greps("-q -e -P")],
    ),
    "option-misread": (
        [
            options(on=BOOLEAN) | observer(f'[ "${{{FLAG}:-0}}" != 1 ]'),
            options(on=BOOLEAN) | js(f"if ((process.env.{FLAG} || '0') === '1') go();"),
            options(on=BOOLEAN) | py(f"os.environ.get('{FLAG}', '').lower() == 'yes'"),
        ],
        [
            options(on=BOOLEAN) | observer(f'if [ "${FLAG}" = true ]; then on=1; fi'),
            options(on=BOOLEAN) | observer(f'[ -n "${FLAG}" ] || on=0'),
        ],
    ),
    "secret-not-sensitive": (
        [options(token=REGION) | skill(body="${user_config.token}")],
        [options(hide_secret=BOOLEAN) | skill(body="${user_config.hide_secret}")],
    ),
    "secret-in-file": (
        [with_token(prefix + CANARY) for prefix in ("ghu_", "sk-proj-", "sk-ant-api03-", "npm_")],
        [with_token("sk-ant-your-api-key-goes-here"), with_token("ghp_your_personal_access_token")],
    ),
    "frontmatter-not-found": (
        [below("\ufeff# Reviewer\n---"), below("# Reviewer\n--- "), below("# Reviewer\n---\ntools: Read")],
        [{"commands/c.md": "# Review\n---\nNote: be brief.\n"}],
    ),
    "notes-loaded": ([{"commands/readme.md": "# Notes\n"}], [{"commands/changelog.md": "Write one.\n"}]),
    "component-hidden": ([], [manifest(agents=["./agents/a.md"]) | agent() | {"agents/Readme.md": "Notes."}]),
    "mention-dead": (
        [skill(body="Hand it to the agent `p:review-agent`."), skill(body="Run /p:create-skill now.")],
        [skill(body="Type /p:my-skill, or /p:skill-name.")],
    ),
    "agent-unrestricted": ([], [agent(description="Unlocks files that are read-only.")]),
    "tool-name-missed": ([py_guard("event['tool_name'] == 'powershell'", "PowerShell")], []),
    "package-not-installed": ([], [js("const { WASI } = require('wasi');")]),
}


def each_case(side):
    return [
        pytest.param(rule, files, id=f"{rule}-{number}")
        for rule, sides in CASES.items()
        for number, files in enumerate(sides[side])
    ]


@pytest.mark.parametrize(("rule", "files"), each_case(0))
def test_the_mistake_is_found(plugin, rule, files):
    assert rule in {finding.rule for finding in check_plugin(plugin(files))}


@pytest.mark.parametrize(("rule", "files"), each_case(1))
def test_the_look_alike_passes(plugin, rule, files):
    assert rule not in {finding.rule for finding in check_plugin(plugin(files))}


def test_a_missing_dependency_is_shown_where_it_is_listed(plugin):
    entries = catalog({"name": "p", "source": "./"}, {"name": "base", "source": {"source": "github", "repo": "a/b"}})
    root = plugin(entries | manifest(dependencies=["base", "gone"]))
    (span,) = [each.span for each in check_all(targets_for([root])) if each.rule == "marketplace-dependency"]
    assert span.source.text[span.start : span.end] == '"gone"'


def test_compiled_rules_may_be_reformatted_but_not_edited(make_plugin):
    root = make_plugin({"guards": ["git"]})
    path = root / "hooks/plugsmith/rules.json"
    rules = json.loads(path.read_text())

    path.write_text(json.dumps(rules, indent=4, sort_keys=True))
    assert check_plugin(root) == []

    path.write_text(json.dumps(rules | {"guards": []}))
    assert [(each.rule, each.path) for each in check_plugin(root)] == [("runtime-damaged", path)]
