import pytest
from commands import commit, run
from samples import MANIFEST, ROOT, catalog, hook, manifest, skill, write_plugin

from plugsmith.check.run import check_plugin


@pytest.fixture
def released(plugin, tmp_path):
    root = plugin(skill() | {".gitignore": "*.log\n"}, "repo/plugins/p")
    commit(tmp_path / "repo")
    return root


@pytest.mark.parametrize("change", [skill(body="New."), skill(name="한글")], ids=["edited", "untracked"])
def test_a_change_needs_a_new_version(released, change):
    write_plugin(released, change)
    assert (
        "SKILL.md` changed since `HEAD`, and the version is still `1.0.0`"
        in run("check", "--since", "HEAD", cwd=released, status=1).text
    )
    run("check", cwd=released)
    write_plugin(released, manifest(version="1.0.1"))
    run("check", "--since", "HEAD", cwd=released)


def test_a_committed_removal_counts(released, tmp_path):
    (released / "skills/s/SKILL.md").unlink()
    commit(tmp_path / "repo")
    run("check", "--since", "HEAD~1", cwd=tmp_path / "repo", status=1)


def test_what_users_do_not_get_and_other_plugins_need_none(released, plugin, tmp_path):
    write_plugin(released, {"README.md": "x", "tests/a.yaml": "x", "debug.log": "x"})
    plugin(skill(), "repo/plugins/new")
    run("check", "--since", "HEAD", cwd=tmp_path / "repo")


def test_the_version_may_stand_in_the_marketplace(plugin):
    def files(version, body):
        entry = {"name": "q", "source": "./q", "version": version}
        return catalog(entry) | {MANIFEST: None, "q/skills/s/SKILL.md": body}

    commit(root := plugin(files("1", "Old.")))
    assert "marketplace.json" in run("check", "--since", "main", cwd=plugin(files("1", "New.")), status=1).out
    write_plugin(root, files("2", "New."))
    run("check", "--since", "main", cwd=root)


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", ""])
def test_an_unknown_revision_is_bad_input(released, ref):
    assert "is no revision" in run("check", f"--since={ref}", cwd=released, status=2).text


@pytest.mark.parametrize(
    "files", [skill(body=f"Read {ROOT}/dist/a.md."), hook(f'cat "{ROOT}/dist/a.md"', "SessionStart")]
)
def test_an_ignored_file_that_a_skill_or_a_hook_only_reads(plugin, files):
    root = plugin(files | {"dist/a.md": "Text.", ".gitignore": "dist/\n"})
    commit(root)
    assert [each.rule for each in check_plugin(root)] == ["file-ignored"]
