"""The fixtures of every test, apart from those in hosts.py.

The helpers beside this file:

    commands.py   runs `plugin-new` and the other commands; writes files and makes git commits
    samples.py    builds plugins as people write them by hand
    judging.py    asks guards for a verdict, in this process
    hooked.py     runs a plugin's hooks through a real shell, without Claude Code
    hosts.py      runs real builds of Claude Code, Codex and Copilot CLI
    disks.py      stands in for the disks of Windows and macOS
    loopback.py   serves HTTP to hooks that send to a URL
"""

import itertools

import pytest

pytest_plugins = ["commands", "hosts"]  # as a plugin, commands.py gets pytest's detailed assertion messages


@pytest.fixture(autouse=True, scope="session")
def own_settings(tmp_path_factory):
    """No test sees the git configuration or the plugsmith settings of whoever runs it."""
    folder = tmp_path_factory.mktemp("settings")
    (folder / "gitconfig").write_text("[user]\nname = Test Author\nemail = author@example.com\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("XDG_CONFIG_HOME", str(folder))
        patch.setenv("COLUMNS", "80")
        patch.delenv("PLUGSMITH_TEMPLATE", raising=False)
        patch.delenv("PLUGSMITH_SOURCE", raising=False)
        yield


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    """An empty cache, for tests that need no host build."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("PLUGSMITH_CACHE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def _isolate_cache(request):
    """The generator's tests get an empty cache. Those with a host need the real one, which holds the builds."""
    generates = request.path.parent.name in ("generate", "compile", "sync", "team")
    if generates and not {"host", "reference_host", "codex", "copilot"} & set(request.fixturenames):
        request.getfixturevalue("own_cache")


@pytest.fixture
def make_plugin(tmp_path):
    """`make_plugin({"guards": ["git"]})` generates a plugin in a new folder, and returns that folder."""
    from commands import make  # pytest must be the first to import its plugin

    numbers = itertools.count(1)

    def make_plugin(spec, folder=None):
        folder = folder or f"plugin{next(numbers)}"
        return make(tmp_path / folder, spec)

    return make_plugin
