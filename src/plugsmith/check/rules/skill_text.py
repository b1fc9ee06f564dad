"""Rules on the text of skills and commands: `!` commands, `$1`, paths and descriptions."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from plugsmith.check.references import files_in_text
from plugsmith.check.rule import Violation, error_if, note_if, quote, rule
from plugsmith.check.rules.scope import body_of, components_of_kind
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

_MAX_PLACES = 1_000  # of one kind in one file
_MAX_SHELL_TEXT = 20_000
_LONG_TEXT = 8_000  # in a longer skill, most code is there as an example

_COMMENT_LINE = r"(?m)^[ \t]{0,40}#.*"
_LEADING_KEYWORDS = r"^(?:(?:if|then|else|do|!) )+"
_LEADING_ASSIGNMENTS = r"^(?:\w+=[\w./-]* +)+(?=\S)"
_QUOTED_PROGRAM = r"""^(["'])(\S+?)\1"""
_PLUGIN_FOLDER = r"\$\{CLAUDE_(?:PLUGIN_ROOT|SKILL_DIR)\}"

_FUNCTION_START = r"(?:\w ?\(\)|\bfunction [\w-]+)\s{0,9}\{"
_OPEN_AWK_PROGRAM = r"\bawk [^']{0,80}'[^']*\Z"
# Programs, methods and SQL words whose quoted argument has a `$1` of its own.
_TAKES_PARAMETERS = r"\b(?:awk|sed|perl|(?:ba)?sh -c|replace|replaceAll|(?i:select|where|values))\b"
_REST_OF_A_PRICE = r"[.,]\d|/[a-zA-Z]{1,5}\b| per |[-+]"  # $1.50, $1/day, $1 per call, $1-5


def _skills(subject: Subject) -> list[Component]:
    """Claude Code treats the text of a command like that of a skill."""
    return components_of_kind(subject, "skill", "command")


@rule(
    "skill-command-not-allowed",
    "error",
    title="A skill's `!` command is not covered by its `allowed-tools`.",
    effect="The whole skill fails to load, unless the user has a permission rule for the command.",
    fix="Add it to `allowed-tools`. If it is only an example, put a space after the `!`.",
)
def skill_command_not_allowed(subject: Subject) -> Iterator[Violation]:
    for skill in _skills(subject):
        has_commands = "!`" in skill.source.text or "`!" in skill.source.text
        if has_commands and skill.fields["shell"].text != "powershell":
            yield from _unapproved_in_skill(subject, skill)


def _unapproved_in_skill(subject: Subject, skill: Component) -> Iterator[Violation]:
    allowed = [*skill.fields["allowed-tools"].each, *subject.plugin.allowed]
    permissions = [value.text for value in allowed]
    start = skill.frontmatter.end
    for text, found in islice(shell_texts(body_of(skill)), _MAX_PLACES):
        command = _first_unapproved_command(text, permissions)
        if not command:
            continue
        # Claude Code may read more into a rule for this program than we do.
        program = command.split()[0].strip("\"'")
        has_similar_rule = any(program in permission for permission in permissions)
        is_certain = not has_similar_rule and not subject.plugin.is_project
        span = Span(skill.source, start + found.start(), start + found.end())
        yield Violation(span, f"No rule allows {quote(command)}.", severity=error_if(is_certain))


def _first_unapproved_command(text: str, permissions: list[str]) -> str | None:
    text = re.sub(_COMMENT_LINE, "", text[:_MAX_SHELL_TEXT])
    text = text.partition("<<")[0]  # a heredoc holds no commands
    if any(f"Bash({text.strip()})" in permission for permission in permissions):
        return None
    for command in simple_commands(text):
        command = re.sub(_LEADING_KEYWORDS, "", command)
        # Claude Code also compares the rules with the program's path without its quotes.
        unquoted = re.sub(_QUOTED_PROGRAM, r"\2", command)
        if not _needs_approval(unquoted):
            continue
        if not is_approved(command, permissions) and not is_approved(unquoted, permissions):
            return command
    return None


def _needs_approval(command: str) -> bool:
    """Whether Claude Code is known to refuse this command without a permission rule."""
    program, *arguments = re.sub(_LEADING_ASSIGNMENTS, "", command).split()
    first_argument = arguments[0] if arguments else ""
    if first_argument in ("--version", "-v", "-V", "--help", "-h"):
        return False
    if program in NEEDS_APPROVAL or f"{program} {first_argument}" in NEEDS_APPROVAL:
        return True
    if program in ("cat", "ls", "head", "tail"):
        return re.search(_PLUGIN_FOLDER, command) is not None
    is_a_path = "/" in program and "=" not in program
    return is_a_path and not program.startswith(("/bin/", "/usr/bin/"))


@rule(
    "skill-parameter-replaced",
    "warning",
    title="Code in a skill, such as a shell function, has a `$1` of its own.",
    effect="Claude Code replaces it with one of the skill's arguments, which breaks the code.",
    fix="Write `\\$1`, or `${1}` in a shell. For the skill's first argument, write `$ARGUMENTS[0]`.",
)
def skill_parameter_replaced(subject: Subject) -> Iterator[Violation]:
    for skill in _skills(subject):
        text = skill.source.text
        parameters = list(_parameters_of_code(text))
        if not parameters:
            continue
        harmful = []
        if "$ARGUMENTS" in text or _expects_arguments(skill):
            harmful = [found for found in parameters if _would_run_broken(text, found.start())]
        first = (harmful or parameters)[0]
        what = f"{quote(first[0])} belongs to the code around it."
        yield Violation(Span(skill.source, *first.span()), what, severity=note_if(not harmful))


def _expects_arguments(skill: Component) -> bool:
    return skill.kind == "command" or bool(skill.fields["argument-hint"])


def _would_run_broken(text: str, offset: int) -> bool:
    """Whether Claude is meant to run the code around this `$1`, and would get it changed."""
    above = text[max(0, offset - 2000) : offset]
    if re.search(_OPEN_AWK_PROGRAM, above.rpartition("\n")[2]):
        return False  # the reference build leaves a one-line awk program alone
    if len(text) <= _LONG_TEXT:
        return True
    return _ends_inside_function(above) or re.search(_OPEN_AWK_PROGRAM, above) is not None


def _parameters_of_code(text: str) -> Iterator[re.Match[str]]:
    """Each `$1` that belongs to a function, a script, an awk program or a query in the text."""
    if not re.search(r"\$\d", text):
        return
    for code, found in islice(positionals_in_code(text), _MAX_PLACES):
        above = text[max(code.start(), found.start() - 2000) : found.start()]
        is_escaped = above.endswith("\\")
        is_a_price = re.match(r"\.\d", text[found.end() : found.end() + 2])
        if is_escaped or is_a_price:
            continue
        in_whole_program = "#!/" in above or code[0].lstrip().startswith("```sql")
        if in_whole_program or _ends_inside_quoted_program(above) or _ends_inside_function(above):
            yield found


def _ends_inside_quoted_program(code: str) -> bool:
    if re.search(_OPEN_AWK_PROGRAM, code):
        return True
    line = code.rpartition("\n")[2]
    has_open_quote = line.count("'") % 2 == 1 or line.count('"') % 2 == 1
    return has_open_quote and re.search(_TAKES_PARAMETERS, line) is not None


def _ends_inside_function(code: str) -> bool:
    *before, body = re.split(_FUNCTION_START, code)
    return bool(before) and body.count("}") <= body.count("{")


@rule(
    "skill-argument-skipped",
    "warning",
    title="A skill uses `$1` for its first argument.",
    effect="Arguments count from `$0`, so `$1` is the second one, and is left as it is if there is none.",
    fix="Write `$ARGUMENTS[0]` for the first argument, or `$ARGUMENTS` for all of them.",
)
def skill_argument_skipped(subject: Subject) -> Iterator[Violation]:
    for skill in _skills(subject):
        text = skill.source.text
        if "$1" not in text or not _expects_arguments(skill):
            continue
        if "$0" not in text and "$ARGUMENTS[0" not in text:
            yield from islice(_uses_of_argument_1(skill), 1)


def _uses_of_argument_1(skill: Component) -> Iterator[Violation]:
    text = skill.source.text
    is_long = len(text) > _LONG_TEXT
    in_code = {found.start() for found in _parameters_of_code(text)}
    if is_long or "$ARGUMENTS" in text:
        # In such a skill, any `$1` in a code block most likely belongs to that code.
        in_code |= {found.start() for _, found in positionals_in_code(text)}
    severity = note_if(is_long and bool(in_code))
    for found in positionals(text):
        if found[0] != "$1" or found.start() in in_code or found.start() <= skill.frontmatter.end:
            continue
        if not re.match(_REST_OF_A_PRICE, text[found.end() : found.end() + 7]):
            span = Span(skill.source, *found.span())
            yield Violation(span, "The skill uses `$1`, and never `$0`.", severity=severity)


@rule(
    "skill-file-missing",
    "warning",
    title="A skill or an agent names a file that the plugin does not have.",
    effect="Claude cannot read or run it. In a `!` command, the whole skill fails to load.",
    fix="Correct the path, or add the file.",
)
def skill_file_missing(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for component in subject.components:
        named = islice(files_in_text(plugin, component), _MAX_PLACES)
        missing = [(path, span) for path, span in named if not os.path.lexists(path)]
        if missing and not re.search(TEACHES_HOOKS, component.source.text):
            for path, span in missing:
                yield Violation(span, f"There is no {quote(os.path.relpath(path, plugin.root))}.")


@rule(
    "skill-listing-full",
    "warning",
    title="The skills' descriptions are too long for the list of skills that Claude sees.",
    effect="What does not fit is cut off, so Claude does not know when to use those skills.",
    fix="Shorten them, split the plugin, or set `disable-model-invocation` on skills that users type.",
)
def skill_listing_full(subject: Subject) -> Iterator[Violation]:
    prefix = subject.plugin.prefix
    sizes = {skill: listing.room_taken(prefix + skill.name, skill) for skill in _skills(subject)}
    limit = listing.LONGEST_DESCRIPTION
    for skill, size in sizes.items():
        length = len(listing.description_of(skill))
        if size and length > limit:
            what = f"The description has {length:,} characters, and {limit:,} are listed."
            fix = "Shorten it, and say first when to use the skill."
            yield Violation(skill.fields["description"].span, what, fix)

    total = sum(sizes.values())
    if total <= listing.SMALL_LISTING_ROOM:
        return
    longest = max(sizes, key=lambda skill: sizes[skill])
    span = longest.fields["description"].span
    what = f"The descriptions take {total:,} characters, of which this is the longest."
    room = listing.LISTING_ROOM - listing.OWN_SKILLS_ROOM
    if total > room:
        yield Violation(span, f"{what} All plugins together have about {room:,}.")
    else:
        what += f" A model with a 200k context has {listing.SMALL_LISTING_ROOM:,} for all skills."
        yield Violation(span, what, severity="note")
