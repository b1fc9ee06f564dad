"""Rules on ways around a guard: other tools and events that do what the guard is meant to stop."""

import re
from collections.abc import Iterator

from plugsmith.check.handler import Handler
from plugsmith.check.rule import Violation, note_if, quote, rule
from plugsmith.check.rules.scope import components_of_kind
from plugsmith.check.subject import Subject
from plugsmith.host.skill_text import shell_texts
from plugsmith.host.source import Span
from plugsmith.host.versions import REFERENCE

TOPIC = "Ways around a guard"


def _guards_that_miss(subject: Subject, watched: str, missed: str) -> list[Handler]:
    """The guards of the tool `watched`, where no guard at the same event sees the tool `missed`."""
    guards = []
    for guard in subject.guards:
        if guard.event == "PreSkillShellCommand" or not guard.watches(watched):
            continue
        peers = [peer for peer in subject.guards_beside(guard) if peer.event == guard.event]
        if not any(peer.watches(missed) or not peer.parsed_matcher.is_understood for peer in peers):
            guards.append(guard)
    return guards


def _guards_of_file_reads(subject: Subject) -> Iterator[Handler]:
    for guard in subject.guards:
        is_for_read = guard.watches("Read") and guard.parsed_matcher.singles_out("Read")
        if is_for_read and guard.has(r"file_path|\.env\b"):
            yield guard


def _picks_commands(guard: Handler) -> bool:
    """Whether it has an `if` such as `Bash(git push*)`."""
    condition = guard.entry["if"].text
    return condition.startswith("Bash(") and not condition.startswith("Bash(*)")


def _at_matcher(guard: Handler, what: str) -> Violation:
    return Violation(guard.group["matcher"].span, what)


@rule(
    "guard-misses-powershell",
    "warning",
    title="A guard matches Bash but not PowerShell.",
    effect="The same command runs unchecked through the PowerShell tool.",
    fix="Match `Bash|PowerShell|Monitor`. All three send `tool_input.command`.",
)
def guard_misses_powershell(subject: Subject) -> Iterator[Violation]:
    for guard in _guards_that_miss(subject, "Bash", "PowerShell"):
        # With such an `if`, a wider matcher changes nothing. condition-narrows-guard reports it.
        if not _picks_commands(guard):
            yield _at_matcher(guard, "The guard watches Bash but not PowerShell.")


@rule(
    "guard-misses-monitor",
    "note",
    title="A guard matches Bash and PowerShell but not Monitor.",
    effect="In 2.1.310 the Monitor tool runs commands unchecked. From 2.1.330 they arrive as Bash.",
    fix="Match `Bash|PowerShell|Monitor`.",
    hosts=("2.1.310",),
)
def guard_misses_monitor(subject: Subject) -> Iterator[Violation]:
    already_reported = _guards_that_miss(subject, "Bash", "PowerShell")
    for guard in _guards_that_miss(subject, "Bash", "Monitor"):
        if guard not in already_reported:
            yield _at_matcher(guard, "The guard watches Bash but not Monitor.")


@rule(
    "guard-misses-edits",
    "warning",
    title="A guard matches only one of Write and Edit.",
    effect="Claude can change the same file with the other tool.",
    fix="Match `Write|Edit|NotebookEdit`.",
)
def guard_misses_edits(subject: Subject) -> Iterator[Violation]:
    for watched, missed in (("Write", "Edit"), ("Edit", "Write")):
        for guard in _guards_that_miss(subject, watched, missed):
            yield _at_matcher(guard, f"The guard watches {watched} but not {missed}.")


@rule(
    "guard-misses-notebooks",
    "note",
    title="A guard matches Write and Edit but not NotebookEdit.",
    effect="Changes to notebooks are not checked.",
    fix="Add NotebookEdit, whose fields are `notebook_path` and `new_source`.",
)
def guard_misses_notebooks(subject: Subject) -> Iterator[Violation]:
    for guard in _guards_that_miss(subject, "Write", "NotebookEdit"):
        if guard.watches("Edit"):
            yield _at_matcher(guard, "The guard watches Write and Edit but not NotebookEdit.")


@rule(
    "guard-misses-reads",
    "warning",
    title="A guard matches Read but not Grep or Bash.",
    effect="Claude can still read the file with those tools.",
    fix="Also guard Grep, Bash and `@file` in prompts, or add a Read rule to `permissions.deny`.",
)
def guard_misses_reads(subject: Subject) -> Iterator[Violation]:
    for guard in _guards_of_file_reads(subject):
        peers = subject.guards_beside(guard)
        missed = [tool for tool in ("Grep", "Bash") if not any(peer.watches(tool) for peer in peers)]
        if missed:
            yield _at_matcher(guard, f"The guard watches Read but not {' or '.join(missed)}.")


@rule(
    "guard-misses-mentions",
    "note",
    title="A guard matches Read, and no guard checks prompts.",
    effect="`@file` in a prompt or a skill reads a file with no PreToolUse event.",
    fix="Also guard UserPromptSubmit, or add a Read rule to the project's `permissions.deny`.",
)
def guard_misses_mentions(subject: Subject) -> Iterator[Violation]:
    for guard in _guards_of_file_reads(subject):
        if all(peer.event != "UserPromptSubmit" for peer in subject.guards_beside(guard)):
            yield _at_matcher(guard, "The guard watches Read, and nothing watches prompts.")


@rule(
    "guard-misses-skill-commands",
    "warning",
    title="A plugin guards Bash, and has a skill with `!` commands.",
    effect="A skill's `!` commands run with no PreToolUse event.",
    fix=f"Also register the guard for PreSkillShellCommand ({REFERENCE}), in its own hooks file.",
)
def guard_misses_skill_commands(subject: Subject) -> Iterator[Violation]:
    if not _has_guard_that_skills_bypass(subject):
        return
    for skill in components_of_kind(subject, "skill", "command"):
        for _, found in shell_texts(skill.source.text):
            # A fixed command is the author's own. One with arguments runs what someone else wrote.
            is_fixed = not re.search(r"\$(?:ARGUMENTS|\d)", found[0])
            span = Span(skill.source, *found.span())
            what = "A hook guards Bash, but not this command."
            yield Violation(span, what, severity=note_if(is_fixed))
            break


def _has_guard_that_skills_bypass(subject: Subject) -> bool:
    guards = [guard for guard in subject.guards if guard.watches("Bash") and guard.level == "plugin"]
    for guard in guards:
        events = [peer.event for peer in subject.guards_beside(guard) if peer in guards]
        if guard.event == "PreToolUse" and "PreSkillShellCommand" not in events:
            return True
    return False


@rule(
    "condition-narrows-guard",
    "note",
    title="A guard's `if` picks shell commands by their spelling.",
    effect="`Bash(git push*)` misses `git -C . push`, `/usr/bin/git push` and `sh -c 'git push'`.",
    fix="Remove `if`, and check every command in the hook.",
)
def condition_narrows_guard(subject: Subject) -> Iterator[Violation]:
    for guard in filter(_picks_commands, subject.guards):
        condition = guard.entry["if"]
        what = f"{quote(condition.text)} matches only the plain spelling of the command."
        yield Violation(condition.span, what)
