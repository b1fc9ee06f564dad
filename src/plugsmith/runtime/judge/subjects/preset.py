"""Guards that are presets: built-in sets of rules.

A preset is either a module in `presets/`, or a YAML file of commands that comes with an index.
"""

from __future__ import annotations

from ...disk.paths import absolute
from ...shell.command import without_version
from .. import presets
from ..verdict import Objection, shorten_subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..command_preset import WrittenRule
    from ..event import Event
    from ..presets import PresetGuardRule
    from ..verdict import Hit

    class CommandPresetRule(PresetGuardRule):
        # Each key lists programs, and its value lists texts of which their command must hold one.
        # Both lists are separated by spaces.
        index: dict[str, str]
        rules: list[WrittenRule]


def check(event: Event, guard: CommandPresetRule) -> Iterator[Objection]:
    if "index" in guard:
        return _check_commands(event, guard)
    return _check_module(event, guard)


def _check_module(event: Event, guard: PresetGuardRule) -> Iterator[Objection]:
    preset = presets.load(guard["preset"])
    for hit in preset.check(event, guard):
        if hit.rule not in guard["rules_off"]:
            rule = next(rule for rule in preset.RULES if rule.id == hit.rule)
            objection = _objection(hit, rule.reason, rule.instead)
            if rule.only_asks:
                objection.at_most = "ask"
            yield objection


def _check_commands(event: Event, guard: CommandPresetRule) -> Iterator[Objection]:
    for program, commands in _candidates(event, guard).items():
        if not commands:
            continue
        from ..command_preset import find_hits

        for rule in guard["rules"]:
            for hit in find_hits(rule, program, commands, event):
                yield _objection(hit, rule["reason"], rule["instead"])


def _candidates(event: Event, guard: CommandPresetRule) -> dict[str, list[Command]]:
    """Pick the commands that the index lets through, by program. Most calls have none."""
    index = {}
    for programs, texts in guard["index"].items():
        for program in programs.split():
            index[program] = texts
    prefixes = [program for program in index if program.endswith("*")]
    candidates: dict[str, list[Command]] = {}
    for name, commands in event.programs.items():
        for program in _names_in_index(name, prefixes):
            if program in index:
                needed = index[program].split(" ")
                fitting = [command for command in commands if _mentions_any(command, needed)]
                candidates.setdefault(program, []).extend(fitting)
    return candidates


def _names_in_index(program: str, prefixes: list[str]) -> list[str]:
    """Return the names under which the index may list a program."""
    if program.startswith("⟦"):  # `$DOCKER_BIN` is taken for docker
        return program.strip("⟦⟧").lower().split("_")
    fitting = [prefix for prefix in prefixes if program.startswith(prefix.removesuffix("*"))]
    return [without_version(program), *fitting]


def _mentions_any(command: Command, texts: list[str]) -> bool:
    words = command.args + [file for _, file in command.redirects]
    if any("/" in text for text in texts):
        words += [absolute(command.cwd, word) for word in words]
    written = " ".join(words).lower()
    return any(text in written for text in texts)


def _objection(hit: Hit, reason: str, instead: str) -> Objection:
    subject = shorten_subject(hit.subject)
    if not hit.sure:
        subject += " may fall under this rule"
    advice = hit.instead or instead
    return Objection(f"{subject}: {reason}", sure=hit.sure, rule=hit.rule, instead=advice)
