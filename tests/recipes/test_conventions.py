import unicodedata

import pytest
from recipes.driver import Refusal, conventions


def chosen(folder, content, text):
    (folder / "patterns").mkdir()
    (folder / "patterns/one.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    return conventions.load_conventions(folder).choose(text) == ["patterns/one.md"]


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    [
        ("api", "The API answers.", True),
        ("api", "Two APIs", True),
        ("api", "src/api/refund.py", True),
        ("api", "API를 추가한다", True),
        ("api", "A rapid apiary", False),
        ("query", "No queries", True),
        ("key", "Two keys", True),
        ("form", "The format", False),
        ("rate limit", "a Rate\nlimit", True),
        ("c++", "in C++17", True),
        (".net", "ASP.NET", True),
        (".net", "a net", False),
        ("결제", "카드결제를 취소한다", True),
        ("결제", unicodedata.normalize("NFD", "결제"), True),
    ],
)
def test_keywords(tmp_path, keyword, text, expected):
    assert chosen(tmp_path, f"---\nkeywords: {keyword}\n---\nBody", text) == expected


@pytest.mark.parametrize(
    "content",
    [
        "---\nkeywords: sql, cache\n---\n",
        "---\nkeywords: sql, cache\0\n---\n",
        "---\nkeywords: sql; cache\n---\n",
        "---\nkeywords: sql\N{FULLWIDTH COMMA}cache\n---\n",
        "---\nkeywords:\N{NO-BREAK SPACE}sql, \u201ccache\u201d\n---\n",
        "---\nkeywords:\n- sql\n# also\n- cache\n---\n",
        "---\ntitle: x\nKeywords: ['sql', \"Cache\"]  # two\nowner: me\n---",
        "---\nkeywords:\n  - sql\n  - cache\n---\n",
        "\n---\nkeywords:\n- sql\n\n- cache\n---\n",
        "---\r\nkeywords: cache\r\n---\r\n".encode("utf-8-sig"),
        "---\nkeywords: cache\n---\n".encode("utf-16"),
    ],
)
def test_frontmatter_as_people_write_it(tmp_path, content):
    assert chosen(tmp_path, content, "Add a cache.")


@pytest.mark.parametrize("content", ["# Caches", "---\nkeywords: []\n---\n", "---\nkeyword: cache\n---\n"])
def test_a_pattern_that_could_never_be_chosen_is_refused(tmp_path, content):
    with pytest.raises(Refusal, match=r"one\.md has no keywords"):
        chosen(tmp_path, content, "cache")


def test_the_conventions_command_gives_the_rules_the_chosen_patterns_and_an_index_of_the_rest(run):
    (run.plugin / "patterns/README.md").write_text("How to write a pattern.")
    text = run.harness.show_conventions("migration")
    assert '<convention name="rules/code.md">' in text and '<convention name="patterns/storage.md">' in text
    assert '"patterns/api.md"' not in text and "patterns/api.md: api, endpoint" in text
