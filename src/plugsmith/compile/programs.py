"""Decides whether a word of a part's `run` means a file of the plugin or one of the project.

A program runs in the user's project, so a relative path would be looked up there. Each word that
means a file of the plugin is therefore made to start with ${CLAUDE_PLUGIN_ROOT}.
"""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from plugsmith.compile.started_code import SHELLS, imported_modules, possible_code, started_files
from plugsmith.layout import AUTHORS_FILES, AUTHORS_FOLDERS
from plugsmith.runtime.shell.command import program_name
from plugsmith.spec.base import Problem

PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}/"
PROJECT_DIR = "${CLAUDE_PROJECT_DIR}/"

# Says whether the plugin has this file. A path that ends with a slash asks for a folder.
HasFile = Callable[[str], bool]

_OPTION_PREFIX = re.compile(r"(?:--?\w[\w.-]*=)?")
# $NAME, $env:NAME or %NAME%, for one of Claude Code's variables.
_VARIABLE_WITHOUT_BRACES = re.compile(r"^(?:\$(?:env:)?|%)(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR))\b%?")
_NOT_A_PLUGIN_PATH = re.compile(
    r"""
      ^[-/~]    # an option, or an absolute path
    | ^\.\./    # a path that leads out
    | ^\w+:     # a URL or a drive
    | [${*\n]   # a variable, a placeholder, a glob or a text
    """,
    re.VERBOSE,
)
# Every project of a framework has these, and no plugin does.
_PROJECT_PROGRAMS = re.compile(
    r"""
      (?:.*/)? (?:gradlew|mvnw|manage\.py|artisan)
    | (?:node_modules|\.?venv|vendor) /.*
    | bin/ (?:rails|rake|rspec|rubocop|console)
    """,
    re.VERBOSE,
)
# A plugin's repository and a project are both likely to have these.
_COMMON_NAMES = (
    *("package.json", "package-lock.json", "tsconfig.json", "pyproject.toml", "requirements.txt"),
    *("Makefile", "LICENSE", "CLAUDE.md", "AGENTS.md", "CONTRIBUTING.md", ".editorconfig", ".env"),
)


@dataclass(frozen=True)
class ResolvedRun:
    words: list[str]  # each file of the plugin starts with PLUGIN_ROOT
    script: str | None  # the plugin's script that it runs, which need not exist yet
    files: list[str]  # all of the plugin's files that it names, the script included
    inferred: list[str]  # those arguments that are the plugin's only because it has such a file


def resolve_run(run: Sequence[str], has_file: HasFile, *, gets_secrets: bool = False) -> ResolvedRun:
    """Find the plugin's files in `run`: its script, and each argument that names a file it has."""
    shell_code = _shell_code(run)
    run = [word if word == shell_code else _add_braces(word) for word in run]
    script = _find_script(run, has_file, gets_secrets)
    _refuse_ambiguous_modules(run, has_file, gets_secrets)
    if gets_secrets:
        _refuse_project_code(run, script, has_file)
    words, files, inferred = [], [], []
    for word in run:
        option, value = _split_option(word)
        path = _plugin_path(value)
        is_script = value == script
        if path and (is_script or _means_plugin_file(value, path, has_file, word == shell_code)):
            words.append(option + PLUGIN_ROOT + path)
            files.append(path)
            if not is_script and not value.startswith(PLUGIN_ROOT):
                inferred.append(path)
        else:
            words.append(word)
    return ResolvedRun(words, _plugin_path(script or ""), files, inferred)


def _means_plugin_file(value: str, path: str, has_file: HasFile, is_shell_code: bool) -> bool:
    if not value.startswith(PLUGIN_ROOT):
        return _is_inferred(path, has_file)
    if has_file(path):
        return True
    # A file that is still missing counts too, so that the user hears that it is missing.
    has_suffix = bool(re.search(r"\.[A-Za-z]\w*$", path))
    return has_suffix and not is_shell_code and not has_file(path + "/")


def _split_option(word: str) -> tuple[str, str]:
    """Split `--file=a.txt` into `--file=` and `a.txt`. Any other word is all value."""
    value = _OPTION_PREFIX.sub("", word, count=1)
    return word.removesuffix(value), value


