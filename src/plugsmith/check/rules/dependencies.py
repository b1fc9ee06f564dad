"""Rules on the other files that a script loads, reads or writes while it runs."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from plugsmith.check.command_line import FOLDERS, CommandLine, StartedFile
from plugsmith.check.flow import always_runs, is_unconditional
from plugsmith.check.handler import Handler
from plugsmith.check.languages import language_run_by
from plugsmith.check.outline import COMPUTED
from plugsmith.check.rule import Violation, error_if, quote, rule
from plugsmith.check.rules.scope import hook_and_server_scripts, shell_commands
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Span

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import SimpleCommand

TOPIC = "Files that a script needs"

_MAX_FILE_USES = 200  # in one script
_JS_EXTENSIONS = ("", ".js", ".cjs", ".mjs", ".json", ".ts", ".node")
_JS_RELATIVE_IMPORT = (
    r"^(?:(?:const|let|var) [^=\n]{1,200}= )?"  # const x =
    r"""(?:require\(|import [^"'\n]{0,200})"""
    r"""["'](\.[\w./-]{1,200})["']"""  # "./path"
)
_PYTHON_IMPORT = (
    r"""(?:^[ \t]{0,40}(?:from|import) |(?:import_module|__import__)\(["'])"""
    r"(?P<package>[\w-]+)(?:\.| import )(?P<module>\w+)"  # package.module, or package import module
)
_ADDS_FOLDER_ABOVE_ROOT = (
    r"sys\.path.{0,80}"  # and then one of three ways to go up
    r"(?:parents\[[2-9]|(?:\.parent){3}|dirname\(.{0,20}(?i:plugin_root))"
)
_SCRIPT_PATH = r'"?\$\{?(?:0|BASH_SOURCE)\b[^()\s]{0,20}'  # "$0", or "${BASH_SOURCE[0]}"
_DIRNAME = rf"\$\( ?dirname (?:-- )?{_SCRIPT_PATH} ?\)"
_SCRIPT_FOLDER = (
    rf"(?:{_DIRNAME}"
    rf'|\$\( ?cd (?:-- )?"?{_DIRNAME}"?(?: &?> ?/dev/null(?: 2>&1)?)? && pwd(?: -P)? ?\)'
    r"|\$\{0%/\*\})"  # ${0%/*}
)
_BUILDS_FILES = r"\b(?:install|build|make|tsc|esbuild|npm ci|uv sync|curl)\b"
_RELATIVE_PATH_IN_SKILL_COMMAND = (
    r"!`(?:(?:ba)?sh |python3? |node )?"  # the start of a `!` command
    r"((?:\./)?\w[\w.-]{0,80}/[\w./-]{1,200})"
)


@rule(
    "dependency-missing",
    "warning",
    title="A script or a skill needs a file that is not where it looks.",
    effect="It fails when it gets to that line.",
    fix="Add the file, or build its path from the script's folder or the plugin's root.",
)
def dependency_missing(subject: Subject) -> Iterator[Violation]:
    for script in hook_and_server_scripts(subject):
        if script.inline:
            continue
        if script.language == "sh":
            for command in shell_commands(script):
                yield from _unusable_shell_dependency(subject.plugin, script, command)
        if script.source.path.suffix in (".js", ".mjs", ".cjs"):
            yield from _missing_js_imports(subject, script)
    for command_line in subject.command_lines:
        yield from _missing_cat_files(command_line)
    for _, body in subject.prompts:
        yield from _relative_paths_in_skill(subject.plugin, body)


def _unusable_shell_dependency(
    plugin: Plugin,
    script: ScriptCode,
    command: "SimpleCommand",
) -> Iterator[Violation]:
    """Checks the file that a command such as `source "$DIR/lib.sh"` runs."""
    runner, word = _runner_and_file(command)
    base, _, relative = word.partition("/")
    if not relative or "${" in relative or not _must_succeed(script, command):
        return
    folder = _folder_meant_by(plugin, script, command, base)
    if not folder:
        return
    span = script.span(command.start, command.end)
    path = plugin.locate(f"{folder}/{relative}")
    exists = path is not None and os.path.exists(path)
    if base == ".":
        if exists and not script.has(r"\bcd "):
            yield Violation(span, f"{quote(relative)} is looked for in the user's project.")
    elif path and exists:
        yield from _cannot_be_run(plugin, path, runner, span, quote(relative))
    elif not _provides_for_absence(script, relative):
        severity = error_if(path is not None and always_runs(script, command.start))
        yield Violation(span, f"The plugin has no {quote(relative)} there.", severity=severity)


def _runner_and_file(command: "SimpleCommand") -> tuple[str, str]:
    """`bash x.sh` gives `bash` and `x.sh`. The runner is empty for a file that is run directly."""
    if language_run_by(command.name) or command.name in (".", "source"):
        return command.name, "".join(command.words[1:2])
    return "", "".join(command.words[:1])


def _must_succeed(script: ScriptCode, command: "SimpleCommand") -> bool:
    """Whether the command is outside every branch and function, and nothing tests its status."""
    if command.context.is_tested or not is_unconditional(script, command.start):
        return False
    return script.outline.function_at(command.start).kind == "script"


def _folder_meant_by(plugin: Plugin, script: ScriptCode, command: "SimpleCommand", base: str) -> Path | None:
    """The plugin's folder that `base`, the first part of a path, stands for. None if unknown."""
    if base == "${CLAUDE_PLUGIN_ROOT}":
        return plugin.root
    if base == ".":
        is_script_folder = True
    elif base == COMPUTED:
        code = script.code[command.start : command.end]
        is_script_folder = re.search(rf'{_SCRIPT_FOLDER}"?/', code) is not None
    else:
        variable = re.escape(base.strip("${}"))
        is_script_folder = script.has(rf'^(?:readonly |export )?{variable}="?{_SCRIPT_FOLDER}"?[ \t\r]*$')
    return script.source.path.parent if is_script_folder else None


def _provides_for_absence(script: ScriptCode, relative: str) -> bool:
    """Whether the script tests that the file exists, or may build it."""
    return script.has(rf"-[efx] .{{0,80}}{re.escape(relative)}") or script.has(_BUILDS_FILES)


def _cannot_be_run(plugin: Plugin, path: Path, runner: str, span: Span, name: str) -> Iterator[Violation]:
    text = plugin.read(path).text
    crlf_in_shebang = not runner and "\r\n" in text[:100]
    crlf_in_shell_code = runner in (".", "source", "sh", "bash") and "\r\n" in text
    if crlf_in_shebang or crlf_in_shell_code:
        yield Violation(span, f"{name} has CRLF line ends.", "Save it with LF line ends.")
    elif not runner and os.name == "posix" and not path.stat().st_mode & 0o111:
        fix = "Run chmod +x on it, and commit the mode."
        yield Violation(span, f"{name} is not executable.", fix)


def _missing_js_imports(subject: Subject, script: ScriptCode) -> Iterator[Violation]:
    for found in script.matches(_JS_RELATIVE_IMPORT):
        path = f"{script.source.path.parent}/{found[1]}"
        if any(os.path.exists(path + extension) for extension in _JS_EXTENSIONS):
            continue
        if script.javascript and script.javascript.is_code(found.start()):
            is_entry_point = any(script in command_line.files[:1] for command_line in subject.command_lines)
            severity = error_if(is_entry_point and always_runs(script, found.start()))
            what = f"There is no {quote(found[1])} beside the script."
            yield Violation(script.span(*found.span(1)), what, severity=severity)


def _missing_cat_files(command_line: CommandLine) -> Iterator[Violation]:
    if re.search(r"\|\||\[ |\btest ", command_line.command):
        return  # it has a fallback, or tests for the file
    for call in command_line.calls:
        if call.words[:1] != ("cat",):
            continue
        for word in call.words[1:]:
            relative = StartedFile(word, call.cwd, "").plugin_path
            if relative and not os.path.exists(command_line.plugin.root / relative):
                span = command_line.find(os.path.basename(relative))
                yield Violation(span, f"The plugin has no {quote(relative)}.")


def _relative_paths_in_skill(plugin: Plugin, body: ScriptCode) -> Iterator[Violation]:
    folders = (body.source.path.parent, plugin.root)
    for found in body.matches(_RELATIVE_PATH_IN_SKILL_COMMAND):
        if any(os.path.isfile(folder / found[1]) for folder in folders):
            what = f"{quote(found[1])} is looked for in the user's project."
            fix = "Begin the path with ${CLAUDE_SKILL_DIR} or ${CLAUDE_PLUGIN_ROOT}."
            yield Violation(body.span(*found.span(1)), what, fix)


@rule(
    "state-in-plugin-root",
    "warning",
    title="A hook writes into the plugin's own folder.",
    effect="That folder may be read-only, and each new version of the plugin gets a new one.",
    fix="Write to `${CLAUDE_PLUGIN_DATA}`.",
)
def state_in_plugin_root(subject: Subject) -> Iterator[Violation]:
    for script in subject.hook_scripts:
        if not script.shell:
            continue
        for use in script.shell.file_uses:
            if use.is_write and use.path.startswith("${CLAUDE_PLUGIN_ROOT}"):
                yield Violation(script.span(*use.range), "The hook writes below the plugin's root.")


@rule(
    "hooks-assumed-in-order",
    "warning",
    title="A hook reads a file that another hook of the same event writes.",
    effect="An event's hooks run in parallel, so the file may be missing, half written or stale.",
    fix="Run both from one command, joined with `&&`.",
)
def hooks_assumed_in_order(subject: Subject) -> Iterator[Violation]:
    parallel: dict[tuple[str, str], list[Handler]] = defaultdict(list)
    for handler in subject.handlers:
        parallel[handler.event, handler.matcher].append(handler)
    for handlers in parallel.values():
        if len(handlers) > 1:
            yield from _reads_of_earlier_writes(handlers)


@dataclass(frozen=True)
class _NamedFile:
    """A read or a write of a file whose name is written out in the script."""

    folder: str  # the variable that starts the path, such as CLAUDE_PLUGIN_DATA; empty if unknown
    tail: str  # the literal end of the path
    writes: bool
    span: Span

    def is_same_file(self, other: "_NamedFile") -> bool:
        may_be_same_folder = self.folder == other.folder or "" in (self.folder, other.folder)
        return self.tail == other.tail and may_be_same_folder


def _reads_of_earlier_writes(handlers: list[Handler]) -> Iterator[Violation]:
    earlier_writes: list[_NamedFile] = []
    for handler in handlers:
        uses = [use for script in handler.programs for use in _named_files(script)]
        own_writes = [use for use in uses if use.writes]
        for use in uses:
            if any(map(use.is_same_file, earlier_writes)) and not any(map(use.is_same_file, own_writes)):
                name = quote(use.tail.rpartition("/")[2])
                yield Violation(use.span, f"An earlier entry under {handler.event} writes {name}.")
                break
        earlier_writes += own_writes


def _named_files(script: ScriptCode) -> Iterator[_NamedFile]:
    """The files with a literal name that the script reads or writes."""
    outline = script.shell or script.python or script.javascript
    if not outline:
        return
    for path, writes, place in outline.file_uses[:_MAX_FILE_USES]:
        folder = next((name for name in FOLDERS if path.startswith(f"${{{name}}}")), "")
        tail = path.rpartition("}")[2].lstrip("/")
        has_literal_name = any(map(str.isalpha, tail)) and COMPUTED not in path.rpartition("/")[2]
        if has_literal_name and not path.startswith("/dev/"):
            yield _NamedFile(folder, tail, writes, script.span(*place))


@rule(
    "import-by-folder-name",
    "warning",
    title="A script finds its own files by the name of the plugin's folder.",
    effect="An installed plugin's folder is named after its version, so the import fails there.",
    fix="Import from beside the script, or add the plugin's root itself to the import path.",
)
def import_by_folder_name(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    names = {plugin.name, plugin.root.name}
    names |= {name.replace("-", "_") for name in names}
    through_folder = rf"\.\./(?:{'|'.join(map(re.escape, names))})/"  # ../my-plugin/
    for command_line in subject.command_lines:
        for script in command_line.files:
            if script.language == "python":
                yield from _imports_of_plugin_folder(plugin, script, names)
            for found in script.matches(through_folder):
                what = "The path leads through the name of the plugin's folder."
                yield Violation(script.span(*found.span()), what)


def _imports_of_plugin_folder(plugin: Plugin, script: ScriptCode, names: set[str]) -> Iterator[Violation]:
    """Finds `from my_plugin.core import x`, where `core` is at the plugin's root."""
    root = plugin.root
    import_path = (script.source.path.parent, root, root / "src", root / "lib")
    for found in script.matches(_PYTHON_IMPORT):
        package = found["package"]
        if not _has_module(root, found["module"]):
            continue
        if any(_has_module(folder, package) for folder in import_path):
            continue
        if package in names or script.has(_ADDS_FOLDER_ABOVE_ROOT):
            what = f"The import takes the plugin's folder for {quote(package)}."
            yield Violation(script.span(*found.span()), what)


def _has_module(folder: Path, name: str) -> bool:
    return os.path.exists(folder / name) or os.path.exists(folder / f"{name}.py")
