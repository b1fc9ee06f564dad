import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from plugsmith.spec import yamlfile
from plugsmith.spec.base import build
from plugsmith.spec.schema import schema_text
from plugsmith.spec.starting import Spec
from plugsmith.spec.wiring import Wiring
from plugsmith.team.layers import TEMPLATES

CLEAN = """
name: acme
version: "1.10"
author: {name: "no", email: a@example.com}
keywords: [one]
skills: [{name: s, description: "2024", invocation: user, argument_hint: x}]
agents: [{name: a, description: d, tools: [Read, Bash]}]
options: [{name: t, description: d, secret: true}]
guards: [{preset: secret-files}, {name: g, paths: [a], action: ask}]
hooks: [{name: h, when: after-edit, run: [pnpm, run, type check]}]
"""
TYPED = """
Name: acme
version: 1.10
license:
author: no <a@example.com>
keywords: one
skills: {name: s, description: 2024, invocation: User, argument-hint: x}
agents: [{name: a, description: d, tools: "read, BASH"}]
options: [{name: t, description: d, secret: Yes}]
guards: [Secret_Files, {name: g, paths: a, action: ASK, except: }]
hooks: [{name: h, when: After-Edit, run: pnpm run "type check"}]
detectors:
"""


def test_a_spec_as_people_type_it_equals_the_clean_one():
    clean, typed = (build(Spec, yamlfile.parse(text, "f")).written() for text in (CLEAN, TYPED))
    assert typed == clean
    assert clean["version"] == "1.10"


def test_the_bundled_schema_is_current():
    assert (TEMPLATES / "plugin.schema.json").read_text() == schema_text()


def test_the_schema_explains_every_key():
    schema = json.loads(schema_text())
    objects = [schema, *(each.get("anyOf", [each])[0] for each in schema["$defs"].values())]
    assert [key for each in objects for key, value in each["properties"].items() if "description" not in value] == []


def test_the_schema_takes_the_examples_and_underlines_mistakes():
    schema = json.loads(schema_text())
    examples = sorted(Path(__file__).parents[2].glob("examples/*.yaml"))
    assert examples
    for example in examples:
        spec = yaml.safe_load(example.read_text(encoding="utf-8"))
        jsonschema.validate({key: spec[key] for key in spec.keys() & Wiring.model_fields.keys()}, schema)
    jsonschema.validate({"guards": "git", "hooks": None}, schema)
    for wrong in ({"gaurds": []}, {"guards": [{"preset": "gti"}]}, {"hooks": [{"name": "h"}]}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema)
