"""Outcomes as JUnit XML, which CI systems show test by test."""

import re
from xml.etree import ElementTree

from plugsmith.prove.outcome import Outcome, hook_output

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _text(text: str) -> str:
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text)


def _counts(outcomes: list[Outcome]) -> dict[str, str]:
    statuses = [outcome.status for outcome in outcomes]
    counts = {
        "tests": len(statuses),
        "failures": statuses.count("fail"),
        "errors": 0,
        "skipped": statuses.count("note"),
    }
    return {key: str(count) for key, count in counts.items()}


def junit(suites: list[tuple[str, float, list[Outcome]]]) -> bytes:
    """Each suite is a name, its seconds and its outcomes."""
    top = ElementTree.Element("testsuites", _counts([each for *_, outcomes in suites for each in outcomes]))
    for name, seconds, outcomes in suites:
        suite = ElementTree.SubElement(top, "testsuite", _counts(outcomes), name=_text(name), time=f"{seconds:.2f}")
        for outcome in outcomes:
            place = re.fullmatch(r"(?P<file>.+?):(?P<line>\d+)", _text(outcome.where))
            names = {"classname": _text(f"{name}: {outcome.group}"), "name": _text(outcome.name)}
            case = ElementTree.SubElement(suite, "testcase", names | (place.groupdict() if place else {}))
            if outcome.status != "pass":
                tag = "failure" if outcome.status == "fail" else "skipped"
                lines = [outcome.detail, *map(hook_output, outcome.hooks), outcome.fix]
                ElementTree.SubElement(case, tag, message=_text(outcome.detail)).text = _text("\n".join(lines).strip())
    ElementTree.indent(top)
    return bytes(ElementTree.tostring(top, encoding="utf-8", xml_declaration=True)) + b"\n"
