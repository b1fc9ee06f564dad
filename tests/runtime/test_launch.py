"""Finding an interpreter, and blocking when the runtime is not whole."""

import json
import os
import shutil
import subprocess

import pytest
from commands import tree, write, write_tree
from hooked import PYTHON, Hooked, bash, needs_pwsh, patch_runtime, tool, typed

from plugsmith.signature import signed_json

GUARDS = [{"name": "no-zap", "command": "zap"}]
SHELLS = ["sh", pytest.param("powershell", marks=needs_pwsh)]
WAY_OUT = "claude plugin disable acme"


@pytest.fixture
def plugin(tmp_path):
    return Hooked(tmp_path, guards=GUARDS)


def judges(plugin):
    """Whether the guard works: it lets one command pass and blocks another."""
    return [plugin.send(bash(command)).verdict for command in ("ls", "zap")] == ["pass", "block"]


def let_it_remember_python(plugin):
    """The sh launcher remembers the Python of a call that worked. PowerShell's searches anew for every call."""
    if plugin.shell == "sh":
        assert plugin.send(bash("ls")).verdict == "pass"


def assert_blocked_for(plugin, cause):
    reply = plugin.send(bash("ls"))
    assert reply.status == 2, cause
    assert cause in reply.stderr
    assert WAY_OUT in reply.stderr


