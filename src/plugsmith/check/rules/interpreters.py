"""Rules on interpreters and packages that a user's machine may not have."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.command_line import CommandLine
from plugsmith.check.languages import shebang
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.rules.scope import programs_of
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject

TOPIC = "Interpreters and packages that may be missing"

_LOOKS_FOR_PYTHON = r"""(?:command -v|which|type -[pP]|hash) (?:python3?\b|"?\$)"""
_TRIES_PYTHON = r" -(?:c|V|-version)\b"
# In both, the group is the name of the package.
_PACKAGE_IMPORTS = {
    "python": r"^(?:from|import) (\w{1,80})",
    "js": (
        r"^(?:(?:const|let|var) [^=\n]{1,200}= require\(|import (?!type )[^\"'\n]{0,200})"
        r"[\"'](@?\w[\w.-]{0,80})[\"'/]"
    ),
}
_PROVIDES_PACKAGES = (
    r"\b(?:uvx?|pipx?|pip3|poetry|npm|pnpm|yarn|bun|deno|npx)\b"  # installs them
    r"|venv|PYTHONPATH|NODE_PATH|sys\.path"  # says where they are
)
_NODE_BUILTINS = (
    *("assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants"),
    *("crypto", "dgram", "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2"),
    *("https", "inspector", "module", "net", "os", "path", "perf_hooks", "process", "punycode"),
    *("querystring", "readline", "repl", "stream", "string_decoder", "timers", "tls"),
    *("trace_events", "tty", "url", "util", "v8", "vm", "wasi", "worker_threads", "zlib"),
)


@rule(
    "python-not-portable",
    "warning",
    title="A guard relies on one name for Python.",
    effect="On Windows `python3` is often a Store alias that fails. Elsewhere `python` is often missing.",
    fix="Start it from a script that tries `python3`, `python` and `py -3`, and exits 2 if none runs.",
)
def python_not_portable(subject: Subject) -> Iterator[Violation]:
    for guard in subject.guards:
        if guard.fails_closed and ">&2" in guard.command:
            continue  # it blocks, and tells the user why
        for script in guard.programs:
            if not script.inline:
                yield from _python_without_fallback(script)
        names = _python_names(guard.command_line)
        if len(names) == 1:
            name = names.pop()
            yield Violation(guard.command_line.find(name), f"The guard needs a working `{name}`.")


def _python_without_fallback(script: ScriptCode) -> Iterator[Violation]:
    if not script.shell or "||" in script.code:
        return
    if script.has(_LOOKS_FOR_PYTHON) or script.has(_TRIES_PYTHON):
        return
    for command in script.shell.commands_named("python", "python3"):
        if any(word.endswith(".py") for word in command.words):
            span = script.span(command.start, command.end)
            yield Violation(span, f"The guard needs a working `{command.name}`.")
            return


def _python_names(command_line: CommandLine) -> set[str]:
    """The names by which it starts Python: as a program, or in the #! line of a script."""
    programs = set()
    for file in command_line.started_files:
        if file.interpreter:
            continue
        source = file.plugin_path and command_line.source(file.plugin_path)
        programs.add(shebang(source) if source else file.word)
    return programs & {"python", "python3", "py"}


@rule(
    "python-not-tried",
    "warning",
    title="A guard's script picks the first Python on the PATH without trying it.",
    effect="The Store alias on Windows is on the PATH and fails, so it wins over a Python that works.",
    fix='Run each candidate once: `python3 -c "" 2>/dev/null`.',
)
def python_not_tried(subject: Subject) -> Iterator[Violation]:
    for script in programs_of(subject.guards):
        if not script.shell or not script.has(r"\bpython3?\b") or script.has(_TRIES_PYTHON):
            continue
        found = next(script.matches(_LOOKS_FOR_PYTHON), None)
        if found:
            yield Violation(script.span(*found.span()), "Python is looked for, and not tried.")


@rule(
    "package-not-installed",
    "warning",
    title="A hook imports a package that the plugin neither bundles nor installs.",
    effect="The hook crashes for users who lack it, so a guard without `onFailure` passes every call.",
    fix="Keep to the standard library, bundle the package, or use a runner that installs it.",
)
def package_not_installed(subject: Subject) -> Iterator[Violation]:
    scripts = [script for handler in subject.handlers for script in handler.command_line.files]
    for script in dict.fromkeys(scripts):
        found = next(_imports_of_missing_packages(subject.plugin.root, script), None)
        if not found or re.search(_PROVIDES_PACKAGES, shebang(script.source)):
            continue
        if not any(other.has(_PROVIDES_PACKAGES) for other in subject.hook_scripts):
            yield Violation(script.span(*found.span(1)), f"Nothing installs {quote(found[1])}.")


def _imports_of_missing_packages(root: Path, script: ScriptCode) -> Iterator[re.Match[str]]:
    if script.language not in _PACKAGE_IMPORTS:
        return
    for found in script.matches(_PACKAGE_IMPORTS[script.language]):
        if not _is_available(root, script, found[1]) and _starts_statement(script, found.start()):
            yield found


def _is_available(root: Path, script: ScriptCode, package: str) -> bool:
    """Whether it is built in, or lies in a folder above the script. For Node, any node_modules or lock file counts."""
    if script.language == "python":
        is_built_in = package in sys.stdlib_module_names
        signs = [package, f"{package}.py"]
    else:
        is_built_in = package in _NODE_BUILTINS
        signs = ["node_modules", "package-lock.json", "bun.lock"]
    if is_built_in:
        return True
    folders = [folder for folder in script.source.path.parents if folder.is_relative_to(root)]
    return any(os.path.exists(folder / sign) for folder in folders for sign in signs)


def _starts_statement(script: ScriptCode, offset: int) -> bool:
    """Whether code begins here, rather than a line of a long string."""
    python = script.python
    if python:
        return any(python.start_of(statement) == offset for statement in python.tree.body)
    return script.javascript is not None and script.javascript.is_code(offset)
