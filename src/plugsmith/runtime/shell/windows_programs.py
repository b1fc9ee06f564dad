"""Windows' programs that take switches such as `/s`, each read as a wrapper around its counterparts in sh."""

from __future__ import annotations

from ..disk.globs import has_wildcard
from ..disk.paths import absolute, is_folder, name_of, on_windows, parent_of
from .command import Command, Launch
from .scope import locate
from .values import Glob, WindowsGlob

_DELETE_SWITCHES = "afpqs"
_FILTER_SWITCHES = ("xd", "xf")  # of robocopy; the names that follow them are left out


def launches(command: Command) -> list[Launch]:
    """Empty for another program of the same name, such as the `rmdir` of sh or of PowerShell."""
    translate = _TRANSLATORS.get(command.program)
    started = [Launch(words, command.scope, command.stdin) for words in translate(command)] if translate else []
    for launch in started:
        launch.powershell = False
    return started


def as_path(word: str) -> str:
    """The word with forward slashes. Windows' programs expand wildcards themselves, quoted or not."""
    path = word.replace("\\", "/")
    if not has_wildcard(path.removeprefix("//?/")):
        return path
    return WindowsGlob(path) if on_windows() else Glob(path)


def _switch(arg: str) -> str:
    """`mir` for `/MIR`, and for Git Bash's `//MIR` and `-MIR`. Empty for a path, such as `/c/x`."""
    name = arg.lstrip("/-").partition(":")[0].lower()
    is_switch = arg.startswith(("/", "-")) and name.rstrip("+-").isalnum()
    return name if is_switch else ""


def _delete_arguments(command: Command) -> tuple[set[str], list[str]] | None:
    """The switches and the paths of cmd's `rd` or `del`. Switches may be joined, as in `/s/q`."""
    switches: set[str] = set()
    paths = []
    for arg in command.args:
        names = [name.partition(":")[0] for name in arg.lower().split("/") if name]
        if arg.startswith("/") and names and all(len(name) <= 2 and name[:1] in _DELETE_SWITCHES for name in names):
            switches.update(names)
        else:
            paths.append(as_path(arg))
    is_cmds = command.via[-1:] == ("cmd",) or bool(switches & {"s", "q", "f"})
    return (switches, paths) if is_cmds and paths else None


def _rd(command: Command) -> list[list[str]]:
    arguments = _delete_arguments(command)
    if arguments is None:
        return []
    switches, paths = arguments
    return [["rm", "-r", "--", *paths] if "s" in switches else ["rmdir", "--", *paths]]


def _del(command: Command) -> list[list[str]]:
    """A folder stands for the files in it. With `/s`, a name is sought in every folder below its own."""
    arguments = _delete_arguments(command)
    if arguments is None:
        return []
    switches, paths = arguments
    commands = []
    for path in paths:
        if path.endswith("/") or is_folder(absolute("/", locate(command.cwd, path))):
            path = as_path(f"{path}/*")
        folder, name = _folder_and_name(path)
        if "s" not in switches:
            commands.append(["rm", "--", path])
        elif name == "*":
            commands.append(["rm", "-r", "--", folder])
        else:
            commands.append(["find", folder, "-type", "f", "-iname", name, "-delete"])
    return commands


def _folder_and_name(path: str) -> tuple[str, str]:
    name = name_of(path)
    return parent_of(path) if "/" in path else ".", "*" if name == "*.*" else name


def _robocopy(command: Command) -> list[list[str]]:
    switches: list[str] = []
    operands = []
    for arg in command.args:
        if _switch(arg):
            switches.append(_switch(arg))
        elif not switches or switches[-1] not in _FILTER_SWITCHES:
            operands.append(as_path(arg))
    if len(operands) < 2 or "l" in switches:  # `/L` only lists
        return [["true"]]
    source, target, *names = operands
    files = [as_path(f"{source}/{name}") for name in names if name not in ("*", "*.*")]
    commands = [["cp", "-r", "--", *(files or [f"{source}/."]), f"{target}/"]]
    if "mir" in switches or "purge" in switches:  # they delete all that the source lacks
        commands.append(["rm", "-r", "--", target])
    if "mov" in switches or "move" in switches:
        commands.append(["rm", "-r", "--", *(files or [source])])
    return commands


def _xcopy(command: Command) -> list[list[str]]:
    paths = [as_path(arg) for arg in command.args if not _switch(arg)]
    if not paths or "l" in map(_switch, command.args):
        return [["true"]]
    source, target = [*paths, "."][:2]
    if is_folder(absolute("/", locate(command.cwd, source))):  # its contents are copied
        source = f"{source}/."
    return [["cp", "-r", "--", source, target]]


def _findstr(command: Command) -> list[list[str]]:
    switches = set(map(_switch, command.args))
    operands = [arg for arg in command.args if not _switch(arg)]
    patterns = [arg.partition(":")[2] for arg in command.args if _switch(arg) == "c"]
    if not patterns and operands:
        patterns = operands.pop(0).split()
    words = ["grep", *(option for name, option in (("i", "-i"), ("v", "-v"), ("m", "-l")) if name in switches)]
    for pattern in patterns:
        words += ["-e", pattern]
    paths = list(map(as_path, operands))
    if "s" not in switches or not paths:
        return [[*words, "--", *paths]]
    searches = []
    for folder, name in map(_folder_and_name, paths):
        searches.append([*words, "-r", *([] if name == "*" else [f"--include={name}"]), "--", folder])
    return searches


def _forfiles(command: Command) -> list[list[str]]:
    """`forfiles /p FOLDER /m NAME /c "cmd /c del @path"`. Other commands than deletes are not followed."""
    values = {_switch(arg): value for arg, value in zip(command.args, command.args[1:])}
    if {"del", "erase", "rd", "rmdir"}.isdisjoint(values.get("c", "").lower().split()):
        return []
    folder, name = as_path(values.get("p", ".")), values.get("m", "*")
    tests = [] if name in ("*", "*.*") else ["-iname", name]
    if "d" in values:
        tests += ["-mtime", "+" + values["d"].lstrip("+-")]
    return [["find", folder, *tests, "-delete"]]


_TRANSLATORS = {
    "rd": _rd,
    "rmdir": _rd,
    "del": _del,
    "erase": _del,
    "robocopy": _robocopy,
    "xcopy": _xcopy,
    "findstr": _findstr,
    "forfiles": _forfiles,
}
