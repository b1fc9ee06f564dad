import commands
import pytest
from recipes.driver import Driver


@pytest.fixture
def run(tmp_path):
    """Drives the harness recipe in an empty project, without a host."""
    return Driver(tmp_path)


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    """The recipe as plugin-new gives it, with the default guards. Its path has spaces and Korean. Do not change it."""
    folder = tmp_path_factory.mktemp("my plugins")
    commands.run("new", "acme", "--yes", "--recipe", "harness", cwd=folder)
    return folder.rename(folder.with_name(f"{folder.name} 모음")) / "acme"
