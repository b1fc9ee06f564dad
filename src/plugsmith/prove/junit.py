"""Writes outcomes as JUnit XML, which CI systems show test by test."""

import re
from xml.etree import ElementTree

from plugsmith.prove.outcome import Outcome, hook_output

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _escape(text: str) -> str:
    """Write characters that XML forbids as Python would escape them."""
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
    """Return the XML for these suites. Each is a name, the seconds it took, and its outcomes."""
    everything = [outcome for _, _, outcomes in suites for outcome in outcomes]
    top = ElementTree.Element("testsuites", _counts(everything))
    for name, seconds, outcomes in suites:
        attributes = _counts(outcomes) | {"name": _escape(name), "time": f"{seconds:.2f}"}
        suite = ElementTree.SubElement(top, "testsuite", attributes)
        suite.extend([_test_case(name, outcome) for outcome in outcomes])
    ElementTree.indent(top)
    return bytes(ElementTree.tostring(top, encoding="utf-8", xml_declaration=True)) + b"\n"


def _test_case(suite_name: str, outcome: Outcome) -> ElementTree.Element:
    case = ElementTree.Element("testcase")
    case.set("classname", _escape(f"{suite_name}: {outcome.group}"))
    case.set("name", _escape(outcome.name))
    place = re.fullmatch(r"(?P<file>.+?):(?P<line>\d+)", _escape(outcome.where))
    if place:
        case.attrib.update(place.groupdict())
    if outcome.status != "pass":
        tag = "failure" if outcome.status == "fail" else "skipped"
        lines = [outcome.detail, *map(hook_output, outcome.hooks), outcome.fix]
        reason = ElementTree.SubElement(case, tag, message=_escape(outcome.detail))
        reason.text = _escape("\n".join(lines).strip())
    return case
