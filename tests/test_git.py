from commands import commit, write_tree

from plugsmith.git import changed_since, git, unignored_files


def test_the_file_monitor_that_a_repository_names_is_never_started(tmp_path):
    write_tree(tmp_path, {"a.md": "Old.", ".gitignore": "*.log"})
    commit(tmp_path)
    git("-C", tmp_path, "config", "core.fsmonitor", "touch marker; false")
    write_tree(tmp_path, {"a.md": "New.", "한글.md": "New.", "debug.log": "New."})
    assert changed_since(tmp_path, "HEAD") == ["a.md", "한글.md"]
    assert {path.name for path in unignored_files(tmp_path)} == {".gitignore", "a.md", "한글.md"}
    assert not (tmp_path / "marker").exists()
