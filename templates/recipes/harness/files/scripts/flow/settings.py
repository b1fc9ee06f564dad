"""Reads harness.ini: the thresholds, weights and limits of a run, and the gate's commands.

A key in the project's file overrides the same key in the plugin's.
"""

from __future__ import annotations

import configparser
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from . import exact
from .refusal import Refusal, suggest
from .text import read_text

PLUGIN_FILE = "harness.ini"
PROJECT_FILE = ".ai/harness.ini"


@dataclass(frozen=True)
class Settings:
    """harness.ini says what each one means. These defaults apply where it lacks a key."""

    max_ambiguity: Fraction = Fraction("0.2")
    goal_weight: Fraction = Fraction("0.4")
    constraints_weight: Fraction = Fraction("0.3")
    criteria_weight: Fraction = Fraction("0.3")
    ask_when_clear: bool = False
    threshold: Fraction = Fraction(9)
    contract_weight: Fraction = Fraction("0.6")
    issues_weight: Fraction = Fraction("0.3")
    weaknesses_weight: Fraction = Fraction("0.1")
    penalties: str = "cumulative"
    minor_penalty: Fraction = Fraction("0.1")
    major_penalty: Fraction = Fraction("0.4")
    critical_penalty: Fraction = Fraction("0.6")
    critical_margin: Fraction = Fraction("0.1")
    pivot_below: Fraction = Fraction(5)
    max_rounds: int = 5
    min_gain: Fraction = Fraction("0.3")
    max_stalls: int = 2
    auto_replans: int = 1
    retries: int = 3
    timeout: int = 540
    required: bool = True
    commands: dict[str, str] = field(default_factory=dict)
    format: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _ValueType:
    expected: str  # completes the sentence "Write ..."
    read: Callable[[str], object]  # returns None for text that does not fit


def _number_up_to(maximum: int) -> _ValueType:
    def read(text: str) -> Fraction | None:
        value = exact.parse(text)
        if value is None or not 0 <= value <= maximum:
            return None
        return value

    return _ValueType(f"a number from 0 to {maximum}, with a decimal point", read)


def _integer_from(minimum: int) -> _ValueType:
    def read(text: str) -> int | None:
        value = exact.parse(text)
        if value is None or value.denominator != 1 or not minimum <= value <= 100_000:
            return None
        return int(value)

    return _ValueType(f"a whole number from {minimum} to 100000", read)


_PROPORTION = _number_up_to(1)
_SCORE = _number_up_to(10)
_YES_OR_NO = _ValueType("yes or no", configparser.ConfigParser.BOOLEAN_STATES.get)
_PENALTY_MODE = _ValueType("cumulative or worst", {"cumulative": "cumulative", "worst": "worst"}.get)

SECTIONS = {
    "planning": {
        "max_ambiguity": _PROPORTION,
        "goal_weight": _PROPORTION,
        "constraints_weight": _PROPORTION,
        "criteria_weight": _PROPORTION,
        "ask_when_clear": _YES_OR_NO,
    },
    "quality": {
        "threshold": _SCORE,
        "critical_margin": _SCORE,
        "penalties": _PENALTY_MODE,
        "contract_weight": _PROPORTION,
        "issues_weight": _PROPORTION,
        "weaknesses_weight": _PROPORTION,
        "minor_penalty": _PROPORTION,
        "major_penalty": _PROPORTION,
        "critical_penalty": _PROPORTION,
    },
    "rounds": {
        "pivot_below": _SCORE,
        "max_rounds": _integer_from(1),
        "min_gain": _SCORE,
        "max_stalls": _integer_from(1),
        "auto_replans": _integer_from(0),
    },
    "gate": {
        "retries": _integer_from(0),
        "timeout": _integer_from(1),
        "required": _YES_OR_NO,
    },
}
_COMMAND_SECTIONS = ("commands", "format")  # their keys are any names that the user likes
_WEIGHTS_THAT_ADD_UP_TO_ONE = (
    ("goal_weight", "constraints_weight", "criteria_weight"),
    ("contract_weight", "issues_weight", "weaknesses_weight"),
)


class _IniParser(configparser.ConfigParser):
    # ConfigParser ends a key at its first colon, and would run `unit = npm test` for the line
    # `test:unit = npm test`.
    OPTCRE = re.compile(
        r"""
        (?P<option> [\w:.-]+ (?= \s+ = ) | .*? )
        \s* (?P<vi> [=:] ) \s*
        (?P<value> .* ) $
        """,
        re.VERBOSE,
    )


