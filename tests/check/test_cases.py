"""Faulty plugins and their repaired twins, from tests/cases/plugins. The expected rules are model-labelled."""

from pathlib import Path

import pytest

from plugsmith.check.run import check_plugin

CASES = Path(__file__).parents[1] / "cases/plugins"
EXPECTED = {
    "agents-directory": "manifest-invalid",
    "async-guard": "guard-in-background",
    "author-string": "manifest-metadata",
    "blanket-allow": "blanket-allow",
    "bom-hooks-file": "hooks-file-bom",
    "bom-manifest": "manifest-bom",
    "classic-exit1-warn": "exit-1",
    "classic-guard-no-onfailure": "guard-fails-open",
    "classic-missing-script": "script-missing",
    "classic-onfailure-async": "guard-in-background",
    "classic-onfailure-stop": "on-failure-no-effect",
    "classic-sensitive-in-body": "secret-in-prompt",
    "classic-sessionstart-frontmatter": "skill-hook-too-late",
    "classic-skill-hook-unpaired": "skill-watch-unpaired",
    "classic-skilldir-in-hook": "variable-unavailable",
    "classic-userconfig-frontmatter": "option-unavailable",
    "crlf-script": "script-crlf",
    "decision-at-top-level": "decision-outside-envelope",
    "duplicate-hooks-file": "hooks-file-named-twice",
    "exit-1-guard": "exit-1",
    "frontmatter-continuation-colon": "frontmatter-invalid",
    "hooks-extra-keys": "key-unknown",
    "hooks-inside-manifest-dir": "inside-manifest-folder",
    "hooks-wrapper-missing": "hooks-wrapper",
    "import-by-folder-name": "import-by-folder-name",
    "input-from-env": "input-from-environment",
    "jq-missing": "input-parser-fails-open",
    "manifest-unknown-key": "manifest-unknown-key",
    "matcher-bash-only": "guard-misses-powershell",
    "matcher-mcp-unscoped": "matcher-mcp-unscoped",
    "matcher-permission-syntax": "matcher-dead",
    "python3-stub": "python-not-portable",
    "repository-object": "manifest-metadata",
    "script-not-found-lockout": "script-outside-plugin",
    "secret-in-skill-body": "secret-in-prompt",
    "skill-detector-unpaired": "skill-watch-unpaired",
    "skill-hook-plugin-data": "variable-unavailable",
    "skills-path-is-file": "manifest-path",
    "stdin-locale-decoding": "input-in-locale",
    "stop-loop": "stop-loop",
    "timeout-in-milliseconds": "timeout-in-milliseconds",
    "unknown-event": "event-unknown",
    "unquoted-plugin-root": "variable-unquoted",
    "user-config-in-shell-form": "option-unavailable",
    "write-field-missed": "input-field-missed",
}
HARMLESS_ON_THE_REFERENCE = [
    *("author-string", "bom-manifest", "duplicate-hooks-file"),
    *("manifest-unknown-key", "repository-object", "unknown-event"),
]


def test_every_kind_is_listed():
    assert {path.name for path in CASES.iterdir()} == EXPECTED.keys()


@pytest.mark.parametrize("kind", EXPECTED)
def test_the_fault_is_the_only_difference(kind):
    faulty, repaired = (check_plugin(CASES / kind / twin) for twin in ("faulty", "repaired"))
    assert {each.rule for each in faulty} - {each.rule for each in repaired} == {EXPECTED[kind]}
    assert [each for each in repaired if each.severity == "error"] == []


@pytest.mark.parametrize("kind", HARMLESS_ON_THE_REFERENCE)
def test_a_fault_that_no_longer_bites_is_no_error(kind):
    assert "error" not in {each.severity for each in check_plugin(CASES / kind / "faulty")}
