"""Writes findings for programs to read: as JSON, as GitHub's annotations and as SARIF."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from plugsmith.check.rule import Finding, Rule
from plugsmith.check.rules import RULES


def as_json(findings: Sequence[Finding]) -> str:
    rows = [
        {
            "rule": each.rule,
            "severity": each.severity,
            "path": _display_path(each),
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
    return "\n".join(_github_annotation(each) for each in findings)


def as_sarif(findings: Sequence[Finding]) -> str:
    from importlib.metadata import version

    rule_ids = list(dict.fromkeys(each.rule for each in findings))
    rules = [_sarif_rule(RULES[rule_id]) for rule_id in rule_ids]
    run = {
        "tool": {"driver": {"name": "plugin-check", "version": version("plugsmith"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(each, rule_ids.index(each.rule)) for each in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _display_path(finding: Finding) -> str:
    """Return the path from the working directory, which in CI is the repository's root, or else in full."""
    if finding.path.is_relative_to(Path.cwd()):
        return Path(os.path.relpath(finding.path)).as_posix()
    return finding.path.as_posix()


def _github_annotation(finding: Finding) -> str:
    level = "notice" if finding.severity == "note" else finding.severity
    file = _percent_encode(_display_path(finding), also=":,")
    line, column = finding.position
    message = _percent_encode(f"{finding.message}\n{finding.fix}")
    return f"::{level} title=plugin-check ({finding.rule}),file={file},line={line},col={column}::{message}"


def _percent_encode(text: str, also: str = "") -> str:
    """Encode `%` and control characters, so that a user's text cannot start another workflow command."""
    return re.sub(rf"[%\x00-\x1f{also}]", lambda found: f"%{ord(found[0]):02X}", text)


def _sarif_rule(rule: Rule[Any]) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.effect},
        "help": {"text": rule.fix},
        "defaultConfiguration": {"level": rule.severity},
    }


def _sarif_result(finding: Finding, rule_index: int) -> dict[str, Any]:
    path = _display_path(finding)
    uri = finding.path.as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    line, column = finding.position
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": line, "startColumn": column}}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": f"{finding.message} {finding.fix}"},
        "locations": [{"physicalLocation": location}],
    }


FORMATS = {"json": as_json, "github": as_github, "sarif": as_sarif}
