"""The rules of plugin-check on the text of skills, and on how they are listed."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from plugsmith.check.references import files_in_text
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import TEACHES_HOOKS, Subject
from plugsmith.host import listing
from plugsmith.host.plugin import Component
from plugsmith.host.skill_text import (
    NEEDS_APPROVAL,
    is_approved,
    positionals,
    positionals_in_code,
    shell_texts,
    simple_commands,
)
from plugsmith.host.source import Span

TOPIC = "The text of skills"

_OWN_FOLDER = r"\$\{CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR)\}"
_MAX_PLACES = 1_000  # of one kind in one file
_LONG_TEXT = 8_000  # in a longer skill, most code is there as an example
_MAX_SHELL_TEXT = 20_000
# Code in which `$1` is that code's own.
_FUNCTION = r"(?:\w ?\(\)|\bfunction [\w-]+)\s{0,9}\{"
_HAS_OWN_PARAMETERS = r"\b(?:awk|sed|perl|(?:ba)?sh -c|replace|replaceAll|(?i:select|where|values))\b"
_AWK_PROGRAM = r"\bawk [^']{0,80}'[^']*\Z"


def _skills(subject: Subject) -> list[Component]:
    return [each for each in subject.components if each.kind != "agent"]


@rule(
    "skill-command-not-allowed",
    "error",
    title="A skill's `!` command is not covered by its `allowed-tools`.",
    effect="The whole skill fails to load for every user who has no permission rule of their own for it.",
    fix="Add a rule for it to `allowed-tools`. In a mere example, put a space between the `!` and the backtick.",
)
def skill_command_not_allowed(subject: Subject) -> Iterator[Violation]:
    for skill in (each for each in _skills(subject) if "!`" in each.source.text or "`!" in each.source.text):
        rules = [each.text for each in (*skill.fields["allowed-tools"].each, *subject.plugin.allowed)]
        start = skill.frontmatter.end
        for text, found in islice(shell_texts(skill.source.text[start:]), _MAX_PLACES):
            if skill.fields["shell"].text == "powershell" or not (command := _unapproved(text, rules)):
                continue
            # Where there are rules, the host may read more into them than we do. A project's user may have others.
            unsure = subject.plugin.is_project or any(command.split()[0].strip("\"'") in each for each in rules)
            span = Span(skill.source, start + found.start(), start + found.end())
            yield Violation(span, f"No rule allows {quote(command)}.", severity="warning" if unsure else "error")


def _unapproved(text: str, rules: list[str]) -> str | None:
    """The first command in it that certainly needs a rule and has none."""
    text = re.sub(r"(?m)^[ \t]{0,40}#.*", "", text[:_MAX_SHELL_TEXT]).partition("<<")[0]
    for command in () if any(f"Bash({text.strip()})" in each for each in rules) else simple_commands(text):
        command = re.sub(r"^(?:(?:if|then|else|do|!) )+", "", command)
        unquoted = re.sub(r"""^(["'])(\S+?)\1""", r"\2", command)  # the host also tries a program's bare path
        if _needs_approval(unquoted) and not is_approved(command, rules) and not is_approved(unquoted, rules):
            return command
    return None


def _needs_approval(command: str) -> bool:
    program, *rest = re.sub(r"^(?:\w+=[\w./-]* +)+(?=\S)", "", command).split()
    if rest[:1] in (["--version"], ["-v"], ["-V"], ["--help"], ["-h"]):
        return False
    by_path = "/" in program and "=" not in program and not program.startswith(("/bin/", "/usr/bin/"))
    reads_the_plugin = program in ("cat", "ls", "head", "tail") and re.search(_OWN_FOLDER, command)
    return bool(by_path or reads_the_plugin or {program, " ".join([program, *rest[:1]])} & {*NEEDS_APPROVAL})


@rule(
    "skill-parameter-replaced",
    "warning",
    title="Code in a skill has a `$1` of its own.",
    effect="The host replaces it with a word of the request, so the model gets broken code.",
    fix="Write \\$1, or ${1} for a shell. For a word of the request, write $ARGUMENTS[0].",
)
def skill_parameter_replaced(subject: Subject) -> Iterator[Violation]:
    for skill in _skills(subject):
        text = skill.source.text
        takes_words = "$ARGUMENTS" in text or skill.fields["argument-hint"] or skill.kind == "command"
        own = list(_own_parameters(text))
        harmed = [each for each in own if takes_words and _is_likely_run(text, each.start())]
        for found in (harmed or own)[:1]:
            span, what = Span(skill.source, *found.span()), f"{quote(found[0])} belongs to the code around it."
            yield Violation(span, what, severity="warning" if harmed else "note")


def _is_likely_run(text: str, offset: int) -> bool:
    """Whether the model is to run this code, and would get it broken."""
    above = text[max(0, offset - 2000) : offset]
    if re.search(_AWK_PROGRAM, above.rpartition("\n")[2]):
        return False  # the reference build leaves a one-line awk program alone
    is_an_example = len(text) > _LONG_TEXT and not _ends_in_function(above) and not re.search(_AWK_PROGRAM, above)
    return not is_an_example


def _own_parameters(text: str) -> Iterator[re.Match[str]]:
    for code, found in islice(positionals_in_code(text), _MAX_PLACES) if re.search(r"\$\d", text) else ():
        above = text[max(code.start(), found.start() - 2000) : found.start()]
        if above.endswith("\\") or re.match(r"\.\d", text[found.end() : found.end() + 2]):
            continue
        line = above.rpartition("\n")[2]
        in_quotes = any(line.count(mark) % 2 for mark in "'\"")
        in_quoted_program = re.search(_AWK_PROGRAM, above) or (in_quotes and re.search(_HAS_OWN_PARAMETERS, line))
        in_whole_program = "#!/" in above or code[0].lstrip().startswith("```sql")
        if in_quoted_program or in_whole_program or _ends_in_function(above):
            yield found


def _ends_in_function(code: str) -> bool:
    *before, body = re.split(_FUNCTION, code)
    return bool(before) and body.count("}") <= body.count("{")


@rule(
    "skill-argument-skipped",
    "warning",
    title="A skill takes `$1` for its first argument.",
    effect="The host counts from `$0`, so `$1` is the second word, and stays as it is written if there is only one.",
    fix="Write $ARGUMENTS[0] for the first word, or $ARGUMENTS for all of them.",
)
def skill_argument_skipped(subject: Subject) -> Iterator[Violation]:
    for skill in (each for each in _skills(subject) if "$1" in each.source.text):
        text = skill.source.text
        if not (skill.fields["argument-hint"] or skill.kind == "command") or re.search(r"\$0|\$ARGUMENTS\[0", text):
            continue
        own = {found.start() for found in _own_parameters(text)}
        if "$ARGUMENTS" in text or len(text) > _LONG_TEXT:  # any `$1` in its code is then most likely a script's own
            own |= {found.start() for _, found in positionals_in_code(text)}
        for found in (each for each in positionals(text) if each[0] == "$1" and each.start() not in own):
            is_price = re.match(r"[.,]\d|/[a-zA-Z]{1,5}\b| per |[-+]", text[found.end() : found.end() + 7])
            if found.start() > skill.frontmatter.end and not is_price:
                may_be_about_code = len(text) > _LONG_TEXT and bool(own)
                span, what = Span(skill.source, *found.span()), "The skill uses `$1`, and never `$0`."
                yield Violation(span, what, severity="note" if may_be_about_code else "warning")
                break


@rule(
    "skill-file-missing",
    "warning",
    title="A skill or an agent names a file of the plugin that is not there.",
    effect="The model cannot read or run it, and in a `!` command the whole skill fails to load.",
    fix="Correct the path, or add the file.",
)
def skill_file_missing(subject: Subject) -> Iterator[Violation]:
    for part in subject.components:
        for path, span in islice(files_in_text(subject.plugin, part), _MAX_PLACES):
            if not os.path.lexists(path):
                if re.search(TEACHES_HOOKS, part.source.text):
                    break
                yield Violation(span, f"There is no {quote(os.path.relpath(path, subject.plugin.root))}.")


@rule(
    "skill-listing-full",
    "warning",
    title="The skills' descriptions need more room than the model's list of skills has.",
    effect="What does not fit is cut or listed by name alone, so the model does not know when to use it.",
    fix="Shorten the descriptions, split the plugin, or set `disable-model-invocation` on skills that people type.",
)
def skill_listing_full(subject: Subject) -> Iterator[Violation]:
    sizes = {each: listing.room_taken(subject.plugin.prefix + each.name, each) for each in _skills(subject)}
    for skill in (each for each, size in sizes.items() if size):
        if (length := len(listing.description_of(skill))) > listing.LONGEST_DESCRIPTION:
            what = f"The description has {length:,} characters, and {listing.LONGEST_DESCRIPTION:,} are listed."
            yield Violation(skill.fields["description"].span, what, "Shorten it, and say first when to use the skill.")
    total, room = sum(sizes.values()), listing.LISTING_ROOM - listing.OWN_SKILLS_ROOM
    if total > listing.SMALL_LISTING_ROOM:
        span = max(sizes, key=sizes.__getitem__).fields["description"].span
        what = f"The descriptions take {total:,} characters, of which this is the longest."
        if total > room:
            yield Violation(span, f"{what} All plugins together have about {room:,}.")
        else:
            small = f"A model with a 200k context has {listing.SMALL_LISTING_ROOM:,} for all skills."
            yield Violation(span, f"{what} {small}", severity="note")
