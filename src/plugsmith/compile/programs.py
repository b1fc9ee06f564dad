"""The one place that settles whose file a word of `run` means: the plugin's, or the project's.

A program runs in the project, so a relative word is the project's unless it is compiled to start at the plugin.
"""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from plugsmith.compile.started_code import SHELLS, imported_modules, possible_code, started_files
from plugsmith.layout import AUTHORS_FILES, AUTHORS_FOLDERS
from plugsmith.runtime.shell.command import program_name
from plugsmith.spec.base import Problem

PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}/"
PROJECT_DIR = "${CLAUDE_PROJECT_DIR}/"

HasFile = Callable[[str], bool]  # a path that ends with a slash asks for a folder

_OPTION = re.compile(r"(?:--?\w[\w.-]*=)?")
_WITHOUT_BRACES = re.compile(r"^(?:\$(?:env:)?|%)(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR))\b%?")
# Every project of a framework has these, and no plugin does.
_PROJECT_PROGRAMS = re.compile(
    r"(?:.*/)?(?:gradlew|mvnw|manage\.py|artisan)|(?:node_modules|\.?venv|vendor)/.*|bin/(?:rails|rake|rspec|rubocop|console)"
)
# A plugin's repository and a project are both likely to have these.
_COMMON_NAMES = (
    *("package.json", "package-lock.json", "tsconfig.json", "pyproject.toml", "requirements.txt", "Makefile"),
    *("LICENSE", "CLAUDE.md", "AGENTS.md", "CONTRIBUTING.md", ".editorconfig", ".env"),
)


@dataclass(frozen=True)
class ResolvedRun:
    words: list[str]  # each file of the plugin starts with PLUGIN_ROOT
    script: str | None  # the plugin's script that it runs, which need not exist yet
    files: list[str]  # all of the plugin's files that it names, the script included
    inferred: list[str]  # those arguments that are the plugin's only because it has such a file


def resolve_run(run: Sequence[str], has_file: HasFile, *, gets_secrets: bool = False) -> ResolvedRun:
    """The script is the plugin's. So is any other word that names one of its files, unless that is ambiguous."""
    code = _shell_code(run)
    run = [word if word in code else _with_braces(word) for word in run]
    script = _find_script(run, has_file, gets_secrets)
    _refuse_projects_code(run, script, has_file, gets_secrets)
    words, files, inferred = [], [], []
    for word in run:
        option, value = _split_option(word)
        path = _plugin_path(value)
        if path is None:
            words.append(word)
            continue
        if value == script:
            is_ours = True
        elif value.startswith(PLUGIN_ROOT):
            is_ours = has_file(path) or (word not in code and _names_a_file(path, has_file))
        else:
            is_ours = has_file(path) and _is_meant(path)
            if is_ours:
                inferred.append(path)
        if is_ours:
            files.append(path)
        words.append(option + PLUGIN_ROOT + path if is_ours else word)
    return ResolvedRun(words, _plugin_path(script) if script else None, files, inferred)


def _split_option(word: str) -> tuple[str, str]:
    """`--file=` and `a.txt` for `--file=a.txt`. Any other word is all value."""
    value = _OPTION.sub("", word, count=1)
    return word.removesuffix(value), value


def _shell_code(run: Sequence[str]) -> list[str]:
    """The text after `sh -c`, in which the shell fills in variables by itself."""
    for at, word in enumerate(run):
        if re.fullmatch(r"-[a-z]*c|(?i:-command)", word) and {*SHELLS, "pwsh"} & set(map(program_name, run[:at])):
            return list(run[at + 1 : at + 2])
    return []


def _with_braces(word: str) -> str:
    """No shell reads the word, and only the spelling with braces is filled in."""
    option, value = _split_option(word)
    return option + _WITHOUT_BRACES.sub(r"${\1}", value)


def _names_a_file(path: str, has_file: HasFile) -> bool:
    return bool(re.search(r"\.[A-Za-z]\w*$", path)) and not has_file(path + "/")


def both_spellings(path: str) -> str:
    return f"Write {PLUGIN_ROOT}{path} for the plugin's file, or {PROJECT_DIR}{path} for the project's."


def _plugin_path(word: str) -> str | None:
    """The word as a path inside the plugin, if it can be one."""
    path = posixpath.normpath(word.removeprefix(PLUGIN_ROOT) or ".")
    if path == "." or re.search(r"^(?:[-/~]|\.\./|\w+:)|[${*\n]", path) or not path.isprintable():
        return None
    return path


def _is_meant(path: str) -> bool:
    """Whether an argument that names a file of the plugin means that file."""
    if path in AUTHORS_FILES:  # such as README.md, which the plugin has whether its author wants it or not
        return False
    if path in _COMMON_NAMES or path.partition("/")[0] in AUTHORS_FOLDERS:
        raise Problem(f"{path} could be the plugin's file or the project's.", both_spellings(path), "run")
    return True


def _find_script(run: Sequence[str], has_file: HasFile, gets_secrets: bool) -> str | None:
    """The word, or the option's value, that names the plugin's script."""
    for word in started_files(run):
        path = _plugin_path(word)
        if path is None:
            return None
        if word not in run:  # it stands inside the text of `sh -c`
            if gets_secrets or has_file(path):
                raise Problem(f"{path} would be the project's file here.", both_spellings(path), "run")
            return None
        is_projects = _PROJECT_PROGRAMS.fullmatch(word.removeprefix("./")) and not gets_secrets
        return None if is_projects and not has_file(path) else word
    if gets_secrets:
        # We do not know the program. Whatever looks like a script must not be any project's file of that name.
        return next((word for word in possible_code(run) if word in _values(run) and _plugin_path(word)), None)
    return None


def _values(run: Sequence[str]) -> list[str]:
    return [_split_option(word)[1] for word in run]


def _refuse_projects_code(run: Sequence[str], script: str | None, has_file: HasFile, gets_secrets: bool) -> None:
    """The project's code gets a secret only where `run` says so in full."""
    for module in imported_modules(run):
        stem = module.replace(".", "/")
        own = [path for path in (f"{stem}.py", f"{stem}/__main__.py") if has_file(path)]
        if own or gets_secrets:
            path = own[0] if own else f"{stem}.py"
            fix = f"{both_spellings(path)} For an installed module, write -I before -m."
            raise Problem(f"-m {module} would run the project's module of that name.", fix, "run")
    if not gets_secrets:
        return
    for word in possible_code(run):
        if word == script or re.match(r"[-/~$]|\w+:", word):
            continue
        path = posixpath.normpath(word)
        if not (word in _values(run) and has_file(path) and _is_meant(path)):
            raise Problem(f"{path} would be the project's, and get the secret.", both_spellings(path), "run")
