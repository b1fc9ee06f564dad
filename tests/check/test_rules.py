"""Each rule finds its mistake in several wordings, and leaves the nearest right forms alone."""

import pytest
from rulecases import CASES

from plugsmith.check.rules import RULES, TOPICS
from plugsmith.check.run import check_all
from plugsmith.check.targets import targets_for


def each_case(side):
    return [
        pytest.param(rule, files, id=f"{rule}-{at}") for rule in CASES for at, files in enumerate(CASES[rule][side])
    ]


def rules_broken(root):
    return {finding.rule for finding in check_all(targets_for([root]))}


@pytest.mark.parametrize(("rule", "files"), each_case(0))
def test_the_mistake_is_found(plugin, rule, files):
    assert rule in rules_broken(plugin(files))


@pytest.mark.parametrize(("rule", "files"), each_case(1))
def test_the_right_form_passes(plugin, rule, files):
    assert rule not in rules_broken(plugin(files))


def test_every_rule_has_cases():
    generated = {rule.id for rule in TOPICS["Plugins made with plugsmith"]}  # see test_generated.py
    projects = {rule.id for rule in TOPICS["Projects"]}  # see test_projects.py
    assert RULES.keys() - CASES.keys() - generated - projects == {"version-not-raised", "file-ignored"}  # they need git
