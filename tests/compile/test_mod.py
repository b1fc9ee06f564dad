"""When a plugin gets the mod that masks failed calls, and what else becomes of it."""

import json

from commands import commit, git, run, write_tree

from plugsmith.host.plugin import HOOKS_FILE, read_plugin
from plugsmith.masking_mod import MOD_ENTRY, MOD_FILE
from plugsmith.prove.workspace import _has_mod

MASKING = {"guards": [{"preset": "secret-files"}, {"name": "no-ship", "command": "ship"}]}
# What an interactive session of Claude Code 2.1.358 leaves in a plugin that it loads with --plugin-dir.
LEFT_BY_HOST = {
    "tsconfig.json": '{\n  "extends": "./.claude-plugin/types/tsconfig.json"\n}\n',
    ".claude-plugin/types/.gitignore": "*\n",
    ".claude-plugin/types/claude-code/index.d.ts": "declare module 'claude-code' {}\n",
}


def hooks_of(root):
    return json.loads((root / HOOKS_FILE).read_text())


def test_the_mod_comes_and_goes_with_masking(make_plugin):
    root = make_plugin(MASKING)
    assert hooks_of(root)["modules"] == [MOD_ENTRY]
    assert (root / "hooks" / MOD_ENTRY).is_file()
    assert "modules" not in (root / "hooks/codex.json").read_text()
    run("remove", "guard", "secret-files", cwd=root)
    assert "modules" not in hooks_of(root)
    assert not (root / MOD_FILE).exists()


def test_the_authors_own_mod_takes_the_only_place(make_plugin):
    root = make_plugin(MASKING)
    (root / "hooks/own.js").write_text("export function register() {}")
    (root / HOOKS_FILE).write_text(json.dumps(hooks_of(root) | {"modules": [MOD_ENTRY, "./own.js"]}))
    run("sync", cwd=root)
    assert hooks_of(root)["modules"] == ["./own.js"]


def test_plugin_test_trusts_the_mod_only_as_we_wrote_it(make_plugin):
    root = make_plugin(MASKING)
    assert not _has_mod(read_plugin(root))
    (root / MOD_FILE).write_text("export function register() {}")
    assert _has_mod(read_plugin(root))


def test_a_missing_mod_is_an_error(make_plugin):
    root = make_plugin(MASKING)
    (root / MOD_FILE).unlink()
    assert "error[script-missing]" in run("check", cwd=root, status=1).text
    run("sync", cwd=root)
    run("check", cwd=root)


def test_git_ignores_what_the_host_leaves_but_not_the_authors_tsconfig_unnoticed(make_plugin):
    root = make_plugin(MASKING)
    commit(root)
    write_tree(root, LEFT_BY_HOST)
    assert not git(root, "status", "--short")
    assert "no findings" in run("check", cwd=root).text

    write_tree(root, {"tsconfig.json": '// mine\n{"compilerOptions": {"strict": true}}'})
    assert "Git ignores `tsconfig.json`" in run("check", cwd=root, status=1).text


def test_without_git_what_the_host_leaves_needs_no_new_version(make_plugin):
    root = make_plugin(MASKING)
    run("sync", "--bump", cwd=root)
    write_tree(root, LEFT_BY_HOST)
    assert "so the version stays" in run("sync", "--bump", cwd=root).text
