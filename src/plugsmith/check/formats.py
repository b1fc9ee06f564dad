"""Findings for programs: JSON, GitHub's annotations and SARIF."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from plugsmith.check.rule import Finding
from plugsmith.check.rules import RULES


def _path(finding: Finding) -> str:
    """From the working directory, which in CI is the repository's root; in full if it lies elsewhere."""
    path = finding.path
    return (Path(os.path.relpath(path)) if path.is_relative_to(Path.cwd()) else path).as_posix()


def as_json(findings: Sequence[Finding]) -> str:
    rows = [
        {
            "rule": each.rule,
            "severity": each.severity,
            "path": _path(each),
            "line": each.line,
            "column": each.position[1],
            "message": each.message,
            "fix": each.fix,
            "fixable": each.repair is not None,
        }
        for each in findings
    ]
    return json.dumps({"findings": rows}, indent=2)


def as_github(findings: Sequence[Finding]) -> str:
    def escaped(text: str, special: str = "") -> str:
        return "".join(f"%{ord(char):02X}" if char in f"%{special}" or char < " " else char for char in text)

    return "\n".join(
        f"::{'notice' if each.severity == 'note' else each.severity} title=plugin-check ({each.rule}),"
        f"file={escaped(_path(each), ':,')},line={each.line},col={each.position[1]}"
        f"::{escaped(each.message)}%0A{escaped(each.fix)}"
        for each in findings
    )


def as_sarif(findings: Sequence[Finding]) -> str:
    from importlib.metadata import version

    used = list(dict.fromkeys(each.rule for each in findings))
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.effect},
            "help": {"text": rule.fix},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in map(RULES.__getitem__, used)
    ]
    run = {
        "tool": {"driver": {"name": "plugin-check", "version": version("plugsmith"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, used.index(each.rule)) for each in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    path = _path(finding)
    location = {
        "artifactLocation": {"uri": finding.path.as_uri() if os.path.isabs(path) else quote(os.fsencode(path))},
        "region": {"startLine": finding.line, "startColumn": finding.position[1]},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": f"{finding.message} {finding.fix}"},
        "locations": [{"physicalLocation": location}],
    }


FORMATS = {"json": as_json, "github": as_github, "sarif": as_sarif}
