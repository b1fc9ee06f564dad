"""plugin-sync mends a marketplace's listing after its plugins were changed by hand."""

import json
import shutil

import pytest
from commands import commit, git, make, run, tree, write_tree

CATALOG, MANIFEST = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"
GUARDS = [{"name": "no-touch", "command": "touch"}]


@pytest.fixture
def market(tmp_path):
    run("new", "market", "--kind", "marketplace", "--yes", cwd=tmp_path)
    for name in ("one", "two"):
        make(tmp_path / "market/plugins" / name, {"name": name, "description": f"Does {name}.", "guards": GUARDS})
    return tmp_path / "market"


def entries(market):
    return {each["name"]: each for each in json.loads((market / CATALOG).read_bytes())["plugins"]}


def sections(market):
    lines = (market / "README.md").read_text().splitlines()
    return sorted(line.split()[2] for line in lines if line.startswith("<!-- plugsmith: "))


def edit(path, change):
    data = json.loads(path.read_bytes())
    change(data)
    path.write_text(json.dumps(data, indent=2))


def mend(market, cwd=None):
    before = tree(market)
    run("sync", "--check", cwd=cwd or market, status=1)
    assert tree(market) == before
    said = run("sync", cwd=cwd or market).text
    run("sync", "--check", cwd=market)
    return said


def test_a_copied_in_plugin_is_listed_whether_generated_or_hand_written(market):
    shutil.copytree(market / "plugins/one", market / "plugins/three")
    assert "another entry has the name one" in run("sync", cwd=market).text
    edit(market / "plugins/three" / MANIFEST, lambda data: data.update(name="three", description='"셋" 1.10'))
    write_tree(market, {f"plugins/hand/{MANIFEST}": '\ufeff{"name": "hand"}'})
    mend(market)
    assert entries(market)["three"] == {"name": "three", "source": "./plugins/three", "description": '"셋" 1.10'}
    assert (sorted(entries(market)), sections(market)) == (["hand", "one", "three", "two"], ["one", "three", "two"])
    assert list(tree(market / "plugins/hand")) == [MANIFEST]


def test_a_deleted_plugin_leaves_the_catalog_and_the_readme(market):
    shutil.rmtree(market / "plugins/one")
    write_tree(market, {"plugins/one/scripts/__pycache__/left.pyc": "x"})
    assert "The entry one is taken out" in mend(market)
    assert (list(entries(market)), sections(market)) == (["two"], ["two"])
    run("check", cwd=market)


def test_an_edited_section_outlives_its_plugin(market):
    readme = (market / "README.md").read_text().replace("### one\n", "### one\n\nAsk us first.\n")
    shutil.rmtree(write_tree(market, {"README.md": readme}) / "plugins/one")
    assert "keeps its section on one" in mend(market)
    assert (market / "README.md").read_text() == readme


@pytest.mark.parametrize("at_top", [True, False])
@pytest.mark.parametrize(("folder", "name"), [("uno", "one"), ("one", "uno"), ("uno", "uno"), ("old/one", "one")])
def test_a_moved_or_renamed_plugin_keeps_its_entry(market, folder, name, at_top):
    edit(market / CATALOG, lambda data: data["plugins"][0].update(description="Our words.", category="tools"))
    (market / "plugins/old").mkdir()
    root = (market / "plugins/one").rename(market / "plugins" / folder)
    edit(root / MANIFEST, lambda data: data.update(name=name))
    mend(market, market if at_top else root)
    kept = {"name": name, "source": f"./plugins/{folder}", "description": "Our words.", "category": "tools"}
    assert (next(iter(entries(market).values())), sections(market)) == (kept, sorted([name, "two"]))


def test_a_hand_written_plugins_entry_follows_until_it_is_worded_by_hand(market):
    def describe(text):
        commit(market, {f"plugins/hand/{MANIFEST}": json.dumps({"name": "hand", "description": text})})
        run("sync", cwd=market)
        return entries(market)["hand"]["description"]

    assert [describe("First."), describe("Second.")] == ["First.", "Second."]
    edit(market / CATALOG, lambda data: data["plugins"][-1].update(description="Our words."))
    assert describe("Third.") == "Our words."


def test_an_entry_that_points_elsewhere_is_never_touched(market):
    remote = {"source": {"source": "github", "repo": "acme/one"}, "version": "0.1.0"}
    edit(market / CATALOG, lambda data: data["plugins"][0].update(remote))
    edit(market / CATALOG, lambda data: data["plugins"].append({"name": "far", "source": "https://example.com/a.git"}))
    edit(market / CATALOG, lambda data: data["plugins"].append({"name": "out", "source": "../out"}))
    before = entries(market)
    edit(market / "plugins/one" / MANIFEST, lambda data: data.update(description="New."))
    run("sync", "--bump", cwd=market)
    assert entries(market) == before


def test_a_folder_with_a_korean_name_stays_listed_outside_a_sparse_checkout(market):
    make(market / "plugins/배포", {"name": "deploy"})
    commit(market)
    git(market, "sparse-checkout", "set", "--skip-checks", ".claude-plugin", "plugins/one", "plugins/two")
    run("sync", cwd=market)
    assert sorted(entries(market)) == ["deploy", "one", "two"]


def test_what_is_only_not_checked_out_stays_listed_and_a_scratch_copy_unlisted(market, tmp_path):
    commit(tmp_path / "sub", {MANIFEST: '{"name": "sub"}'})
    commit(market, {".gitignore": "plugins/scratch\n"})
    git(market, "-c", "protocol.file.allow=always", "submodule", "add", "../sub", "plugins/sub")
    run("sync", cwd=market)
    commit(market)
    git(tmp_path, "clone", "market", "clone")
    git(tmp_path / "clone", "sparse-checkout", "set", "--skip-checks", ".claude-plugin", "plugins/two", "plugins/sub")
    write_tree(tmp_path / "clone", {f"plugins/scratch/{MANIFEST}": '{"name": "scratch"}'})
    run("sync", cwd=tmp_path / "clone")
    assert sorted(entries(tmp_path / "clone")) == ["one", "sub", "two"]
