"""Works out which programs and files the command of a hook or an MCP server starts.

The host's variables for folders are replaced by made-up folders (`ROOT`, `PROJECT`), so a word shows where it points.
The shell parser writes any other variable as `⟦NAME⟧`.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from plugsmith.check.languages import language_run_by
from plugsmith.check.linked_scripts import module_paths, read_file, with_linked_scripts
from plugsmith.check.script import ScriptCode, file_script, inline_script
from plugsmith.host.plugin import Plugin
from plugsmith.host.project import is_home
from plugsmith.host.source import Source, Span, Value
from plugsmith.languages import SUFFIXES
from plugsmith.layout import PS_LAUNCH, RUNTIME, SH_LAUNCH
from plugsmith.runtime.disk.places import Places
from plugsmith.runtime.shell import walk
from plugsmith.runtime.shell.command import program_name

# Each made-up folder holds a space, so that a missing quote shows as a word that is cut in two.
_BEFORE_THE_SPACE = "/⌂"
ROOT = "/⌂ root"
PROJECT = "/⌂ project"
HOME = "/home/⌂"
FOLDERS = {"CLAUDE_PLUGIN_ROOT": ROOT, "CLAUDE_PLUGIN_DATA": "/⌂ data", "CLAUDE_PROJECT_DIR": PROJECT}

MAX_COMMAND = 20_000

_NO_BREAK_SPACE = "\xa0"
_SCRIPT_SUFFIXES = tuple(SUFFIXES)
_TASK_RUNNERS = ("uv", "deno", "bun")  # their argument may be a task's name
_OTHER_INTERPRETERS = ("source", ".", "ruby", "perl")
_OPTION_WITH_VALUE = r"-X|-W|-[a-z]*o|-r|--require|--import|--loader|--env-file|-ExecutionPolicy"
_SHELL_OPTION_WITH_CODE = r"-[a-z]*c"
_OTHER_OPTION_WITH_CODE = r"(?i)-[cepm]|--eval|-command"


@dataclass(frozen=True)
class StartedFile:
    """A script or a program that a command starts."""

    word: str
    cwd: str
    interpreter: str  # empty if the file is started directly; "a launcher" if it is only an argument of one

    @property
    def plugin_path(self) -> str | None:
        """The file's path from the plugin's root, if it is certain to begin there."""
        path = self.word
        is_found_on_path = not self.interpreter and "/" not in path
        if not is_found_on_path and not path.startswith(("/", "⟦")):
            path = f"{self.cwd}/{path}"
        is_literal = path.isprintable() and not re.search(r"[⟦*?$\\]", path)
        if not is_literal or not path.startswith(f"{ROOT}/"):
            return None
        return os.path.normpath("." + path.removeprefix(ROOT))


@dataclass(frozen=True)
class ShellCall:
    words: tuple[str, ...]
    cwd: str = PROJECT


@dataclass(frozen=True, eq=False)
class CommandLine:
    """A hook's or an MCP server's `command`. If `args` is a list, even an empty one, no shell reads the command."""

    plugin: Plugin
    entry: Value
    args: list[str] | None

    @property
    def command(self) -> str:
        return self.entry["command"].text

    @property
    def texts(self) -> list[Value]:
        return [self.entry["command"], *self.entry["args"].items]

    @property
    def powershell(self) -> bool:
        return self.entry["shell"].text == "powershell"

    def find(self, word: str) -> Span:
        """Return where the word stands in the command or its arguments, or else the whole command."""
        for part in self.texts:
            if word in part.text:
                return part.find(word)
        return self.entry["command"].find(word)

    def source(self, relative: str) -> Source | None:
        return read_file(self.plugin, relative)

    @cached_property
    def calls(self) -> list[ShellCall]:
        if self.args is None:
            calls = _shell_calls(self._shell_text, self.powershell, _NO_BREAK_SPACE)
        else:
            calls = [ShellCall(tuple(_fill_in_folders(word) for word in [self.command, *self.args]))]
        if not self.plugin.is_project:
            return calls
        return [ShellCall(tuple(map(self._in_project, call.words)), self._in_project(call.cwd)) for call in calls]

    @cached_property
    def splits_a_folder(self) -> bool:
        """Whether a folder's variable lacks quotes, so that a space in the folder's path would cut the word."""
        if self.args is not None:
            return False
        for call in _shell_calls(self._shell_text, self.powershell, " "):
            is_cut = any(word.endswith(_BEFORE_THE_SPACE) for word in call.words)
            if is_cut and call.words[0] != "echo":
                return True
        return False

    @cached_property
    def started_files(self) -> list[StartedFile]:
        files: list[StartedFile] = []
        for call in self.calls:
            files += _files_started_by(call)
        # For `bash a.sh`, the shell parser also lists a call of a.sh itself.
        interpreted = {each.word for each in files if each.interpreter}
        return [each for each in dict.fromkeys(files) if each.interpreter or each.word not in interpreted]

    @cached_property
    def inline(self) -> list[ScriptCode]:
        """The command and its arguments, each read as a script."""
        return [inline_script(part, "powershell" if self.powershell else "sh") for part in self.texts]

    @cached_property
    def files(self) -> list[ScriptCode]:
        """The plugin's scripts that are started, and then those that they source, call or import."""
        scripts = [self._script_of(each) for each in self.started_files]
        arguments: list[str] = []
        for call in self.calls:
            arguments += call.words[1:4]
            scripts += self._modules_run_by(call)
        return with_linked_scripts(self.plugin, filter(None, scripts), arguments)

    @property
    def scripts(self) -> list[ScriptCode]:
        """The scripts whose text the rules read. Our own runtime is verified by its hashes instead."""
        runtime = self.plugin.root / RUNTIME
        return self.inline + [each for each in self.files if each.source.path.parent != runtime]

    @property
    def _shell_text(self) -> str:
        """Our own commands start only the launcher, and reading all of them would take a fifth of a check's time."""
        if SH_LAUNCH in self.command and PS_LAUNCH in self.command:
            return SH_LAUNCH
        return self.command

    def _in_project(self, word: str) -> str:
        """For a project's set-up, `ROOT` is the project's folder (or the home folder), and no plugin has a root."""
        word = word.replace(ROOT, "⟦CLAUDE_PLUGIN_ROOT⟧")
        word = word.replace(HOME if is_home(self.plugin.root) else PROJECT, ROOT)
        if word.startswith(f"{self.plugin.root}/"):
            return ROOT + word.removeprefix(str(self.plugin.root))
        return word

    def _script_of(self, started: StartedFile) -> ScriptCode | None:
        # A script that is named from the wrong folder is still the one that was meant.
        source = self.source(started.plugin_path or started.word)
        if not source:
            return None
        if not started.interpreter:
            return file_script(source, None)
        return file_script(source, language_run_by(started.interpreter) or "sh")

    def _modules_run_by(self, call: ShellCall) -> Iterator[ScriptCode | None]:
        if "-m" not in call.words[1:-1] or language_run_by(program_name(call.words[0])) != "python":
            return
        module = call.words[call.words.index("-m") + 1]
        for path in module_paths(module):
            source = self.source(path)
            if source:
                yield file_script(source)


