"""Lets a call name a secret file where it shows no value and destroys none.

Examples are `cut -d= -f1 .env` and `cp -n .env.example .env`.
"""

from __future__ import annotations

from ...disk.paths import absolute, exists, name_of, read_start, within
from ...shell.access import READ, WRITE
from ...shell.flags import Arguments
from ...shell.search import search_of
from ...shell.shown import prints_no_values
from ...shell.values import Glob, is_known
from .in_git import is_published
from .names import is_template, kind_of, text_of
from .pipes import only_feeds_names_or_count
from .printed_files import SecretFile, is_only_a_name, is_printed
from .values import secrets_in_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.access import Access
    from ...shell.command import Command
    from ...shell.search import Search
    from ..event import Event

_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders")
# Asked for the part before `=`, these print the whole of a line that has none.
_FIELD_CUTTERS = ("cut", "sed", "gsed", "awk", "gawk")

# The parts of `[ -f FILE ] || cp TEMPLATE FILE` and of `if [ ! -f FILE ]; then cp TEMPLATE FILE`.
_START_OF_COMMAND = r"(?:^|[;\n(]|&&|\bif)\s*"
_OPEN_TEST = r"(?:\[\[?|test) (?P<negated>! )?-[fe] "
_TESTED_FILE = r"""["']?(?P<file>[^\s"';]+)["']?"""
_CLOSE_TEST = r"(?: \]\]?)?\s*"
_THEN = r"&&|[;\n]\s*then"
_OR_ELSE = r"\|\|"
_WHEN_MISSING = rf"(?(negated)(?:{_THEN})|{_OR_ELSE})\s*"
_COPY_TO_TESTED_FILE = r"""cp [^\s;&|]+ ["']?(?P=file)"""
_END_OF_WORD = r"""(?![^\s"';&|)])"""
_COPY_IF_MISSING = (
    _START_OF_COMMAND + _OPEN_TEST + _TESTED_FILE + _CLOSE_TEST + _WHEN_MISSING + _COPY_TO_TESTED_FILE + _END_OF_WORD
)


def is_harmless(access: Access, path: str, kind: str, event: Event) -> bool:
    """Judge the access at one of the paths that it reaches, which is a secret file of this kind."""
    command = access.command
    if command and command.remote:
        return False
    if kind == "dotenv" and _is_scratch_file(access, path, event):
        return True
    if access.mode == WRITE and command:
        return kind == "dotenv" and _creates_from_template(command, access, event)
    if access.mode != READ:
        return False
    if _is_searched_without_match(access, path, event) or is_published(path, kind, event):
        return True
    return command is not None and _shows_no_value(command, access, path, kind, event)


def _is_scratch_file(access: Access, path: str, event: Event) -> bool:
    """Whether it lies in a temporary folder, outside every project, and holds no secret."""
    if isinstance(path, Glob) or not is_known(path) or not _is_temporary(path, event):
        return False
    if access.mode == READ and not _is_content_known(path, event):
        return False
    return not any(secrets_in_settings(text_of(path), is_dotenv=True))


def _is_temporary(path: str, event: Event) -> bool:
    places = event.places
    if not any(within(path, folder) for folder in (*_TEMPORARY, places.temp) if folder):
        return False
    if places.in_project(path) is not None or within(path, places.home):
        return False
    return not places.checkouts_of(path)


def _is_content_known(path: str, event: Event) -> bool:
    """Whether it is on disk or spelt out in the call. If not, a program may yet fill it."""
    if event.script and path in event.script.files:
        return is_known(event.script.files[path])
    return exists(path)


def _is_searched_without_match(access: Access, path: str, event: Event) -> bool:
    """Whether a wildcard, as in `grep TODO *`, happens to take in a file with no matching line."""
    is_from_wildcard = isinstance(access.path, Glob) and not isinstance(path, Glob)
    if not is_from_wildcard or kind_of(access.path, event.places.home):
        return False
    if access.command is None:
        return bool(event.call.search)  # indirect.py judges the Grep tool
    search = search_of(access.command)
    if search is None or search.printed([]) is None or not read_start(path, 1):
        return False
    if not search.looks_at(name_of(path)):
        return True
    return not is_printed(SecretFile(path, path), search, access.command, event)


def _shows_no_value(command: Command, access: Access, path: str, kind: str, event: Event) -> bool:
    is_redirected = any(file == access.word for _, file in command.redirects)
    if is_redirected and command.program not in ("wc", "cut", "grep"):
        return False
    lines = text_of(path).splitlines()
    search = search_of(command)
    if search:
        if access.word in search.arguments.values("-f --file"):
            return False  # its lines are the patterns, and are printed where they match
        if search.only_matching and kind == "dotenv" and lines:
            return _matches_only_names(search, lines)
    if not _prints_only_names_or_counts(command, event):
        return False
    if any(each.program in _FIELD_CUTTERS for each in event.commands):
        return kind == "dotenv" and all(map(_is_safe_to_cut, lines))
    return True


def _matches_only_names(search: Search, lines: list[str]) -> bool:
    """Whether a search such as `grep -o '^[A-Z_]*'` leaves out every value."""
    parts = search.printed(lines)
    return parts is not None and all(map(is_only_a_name, parts))


def _prints_only_names_or_counts(command: Command, event: Event) -> bool:
    if prints_no_values(command):
        return True
    passes_lines_on = command.program in ("cat", "sort") or search_of(command) is not None
    return passes_lines_on and only_feeds_names_or_count(command, event)


def _is_safe_to_cut(line: str) -> bool:
    """Whether the part of a line before `=` holds no secret, unlike a line of a multi-line key."""
    if not line.strip():
        return True
    name, equals, _ = line.lstrip().removeprefix("export ").partition("=")
    if name.startswith("#"):
        return not any(secrets_in_settings(name, is_dotenv=True))
    return bool(equals) and len(name) < 60 and name.strip().replace(".", "_").isidentifier()


def _creates_from_template(command: Command, access: Access, event: Event) -> bool:
    """Whether it copies a template to a dotenv file, and cannot overwrite one that is there."""
    arguments = Arguments(command.args)
    if command.program != "cp" or len(arguments.operands) != 2:
        return False
    source = arguments.operands[0]
    if not is_template(name_of(source)):
        return False
    if arguments.has("-n --no-clobber") or "none" in arguments.values("--update"):
        return not arguments.has("-f -i")
    is_missing = is_known(access.path) and not exists(access.path)
    if is_missing and exists(absolute(command.cwd, source)):
        return True
    return _copies_only_if_missing(event.call.command or "")


def _copies_only_if_missing(text: str) -> bool:
    """Whether every `cp` in a call's text stands behind a test that its target is missing."""
    import re

    copies = len(re.findall(r"\bcp\s", text))
    return copies > 0 and len(re.findall(_COPY_IF_MISSING, text)) == copies
