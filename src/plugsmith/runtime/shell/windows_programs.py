"""Translates Windows' programs that take switches such as `/s` into their counterparts in sh.

`rd /s x` is treated as a wrapper that starts `rm -r -- x`, so that guards need know only the
latter.
"""

from __future__ import annotations

from ..disk.globs import has_wildcard
from ..disk.paths import name_of, on_windows, parent_of
from .command import Command, Launch
from .scope import names_folder
from .values import Glob, WindowsGlob

_DELETE_SWITCHES = "afpqs"
_GREP_OPTIONS = {"i": "-i", "v": "-v", "m": "-l"}  # for the switches of findstr
_FILTER_SWITCHES = ("xd", "xf")  # of robocopy; the names that follow them are left out


def launches(command: Command) -> list[Launch]:
    """Return the sh commands that do the same. For sh's own `rmdir` there are none."""
    translate = _TRANSLATORS[command.program]
    return [Launch(words, command.scope, command.stdin) for words in translate(command)]


def as_path(word: str) -> str:
    """Use forward slashes, and mark wildcards. Windows' programs expand even quoted ones."""
    path = word.replace("\\", "/")
    if not has_wildcard(path.removeprefix("//?/")):
        return path
    return WindowsGlob(path) if on_windows() else Glob(path)


def _switch(arg: str) -> str:
    """Return `mir` for `/MIR`, and for Git Bash's `//MIR` and `-MIR`.

    Return nothing for a path like `/c/x`.
    """
    name = arg.lstrip("/-").partition(":")[0].lower()
    is_switch = arg.startswith(("/", "-")) and name.rstrip("+-").isalnum()
    return name if is_switch else ""


def _delete_arguments(command: Command) -> tuple[set[str], list[str]]:
    """Return the switches and the paths of cmd's `rd` or `del`.

    There are no paths if it is another program.
    """
    switches: set[str] = set()
    paths = []
    for arg in command.args:
        joined = _delete_switches(arg)
        switches.update(joined)
        if not joined:
            paths.append(as_path(arg))
    if command.via[-1:] != ("cmd",) and switches.isdisjoint(("s", "q", "f")):
        return switches, []
    return switches, paths


def _delete_switches(arg: str) -> list[str]:
    """Return `s` and `q` for `/s/q`, and nothing for a path."""
    names = [name.partition(":")[0] for name in arg.lower().split("/") if name]
    are_switches = all(len(name) <= 2 and name[:1] in _DELETE_SWITCHES for name in names)
    if arg.startswith("/") and are_switches:
        return names
    return []


def _rd(command: Command) -> list[list[str]]:
    switches, paths = _delete_arguments(command)
    if not paths:
        return []
    if "s" in switches:
        return [["rm", "-r", "--", *paths]]
    return [["rmdir", "--", *paths]]


def _del(command: Command) -> list[list[str]]:
    """A folder stands for the files in it.

    With `/s`, a name is sought in every folder below its own.
    """
    switches, paths = _delete_arguments(command)
    commands = []
    for path in paths:
        if path.endswith("/") or names_folder(command.cwd, path):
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
    folder = parent_of(path) if "/" in path else "."
    name = name_of(path)
    if name == "*.*":  # on Windows this also fits names without a dot
        name = "*"
    return folder, name


def _robocopy_arguments(args: list[str]) -> tuple[set[str], list[str]]:
    switches = []
    operands = []
    for arg in args:
        if _switch(arg):
            switches.append(_switch(arg))
        elif not switches or switches[-1] not in _FILTER_SWITCHES:
            operands.append(as_path(arg))
    return set(switches), operands


def _robocopy(command: Command) -> list[list[str]]:
    switches, operands = _robocopy_arguments(command.args)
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
    if names_folder(command.cwd, source):  # its contents are copied
        source = f"{source}/."
    return [["cp", "-r", "--", source, target]]


def _findstr(command: Command) -> list[list[str]]:
    switches = set(map(_switch, command.args))
    patterns, paths = _findstr_operands(command.args)
    grep = ["grep"]
    grep += [option for switch, option in _GREP_OPTIONS.items() if switch in switches]
    for pattern in patterns:
        grep += ["-e", pattern]
    if "s" not in switches or not paths:
        return [[*grep, "--", *paths]]
    searches = []
    for folder, name in map(_folder_and_name, paths):
        if name == "*":
            searches.append([*grep, "-r", "--", folder])
        else:
            searches.append([*grep, "-r", f"--include={name}", "--", folder])
    return searches


def _findstr_operands(args: list[str]) -> tuple[list[str], list[str]]:
    """Return the patterns and the paths.

    Without `/c:PATTERN`, each word of the first operand is a pattern.
    """
    operands = [arg for arg in args if not _switch(arg)]
    patterns = [arg.partition(":")[2] for arg in args if _switch(arg) == "c"]
    if not patterns and operands:
        patterns = operands.pop(0).split()
    return patterns, [as_path(operand) for operand in operands]


def _forfiles(command: Command) -> list[list[str]]:
    """Translate `forfiles /p FOLDER /m NAME /c "cmd /c del @path"`. Only deletes are followed."""
    values = {_switch(arg): value for arg, value in zip(command.args, command.args[1:])}
    if {"del", "erase", "rd", "rmdir"}.isdisjoint(values.get("c", "").lower().split()):
        return []
    folder = as_path(values.get("p", "."))
    tests = []
    if values.get("m", "*") not in ("*", "*.*"):
        tests += ["-iname", values["m"]]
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
