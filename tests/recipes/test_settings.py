import configparser
import dataclasses
from fractions import Fraction

import pytest
from recipes.driver import FILES, Refusal, settings


def load(run, text):
    (run.project / ".ai/harness.ini").write_bytes(text if isinstance(text, bytes) else text.encode())
    return settings.load_settings(run.plugin, run.project)


def test_the_seeded_file_lists_every_setting_at_its_default(run):
    seeded = configparser.ConfigParser()
    seeded.read(FILES / "harness.ini")
    keys = {key for section in seeded.values() for key in section}
    assert keys | {"commands", "format"} == {field.name for field in dataclasses.fields(settings.Settings)}
    assert load(run, "") == settings.Settings()


def test_the_projects_file_overrides_the_plugins_key_by_key_and_replaces_its_commands(run):
    (run.plugin / "harness.ini").write_text("[rounds]\nmax_rounds = 7\nmax_stalls = 3\n[commands]\nall = make check")
    assert load(run, "").commands == {"all": "make check"}
    chosen = load(run, "[rounds]\nmax_rounds = 4\n[commands]\ntests = grep -c ' #' 100% ; true")
    assert (chosen.max_rounds, chosen.max_stalls, chosen.commands) == (4, 3, {"tests": "grep -c ' #' 100% ; true"})


@pytest.mark.parametrize(
    "text",
    [
        "[quality]\r\nthreshold = 8.5\r\n".encode("utf-8-sig"),
        "# 기준\n[quality]\nthreshold = 8.5".encode("utf-16"),
        "# Mine\r[quality]\rthreshold = 8.5\r",
        "[Quality]\nThreshold: 8.50  # for now",
        '[ quality ]\n  threshold = "8.5"\n  penalties = Cumulative',
    ],
)
def test_files_as_people_save_them(run, text):
    assert load(run, text) == settings.Settings(threshold=Fraction("8.5"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("threshold = 9", "no section headers"),
        ("[qualty]", "Did you mean quality?"),
        ("[DEFAULT]\nthreshold = 1", "no section [DEFAULT]"),
        ("[quality]\ntreshold = 9", "Did you mean threshold?"),
        ("[rounds]\nthreshold = 9", "Move it to [quality]"),
        ("[gate]\ntests = pytest", "Commands go under [commands]"),
        ("[quality]\nthreshold = 9\nthreshold = 8", "already exists"),
        ("[commands]\na = exit 1\n[Commands]\na = exit 0", "twice"),
        *((f"[quality]\nthreshold = {text}", "a number from 0 to 10") for text in ("nan", "8,5", "10.1", "-1", "yes")),
        ("[rounds]\nmax_rounds = 2.5", "a whole number from 1"),
        ("[rounds]\nmax_rounds = 0", "a whole number from 1"),
        ("[gate]\nrequired = perhaps", "yes or no"),
        ("[quality]\npenalties = mean", "cumulative or worst"),
        ("[quality]\ncontract_weight = 0.7", "is 1.1, and must be 1"),
        ("[planning]\ngoal_weight = 0.39", "is 0.99, and must be 1"),
        ("[quality]\nminor_penalty = 0.5", "minor_penalty <= major_penalty"),
        ("[quality]\ncritical_margin = 0", "a critical finding could pass"),
        ("[rounds]\npivot_below = 9.1", "above the threshold"),
        ("[commands]\ntests =", "a value of one line"),
        ("[commands]\ntests = # later", "only a comment"),
        ('[commands]\ntests = ""', "would always pass"),
        ("[commands]\ntests = exit 1\n  lint = exit 0", "indent no line"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(run, text, message):
    with pytest.raises(Refusal) as refusal:
        load(run, text)
    assert message in str(refusal.value)
    assert ".ai/harness.ini" in str(refusal.value)


@pytest.mark.parametrize(
    ("line", "name", "command"),
    [
        ("test:unit = npm run test:unit", "test:unit", "npm run test:unit"),
        ("tests = npm\N{NO-BREAK SPACE}test", "tests", "npm test"),
        ("tests: CI=1 npm test", "tests", "CI=1 npm test"),
        ("tests:CI=1 npm test", "tests", "CI=1 npm test"),
        ('tests = "npm test"', "tests", "npm test"),
        ("tests = './gradlew test'", "tests", "./gradlew test"),
        ('tests = "./run tests.sh"', "tests", '"./run tests.sh"'),
        ('tests = "$PYTHON" -m "my tests"', "tests", '"$PYTHON" -m "my tests"'),
    ],
)
def test_commands_as_people_write_them(run, line, name, command):
    (run.project / "run tests.sh").touch()
    assert load(run, f"[commands]\n{line}").commands == {name: command}
