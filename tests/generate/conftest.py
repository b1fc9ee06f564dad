import pytest


@pytest.fixture(autouse=True)
def _cache(request):
    """Tests with a host need the real cache, which holds the builds."""
    if not {"host", "reference_host"} & set(request.fixturenames):
        request.getfixturevalue("own_cache")