def _shell_code(run: Sequence[str]) -> str | None:
    """Return the text after `sh -c`, in which the shell fills in variables by itself."""
    has_seen_shell = False
    for word, following in pairwise(run):
        if has_seen_shell and re.fullmatch(r"-[a-z]*c|(?i:-command)", word):
            return following
        if program_name(word) in (*SHELLS, "pwsh"):
            has_seen_shell = True
    return None


def _add_braces(word: str) -> str:
    """Turn $CLAUDE_PLUGIN_ROOT into ${CLAUDE_PLUGIN_ROOT}, the one spelling that is filled in."""
    option, value = _split_option(word)
    return option + _VARIABLE_WITHOUT_BRACES.sub(r"${\1}", value)


def _how_to_choose(path: str) -> str:
    return f"Write {PLUGIN_ROOT}{path} for the plugin's file, or {PROJECT_DIR}{path} for the project's."


def _plugin_path(word: str) -> str | None:
    """Return the word as a path inside the plugin, or None if it cannot be one."""
    path = posixpath.normpath(word.removeprefix(PLUGIN_ROOT) or ".")
    if path == "." or _NOT_A_PLUGIN_PATH.search(path) or not path.isprintable():
        return None
    return path


def _is_inferred(path: str, has_file: HasFile) -> bool:
    """Say whether a plain relative path is taken for the plugin's file. Refuse an ambiguous one."""
    # Every plugin has a README.md, for example, so having it says nothing about what is meant.
    if not has_file(path) or path in AUTHORS_FILES:
        return False
    if path in _COMMON_NAMES or path.partition("/")[0] in AUTHORS_FOLDERS:
        what = f"{path} could be the plugin's file or the project's."
        raise Problem(what, _how_to_choose(path), "run")
    return True


def _find_script(run: Sequence[str], has_file: HasFile, gets_secrets: bool) -> str | None:
    """Return the word, or the option's value, that names the plugin's script."""
    started = next(started_files(run), None)
    if started is not None:
        return started if _is_plugin_script(started, run, has_file, gets_secrets) else None
    if gets_secrets:
        # We do not know the program. A project's file must not get the secrets, so whatever looks
        # like a script is taken for the plugin's.
        for word in possible_code(run):
            if word in _without_option_names(run) and _plugin_path(word):
                return word
    return None


def _is_plugin_script(word: str, run: Sequence[str], has_file: HasFile, gets_secrets: bool) -> bool:
    path = _plugin_path(word)
    if path is None:
        return False
    must_be_ours = gets_secrets or has_file(path)
    if word not in run:  # It stands inside the text of `sh -c`, which we do not rewrite.
        if must_be_ours:
            raise Problem(f"{path} would be the project's file here.", _how_to_choose(path), "run")
        return False
    return must_be_ours or not _PROJECT_PROGRAMS.fullmatch(word.removeprefix("./"))


def _without_option_names(run: Sequence[str]) -> list[str]:
    return [_split_option(word)[1] for word in run]


def _refuse_ambiguous_modules(run: Sequence[str], has_file: HasFile, gets_secrets: bool) -> None:
    """Refuse `python -m NAME` where it matters that Python looks in the project first."""
    for module in imported_modules(run):
        stem = module.replace(".", "/")
        own = [path for path in (f"{stem}.py", f"{stem}/__main__.py") if has_file(path)]
        if own or gets_secrets:
            path = own[0] if own else f"{stem}.py"
            fix = f"{_how_to_choose(path)} For an installed module, write -I before -m."
            raise Problem(f"-m {module} would run the project's module of that name.", fix, "run")


def _refuse_project_code(run: Sequence[str], script: str | None, has_file: HasFile) -> None:
    """Refuse to give a secret to the project's code, unless `run` names that by its full path."""
    for word in possible_code(run):
        is_relative_path = not re.match(r"[-/~$]|\w+:", word)
        if word == script or not is_relative_path:
            continue
        path = posixpath.normpath(word)
        if word not in _without_option_names(run) or not _is_inferred(path, has_file):
            what = f"{path} would be the project's, and get the secret."
            raise Problem(what, _how_to_choose(path), "run")
