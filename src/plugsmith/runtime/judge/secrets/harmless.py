"""Uses of a secret file that show no value and lose none."""

from __future__ import annotations

from ...disk.paths import absolute, exists, name_of, start_of, within
from ...shell.access import READ, WRITE
from ...shell.flags import Arguments
from ...shell.search import search_of
from ...shell.shown import prints_no_values
from ...shell.values import Glob, is_known
from .names import is_template, kind_of, text_of
from .pipes import only_feeds_a_count
from .searches import is_only_a_name, is_published, prints_from
from .values import secrets_in_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.access import Access
    from ...shell.command import Command
    from ..event import Event

_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders")
_NAME_KEEPERS = ("cut", "sed", "gsed", "awk", "gawk")
# `[ -f FILE ] ||`, `[ ! -f FILE ] &&` or `if [ ! -f FILE ]; then`, and then the copy.
_IF_MISSING = (
    r"""(?:^|[;\n(]|&&|\bif)\s*(?:\[\[?|test)\ (?P<not>!\ )?-[fe]\ ["']?(?P<file>[^\s"';]+)["']?(?:\ \]\]?)?"""
    r"""\s*(?(not)(?:&&|[;\n]\s*then)|\|\|)\s*cp\ [^\s;&|]+\ ["']?(?P=file)(?![^\s"';&|)])"""
)


def is_harmless(access: Access, path: str, kind: str, event: Event) -> bool:
    """`path` is one of the access's spellings, and `kind` the rule that it falls under."""
    command = access.command
    if command and command.remote:
        return False
    if kind == "dotenv" and _is_dummy(access, path, event):
        return True
    if access.mode == READ and (_is_swept_up_in_vain(access, path, event) or is_published(path, kind, event)):
        return True
    if command is None:
        return False
    if access.mode == WRITE:
        return kind == "dotenv" and _creates_from_template(command, access, event)
    return access.mode == READ and _shows_no_value(command, access, path, kind, event)


def _is_dummy(access: Access, path: str, event: Event) -> bool:
    """A file in the temporary folder, outside every project, that holds no secret."""
    places = event.places
    if not any(within(path, folder) for folder in (*_TEMPORARY, places.temp) if folder) or isinstance(path, Glob):
        return False
    if places.in_project(path) is not None or within(path, places.home) or places.checkouts_of(path):
        return False
    written = event.script.files.get(path) if event.script else None
    if access.mode == READ and not (exists(path) if written is None else is_known(written)):
        return False  # a program of this call may be about to fill it
    return is_known(path) and not any(secrets_in_settings(text_of(path), is_dotenv=True))


def _is_swept_up_in_vain(access: Access, path: str, event: Event) -> bool:
    """Whether a search's wildcard happens to take in the file, and no line of it would be printed."""
    if not isinstance(access.path, Glob) or isinstance(path, Glob) or kind_of(access.path, event.places.home):
        return False
    if access.command is None:
        return bool(event.call.search)  # which searches.py judges
    search = search_of(access.command)
    if search is None or search.printed([]) is None or not start_of(path, 1):
        return False
    return not search.looks_at(name_of(path)) or not prints_from(search, access.command, path, path, event)


def _shows_no_value(command: Command, access: Access, path: str, kind: str, event: Event) -> bool:
    if any(file == access.word for _, file in command.redirects) and command.program not in ("wc", "cut", "grep"):
        return False
    lines = text_of(path).splitlines()
    search = search_of(command)
    if search and access.word in search.arguments.values("-f --file"):  # its lines are printed where they match
        return False
    if search and search.only_matching and kind == "dotenv" and lines:
        parts = search.printed(lines)
        return parts is not None and all(map(is_only_a_name, parts))
    passes_on = command.program in ("cat", "sort") or bool(search)
    if not prints_no_values(command) and not (passes_on and only_feeds_a_count(command, event)):
        return False
    if any(each.program in _NAME_KEEPERS for each in event.commands):  # they print a line without `=` whole
        return kind == "dotenv" and all(map(_starts_with_a_name, lines))
    return True


def _starts_with_a_name(line: str) -> bool:
    name, equals, _ = line.lstrip().removeprefix("export ").partition("=")
    if name.startswith("#"):
        return not any(secrets_in_settings(name, is_dotenv=True))
    return not line.strip() or bool(equals and name.strip().replace(".", "_").isidentifier() and len(name) < 60)


def _creates_from_template(command: Command, access: Access, event: Event) -> bool:
    arguments = Arguments(command.args)
    if command.program != "cp" or len(arguments.operands) != 2 or not is_template(name_of(arguments.operands[0])):
        return False
    if arguments.has("-n --no-clobber") or "none" in arguments.values("--update"):
        return not arguments.has("-f -i")
    is_missing = is_known(access.path) and not exists(access.path)
    if is_missing and exists(absolute(command.cwd, arguments.operands[0])):
        return True
    return _runs_only_if_missing(event)


def _runs_only_if_missing(event: Event) -> bool:
    """Whether every copy in the call stands behind a test for its target."""
    import re

    text = event.call.command or ""
    return len(re.findall(_IF_MISSING, text, re.VERBOSE)) == len(re.findall(r"\bcp\s", text)) > 0
