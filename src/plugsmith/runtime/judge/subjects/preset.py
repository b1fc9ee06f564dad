"""Guards made of a built-in set of rules."""

from __future__ import annotations

from ...disk.paths import absolute
from ...shell.command import family
from .. import presets
from ..verdict import Objection, shortened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..command_preset import WrittenRule
    from ..event import Event
    from ..presets import PresetGuardRule

    class CommandPresetRule(PresetGuardRule):
        index: dict[str, str]  # for programs, the texts of which a call must hold one; spaces part both
        rules: list[WrittenRule]


def check(event: Event, guard: CommandPresetRule) -> Iterator[Objection]:
    return _check_commands(event, guard) if "index" in guard else _check_module(event, guard)


def _check_module(event: Event, guard: PresetGuardRule) -> Iterator[Objection]:
    preset = presets.load(guard["preset"])
    for hit in preset.check(event, guard):
        if hit.rule not in guard["rules_off"]:
            rule = next(rule for rule in preset.RULES if rule.id == hit.rule)
            reason = _reason(hit.subject, hit.sure, rule.reason)
            instead = hit.instead or rule.instead
            at_most = "ask" if rule.only_asks else "block"
            yield Objection(reason, sure=hit.sure, rule=rule.id, instead=instead, at_most=at_most)


def _check_commands(event: Event, guard: CommandPresetRule) -> Iterator[Objection]:
    """Most calls end at the index, before any module is loaded or any rule is read."""
    index = {program: texts for programs, texts in guard["index"].items() for program in programs.split()}
    prefixes = [program for program in index if program.endswith("*")]
    candidates: dict[str, list[Command]] = {}
    for name, commands in event.programs.items():
        for program in _programs_meant(name, prefixes):
            if program in index:
                texts = index[program].split(" ")
                candidates.setdefault(program, []).extend(each for each in commands if _holds(each, texts))
    for program, commands in candidates.items():
        if commands:
            from ..command_preset import broken_rules

            for rule, command, sure in broken_rules(guard["rules"], program, commands, event):
                reason = _reason(" ".join(command.words), sure, rule["reason"])
                yield Objection(reason, sure=sure, rule=rule["id"], instead=rule["instead"])


def _programs_meant(name: str, prefixes: list[str]) -> list[str]:
    """As the index would list it. An unknown program is taken for what its variable is named after: `$DOCKER_BIN`."""
    if name.startswith("⟦"):
        return name.strip("⟦⟧").lower().split("_")
    return [family(name), *(prefix for prefix in prefixes if name.startswith(prefix.removesuffix("*")))]


def _holds(command: Command, texts: list[str]) -> bool:
    words = command.args + [file for _, file in command.redirects]
    if any("/" in text for text in texts):
        words += [absolute(command.cwd, word) for word in words]
    written = " ".join(words).lower()
    return any(text in written for text in texts)


def _reason(subject: str, sure: bool, why: str) -> str:
    subject = shortened(subject)
    if not sure:
        subject += " may fall under this rule"
    return f"{subject}: {why}"
