import pytest
from recipes.driver import Driver


@pytest.fixture
def run(tmp_path):
    return Driver(tmp_path)
