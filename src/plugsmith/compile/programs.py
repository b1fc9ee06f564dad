"""The one place that settles whose file a word of `run` means: the plugin's, or the project's.

A program runs in the project, so a relative word is the project's unless it is compiled to start at the plugin.
"""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from plugsmith.layout import AUTHORS_FILES, AUTHORS_FOLDERS
from plugsmith.runtime.disk.places import Places
from plugsmith.runtime.shell.command import family
from plugsmith.runtime.shell.walk import Script
from plugsmith.spec.base import Problem

PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}/"
PROJECT_DIR = "${CLAUDE_PROJECT_DIR}/"

HasFile = Callable[[str], bool]

_SCRIPT_SUFFIX = re.compile(r"\.(?:py|[cm]?[jt]s|sh|bash|zsh|rb|pl|php|ps1)$")
_INTERPRETERS = ("sh", "bash", "zsh", "dash", "python", "py", "node", "tsx", "ts-node", "ruby", "perl", "php", "pwsh")
_TASK_RUNNERS = ("deno", "bun")  # their operand may be a task's name
_TAKES_CODE = re.compile(r"-[a-zA-Z]*c|-m|-e|-p|--eval|--print|--test|(?i:-command)")
_TAKES_VALUE = ("-X", "-W", "-o", "-r", "-I", "--require", "--import", "--loader", "--env-file", "-ExecutionPolicy")
_RUNS_PACKAGES = ("npx", "bunx", "pnpm", "yarn", "npm", "uvx", "docker", "podman")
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
    script = _find_script(run, has_file, gets_secrets)
    words, files, inferred = [], [], []
    for word in run:
        path = _plugin_path(word)
        is_script = word == script
        if path and (is_script or (word.startswith(PLUGIN_ROOT) and has_file(path))):
            files.append(path)
        elif path and not word.startswith(PLUGIN_ROOT) and has_file(path) and _is_meant(path):
            files.append(path)
            inferred.append(path)
        else:
            words.append(word)
            continue
        words.append(PLUGIN_ROOT + path)
    return ResolvedRun(words, _plugin_path(script) if script else None, files, inferred)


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
    """The word that names the plugin's script."""
    for word in _started_files(run):
        path = _plugin_path(word)
        if path is None:
            return None
        if word not in run:  # it stands inside the text of `sh -c`
            if gets_secrets or has_file(path):
                raise Problem(f"{path} would be the project's file here.", both_spellings(path), "run")
            return None
        is_projects = _PROJECT_PROGRAMS.fullmatch(word.removeprefix("./")) and not gets_secrets
        return None if is_projects and not has_file(path) else word
    if gets_secrets and run and run[0] not in _RUNS_PACKAGES:
        # We do not know the program. Whatever looks like a script must not be any project's file of that name.
        return next((word for word in run if _SCRIPT_SUFFIX.search(word) and _plugin_path(word)), None)
    return None


def _started_files(run: Sequence[str]) -> Iterator[str]:
    """The words that are started as a file, also behind wrappers such as `env` and `uv run`."""
    for command in Script(shlex.join(run), "/project", Places("/project", {})).commands:
        if not command.words or not command.is_known or command.remote:
            continue
        program = command.words[0]
        if command.program in _TASK_RUNNERS:
            yield from filter(_SCRIPT_SUFFIX.search, command.args)
        elif family(command.program) in _INTERPRETERS:
            yield from _script_operand(command.args, family(command.program))
        elif not program.startswith(("/", "@")) and ("/" in program or _SCRIPT_SUFFIX.search(program)):
            is_package = bool(command.via) and command.via[-1] in _RUNS_PACKAGES
            if not is_package:
                yield program


def _script_operand(args: list[str], interpreter: str) -> Iterator[str]:
    is_shell = interpreter.endswith("sh") and interpreter != "pwsh"
    for previous, word in zip(["", *args], args, strict=False):
        if _TAKES_CODE.fullmatch(word) and (not is_shell or word.endswith("c")):
            return
        is_value = previous in _TAKES_VALUE or (is_shell and re.fullmatch(r"-[a-z]+o", previous))
        if not word.startswith("-") and not is_value:
            yield word
            return
