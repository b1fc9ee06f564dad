import re

import pytest

from plugsmith.spec.spellings.regex_samples import sample_text

TICKETS = [r"^\d{3}-\d{4}$", r"\b[A-Z]{2,}-\d+\b", r"(?:fix|close)s?\s+#\d+", r"[가-힣]+\s*\d+번", r"v\d+\.\d+|latest"]


@pytest.mark.parametrize("pattern", TICKETS)
def test_a_sample_matches(pattern):
    assert re.search(pattern, sample_text(pattern))


def test_a_hook_with_such_a_pattern_comes_with_a_scenario(make_plugin):
    hooks = [{"name": f"h{at}", "when": "prompt", "match": each, "context": "Hi."} for at, each in enumerate(TICKETS)]
    root = make_plugin({"hooks": hooks})
    assert [hook["name"] for hook in hooks if not (root / f"tests/hook-{hook['name']}.yaml").exists()] == []
