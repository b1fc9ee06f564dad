"""No text crashes the reader or keeps it busy. FUZZ_ROUNDS multiplies the number of random texts."""

import os
import random

import pytest
from judging import Session, labelled

from plugsmith.runtime.shell.grammar import literal_words
from plugsmith.runtime.shell.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_FILES, MAX_WORDS
from plugsmith.spec.presets import PRESETS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
GUARDS = [{"preset": name} for name in PRESETS]
GUARDS += [
    {"command": "git push", "flags": ["-f"]},
    {"paths": ["db/**", "*.lock"], "access": "any"},
    {"content": "x+y"},
]
SAMPLES = [text for name in ("git", "shell", "delete", "secret-files", "powershell") for _, text in labelled(name)]
PIECES = [
    *"'\"`$(){}[]<>|&;#\\\n\r\t =*?~!@,.-/:%\0²한⟦⟧\ud800\ufdd0",
    "$(",
    "${",
    "$((",
    "<<",
    "<<<",
    ";;",
    "..",
    "--",
]
PIECES += sorted({word for sample in SAMPLES for word in sample.split()})


def random_text(chance):
    if chance.random() < 0.4:
        return chance.choice(["", " "]).join(chance.choices(PIECES, k=chance.randint(0, 12)))
    text = chance.choice(SAMPLES)
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(text))
        piece = chance.choice(chance.choice([PIECES[:50], PIECES, SAMPLES, [""]]))
        text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 5, 50]) :]
    return text


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_arbitrary_text_gets_a_verdict(seed):
    chance, session = random.Random(seed), Session(GUARDS)
    for _ in range(1000):
        text = random_text(chance)
        for tool in "Bash", "PowerShell":
            verdicts = session.verdicts(tool_name=tool, tool_input={"command": text})
            # A short text that uses up the budget would mean that the reader went round in circles.
            assert "too-large" not in [verdict.rule for verdict in verdicts], text
        assert literal_words(text) != []


EXCESSES = {
    "length": "x" * (MAX_CHARACTERS + 1),
    "words": "a " * (2 * MAX_WORDS),
    "substitutions": "$(" * 100_000,
    "subshells": "( " * 100_000,
    "arithmetic": "((" * 100_000,
    "groups": "{ " * 100_000,
    "variables": "${a:-" * 100_000,
    "conditions": "if " * 100_000,
    "functions": "f() " * 100_000,
    "wrappers": "env " * (MAX_DEPTH + 1) + "ls",
    "evals": "eval " * 1000 + "ls",
    "braces": "echo " + "{a,b}" * 100,
    "shared input": "{ " + "python; " * 5000 + "} <<E\n" + "a" * 100_000 + "\nE",
    "doubling": "a=aaaa;" + "a=$a$a;" * 100,
    "loops": "for a in 1 2 3 4 5 6 7 8 9; do " * 9 + "ls a b c d" + "; done" * 9,
}


@pytest.mark.parametrize("name", EXCESSES)
def test_a_call_past_a_limit_is_refused(name):
    [verdict] = Session().explain(EXCESSES[name])
    assert (verdict.rule, verdict.action) == ("too-large", "block")


def test_too_many_files_are_refused_by_the_guards_that_look_at_files():
    verdicts = Session().explain("cat" + " a" * (MAX_FILES + 1))
    assert [(each.guard, each.rule) for each in verdicts] == [("delete", "too-large"), ("secret-files", "too-large")]


LARGE = {
    "heredoc": "cat > a <<'E'\n" + "it's git push -f\n" * 60_000 + "E",
    "expanded heredoc": "cat > a <<E\n" + 'say "$x" and git push -f\n' * 40_000 + "E",
    "message": "git commit -m \"$(cat <<'E'\n" + "a line of text\n" * 300_000 + 'E\n)"',
    "word": f"git commit -m '{'x ' * 500_000}'",
    "chain": "cd . && echo a && " * 5000 + "ls",
    "glob": "cat " + "*a" * 2000 + "b ." + "*[a-z]" * 500,
    "range": "touch a{1..1000000000}",
    "nesting": "echo $(" * 15 + "ls" + ")" * 15,
}


@pytest.mark.parametrize("name", LARGE)
def test_a_large_call_is_read_to_its_end(name):
    assert [verdict.rule for verdict in Session().explain(LARGE[name] + "\ngit reset --hard")] == ["reset-hard"]


def test_a_large_write_is_searched_to_its_end():
    content = "sk_live\n" * 1_250_000 + "sk_live_1"
    assert Session([{"content": r"sk_live_\d"}]).call("Write", file_path="a", content=content) == "block"


def test_literal_words_are_those_of_one_plain_command():
    assert literal_words(""" sh "/a b/request" ship 'x; y' a\\ b "" 한\n""") == [
        "sh",
        "/a b/request",
        "ship",
        "x; y",
        "a b",
        "",
        "한",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a; b",
        "a\nb",
        "a | b",
        "a &",
        "a > b",
        "A=1 a",
        "a $b",
        'a "$(b)"',
        "a `b`",
        "a *",
        "a ~",
        "a {b,c}",
        "a #b",
        "a 'b",
        "(a)",
        "a <(b)",
        "a @(b)",
    ],
)
def test_anything_more_has_no_literal_words(text):
    assert literal_words(text) is None
