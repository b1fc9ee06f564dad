"""The rules of plugin-check on ways around a guard."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.skill_text import shell_texts
from plugsmith.host.source import Span
from plugsmith.host.versions import REFERENCE

TOPIC = "Ways around a guard"

_PICKS_COMMANDS = r"Bash\((?!\*\))"


def _read_guards(subject: Subject) -> list[Handler]:
    named = (guard for guard in subject.guards if guard.watches("Read") and guard.parsed_matcher.singles_out("Read"))
    return [guard for guard in named if guard.has(r"file_path|\.env\b")]


def _gaps(subject: Subject, watched: Sequence[str], other: str) -> Iterator[Handler]:
    """Guards of one of the `watched` tools, where no guard at that event sees the `other`."""
    for guard in subject.guards:
        if guard.event != "PreSkillShellCommand" and any(map(guard.watches, watched)):
            beside = [each for each in subject.guards_beside(guard) if each.event == guard.event]
            if not any(each.watches(other) or not each.parsed_matcher.is_understood for each in beside):
                yield guard


@rule(
    "guard-misses-powershell",
    "warning",
    title="A guard on Bash does not watch PowerShell.",
    effect="The same command runs unjudged through the PowerShell tool.",
    fix='Match "Bash|PowerShell|Monitor". All three carry `tool_input.command`.',
)
def guard_misses_powershell(subject: Subject) -> Iterator[Violation]:
    for guard in _gaps(subject, ["Bash"], "PowerShell"):
        # With such an `if`, a wider matcher changes nothing. That has a note of its own.
        if not re.match(_PICKS_COMMANDS, guard.entry["if"].text):
            yield Violation(guard.group["matcher"].span, "The guard watches Bash but not PowerShell.")


@rule(
    "guard-misses-monitor",
    "note",
    title="A guard on Bash and PowerShell does not watch Monitor.",
    effect="On 2.1.310 the Monitor tool runs commands past it; from 2.1.330 they arrive as Bash.",
    fix='Match "Bash|PowerShell|Monitor".',
    hosts=("2.1.310",),
)
def guard_misses_monitor(subject: Subject) -> Iterator[Violation]:
    told = set(_gaps(subject, ["Bash"], "PowerShell"))
    for guard in _gaps(subject, ["Bash"], "Monitor"):
        if guard not in told:
            yield Violation(guard.group["matcher"].span, "The guard watches Bash but not Monitor.")


@rule(
    "guard-misses-edits",
    "warning",
    title="A guard watches only one of Write and Edit.",
    effect="The model changes the same file with the other tool.",
    fix='Match "Write|Edit|NotebookEdit".',
)
def guard_misses_edits(subject: Subject) -> Iterator[Violation]:
    for watched, other in (("Write", "Edit"), ("Edit", "Write")):
        for guard in _gaps(subject, [watched], other):
            yield Violation(guard.group["matcher"].span, f"The guard watches {watched} but not {other}.")


@rule(
    "guard-misses-notebooks",
    "note",
    title="A guard on Write and Edit does not watch NotebookEdit.",
    effect="Notebooks are changed unjudged.",
    fix="Add NotebookEdit, whose fields are `notebook_path` and `new_source`.",
)
def guard_misses_notebooks(subject: Subject) -> Iterator[Violation]:
    for guard in _gaps(subject, ["Write"], "NotebookEdit"):
        if guard.watches("Edit"):
            yield Violation(guard.group["matcher"].span, "The guard watches Write and Edit but not NotebookEdit.")


@rule(
    "guard-misses-reads",
    "warning",
    title="A guard on Read does not watch Grep or Bash.",
    effect="The file's contents reach the model all the same.",
    fix="Also guard Grep, Bash and `@file` at UserPromptSubmit, or add a Read rule to the project's permissions.deny.",
)
def guard_misses_reads(subject: Subject) -> Iterator[Violation]:
    for guard in _read_guards(subject):
        beside = subject.guards_beside(guard)
        if open_ways := [tool for tool in ("Grep", "Bash") if not any(each.watches(tool) for each in beside)]:
            yield Violation(guard.group["matcher"].span, f"The guard watches Read but not {' or '.join(open_ways)}.")


@rule(
    "guard-misses-mentions",
    "note",
    title="A guard on Read does not watch prompts.",
    effect="`@file` in a prompt or a skill reads a file with no PreToolUse event.",
    fix="Guard UserPromptSubmit too, or add a Read rule to the project's permissions.deny.",
)
def guard_misses_mentions(subject: Subject) -> Iterator[Violation]:
    for guard in _read_guards(subject):
        if all(each.event != "UserPromptSubmit" for each in subject.guards_beside(guard)):
            yield Violation(guard.group["matcher"].span, "The guard watches Read, and nothing watches prompts.")


@rule(
    "guard-misses-skill-commands",
    "warning",
    title="A plugin guards Bash, and has a skill with `!` commands.",
    effect="A skill's `!` commands run with no PreToolUse event.",
    fix=f"Register the guard for PreSkillShellCommand too, in a hooks file of its own ({REFERENCE}).",
)
def guard_misses_skill_commands(subject: Subject) -> Iterator[Violation]:
    guards = [guard for guard in subject.guards if guard.watches("Bash") and guard.level == "plugin"]
    of_calls = {guard.is_generated for guard in guards if guard.event == "PreToolUse"}
    of_skills = {guard.is_generated for guard in guards if guard.event == "PreSkillShellCommand"}
    if of_calls - of_skills:
        for skill in (each for each in subject.components if each.kind != "agent"):
            for _, found in islice(shell_texts(skill.source.text), 1):
                # A fixed command is the author's own; one with arguments runs what the user or the model wrote.
                has_arguments = re.search(r"\$(?:ARGUMENTS|\d)", found[0])
                span, what = Span(skill.source, *found.span()), "A hook guards Bash, but not this command."
                yield Violation(span, what, severity="warning" if has_arguments else "note")


@rule(
    "condition-narrows-guard",
    "note",
    title="A guard's `if` picks shell commands by their spelling.",
    effect="The guard is not started for `git -C . push`, `/usr/bin/git push` or `sh -c 'git push'` and their like.",
    fix='Remove "if", and judge every command in the hook.',
)
def condition_narrows_guard(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        condition = guard.entry["if"]
        if re.match(_PICKS_COMMANDS, condition.text):
            yield Violation(condition.span, f"{quote(condition.text)} matches only the plain spelling of the command.")
