import pytest
from samples import write_plugin


@pytest.fixture
def plugin(tmp_path):
    """Writes a hand-made plugin from files, and returns its root."""
    return lambda files, folder="p": write_plugin(tmp_path / folder, files)
