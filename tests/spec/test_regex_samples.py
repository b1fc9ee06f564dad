import pytest

from plugsmith.spec.spellings.regexes import example_text

SAMPLES = {
    r"^\d{3}-\d{4}$": "111-1111",
    r"\b[A-Z]{2,}-\d+\b": "AA-1",
    r"(?:fix|close)s?\s+#\d+": "fix #1",
    r"[가-힣]+\s*\d+번": "가 1번",
    r"v\d+\.\d+|latest": "v1.1",
    r"\bdeploy\b.*\bprod\b": "deploy prod",
    r"(?=.*\bship\b)(?=.*\bnow\b)": "ship now",
    r"(?<!pre)release(?! notes)": "release",
    r"eval(input)": "eval(input)",
    r".+": "example",
}


@pytest.mark.parametrize("pattern", SAMPLES)
def test_a_pattern_gets_a_short_text_that_it_matches(pattern):
    assert example_text(pattern) == SAMPLES[pattern]


@pytest.mark.parametrize("pattern", [r"(\d+)-\1", r"a\bb", r"(\w+\s?){60}!"])
def test_a_wrong_guess_is_dropped_and_a_slow_pattern_does_not_hang(pattern):
    assert example_text(pattern) is None


def test_a_hook_with_such_a_pattern_comes_with_a_scenario(make_plugin):
    hooks = [{"name": f"h{at}", "when": "prompt", "match": each, "context": "Hi."} for at, each in enumerate(SAMPLES)]
    hooks.append({"name": "agents", "event": "SubagentStop", "matcher": "^(db|api)-.*er$|x", "run": "true"})
    root = make_plugin({"hooks": hooks})
    assert [hook["name"] for hook in hooks if not (root / f"tests/hook-{hook['name']}.yaml").exists()] == []
