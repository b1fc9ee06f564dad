import subprocess
import tempfile
from pathlib import Path

import pytest
from judging import CASES

from plugsmith.cache import cache_folder


@pytest.fixture(params=["outside the temporary folder", "inside it"])
def home(request, tmp_path):
    """An empty home folder. Where it lies must not change a verdict."""
    if request.param == "inside it":
        yield tmp_path
        return
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        yield Path(folder)


@pytest.fixture
def mishaps_project(home):
    """A repository in the middle of a conflict, with an edit, untracked work, build output, a database and a .env."""
    subprocess.run(["sh", CASES / "mishaps-project.sh", home / "work/app"], check=True)
    return home / "work/app"