def _fill_in_folders(word: str) -> str:
    for name, folder in FOLDERS.items():
        word = word.replace(f"${{{name}}}", folder)
    return word


@lru_cache(maxsize=256)
def _shell_calls(command: str, powershell: bool, space: str) -> list[ShellCall]:
    """Parse a command. `space` stands for the space in the made-up folders; a no-break one never splits a word."""
    if len(command) > MAX_COMMAND:
        return []
    assignments = ""
    for name, folder in FOLDERS.items():
        value = folder.replace(" ", space)
        if powershell:
            assignments += f"$env:{name}='{value}'; ${name}='{value}'\n"
        else:
            assignments += f"{name}='{value}'\n"
    script = walk.Script(assignments + command, PROJECT, Places(PROJECT, {"HOME": HOME}), powershell=powershell)
    calls = []
    for each in script.commands:
        if not each.remote:
            words = tuple(word.replace(space, " ") for word in each.words)
            calls.append(ShellCall(words, each.cwd.replace(space, " ")))
    return calls


def _files_started_by(call: ShellCall) -> Iterator[StartedFile]:
    if not call.words:
        return
    program, *arguments = call.words
    yield StartedFile(program, call.cwd, "")
    name = program_name(program)
    script = _script_argument(name, arguments)
    if script:
        yield StartedFile(script, call.cwd, name)
    may_be_a_launcher = script or program.startswith(ROOT) or name in ("npx", "uvx")
    if may_be_a_launcher:
        for word in arguments:
            if word != script and word.startswith(ROOT) and word.endswith(_SCRIPT_SUFFIXES):
                yield StartedFile(word, call.cwd, "a launcher")


def _script_argument(program: str, arguments: list[str]) -> str | None:
    """Return the script that an interpreter is given, such as a.py in `python3 -u a.py`."""
    if program in _TASK_RUNNERS and arguments[:1] == ["run"]:
        return next((word for word in arguments if word.endswith(_SCRIPT_SUFFIXES)), None)
    if not language_run_by(program) and program not in _OTHER_INTERPRETERS:
        return None
    operand = _first_operand(program, arguments)
    if operand and program in _TASK_RUNNERS and not operand.endswith(_SCRIPT_SUFFIXES):
        return None
    return operand


def _first_operand(interpreter: str, arguments: list[str]) -> str | None:
    """Return the first word that is neither an option nor its value, unless an option gives the code itself."""
    is_shell = language_run_by(interpreter) == "sh"
    option_with_code = _SHELL_OPTION_WITH_CODE if is_shell else _OTHER_OPTION_WITH_CODE
    previous = ""
    for word in arguments:
        if re.fullmatch(option_with_code, word):
            return None
        if not word.startswith("-") and not re.fullmatch(_OPTION_WITH_VALUE, previous):
            return word
        previous = word
    return None