def load_settings(plugin: Path, project: Path) -> Settings:
    files = [path for path in (plugin / PLUGIN_FILE, project / PROJECT_FILE) if path.exists()]
    settings = Settings()
    for path in files:
        settings = replace(settings, **_read_file(path, project))
    contradiction = _find_contradiction(settings)
    if contradiction:
        where = " with ".join(map(str, files))
        raise Refusal(f"In {where}: {contradiction}", "Have the person correct the settings.")
    return settings


def _read_file(path: Path, project: Path) -> dict[str, Any]:
    """Return the fields of Settings that the file gives."""
    values: dict[str, Any] = {}
    for section, entries in _read_sections(path).items():
        for key, text in entries.items():
            where = f"{path}: [{section}] {key}"
            # An indented line continues the one above, and a shell would report only its status.
            if not text or "\n" in text:
                fix = "Give it one, and indent no line."
                raise Refusal(f"{where} must have a value of one line.", fix)
            if section in _COMMAND_SECTIONS:
                values.setdefault(section, {})[key] = _read_command(text, where, project)
            else:
                values[key] = _read_value(section, key, text, where)
    return values


def _read_sections(path: Path) -> dict[str, dict[str, str]]:
    parser = _IniParser(interpolation=None, default_section="")
    # A command that was copied from a web page may hold no-break spaces, at which no shell splits.
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        parser.read_string(text, str(path))
    except configparser.Error as error:
        raise Refusal(str(error), "Write each `key = value` once, under its [section].") from None
    known = [*SECTIONS, *_COMMAND_SECTIONS]
    sections = {}
    for heading in parser.sections():
        section = heading.strip().lower()
        if section not in known:
            raise Refusal(f"{path}: there is no section [{heading}].", suggest(section, known))
        if section in sections:
            raise Refusal(f"{path}: the section [{section}] stands twice.", "Join the two.")
        sections[section] = dict(parser[heading])
    return sections


def _read_command(text: str, where: str, project: Path) -> str:
    # People quote a value as they would in TOML, but the shell would look for one program called
    # `npm test`. The quotes stay around a file's path, which may have a space in it.
    quote, inside = text[0], text[1:-1]
    is_quoted = quote in "\"'" and text.endswith(quote) and quote not in inside
    if is_quoted and not os.path.isfile(project / os.path.expandvars(inside)):
        text = inside.strip()
    if not text or text.startswith("#"):
        fix = "Give a command, or remove the line."
        raise Refusal(f"{where} is empty or only a comment, which would always pass.", fix)
    return text


def _read_value(section: str, key: str, text: str, where: str) -> object:
    if key not in SECTIONS[section]:
        raise Refusal(f"{where} is not a setting.", _advise_on_unknown_key(section, key))
    value_type = SECTIONS[section][key]
    without_comment = re.split("[#;]", text)[0]
    value = value_type.read(without_comment.strip().strip(" \t\"'").lower())
    if value is None:
        raise Refusal(f"{where} cannot be {text!r:.60}.", f"Write {value_type.expected}.")
    return value


def _advise_on_unknown_key(section: str, key: str) -> str:
    for other_section, keys in SECTIONS.items():
        if key in keys:
            return f"Move it to [{other_section}]."
    advice = suggest(key, SECTIONS[section])
    if section == "gate":
        advice += " Commands go under [commands], and formatters under [format]."
    return advice


def _find_contradiction(settings: Settings) -> str | None:
    for names in _WEIGHTS_THAT_ADD_UP_TO_ONE:
        total = Fraction(sum(getattr(settings, name) for name in names))
        if total != 1:
            return f"{' + '.join(names)} is {exact.show(total)}, and must be 1."
    if not settings.minor_penalty <= settings.major_penalty <= settings.critical_penalty:
        return "minor_penalty <= major_penalty <= critical_penalty must hold."
    if not 0 < settings.critical_margin <= settings.threshold:
        rule = "critical_margin must be above 0 and at most the threshold"
        return f"{rule}, or a critical finding could pass."
    if settings.pivot_below > settings.threshold:
        return "pivot_below must not be above the threshold."
    return None
