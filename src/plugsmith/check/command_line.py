"""What a command line starts, and the scripts of the plugin that this leads to."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from plugsmith.check.script import SUFFIXES, ScriptCode, file_script, inline_script, language_run_by, scripts_named_in
from plugsmith.host.plugin import Plugin
from plugsmith.host.project import is_home
from plugsmith.host.source import Source, Span, Value
from plugsmith.layout import PS_LAUNCH, RUNTIME, SH_LAUNCH
from plugsmith.runtime.disk.places import Places
from plugsmith.runtime.shell import walk
from plugsmith.runtime.shell.command import program_name

# Stand-ins for the host's folders. Each holds a space, so that a missing quote shows as a word cut in two.
FOLDERS = {"CLAUDE_PLUGIN_ROOT": "/⌂ root", "CLAUDE_PLUGIN_DATA": "/⌂ data", "CLAUDE_PROJECT_DIR": "/⌂ project"}
ROOT, PROJECT, CUT = FOLDERS["CLAUDE_PLUGIN_ROOT"], FOLDERS["CLAUDE_PROJECT_DIR"], "/⌂"
HOME = "/home/⌂"

MAX_COMMAND = 20_000
MAX_SCRIPTS = 24
MAX_NAMES = 200

_TASK_RUNNERS = ("uv", "deno", "bun")  # their argument may be a task's name
_TAKES_VALUE = ("-X", "-W", "-o", "-r", "--require", "--import", "--loader", "--env-file", "-ExecutionPolicy")
_SCRIPT_FOLDERS = ("", "hooks/", "scripts/", "src/")
_PATH_FROM_ARGUMENT = (
    r"/\$\{?(?:1|(?i:script|hook|name)\w{0,20})\b"  # "$DIR/$1"
    r"|(?:join|resolve)\(.{0,120}(?:arg[sv]\[|(?:script|hook)Name)"  # join(dir, args[0])
)
_PYTHON_IMPORT = r"^[ \t]{0,40}(?:from|import) \.?([\w.]{1,200})"
_JS_IMPORT = r"""(?:require\(|import\(|from )["'](\.[\w./-]{1,200})["']"""


@dataclass(frozen=True)
class StartedFile:
    """A file or a program that is started: by `interpreter`, or directly if that is empty."""

    word: str
    cwd: str
    interpreter: str

    @property
    def plugin_path(self) -> str | None:
        """The path from the plugin's root, if it is certain to begin there."""
        relative = not self.word.startswith(("/", "⟦")) and (self.interpreter or "/" in self.word)
        path = f"{self.cwd}/{self.word}" if relative else self.word
        known = path.isprintable() and not re.search(r"[⟦*?$\\]", path)
        return os.path.normpath("." + path.removeprefix(ROOT)) if known and path.startswith(f"{ROOT}/") else None


@dataclass(frozen=True)
class ShellCall:
    words: tuple[str, ...]
    cwd: str = PROJECT


@dataclass(frozen=True, eq=False)
class CommandLine:
    """A hook's or an MCP server's `command`. With `args` (a list, maybe empty) no shell reads it."""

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
        return next((part for part in self.texts if word in part.text), self.entry["command"]).find(word)

    @property
    def _shell_text(self) -> str:
        """Our own commands start only the launcher, and reading all of them would take a fifth of a check's time."""
        return SH_LAUNCH if SH_LAUNCH in self.command and PS_LAUNCH in self.command else self.command

    @cached_property
    def calls(self) -> list[ShellCall]:
        if self.args is None:
            calls = _calls(self._shell_text, self.powershell, split=False)
        else:
            words = [self.command, *self.args]
            for name, folder in FOLDERS.items():
                words = [word.replace(f"${{{name}}}", folder) for word in words]
            calls = [ShellCall(tuple(words))]
        return [self._in_project(call) for call in calls] if self.plugin.is_project else calls

    def _in_project(self, call: ShellCall) -> ShellCall:
        """A project's own files lie in the project's folder, a user's in the home folder, and there is no plugin."""
        top = HOME if is_home(self.plugin.root) else PROJECT

        def moved(word: str) -> str:
            word = word.replace(ROOT, "⟦CLAUDE_PLUGIN_ROOT⟧").replace(top, ROOT)
            return ROOT + word.removeprefix(str(self.plugin.root)) if word.startswith(f"{self.plugin.root}/") else word

        return ShellCall(tuple(map(moved, call.words)), moved(call.cwd))

    @cached_property
    def splits_a_folder(self) -> bool:
        calls = [] if self.args is not None else _calls(self._shell_text, self.powershell, split=True)
        return any(word.endswith(CUT) for call in calls if call.words[:1] != ("echo",) for word in call.words)

    @cached_property
    def started_files(self) -> list[StartedFile]:
        starts = dict.fromkeys(start for call in self.calls if call.words for start in _starts(call))
        interpreted = {start.word for start in starts if start.interpreter}  # the shell's reader lists these again
        return [start for start in starts if start.interpreter or start.word not in interpreted]

    @cached_property
    def inline(self) -> list[ScriptCode]:
        return [inline_script(part, part.text, "powershell" if self.powershell else "sh") for part in self.texts]

    @cached_property
    def files(self) -> list[ScriptCode]:
        """The scripts that are started or handed to a launcher, and then those that they source, call or import."""
        scripts: dict[Path, ScriptCode] = {}
        for start in self.started_files:
            # A script that is named from the wrong folder is still the one that was meant.
            source = self.source(start.plugin_path or start.word)
            if source and (
                script := file_script(
                    source, language_run_by(start.interpreter) or ("sh" if start.interpreter else None)
                )
            ):
                scripts.setdefault(source.path, script)
        for source in filter(None, map(self.source, self._modules())):
            if script := file_script(source):
                scripts.setdefault(source.path, script)
        pending = list(scripts.values())
        for script in pending:
            for source in self._leads_to(script):
                inner = file_script(source, imported=script.language == "python")
                if inner and source.path not in scripts and len(scripts) < MAX_SCRIPTS:
                    scripts[source.path] = inner
                    pending.append(inner)
        return pending

    @property
    def scripts(self) -> list[ScriptCode]:
        """Those whose text the rules read. Our own runtime is verified by its hashes instead."""
        runtime = self.plugin.root / RUNTIME
        return [*self.inline, *(each for each in self.files if each.source.path.parent != runtime)]

    def source(self, relative: str) -> Source | None:
        path = self.plugin.locate(relative) if os.path.isfile(os.path.join(self.plugin.root, relative)) else None
        return self.plugin.read(path) if path else None

    def _modules(self) -> Iterator[str]:
        """Where the module of `python -m` may lie."""
        for words in (call.words for call in self.calls if "-m" in call.words[1:-1]):
            path = words[words.index("-m") + 1].replace(".", "/")
            if language_run_by(program_name(words[0])) == "python":
                yield from (f"{folder}{path}{end}" for folder in _SCRIPT_FOLDERS for end in (".py", "/__main__.py"))

    def _leads_to(self, script: ScriptCode) -> Iterator[Source]:
        if script.language == "python":
            names = [found[1].replace(".", "/") + ".py" for found in script.matches(_PYTHON_IMPORT)]
        elif script.language == "js":
            names = [found[1] + ending for found in script.matches(_JS_IMPORT) for ending in ("", ".js")]
        else:
            names = scripts_named_in(script.code)
        if script.has(_PATH_FROM_ARGUMENT):
            names += self._named_by_arguments()
        folder = script.source.path.parent
        for name in list(dict.fromkeys(names))[:MAX_NAMES]:
            if source := self.source(f"{folder}/{name}") or self.source(name):
                yield source

    def _named_by_arguments(self) -> list[str]:
        """Where a launcher may look for the script whose bare name it is given."""
        words = [word for call in self.calls for word in call.words[1:4] if re.fullmatch(r"\w[\w./-]*", word)]
        endings = ("", ".sh", ".py", ".js", ".mjs")
        return [folder + word + ending for word in words for folder in _SCRIPT_FOLDERS for ending in endings]


@lru_cache(maxsize=256)
def _calls(command: str, powershell: bool, split: bool) -> list[ShellCall]:
    """The shell's calls, with the host's folders filled in: as one word each, unless their space is to split them."""
    if len(command) > MAX_COMMAND:
        return []
    space = " " if split else "\xa0"
    template = "$env:{0}='{1}'; ${0}='{1}'\n" if powershell else "{0}='{1}'\n"
    prelude = "".join(template.format(name, folder.replace(" ", space)) for name, folder in FOLDERS.items())
    script = walk.Script(prelude + command, PROJECT, Places(PROJECT, {"HOME": HOME}), powershell=powershell)
    return [
        ShellCall(tuple(word.replace(space, " ") for word in each.words), each.cwd.replace(space, " "))
        for each in script.commands
        if not each.remote
    ]


def _starts(call: ShellCall) -> Iterator[StartedFile]:
    program, *rest = call.words
    yield StartedFile(program, call.cwd, "")
    name = program_name(program)
    script = _script_argument(name, rest)
    if script:
        yield StartedFile(script, call.cwd, name)
    if script or program.startswith(ROOT) or name in ("npx", "uvx"):
        handed = (word for word in rest if word != script and word.startswith(ROOT) and word.endswith(tuple(SUFFIXES)))
        yield from (StartedFile(word, call.cwd, "a launcher") for word in handed)


def _script_argument(name: str, words: list[str]) -> str | None:
    if words[:1] == ["run"] and name in _TASK_RUNNERS:
        return next((word for word in words if word.endswith(tuple(SUFFIXES))), None)
    if language_run_by(name) or name in ("source", ".", "ruby", "perl"):
        takes_code = r"-[a-z]*c" if language_run_by(name) == "sh" else r"(?i)-[cepm]|--eval|-command"
        for previous, word in zip(["", *words], words, strict=False):
            if re.fullmatch(takes_code, word):
                break
            if not word.startswith("-") and previous not in _TAKES_VALUE and not re.fullmatch(r"-[a-z]+o", previous):
                return word if name not in _TASK_RUNNERS or word.endswith(tuple(SUFFIXES)) else None
    return None
