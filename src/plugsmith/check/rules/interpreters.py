"""The rules of plugin-check on interpreters and packages that may not be there."""

import os
import re
import sys
from collections.abc import Iterator

from plugsmith.check.command_line import CommandLine
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.script import ScriptCode, shebang
from plugsmith.check.subject import Subject

TOPIC = "Interpreters and packages that may not be there"

_LOOKS_FOR_PYTHON = r"""(?:command -v|which|type -[pP]|hash) (?:python3?\b|"?\$)"""
_TRIES_PYTHON = r" -(?:c|V|-version)\b"
_PACKAGE = {
    "python": r"^(?:from|import) (\w{1,80})",
    "js": r"^(?:(?:const|let|var) [^=\n]{1,200}= require\(|import (?!type )[^\"'\n]{0,200})"
    r"[\"'](@?\w[\w.-]{0,80})[\"'/]",
}
_INSTALLS = r"\b(?:uvx?|pipx?|pip3|poetry|npm|pnpm|yarn|bun|deno|npx)\b|venv|PYTHONPATH|NODE_PATH|sys\.path"
_NODE_BUILTINS = (
    r"assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|diagnostics_channel|dns|events|fs"
    r"|https?|http2|inspector|module|net|os|path|perf_hooks|process|punycode|querystring|readline|repl|stream"
    r"|string_decoder|timers|tls|tty|url|util|v8|vm|worker_threads|zlib"
)


@rule(
    "python-not-portable",
    "warning",
    title="A guard relies on one name for Python.",
    effect="On Windows python3 is often a Store alias that only fails; elsewhere python is often missing.",
    fix="Use a launcher that tries python3, python and py -3, and refuses with advice if none runs.",
)
def python_not_portable(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        if guard.fails_closed and ">&2" in guard.command:
            continue  # it refuses with advice
        for launcher in (each for each in guard.programs if not each.inline):
            commands = launcher.shell.commands_named("python", "python3") if launcher.shell else []
            started = [each for each in commands if any(word.endswith(".py") for word in each.words)]
            if started and not launcher.has(f"{_LOOKS_FOR_PYTHON}|{_TRIES_PYTHON}|\\|\\|"):
                span = launcher.span(started[0].start, started[0].end)
                yield Violation(span, f"The guard needs a working `{started[0].name}`.")
        starts = [start for start in guard.command_line.started_files if not start.interpreter]
        direct = [
            source for start in starts if start.plugin_path and (source := guard.command_line.source(start.plugin_path))
        ]
        names = {*(start.word for start in starts), *map(shebang, direct)} & {"python", "python3", "py"}
        if len(names) == 1:
            yield Violation(guard.command_line.find(name := names.pop()), f"The guard needs a working `{name}`.")


@rule(
    "python-not-tried",
    "warning",
    title="A guard's launcher takes a Python that is on the PATH for one that runs.",
    effect="The Store alias on Windows is on the PATH and only fails, so it is chosen over a Python that works.",
    fix='Run each candidate once, as in: python3 -c "" 2>/dev/null.',
)
def python_not_tried(subject: Subject) -> Iterator[Violation]:
    for script in (script for guard in subject.guards for script in guard.programs if script.shell):
        untried = script.has(r"\bpython3?\b") and not script.has(_TRIES_PYTHON)
        if untried and (found := next(script.matches(_LOOKS_FOR_PYTHON), None)):
            yield Violation(script.span(*found.span()), "Python is looked for, and not tried.")


@rule(
    "package-not-installed",
    "warning",
    title="A hook imports a package that the plugin neither holds nor installs.",
    effect="Where the user does not happen to have it, the hook crashes, and a guard without `onFailure` passes all.",
    fix="Keep to the standard library, bundle the package, or start the script with a tool that installs it.",
)
def package_not_installed(subject: Subject) -> Iterator[Violation]:
    for launch in (handler.command_line for handler in subject.handlers):
        for script in (each for each in launch.files if each.language in _PACKAGE):
            imports = script.matches(_PACKAGE[script.language])
            foreign = [found for found in imports if _is_foreign(launch, script, found[1])]
            foreign = [found for found in foreign if _is_statement(script, found.start())]
            if not foreign or re.search(_INSTALLS, shebang(script.source)):
                continue
            if not any(each.has(_INSTALLS) for each in subject.hook_scripts):
                yield Violation(script.span(*foreign[0].span(1)), f"Nothing installs {quote(foreign[0][1])}.")


def _is_statement(script: ScriptCode, offset: int) -> bool:
    """Whether code begins here, rather than a line of a long string."""
    if script.python:
        return any(script.python.range_of(each)[0] == offset for each in script.python.tree.body)
    return script.javascript is not None and script.javascript.is_code(offset)


def _is_foreign(launch: CommandLine, script: ScriptCode, name: str) -> bool:
    if script.language == "python":
        built_in, places = name in sys.stdlib_module_names, [name, f"{name}.py"]
    else:
        built_in, places = bool(re.fullmatch(_NODE_BUILTINS, name)), ["node_modules", "package-lock.json", "bun.lock"]
    root = launch.plugin.root
    folders = (folder for folder in script.source.path.parents if folder.is_relative_to(root))
    return not built_in and not any(os.path.exists(folder / place) for folder in folders for place in places)