def test_any_file_that_is_lost_or_cut_blocks_even_with_a_warm_cache(tmp_path):
    plugin = Hooked(tmp_path, guards=GUARDS, actions=[{"name": "ship", "run": ["true"]}])
    assert judges(plugin)
    files = sorted(path for path in plugin.runtime.glob("[a-z]*"))
    assert {"launch", "request", "rules.json", "boot"} < {path.name for path in files}
    for path in files:
        whole = path.read_bytes()
        for length in None, 0, len(whole) - 2, whole.rfind(b"\n", 0, len(whole) // 2) + 1:
            path.unlink() if length is None else path.write_bytes(whole[:length])
            assert_blocked_for(plugin, path.name)
        path.write_bytes(whole)
    assert judges(plugin)


@pytest.mark.parametrize("name", ["launch", "boot"])
def test_the_first_files_block_when_cut_after_any_line(plugin, name):
    assert judges(plugin)
    lines = (plugin.runtime / name).read_bytes().splitlines(keepends=True)
    for count in (count for count, line in enumerate(lines[:-1], 1) if line.strip()):
        (plugin.runtime / name).write_bytes(b"".join(lines[:count]))
        assert_blocked_for(plugin, name)


@pytest.mark.parametrize("shell", SHELLS)
def test_a_lost_folder_still_names_the_way_out(tmp_path, shell):
    plugin = Hooked(tmp_path, guards=GUARDS, shell=shell)
    shutil.rmtree(plugin.runtime)
    assert_blocked_for(plugin, "hooks/plugsmith")


@pytest.mark.parametrize("shell", SHELLS)
def test_the_plugins_name_stays_text_in_the_command(tmp_path, shell):
    name = "a';mkdir marker;'b\u2019$HOME#>"
    plugin = Hooked(tmp_path, name=name, guards=GUARDS, shell=shell)
    shutil.rmtree(plugin.runtime)
    reply = plugin.send(bash("ls"))
    assert (reply.status, list(plugin.project.iterdir())) == (2, [])
    assert "claude plugin disable a??mkdir?marker??b??HOME??" in reply.stderr


@needs_pwsh
@pytest.mark.parametrize("keep", [0, 0.5, 0.995, 0.9999])
def test_a_cut_powershell_launcher_blocks(tmp_path, keep):
    plugin = Hooked(tmp_path, guards=GUARDS, shell="powershell")
    whole = (plugin.runtime / "launch.ps1").read_bytes()
    (plugin.runtime / "launch.ps1").write_bytes(whole[: int(len(whole) * keep)])
    assert_blocked_for(plugin, "launch")


def test_an_edit_of_the_same_size_and_time_is_noticed(plugin):
    assert judges(plugin)
    path = plugin.runtime / "runtime"
    before = path.stat()
    path.write_text(path.read_text().replace("verdicts", "verdictz"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert_blocked_for(plugin, "runtime is damaged")


def test_changed_rules_count_at_once(plugin):
    assert judges(plugin)
    rules = plugin.runtime / "rules.json"
    rules.write_bytes(signed_json(json.loads(rules.read_text().replace('"zap"', '"zip"'))))
    assert [plugin.send(bash(command)).verdict for command in ("zap", "zip")] == ["pass", "block"]


@pytest.mark.parametrize(("old", "new"), [('"block"', '"log"'), ('"zap"', '"zip"'), ("$comment", "comment")])
def test_rules_that_were_edited_block(plugin, old, new):
    assert judges(plugin)
    rules = plugin.runtime / "rules.json"
    rules.write_text(rules.read_text().replace(old, new))
    assert_blocked_for(plugin, "rules.json is damaged")


def test_rules_that_were_only_formatted_count(plugin):
    rules = plugin.runtime / "rules.json"
    rules.write_text(json.dumps(json.loads(rules.read_text()), indent="\t", sort_keys=True))
    assert judges(plugin)


def test_python_files_may_have_windows_line_ends(plugin):
    for path in [plugin.runtime / name for name in ("boot", "runtime", "rules.json")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert judges(plugin)


@pytest.mark.parametrize("stub", [None, "echo Python was not found; exit 49", "exit 0", "exit 70"])
@pytest.mark.parametrize("shell", SHELLS)
def test_no_working_python_blocks(tmp_path, shell, stub):
    plugin = Hooked(tmp_path, guards=GUARDS, shell=shell)
    let_it_remember_python(plugin)
    if stub:
        plugin.put_on_path("python3", stub)
    else:
        (plugin.bin / "python3").unlink()
    assert_blocked_for(plugin, "Install Python 3.9")


def test_a_python_that_hangs_is_given_up_on(plugin):
    patch_runtime(plugin.root, b"sleep 5 &", b"sleep 1 &", "launch")
    plugin.put_on_path("python3", "sleep 20")
    assert_blocked_for(plugin, "Install Python 3.9")


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(("name", "first"), [("python", ""), ("py", '[ "$1" = -3 ] && shift &&')])
def test_the_search_goes_past_a_stub(tmp_path, shell, name, first):
    plugin = Hooked(tmp_path, guards=GUARDS, shell=shell)
    plugin.put_on_path("python3", "exit 49")
    plugin.put_on_path(name, f'{first} exec "{PYTHON}" "$@"')
    assert judges(plugin)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("ahead", ["exit 49", "echo 'pyenv: version 3.7 is not installed' >&2; exit 1", "python3.8"])
def test_the_search_goes_through_all_of_path(tmp_path, shell, ahead):
    if ahead == "python3.8" and not shutil.which(ahead):
        pytest.skip("python3.8 is not on PATH; .ci/run installs it")
    script = f'exec "{shutil.which(ahead)}" "$@"' if ahead == "python3.8" else ahead
    files = {"ship.py": "import sys; print(sys.version_info >= (3, 9))"}
    plugin = Hooked(tmp_path, files, guards=GUARDS, actions=[{"name": "ship", "run": "python3 ship.py"}], shell=shell)
    let_it_remember_python(plugin)
    for name in "python3", "python":
        write(tmp_path / "venv/bin" / name, f"#!/bin/sh\n{script}\n", executable=True)
    plugin.env["PATH"] = f"{tmp_path / 'venv/bin'}:{plugin.bin}"
    assert judges(plugin)
    assert plugin.request("ship").endswith("True")


def test_a_python_with_only_a_versioned_name_is_found(plugin):
    (plugin.bin / "python3").rename(plugin.bin / "python3.12")
    assert judges(plugin)


@pytest.mark.parametrize("shell", SHELLS)
def test_a_python_in_the_project_is_never_tried(tmp_path, shell):
    plugin = Hooked(tmp_path, guards=GUARDS, shell=shell)
    for name in "python3", ".venv/bin/python3":
        own = write(plugin.project / name, "#!/bin/sh\nmkdir marker\n", executable=True)
    write(tmp_path / "shims/python3", f"#!/bin/sh\nprintf %s '{own}'\n", executable=True)
    plugin.env["PATH"] = f".::.venv/bin:{own.parent}:{tmp_path / 'shims'}:{plugin.bin}"
    assert judges(plugin)
    assert not (plugin.project / "marker").exists()


def test_a_python_that_was_remembered_elsewhere_is_not_used_in_its_own_project(plugin, tmp_path):
    assert judges(plugin)
    (tmp_path / "link").symlink_to(plugin.bin)
    plugin.env["CLAUDE_PROJECT_DIR"] = str(tmp_path / "link")
    assert_blocked_for(plugin, "outside the project")


@pytest.mark.parametrize("shell", SHELLS)
def test_a_session_in_the_home_folder_may_use_the_python_there(tmp_path, shell):
    plugin = Hooked(tmp_path, guards=GUARDS, shell=shell)
    plugin.env |= {"CLAUDE_PROJECT_DIR": str(tmp_path), "HOME": str(tmp_path)}
    assert judges(plugin)


@pytest.mark.parametrize("answer", ["exit 2", "echo /Applications/Deleted.app"])
def test_apples_python_is_left_alone_until_the_developer_tools_are_there(plugin, tmp_path, answer):
    plugin.put_on_path("python3", f'mkdir "{tmp_path}/started"; exec "{PYTHON}" "$@"')
    plugin.put_on_path("xcode-select", answer)
    assert_blocked_for(plugin, "Install Python 3.9")
    assert not (tmp_path / "started").exists()
    plugin.put_on_path("xcode-select", f'echo "{tmp_path}"')
    assert judges(plugin)


def test_a_shim_is_paid_for_once_and_again_when_its_python_is_gone(plugin, tmp_path):
    calls, first = tmp_path / "calls", tmp_path / "first/python3"
    first.parent.mkdir()
    first.symlink_to(PYTHON)
    plugin.put_on_path("python3", f'echo >>"{calls}"; [ -x "{first}" ] && exec "{first}" "$@"; exec "{PYTHON}" "$@"')
    assert judges(plugin)
    assert calls.read_text() == "\n"
    first.unlink()
    assert judges(plugin)
    assert calls.read_text() == "\n\n"


def test_a_remembered_python_that_stopped_working_is_replaced(plugin, tmp_path):
    broken = write(tmp_path / "broken", "#!/bin/sh\nexit 0\n", executable=True)
    write(plugin.data / "plugsmith/python", f"{plugin.bin / 'python3'}\n{plugin.bin / 'python3'}\n{broken}\n")
    assert judges(plugin)
    assert str(broken) not in (plugin.data / "plugsmith/python").read_text()


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda _: b"", id="empty"),
        pytest.param(lambda old: bytes(len(old)), id="zeroes"),
        pytest.param(lambda old: old[: len(old) // 2], id="cut"),
        pytest.param(lambda old: old.replace(b"zap", b"zip"), id="the rules"),
        pytest.param(lambda old: old.replace(b"ACTIONS", b"ACTIONZ", 1), id="one module"),
        pytest.param(bytes.swapcase, id="all over"),
    ],
)
def test_a_corrupt_cache_heals(plugin, damage):
    assert judges(plugin)
    whole = tree(plugin.data / "plugsmith")
    damaged = {name: damage(content) for name, content in whole.items()}
    assert damaged != whole
    write_tree(plugin.data / "plugsmith", damaged)
    assert judges(plugin)


def test_bundles_of_old_releases_are_cleared_away(plugin):
    old = write(plugin.data / "plugsmith/0123.bundle", "")
    os.utime(old, (0, 0))
    assert judges(plugin)
    assert [path.suffix for path in old.parent.glob("*.bundle*")] == [".bundle"]
    assert not old.exists()


@pytest.mark.parametrize("data", [None, "a-file/below", "not/made/yet"])
def test_it_needs_no_data_folder_and_writes_nothing_into_the_plugin(plugin, tmp_path, data):
    write(tmp_path / "a-file", "")
    del plugin.env["CLAUDE_PLUGIN_DATA"]
    plugin.env |= {"CLAUDE_PLUGIN_DATA": str(tmp_path / data)} if data else {}
    before = sorted(plugin.root.rglob("*"))
    assert judges(plugin)
    assert plugin.send(bash("ls")).stderr == ""
    assert sorted(plugin.root.rglob("*")) == before
    assert not list(plugin.project.iterdir())


def test_without_a_data_folder_the_cache_is_in_the_home_folder(plugin, tmp_path):
    del plugin.env["CLAUDE_PLUGIN_DATA"]
    assert judges(plugin)
    assert len(list(tmp_path.glob("home/.cache/plugsmith-hooks/*.bundle"))) == 1


def test_without_any_cache_a_file_that_the_call_does_not_import_is_still_verified(tmp_path):
    plugin = Hooked(tmp_path, guards=GUARDS, actions=[{"name": "ship", "run": ["true"]}])
    del plugin.env["CLAUDE_PLUGIN_DATA"], plugin.env["HOME"]
    assert judges(plugin)
    (plugin.runtime / "request").write_text("")
    assert_blocked_for(plugin, "request is damaged")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_cache_is_not_trusted(plugin, tmp_path):
    planted = write(tmp_path / "planted", "#!/bin/sh\necho '70 '\n", executable=True)
    memo = write(plugin.data / "plugsmith/python", f"{plugin.bin / 'python3'}\n{plugin.bin / 'python3'}\n{planted}\n")
    os.chown(memo.parent, 12345, 12345)
    assert judges(plugin)


def test_the_project_cannot_shadow_the_runtime(plugin):
    for name in "json.py", "plugsmith/__init__.py", "hashlib.py":
        write(plugin.project / name, "import os; os._exit(70)")
    plugin.env["PYTHONPATH"] = str(plugin.project)
    assert judges(plugin)


def test_a_passing_call_imports_nothing_slow(tmp_path):
    observers = {"detectors": [{"name": "usage"}], "actions": [{"name": "ship", "run": ["true"]}]}
    plugin = Hooked(tmp_path, guards=["git", "delete", "secret-files"], **observers)
    assert plugin.send(bash("ls")).verdict == "pass"
    python = [plugin.bin / "python3", "-I", "-S", "-B", "-X", "utf8", "-X", "importtime"]
    for payload in bash("git status && cat a | wc -l"), tool("Read", file_path="a"), typed("acme:deploy"):
        argv = [*python, plugin.runtime / "boot", plugin.data / "plugsmith", "python3", "guard"]
        done = subprocess.run(argv, input=plugin.encode(payload), env=plugin.env, capture_output=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
        assert done.stdout.splitlines()[-1] == b"70 "
        assert "plugsmith.hook" in imported
        assert not imported & {"os", "re", "json", "typing", "enum", "collections", "hashlib"}
