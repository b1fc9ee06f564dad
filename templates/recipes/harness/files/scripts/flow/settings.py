"""Every number of the flow, and the gate's commands. The project's file is laid over the plugin's."""

from __future__ import annotations

import configparser
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from . import exact
from .refusal import Refusal, choices
from .text import read_text

PLUGIN_FILE = "harness.ini"
PROJECT_FILE = ".ai/harness.ini"


@dataclass(frozen=True)
class Settings:
    """harness.ini says what each one means. These values stand in for a key that it lacks."""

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
class _Kind:
    expected: str
    read: Callable[[str], object]  # None for text that does not fit


def _number(most: int) -> _Kind:
    def read(text: str) -> Fraction | None:
        value = exact.parse(text)
        return value if value is not None and 0 <= value <= most else None

    return _Kind(f"a number from 0 to {most}, with a decimal point", read)


def _count(least: int) -> _Kind:
    def read(text: str) -> int | None:
        value = exact.parse(text)
        return int(value) if value is not None and value.denominator == 1 and least <= value <= 100_000 else None

    return _Kind(f"a whole number from {least} to 100000", read)


_SHARE, _SCORE = _number(1), _number(10)
_YES_OR_NO = _Kind("yes or no", configparser.ConfigParser.BOOLEAN_STATES.get)
_COMMAND_SECTIONS = ("commands", "format")
_CLARITY_WEIGHTS = ("goal_weight", "constraints_weight", "criteria_weight")
_QUALITY_WEIGHTS = ("contract_weight", "issues_weight", "weaknesses_weight")
_PENALTIES = ("minor_penalty", "major_penalty", "critical_penalty")

SECTIONS = {
    "planning": {**dict.fromkeys(("max_ambiguity", *_CLARITY_WEIGHTS), _SHARE), "ask_when_clear": _YES_OR_NO},
    "quality": {
        "threshold": _SCORE,
        "critical_margin": _SCORE,
        "penalties": _Kind("cumulative or worst", {"cumulative": "cumulative", "worst": "worst"}.get),
        **dict.fromkeys(_QUALITY_WEIGHTS + _PENALTIES, _SHARE),
    },
    "rounds": {
        "pivot_below": _SCORE,
        "max_rounds": _count(1),
        "min_gain": _SCORE,
        "max_stalls": _count(1),
        "auto_replans": _count(0),
    },
    "gate": {
        "retries": _count(0),
        "timeout": _count(1),
        "required": _YES_OR_NO,
    },
}


def load_settings(plugin: Path, project: Path) -> Settings:
    files = [path for path in (plugin / PLUGIN_FILE, project / PROJECT_FILE) if path.exists()]
    settings = Settings()
    for path in files:
        settings = replace(settings, **_read(path))
    if problem := _contradiction(settings):
        raise Refusal(f"In {' with '.join(map(str, files))}: {problem}", "Have the person correct the settings.")
    return settings


def _read(path: Path) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None, default_section="")
    try:
        parser.read_string(read_text(path), str(path))
    except configparser.Error as error:
        raise Refusal(str(error), "Write each `key = value` once, under its [section].") from None
    values: dict[str, Any] = {}
    for heading in parser.sections():
        section = heading.strip().lower()
        if section not in (*SECTIONS, *_COMMAND_SECTIONS):
            raise Refusal(
                f"{path}: there is no section [{heading}].", choices(section, [*SECTIONS, *_COMMAND_SECTIONS])
            )
        if [other.strip().lower() for other in parser.sections()].count(section) > 1:
            raise Refusal(f"{path}: the section [{section}] stands twice.", "Join the two.")
        for key, text in parser[heading].items():
            where = f"{path}: [{heading}] {key}"
            # An indented line continues the one above, and a shell reports only the status of its last line.
            if not text or "\n" in text:
                raise Refusal(f"{where} must have a value of one line.", "Give it one, and indent no line.")
            if section in _COMMAND_SECTIONS:
                values.setdefault(section, {})[key] = _command(text, where)
            else:
                values[key] = _value(section, key, text, where)
    return values


def _command(text: str, where: str) -> str:
    if text.startswith("#"):
        raise Refusal(f"{where} is only a comment, which would always pass.", "Give a command, or remove the line.")
    return text


def _value(section: str, key: str, text: str, where: str) -> object:
    if key not in SECTIONS[section]:
        home = next((name for name, keys in SECTIONS.items() if key in keys), None)
        fix = f"Move it to [{home}]." if home else choices(key, SECTIONS[section])
        hint = " Commands go under [commands], and formatters under [format]." if section == "gate" and not home else ""
        raise Refusal(f"{where} is not a setting.", fix + hint)
    kind = SECTIONS[section][key]
    value = kind.read(re.split("[#;]", text)[0].strip(" \t\"'").lower())
    if value is None:
        raise Refusal(f"{where} cannot be {text!r:.60}.", f"Write {kind.expected}.")
    return value


def _contradiction(settings: Settings) -> str | None:
    for names in (_CLARITY_WEIGHTS, _QUALITY_WEIGHTS):
        if (total := Fraction(sum(getattr(settings, name) for name in names))) != 1:
            return f"{' + '.join(names)} is {exact.show(total)}, and must be 1."
    if not settings.minor_penalty <= settings.major_penalty <= settings.critical_penalty:
        return f"{' <= '.join(_PENALTIES)} must hold."
    if not 0 < settings.critical_margin <= settings.threshold:
        return "critical_margin must be above 0 and at most the threshold, or a critical finding could pass."
    if settings.pivot_below > settings.threshold:
        return "pivot_below must not be above the threshold."
    return None
