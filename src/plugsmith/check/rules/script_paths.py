"""The rules of plugin-check on programs that cannot start."""

import os
import re
from collections.abc import Iterator

from plugsmith.check.command_line import HOME, PROJECT, ROOT, CommandLine, StartedFile
from plugsmith.check.keys import did_you_mean
from plugsmith.check.rule import Repair, Violation, quote, rule
from plugsmith.check.script import SUFFIXES, language_run_by, shebang
from plugsmith.check.subject import Subject
from plugsmith.host.discover import PACKAGE_FOLDERS
from plugsmith.host.source import BOM, Source, Span, list_folder
from plugsmith.host.variables import VARIABLES

TOPIC = "Programs that cannot start"

_FROM_ROOT = 'Name it from the plugin\'s root: "${CLAUDE_PLUGIN_ROOT}/PATH".'
_PROVIDES_FOR_ABSENCE = r"\[ !? ?-[efxrs] |\btest -|Test-Path|\b(?:install|build|make|tsc|npm ci|uv sync)(?:$|[ ;)])"


def _own_starts(subject: Subject) -> Iterator[tuple[CommandLine, StartedFile, str]]:
    for launch in subject.command_lines:
        yield from ((launch, start, start.plugin_path) for start in launch.started_files if start.plugin_path)


def _started_sources(subject: Subject) -> Iterator[tuple[CommandLine, StartedFile, Source]]:
    for launch, start, inside in _own_starts(subject):
        if (source := launch.source(inside)) and not source.unreadable and not launch.powershell:
            yield launch, start, source


def _spot(launch: CommandLine, start: StartedFile) -> Span:
    return launch.find(start.word.rpartition("/")[2])


@rule(
    "script-missing",
    "error",
    title="A hook or an MCP server starts a file that the plugin does not have.",
    effect="It cannot start. A guard then passes every call, or with `onFailure` or Python's exit 2 blocks all.",
    fix="Correct the path, or add the file.",
)
def script_missing(subject: Subject) -> Iterator[Violation]:
    for launch, start, inside in _own_starts(subject):
        path = subject.plugin.locate(inside)
        spellings = [
            f"{path}{suffix}" for suffix in (("", ".js") if start.interpreter == "node" else ("", ".exe", ".cmd"))
        ]
        if not path or any(map(os.path.exists, spellings)) or set(path.parts) & set(PACKAGE_FOLDERS):
            continue
        if not re.search(_PROVIDES_FOR_ABSENCE, launch.command) and (launch.args is None or " " not in inside):
            near = did_you_mean(path.name, [entry.name for entry in list_folder(path.parent)])
            yield Violation(_spot(launch, start), f"There is no file {quote(inside)}.", near)


@rule(
    "script-outside-plugin",
    "warning",
    title="A script is named from the project, from a home folder or from above the plugin.",
    effect="Hooks start in the user's project and an installed plugin is a copy elsewhere, so the file is not found.",
    fix=_FROM_ROOT,
)
def script_outside_plugin(subject: Subject) -> Iterator[Violation]:
    for launch in subject.command_lines:
        for start in launch.started_files:
            word, path = start.word, start.interpreter or "/" in start.word
            if start.plugin_path:
                source = None if start.interpreter else launch.source(start.plugin_path)
                if start.plugin_path.startswith(".."):
                    yield Violation(_spot(launch, start), f"{quote(start.plugin_path)} lies outside the plugin.")
                elif source and (found := re.match(r"#! ?/(?:Users|home|opt/homebrew)/\S*", source.text)):
                    fix = "Write #!/usr/bin/env and the interpreter's name."
                    yield Violation(Span(source, *found.span()), "This path exists on some machines only.", fix)
            elif word.startswith(f"{ROOT}\\") and not launch.powershell:
                yield Violation(
                    _spot(launch, start), "Only Windows takes backslashes in a path.", "Write forward slashes."
                )
            elif word.startswith(f"{HOME}/.claude/plugins/marketplaces/"):
                what = "This path exists only where the marketplace was added from git, under this name."
                yield Violation(_spot(launch, start), what, severity="note")
            elif re.match(rf"/(?:Users|home)/[^/⌂]+/|[A-Z]:[/\\]Users|{HOME}/\.claude/plugins/", word):
                yield Violation(_spot(launch, start), "This path exists on one machine only.")
            elif path and (start.cwd == PROJECT or word.startswith("⟦")) and (own := _meant(launch, word)):
                fix = f'Write "${{CLAUDE_PLUGIN_ROOT}}/{own}".'
                yield Violation(
                    _spot(launch, start), f"The path to {quote(own)} does not begin at the plugin's root.", fix
                )


