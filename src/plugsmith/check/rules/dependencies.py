"""The rules of plugin-check on scripts that break once they run."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plugsmith.check.command_line import FOLDERS, CommandLine, StartedFile
from plugsmith.check.flow import always_runs, is_unconditional
from plugsmith.check.handler import Handler
from plugsmith.check.outline import COMPUTED
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.script import ScriptCode, language_run_by
from plugsmith.check.subject import Subject
from plugsmith.host.source import Span

TOPIC = "Scripts that break once they run"

_MAX_FILE_USES = 200  # in one script
_IMPORT = r"""(?:^[ \t]{0,40}(?:from|import) |(?:import_module|__import__)\(["'])([\w-]+)(?:\.| import )(\w+)"""
_ABOVE_THE_ROOT = r"sys\.path.{0,80}(?:parents\[[2-9]|(?:\.parent){3}|dirname\(.{0,20}(?i:plugin_root))"
_OWN_FOLDER = r"""(?:\$\((?:cd "?\$\()?dirname [^()]{1,40}\)(?:"? && pwd(?: -P)?\))?|\$\{0%/\*\})"""
_REQUIRED = r"""^(?:(?:const|let|var) [^=\n]{1,200}= )?(?:require\(|import [^"'\n]{0,200})["'](\.[\w./-]{1,200})["']"""
_BUILDS = r"\b(?:install|build|make|tsc|esbuild|npm ci|uv sync|curl)\b"
_JS_ENDINGS = ("", ".js", ".cjs", ".mjs", ".json", ".ts", ".node")
_RUN_BY_SKILL = r"!`(?:(?:ba)?sh |python3? |node )?((?:\./)?\w[\w.-]{0,80}/[\w./-]{1,200})"


@rule(
    "dependency-missing",
    "warning",
    title="A script or a skill needs a file that is not where it looks.",
    effect="The script or the skill fails when it gets there.",
    fix="Correct the path, or add the file. Name it from the script's own folder or from the plugin's root.",
)
def dependency_missing(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    for script in dict.fromkeys(
        script for launch in subject.command_lines for script in launch.scripts if not script.inline
    ):
        folder = script.source.path.parent
        yield from _started(subject, script) if script.language == "sh" else ()
        for found in script.matches(_REQUIRED) if script.source.path.suffix.endswith("js") else ():
            exists = any(os.path.exists(f"{folder}/{found[1]}{ending}") for ending in _JS_ENDINGS)
            if not exists and script.javascript and script.javascript.is_code(found.start()):
                is_started = any(script in launch.files[:1] for launch in subject.command_lines)
                level: Severity = "error" if is_started and always_runs(script, found.start()) else "warning"
                what = f"There is no {quote(found[1])} beside the script."
                yield Violation(script.span(*found.span(1)), what, severity=level)
    for launch in subject.command_lines:
        yield from _shown(launch)
    for _, body in subject.prompts:
        for found in body.matches(_RUN_BY_SKILL):
            if any(os.path.isfile(folder / found[1]) for folder in (body.source.path.parent, root)):
                fix = "Begin the path with ${CLAUDE_SKILL_DIR} or ${CLAUDE_PLUGIN_ROOT}."
                yield Violation(
                    body.span(*found.span(1)), f"{quote(found[1])} is looked for in the user's project.", fix
                )


def _started(subject: Subject, script: ScriptCode) -> Iterator[Violation]:
    """The files that a shell script sources or starts outside every branch, with nothing to fall back on."""
    plugin, shell = subject.plugin, script.shell
    for command in shell.commands if shell else ():
        by = command.name if language_run_by(command.name) or command.name in (".", "source") else ""
        word = "".join(command.words[1:2] if by else command.words[:1])
        base, _, relative = word.partition("/")
        if not relative or "${" in relative or command.context.is_tested or not is_unconditional(script, command.start):
            continue
        folder = _folder(subject, script, base, script.code[command.start : command.end])
        if not folder or script.outline.function_at(command.start).kind != "script":
            continue
        span, name, path = (
            script.span(command.start, command.end),
            quote(relative),
            plugin.locate(f"{folder}/{relative}"),
        )
        exists = path is not None and os.path.exists(path)
        if base == ".":
            if exists and not script.has(r"\bcd "):
                yield Violation(span, f"{name} is looked for in the user's project.")
        elif not path or not exists:
            if not script.has(rf"-[efx] .{{0,80}}{re.escape(relative)}|{_BUILDS}"):
                level: Severity = "error" if path and always_runs(script, command.start) else "warning"
                yield Violation(span, f"The plugin has no {name} there.", severity=level)
        elif by in (".", "source", "sh", "bash", "") and "\r\n" in plugin.read(path).text[: None if by else 100]:
            yield Violation(span, f"{name} has CRLF line ends.", "Save it with LF line ends.")
        elif not by and not path.stat().st_mode & 0o111 and os.name == "posix":
            yield Violation(span, f"{name} is not executable.", "Run chmod +x on it, and commit the mode.")


def _folder(subject: Subject, script: ScriptCode, base: str, written: str) -> Path | None:
    """The folder of the plugin that the first part of a path stands for."""
    if base == "${CLAUDE_PLUGIN_ROOT}":
        return subject.plugin.root
    if base == COMPUTED:
        is_own = re.search(rf'{_OWN_FOLDER}"?/', written) is not None
    else:
        is_own = base == "." or script.has(rf'^{re.escape(base.strip("${}"))}="?{_OWN_FOLDER}"?[ \t\r]*$')
    return script.source.path.parent if is_own else None


def _shown(launch: CommandLine) -> Iterator[Violation]:
    for call in (each for each in launch.calls if each.words[:1] == ("cat",) and "||" not in launch.command):
        for inside in filter(None, (StartedFile(word, call.cwd, "").plugin_path for word in call.words[1:])):
            if not os.path.exists(launch.plugin.root / inside) and not re.search(r"\[ |\btest ", launch.command):
                yield Violation(launch.find(os.path.basename(inside)), f"The plugin has no {quote(inside)}.")


@rule(
    "state-in-plugin-root",
    "warning",
    title="A hook writes into the plugin's own folder.",
    effect="That folder may be read-only, and the next version of the plugin gets another.",
    fix="Write to ${CLAUDE_PLUGIN_DATA}.",
)
def state_in_plugin_root(subject: Subject) -> Iterator[Violation]:
    for script in subject.hook_scripts:
        for command in script.shell.commands if script.shell else ():
            if any(path.startswith("${CLAUDE_PLUGIN_ROOT}") for path in command.context.writes):
                yield Violation(script.span(command.start, command.end), "The hook writes below the plugin's root.")


@rule(
    "hooks-assumed-in-order",
    "warning",
    title="A hook reads a file that another hook of the same event writes.",
    effect="The hooks of one event run at the same time, so the file is missing, half written or from the last time.",
    fix="Start both from one command, joined with &&.",
)
def hooks_assumed_in_order(subject: Subject) -> Iterator[Violation]:
    for reader in subject.handlers:
        earlier = subject.handlers[: subject.handlers.index(reader)]
        together = [each for each in earlier if (each.event, each.matcher) == (reader.event, reader.matcher)]
        written = [use for each in together for use in _file_uses(each) if use.writes]
        uses = _file_uses(reader) if written else []
        for use in uses:
            keeps_it_too = any(each.writes and each.is_of(use) for each in uses)
            if not keeps_it_too and any(each.is_of(use) for each in written):
                what = f"An earlier entry under {reader.event} writes {quote(use.tail.rpartition('/')[2])}."
                yield Violation(use.span, what)
                break


@dataclass(frozen=True)
class _FileUse:
    folder: str  # the host's variable with which the path begins, where that is known
    tail: str  # the part of the path that is written out
    writes: bool
    span: Span

    def is_of(self, other: "_FileUse") -> bool:
        """Whether both seem to be uses of one file."""
        return self.tail == other.tail and (self.folder == other.folder or not self.folder or not other.folder)


def _file_uses(handler: Handler) -> list[_FileUse]:
    uses = []
    for script in handler.programs:
        reading = script.shell or script.python or script.javascript
        for path, writes, place in reading.file_uses[:_MAX_FILE_USES] if reading else ():
            folder = next((name for name in FOLDERS if path.startswith(f"${{{name}}}")), "")
            tail = path.rpartition("}")[2].lstrip("/")
            is_named = any(map(str.isalpha, tail)) and COMPUTED not in path.rpartition("/")[2]
            if is_named and not path.startswith("/dev/"):
                uses.append(_FileUse(folder, tail, writes, script.span(*place)))
    return uses


@rule(
    "import-by-folder-name",
    "warning",
    title="A script reaches its own files through the name of the plugin's folder.",
    effect="An installed plugin's folder is named after its version, so the import fails there.",
    fix="Import from beside the script, or put the plugin's root itself on the path.",
)
def import_by_folder_name(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    names = {each for name in (plugin.name, plugin.root.name) for each in (name, name.replace("-", "_"))}
    for launch in subject.command_lines:
        for script in launch.files:
            folders = (script.source.path.parent, plugin.root, plugin.root / "src", plugin.root / "lib")
            for found in script.matches(_IMPORT) if script.language == "python" else ():
                in_root = any(os.path.exists(plugin.root / f"{found[2]}{end}") for end in ("", ".py"))
                exists = any(os.path.exists(Path(folder, found[1] + end)) for folder in folders for end in ("", ".py"))
                if in_root and not exists and (found[1] in names or script.has(_ABOVE_THE_ROOT)):
                    yield Violation(
                        script.span(*found.span()), f"The import takes the plugin's folder for {quote(found[1])}."
                    )
            for found in script.matches(rf"\.\./(?:{'|'.join(map(re.escape, names))})/"):
                yield Violation(script.span(*found.span()), "The path leads through the name of the plugin's folder.")
