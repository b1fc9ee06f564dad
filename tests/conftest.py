import itertools

import pytest

pytest_plugins = ["commands", "hosts"]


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
def _cache(request):
    """The generator's tests get an empty cache. Those with a host need the real one, which holds the builds."""
    generates = request.path.parent.name in ("generate", "compile", "sync", "team")
    if generates and not {"host", "reference_host", "codex", "copilot"} & set(request.fixturenames):
        request.getfixturevalue("own_cache")


@pytest.fixture
def make_plugin(tmp_path):
    from commands import make

    numbers = itertools.count(1)
    return lambda spec, folder=None: make(tmp_path / (folder or f"plugin{next(numbers)}"), spec)
