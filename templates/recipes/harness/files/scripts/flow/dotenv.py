"""Masks the project's own secrets in a failed gate's output, which is kept in files that people commit.

The secrets are those of the project's dotenv files and of the environment.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from .refusal import Refusal
from .text import read_text
from .tokens import MASK

_SKIPPED_FOLDERS = (".git", ".ai", "node_modules", ".venv", "venv", "vendor", "target")
_MAX_FOLDERS = 20_000
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")
_SECRET_NAME = re.compile(
    r"""
    (?: TOKEN | SECRET | PASSWORD | PASSPHRASE | CREDENTIALS? | APIKEY
      | (?: ^ | _ ) (?: PASS | PASSWD | PW | PAT | SALT | DSN )
      | _KEY | _PWD
    )
    (?: _ (?: BASE | PROD | PRODUCTION | STAGING | DEV | TEST | \d+ ) )? $  # as in SECRET_KEY_BASE
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SETTING = re.compile(
    r"""
    ^ [ \t]* (?: export [ ]+ )? (?P<name> \w+ ) [ \t]* = [ \t]*
    (?: "(?P<double> [^"]* )" | '(?P<single> [^']* )' | (?P<bare> \S* ) )
    """,
    re.VERBOSE | re.MULTILINE,
)
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:([^/\s]+)@")
_MIN_LENGTH = 6
_MIN_LENGTH_OF_LETTERS = 16  # a shorter value of letters alone may be a word, such as `postgres`


def mask_project_secrets(text: str, project: Path) -> str:
    secrets = set()
    for name, value in [*os.environ.items(), *_dotenv_settings(project)]:
        for password in _PASSWORD_IN_URL.findall(value):
            secrets.add(_searchable(password, with_context=f":{password}@"))
        if value and _SECRET_NAME.search(name):
            secrets.add(_searchable(value, with_context=f"{name}={value}"))
    for secret in sorted(secrets, key=len, reverse=True):  # one may be a part of another
        text = text.replace(secret, MASK)
    return text


def _searchable(value: str, with_context: str) -> str:
    """Return the text to mask. A value that could be any word or number is masked only in its context."""
    shortest = _MIN_LENGTH_OF_LETTERS if value.isalpha() else _MIN_LENGTH
    return value if len(value) >= shortest else with_context


def _dotenv_settings(project: Path) -> Iterator[tuple[str, str]]:
    for path in _dotenv_files(project):
        try:
            text = read_text(path)
        except Refusal:
            continue
        for setting in _SETTING.finditer(text):
            yield setting["name"], setting["double"] or setting["single"] or setting["bare"] or ""


def _dotenv_files(project: Path) -> Iterator[Path]:
    for count, (folder, subfolders, names) in enumerate(os.walk(project)):
        if count == _MAX_FOLDERS:
            return
        subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
        for name in names:
            path = Path(folder, name)
            is_dotenv = name.startswith((".env", ".dev.vars")) or name.endswith(".env")
            # Reading a named pipe, which some password managers put there, would wait for ever.
            if is_dotenv and not name.endswith(_TEMPLATE_ENDINGS) and path.is_file():
                yield path