def _meant(launch: CommandLine, word: str) -> str | None:
    """The file of the plugin that the end of the path names."""
    parts = word.removeprefix(f"{PROJECT}/").split("/")
    absolute, computed = not parts[0], "…" in word
    if absolute or computed or parts[0].strip("⟦⟧") in VARIABLES:
        return None
    tails = [os.path.normpath("/".join(parts[at:])) for at in range(min(len(parts), 8))]
    beside = os.path.relpath(launch.entry.source.path.parent / tails[0], launch.plugin.root)
    return next((tail for tail in (*tails, beside) if launch.source(tail)), None)


@rule(
    "script-not-executable",
    "error",
    title="A script is started directly and lacks the executable bit.",
    effect="The system refuses to start it, and a guard without `onFailure` then passes every call.",
    fix='Run chmod +x on it and commit the mode, or start it through its interpreter: sh "PATH".',
    repairs=True,
)
def script_not_executable(subject: Subject) -> Iterator[Violation]:
    for _, start, source in _started_sources(subject) if os.name == "posix" else ():
        if not start.interpreter and not source.path.stat().st_mode & 0o111:
            repair = Repair(make_executable=True) if shebang(source) else None
            yield Violation(Span(source), "The file is started directly and is not executable.", repair=repair)


@rule(
    "script-crlf",
    "error",
    title="A shell script, or a #! line, ends its lines with CRLF.",
    effect="The shell takes the carriage return for part of a word, so the script fails or does not start.",
    fix="Save it with LF line ends, and pin them in .gitattributes: * text=auto eol=lf",
    repairs=True,
)
def script_crlf(subject: Subject) -> Iterator[Violation]:
    for _, start, source in _started_sources(subject):
        text = source.text
        by_shell = language_run_by(start.interpreter) == "sh" or start.interpreter in ("source", ".")
        at = text.find("\r\n", 0, None if by_shell else text.find("\n") + 1)
        if at >= 0 and (by_shell or (not start.interpreter and shebang(source))) and "\0" not in text:
            repair = Repair(0, len(text), re.sub(r"\r+\n", "\n", text))
            yield Violation(Span(source, at, at + 1), "The script has CRLF line ends.", repair=repair)


@rule(
    "script-wrong-interpreter",
    "warning",
    title="A script is run by another interpreter than it was written for.",
    effect="It fails with a syntax error wherever the two differ, as sh and bash do on Debian and Ubuntu.",
    fix="Start it with the interpreter that it is written for, and make #! the file's very first characters.",
)
def script_wrong_interpreter(subject: Subject) -> Iterator[Violation]:
    for launch, start, source in _started_sources(subject):
        script = next((each for each in launch.files if each.source is source), None)
        runner = start.interpreter or (shebang(source) if source.text.startswith("#!") else "sh")
        written_in = language_run_by(shebang(source)) or SUFFIXES.get(source.path.suffix)
        if not script or not language_run_by(runner):
            continue
        if not start.interpreter and source.text.startswith(f"{BOM}#!"):
            yield Violation(Span(source, 0, 1), "A byte-order mark hides the #! line.")
        elif written_in and written_in != language_run_by(runner):
            is_certain = SUFFIXES.get(source.path.suffix, written_in) == written_in and not script.has(r"\bexec\b")
            what = f"{quote(source.path.name)} is run by {runner}."
            yield Violation(_spot(launch, start), what, severity="error" if is_certain else "warning")
        elif runner in ("sh", "dash") and script.shell and not script.has("BASH_VERSION"):
            for each in script.shell.bashisms[:1]:
                what = f"{quote(each.what)} needs bash, and the script is run by {runner}."
                yield Violation(script.span(each.offset, each.offset + 1), what)


@rule(
    "program-not-found",
    "error",
    title="A command names no program that the host can find.",
    effect="The host finds no such program, so it never starts.",
    fix='With "args", "command" is the program alone. Name a program in bin/ by "${CLAUDE_PLUGIN_ROOT}/bin/NAME".',
)
def program_not_found(subject: Subject) -> Iterator[Violation]:
    for launch in subject.command_lines:
        if launch.args is not None and re.match(r"""[\w.-]+ |["']""", launch.command):
            yield Violation(
                launch.entry["command"].span, "No shell reads this command, so all of it is the program's name."
            )
        elif quoted := [word for word in launch.args or () if re.fullmatch(r"""(["'])\$\{CLAUDE_\S*\1""", word)]:
            if not any(re.fullmatch(r"-\w*c|-Command", word) for word in launch.args or ()):
                what = "No shell reads this argument, so the quotes are part of the path."
                yield Violation(launch.find(quoted[0][1:-1]), what, "Remove the inner quotes.")
        elif not launch.command.strip():
            yield Violation(launch.entry["command"].span, "The command is empty.")
        for start in launch.started_files if "PATH=" not in launch.command else ():
            if not start.interpreter and "/" not in start.word and launch.source(f"bin/{start.word}"):
                yield Violation(
                    _spot(launch, start), "The plugin's bin/ is on the PATH of the Bash tool only.", severity="warning"
                )
