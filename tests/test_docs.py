"""The manual's links lead somewhere, and its YAML examples are valid."""

import functools
import re
from pathlib import Path

import pytest
from commands import write

from plugsmith.check.config import ignore_entries_for
from plugsmith.spec import yamlfile
from plugsmith.spec.base import build
from plugsmith.spec.consistency import check_wiring
from plugsmith.spec.policy import Policy, Settings
from plugsmith.spec.scenario import read_scenarios
from plugsmith.spec.starting import Spec

TOP = Path(__file__).parents[1]
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/*.md")])
FENCED_CODE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED_CODE.sub("", page.read_text(encoding="utf-8"))


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return re.findall(r"\]\((?!https?:)([^)]+)\)", text)


@functools.cache
def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def yaml_examples(page):
    for language, code in FENCED_CODE.findall(page.read_text(encoding="utf-8")):
        if language == "yaml":
            yield code


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    dead = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            dead.append(link)
    assert dead == []


@each_page
def test_the_spec_accepts_the_yaml_examples(page, tmp_path):
    for code in yaml_examples(page):
        example = yamlfile.parse(code, f"an example in {page.name}")
        if isinstance(example.data, list):
            write(tmp_path / "tests/example.yaml", code)
            assert read_scenarios(tmp_path)
            continue
        keys = set(example.data)
        if "ignore" in keys:
            write(tmp_path / ".plugin-check.yaml", code)
            assert ignore_entries_for(tmp_path)
        elif "require" in keys:
            build(Policy, example)
        elif "plugsmith" in keys:
            build(Settings, example)
        elif keys & Spec.model_fields.keys():
            example.data.setdefault("name", "acme")
            check_wiring(build(Spec, example), "acme", skills=None)
        else:
            assert "repos" in keys, f"Neither a file of ours nor pre-commit's:\n{code}"
