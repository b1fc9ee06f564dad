"""Rules on whether the program or script that a hook or an MCP server names can be started."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.command_line import HOME, PROJECT, ROOT, CommandLine, StartedFile
from plugsmith.check.keys import did_you_mean
from plugsmith.check.languages import language_run_by, shebang
from plugsmith.check.rule import Repair, Violation, error_if, quote, rule
from plugsmith.check.rules.scope import passes_code_to_a_shell
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.source import BOM, Source, Span, list_folder
from plugsmith.host.variables import VARIABLES
from plugsmith.languages import SUFFIXES
from plugsmith.layout import PACKAGE_FOLDERS
from plugsmith.masking_mod import MOD_ENTRY

TOPIC = "Programs that cannot start"

_PROVIDES_FOR_ABSENCE = (
    r"\[ !? ?-[efxrs] |\btest -|Test-Path"  # tests for the file
    r"|\b(?:install|build|make|tsc|npm ci|uv sync)(?:$|[ ;)])"  # or builds it
)
_PERSONAL_SHEBANG = r"#! ?/(?:Users|home|opt/homebrew)/\S*"
# `HOME` stands for whichever home folder the user has, and its name is `⌂`.
_PERSONAL_PATH = rf"/(?:Users|home)/[^/⌂]+/|[A-Z]:[/\\]Users|{HOME}/\.claude/plugins/"
_IS_A_WHOLE_COMMAND = r"""[\w.-]+ |["']"""
_QUOTED_VARIABLE = r"""(["'])\$\{CLAUDE_\S*\1"""


def _started_files(subject: Subject) -> Iterator[tuple[CommandLine, StartedFile]]:
    for command_line in subject.command_lines:
        for file in command_line.started_files:
            yield command_line, file


def _started_sources(subject: Subject) -> Iterator[tuple[CommandLine, StartedFile, Source]]:
    """The started files that the plugin has, with their text. Commands that PowerShell runs are left out."""
    for command_line, file in _started_files(subject):
        source = file.plugin_path and command_line.source(file.plugin_path)
        if source and not source.unreadable and not command_line.powershell:
            yield command_line, file, source


def _span_of_name(command_line: CommandLine, file: StartedFile) -> Span:
    return command_line.find(file.word.rpartition("/")[2])


@rule(
    "script-missing",
    "error",
    title="A hook or an MCP server starts a file that the plugin does not have.",
    effect="It cannot start. A guard then passes every call, or blocks them all if it uses `onFailure` or Python.",
    fix="Correct the path, or add the file.",
)
def script_missing(subject: Subject) -> Iterator[Violation]:
    yield from _missing_mods(subject)
    for command_line, file in _started_files(subject):
        relative = file.plugin_path
        path = relative and subject.plugin.locate(relative)
        if not relative or not path or _may_exist(path, file):
            continue
        may_hold_arguments = command_line.args is not None and " " in relative
        if may_hold_arguments or re.search(_PROVIDES_FOR_ABSENCE, command_line.command):
            continue
        fix = did_you_mean(path.name, [entry.name for entry in list_folder(path.parent)])
        what = f"There is no file {quote(relative)}."
        yield Violation(_span_of_name(command_line, file), what, fix)


def _missing_mods(subject: Subject) -> Iterator[Violation]:
    for file in subject.plugin.hook_files:
        for module in file.top["modules"].items:
            if not os.path.exists(file.source.path.parent / module.text):
                fix = "Run plugin-sync." if module.text == MOD_ENTRY else ""
                yield Violation(module.span, f"There is no file {quote(module.text)}.", fix)


def _may_exist(path: Path, file: StartedFile) -> bool:
    """Node and Windows add an extension, and packages are installed on the user's machine."""
    extensions = ("", ".js") if file.interpreter == "node" else ("", ".exe", ".cmd")
    if any(os.path.exists(f"{path}{extension}") for extension in extensions):
        return True
    return any(folder in path.parts for folder in PACKAGE_FOLDERS)


@rule(
    "script-outside-plugin",
    "warning",
    title="A script's path starts in the project, in a home folder or above the plugin.",
    effect="Hooks run in the user's project and an installed plugin is a copy, so the file is not found.",
    fix='Start the path at the plugin\'s root: `"${CLAUDE_PLUGIN_ROOT}/PATH"`.',
)
def script_outside_plugin(subject: Subject) -> Iterator[Violation]:
    for command_line, file in _started_files(subject):
        if not file.plugin_path:
            yield from _path_from_elsewhere(command_line, file)
        elif file.plugin_path.startswith(".."):
            what = f"{quote(file.plugin_path)} lies outside the plugin."
            yield Violation(_span_of_name(command_line, file), what)
        elif not file.interpreter:
            yield from _personal_shebang(command_line.source(file.plugin_path))


def _personal_shebang(source: Source | None) -> Iterator[Violation]:
    found = source and re.match(_PERSONAL_SHEBANG, source.text)
    if source and found:
        fix = "Write #!/usr/bin/env and the interpreter's name."
        yield Violation(Span(source, *found.span()), "This path exists on some machines only.", fix)


def _path_from_elsewhere(command_line: CommandLine, file: StartedFile) -> Iterator[Violation]:
    span = _span_of_name(command_line, file)
    if file.word.startswith(f"{ROOT}\\") and not command_line.powershell:
        yield Violation(span, "Only Windows takes backslashes in a path.", "Write forward slashes.")
    elif file.word.startswith(f"{HOME}/.claude/plugins/marketplaces/"):
        what = "This path exists only where the marketplace was added from git, under this name."
        yield Violation(span, what, severity="note")
    elif re.match(_PERSONAL_PATH, file.word):
        yield Violation(span, "This path exists on one machine only.")
    else:
        meant = _plugin_file_meant(command_line, file)
        if meant:
            what = f"The path to {quote(meant)} does not begin at the plugin's root."
            yield Violation(span, what, f'Write "${{CLAUDE_PLUGIN_ROOT}}/{meant}".')


def _plugin_file_meant(command_line: CommandLine, file: StartedFile) -> str | None:
    """The plugin's file that a path ends in, if the path starts in the project or with a variable.

    In the word, a variable with no known value is `⟦NAME⟧`, and computed text has `…`.
    """
    word = file.word
    is_a_path = file.interpreter or "/" in word
    if not is_a_path or (file.cwd != PROJECT and not word.startswith("⟦")):
        return None
    parts = word.removeprefix(f"{PROJECT}/").split("/")
    is_absolute = not parts[0]
    if is_absolute or "…" in word or parts[0].strip("⟦⟧") in VARIABLES:
        return None
    candidates = [os.path.normpath("/".join(parts[skip:])) for skip in range(min(len(parts), 8))]
    beside_hooks_file = command_line.entry.source.path.parent / candidates[0]
    candidates.append(os.path.relpath(beside_hooks_file, command_line.plugin.root))
    return next(filter(command_line.source, candidates), None)


@rule(
    "script-not-executable",
    "error",
    title="A script is started directly, but is not executable.",
    effect="It does not start, so a guard without `onFailure` passes every call.",
    fix='Run `chmod +x` on it and commit the mode, or name its interpreter: `sh "PATH"`.',
    repairs=True,
)
def script_not_executable(subject: Subject) -> Iterator[Violation]:
    if os.name != "posix":
        return
    for _, file, source in _started_sources(subject):
        if not file.interpreter and not source.path.stat().st_mode & 0o111:
            repair = Repair(make_executable=True) if shebang(source) else None
            what = "The file is started directly and is not executable."
            yield Violation(Span(source), what, repair=repair)


@rule(
    "script-crlf",
    "error",
    title="A shell script, or a `#!` line, has CRLF line ends.",
    effect="The shell reads the carriage return as part of a word, so the script fails.",
    fix="Save it with LF line ends, and add `* text=auto eol=lf` to .gitattributes.",
    repairs=True,
)
def script_crlf(subject: Subject) -> Iterator[Violation]:
    for _, file, source in _started_sources(subject):
        text = source.text
        is_cr_alone = "\n" not in text
        line_end = "\r" if is_cr_alone else "\r\n"
        if language_run_by(file.interpreter) == "sh" or file.interpreter in ("source", "."):
            found = source.find(line_end)
        elif not file.interpreter and shebang(source):
            first_line = text.partition("\n")[0]  # only the #! line matters
            found = source.find(line_end, 0, len(first_line) + 1)
        else:
            continue
        if found and "\0" not in text:
            span = Span(source, found.start, found.start + 1)
            repair = Repair(0, len(text), re.sub(r"\r+\n", "\n", text.replace(line_end, "\n")))
            what = "The script's lines end in CR alone." if is_cr_alone else "The script has CRLF line ends."
            yield Violation(span, what, repair=repair)


@rule(
    "script-wrong-interpreter",
    "warning",
    title="A script is run by another interpreter than it was written for.",
    effect="It fails wherever the two differ, as sh and bash do on Debian and Ubuntu.",
    fix="Start it with the right interpreter, and make `#!` the file's very first characters.",
)
def script_wrong_interpreter(subject: Subject) -> Iterator[Violation]:
    for command_line, file, source in _started_sources(subject):
        script = next((each for each in command_line.files if each.source is source), None)
        runner = file.interpreter or _interpreter_of(source)
        if not script or not language_run_by(runner):
            continue
        if not file.interpreter and source.text.startswith(f"{BOM}#!"):
            yield Violation(Span(source, 0, 1), "A byte-order mark hides the #! line.")
        else:
            yield from _language_mismatch(script, runner, _span_of_name(command_line, file))


def _interpreter_of(source: Source) -> str:
    """What runs a file that is started directly."""
    return shebang(source) if source.text.startswith("#!") else "sh"


def _language_mismatch(script: ScriptCode, runner: str, span: Span) -> Iterator[Violation]:
    by_extension = SUFFIXES.get(script.source.path.suffix)
    language = language_run_by(shebang(script.source)) or by_extension
    if language and language != language_run_by(runner):
        # A script may start itself again in the right interpreter, with `exec`.
        is_certain = by_extension in (None, language) and not script.has(r"\bexec\b")
        what = f"{quote(script.source.path.name)} is run by {runner}."
        yield Violation(span, what, severity=error_if(is_certain))
    elif runner in ("sh", "dash") and script.shell and not script.has("BASH_VERSION"):
        for bashism in script.shell.bashisms[:1]:
            what = f"{quote(bashism.what)} needs bash, and the script is run by {runner}."
            yield Violation(script.span(bashism.offset, bashism.offset + 1), what)


@rule(
    "program-not-found",
    "error",
    title="A hook's or a server's `command` is not a program that can be found.",
    effect="It never starts.",
    fix="With `args`, `command` is the program alone. For bin/, write `${CLAUDE_PLUGIN_ROOT}/bin/NAME`.",
)
def program_not_found(subject: Subject) -> Iterator[Violation]:
    for command_line in subject.command_lines:
        if not command_line.command.strip():
            yield Violation(command_line.entry["command"].span, "The command is empty.")
        elif command_line.args is not None:
            yield from _shell_syntax_without_shell(command_line, command_line.args)
    for command_line, file in _started_files(subject):
        is_on_path = not file.interpreter and "/" not in file.word
        sets_path = "PATH=" in command_line.command
        if is_on_path and not sets_path and command_line.source(f"bin/{file.word}"):
            what = "The plugin's bin/ is on the PATH of the Bash tool only."
            yield Violation(_span_of_name(command_line, file), what, severity="warning")


def _shell_syntax_without_shell(command_line: CommandLine, args: list[str]) -> Iterator[Violation]:
    quoted = [word for word in args if re.fullmatch(_QUOTED_VARIABLE, word)]
    if re.match(_IS_A_WHOLE_COMMAND, command_line.command):
        what = "No shell reads this command, so all of it is the program's name."
        yield Violation(command_line.entry["command"].span, what)
    elif quoted and not passes_code_to_a_shell(command_line):
        what = "No shell reads this argument, so the quotes are part of the path."
        yield Violation(command_line.find(quoted[0][1:-1]), what, "Remove the inner quotes.")
