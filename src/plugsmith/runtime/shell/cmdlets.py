"""Translates the commands of PowerShell and cmd into those of sh, which guards know.

`Remove-Item -Recurse x` is treated as a wrapper that starts `rm -r -- x`.
"""

from __future__ import annotations

from ..disk.globs import has_wildcard
from .command import Command, Launch
from .programs import WINDOWS_SHELLS
from .values import first_word, unknown
from .windows_programs import as_path

# Each counterpart, with the cmdlets and aliases that it stands for.
_NAMES = {
    "rm": "remove-item ri rm del erase rd rmdir",
    "cat": "get-content gc cat type import-csv format-hex",
    "grep": "select-string sls",
    "tee": "set-content add-content ac out-file tee-object clear-content clc new-item ni export-csv",
    "cp": "copy-item cpi copy cp",
    "mv": "move-item mi move mv rename-item rni ren",
    "cd": "set-location sl chdir cd",
    "pushd": "push-location",
    "popd": "pop-location",
    "pwd": "get-location gl",
    "echo": "write-output write write-host write-warning write-error write-verbose",
    "test": "test-path",
    "unzip": "expand-archive",
    "find": "get-childitem gci ls dir get-item gi",
    "curl": "invoke-webrequest iwr invoke-restmethod irm",
    "eval": "invoke-expression iex",
    "env": "start-process saps start",
    "join": "join-path",
    "sort": "sort-object out-string",
    "head": "where-object where ? select-object select",
}
_COUNTERPARTS = {name: program for program, names in _NAMES.items() for name in names.split()}
# A parameter may be cut short; the first that fits is meant.
_SWITCHES = (
    "recurse force whatif confirm raw append nonewline passthru verbose directory file wait "
    "nonewwindow usebasicparsing simplematch casesensitive quiet list hidden"
)
_VALUED = (
    "path literalpath lp filepath pattern destination newname name value inputobject filter "
    "include exclude uri outfile command argumentlist childpath encoding itemtype erroraction ea "
    "totalcount tail head first last"
)
_PARAMETERS = (_SWITCHES + " " + _VALUED).split()


def launches(command: Command) -> list[Launch]:
    if command.program in WINDOWS_SHELLS:
        return _shell(command)
    if command.program not in _COUNTERPARTS or "/" in command.words[0]:
        return []
    cmdlet = _Cmdlet(command)
    if cmdlet.counterpart == "eval":
        code = " ".join(cmdlet.values("command") + cmdlet.operands) or command.stdin or ""
        return [Launch(code, command.scope, None, same_shell=True)]
    stdin = " ".join(cmdlet.values("value")) or command.stdin
    if cmdlet.counterpart == "tee" and not stdin:
        stdin = " ".join(cmdlet.operands)
    launch = Launch(_translate(cmdlet), command.scope, stdin, same_shell=True)
    launch.powershell = False
    launch.exits_on_failure = cmdlet.stops_on_error
    return [launch]


class _Cmdlet:
    """A call of a cmdlet, with its arguments split into named parameters and operands."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.counterpart = _COUNTERPARTS[command.program]
        self.named, self.operands = _parse_parameters(command.args, cmd="cmd" in command.via)

    def values(self, *names: str) -> list[str]:
        values = []
        for name in names:
            values += self.named.get(name, [])
        return values

    @property
    def stops_on_error(self) -> bool:
        """Whether a failure ends the script. By default PowerShell reports it and goes on."""
        given = first_word(self.values("erroraction", "ea"))
        action = given or self.command.variable("ERRORACTIONPREFERENCE") or ""
        return action.lower() == "stop"

    def paths(self) -> list[str]:
        """Return the paths that it works on: those of named parameters, then the operands."""
        operands = self.operands
        if self.counterpart == "grep" and "pattern" not in self.named:
            operands = operands[1:]
        named_paths = self.values("path", "literalpath", "lp", "filepath", "uri")
        return self._expand(named_paths + operands)

    def piped_paths(self) -> list[str]:
        lines = (self.command.stdin or "").splitlines()
        return self._expand([line for line in lines if line])

    def destinations(self) -> list[str]:
        return self._expand(self.values("destination", "newname"))

    def _expand(self, words: list[str]) -> list[str]:
        return [_expand_path(word, self.command) for word in words]


def _translate(cmdlet: _Cmdlet) -> list[str]:
    """Return the words of the sh command that does the same as the cmdlet."""
    if "whatif" in cmdlet.named:
        return ["true"]
    if cmdlet.counterpart in _TRANSLATORS:
        return _TRANSLATORS[cmdlet.counterpart](cmdlet)
    return [cmdlet.counterpart, *cmdlet.paths(), *cmdlet.destinations()]


def _write_output(cmdlet: _Cmdlet) -> list[str]:
    return ["echo", *cmdlet.command.args]


def _start_process(cmdlet: _Cmdlet) -> list[str]:
    words = [arg for arg in cmdlet.command.args if not _is_parameter_name(arg)]
    while "cmd" in cmdlet.command.via and words and (not words[0] or words[0].startswith("/")):
        del words[0]  # the title and the switches of cmd's `start`
    if not words:
        return ["true"]
    program, *argument_lists = words
    return [program, *" ".join(argument_lists).split()]


def _is_parameter_name(arg: str) -> bool:
    return arg.startswith("-") and arg[1:].lower() in _PARAMETERS


def _pipeline_filter(cmdlet: _Cmdlet) -> list[str]:
    return [cmdlet.counterpart]


def _remove_item(cmdlet: _Cmdlet) -> list[str]:
    paths = cmdlet.paths()
    recursive = "recurse" in cmdlet.named
    if not paths:
        paths = cmdlet.piped_paths()
        recursive = recursive or any(path.endswith("/*") for path in paths)
    options = ["-r"] if recursive else []
    return ["rm", *options, "--", *(paths or [unknown("input")])]


def _get_content(cmdlet: _Cmdlet) -> list[str]:
    paths = cmdlet.paths() or cmdlet.piped_paths()
    return ["cat", *paths, *cmdlet.destinations()]


def _select_string(cmdlet: _Cmdlet) -> list[str]:
    pattern = first_word(cmdlet.values("pattern") or cmdlet.operands)
    syntax = "-F" if "simplematch" in cmdlet.named else "-P"
    return ["grep", "-i", syntax, "-e", pattern, "--", *cmdlet.paths()]


def _set_content(cmdlet: _Cmdlet) -> list[str]:
    path = "/".join(cmdlet.paths()[:1] + cmdlet.values("name"))
    if first_word(cmdlet.values("itemtype")).lower() == "directory":  # of New-Item
        return ["mkdir", "-p", "--", path]
    return ["tee", "--", path]


def _join_path(cmdlet: _Cmdlet) -> list[str]:
    return ["echo", "/".join(cmdlet.paths() + cmdlet.values("childpath"))]


def _get_child_item(cmdlet: _Cmdlet) -> list[str]:
    paths = cmdlet.paths()
    if cmdlet.command.program in ("get-item", "gi") or has_wildcard(first_word(paths)):
        return ["printf", "%s\\n", *paths]
    words = ["find", *paths[:1]]
    for name in cmdlet.values("filter", "include") + paths[1:]:
        words += ["-name", name]
    return words


def _invoke_web_request(cmdlet: _Cmdlet) -> list[str]:
    words = ["curl", *cmdlet.paths()]
    for file in cmdlet.values("outfile"):
        words += ["-o", file]
    return words


def _expand_archive(cmdlet: _Cmdlet) -> list[str]:
    paths = cmdlet.paths()
    folders = cmdlet.destinations() or paths[1:] or ["."]
    return ["unzip", *paths[:1], "-d", folders[0]]


# A counterpart that is not listed here takes the paths and then the destinations.
_TRANSLATORS = {
    "echo": _write_output,
    "env": _start_process,
    "sort": _pipeline_filter,
    "head": _pipeline_filter,
    "rm": _remove_item,
    "cat": _get_content,
    "grep": _select_string,
    "tee": _set_content,
    "join": _join_path,
    "find": _get_child_item,
    "curl": _invoke_web_request,
    "unzip": _expand_archive,
}


def _expand_path(word: str, command: Command) -> str:
    """Expand `~` and mark wildcards, which a cmdlet does itself whether or not they are quoted."""
    path = word.replace("\\", "/")
    if path == "~" or path.startswith("~/"):
        home = command.variable("HOME") or unknown("HOME")
        path = home + path[1:]
    return as_path(path)


def _parse_parameters(args: list[str], *, cmd: bool) -> tuple[dict[str, list[str]], list[str]]:
    """Return the named parameters and the operands.

    With `cmd`, switches such as `/s` count as parameters.
    """
    named: dict[str, list[str]] = {}
    operands = []
    rest = iter(args)
    for arg in rest:
        written, colon, value = arg[1:].partition(":")
        written = written.lower().replace("destinationpath", "destination")
        if arg in ("-rf", "-fr", "-Rf", "-rF"):
            named["recurse"] = []
        elif cmd and len(arg) == 2 and arg.startswith("/"):
            named["force"] = []
        elif arg.startswith("-") and written.isalpha():
            name = _full_parameter_name(written)
            if name in _VALUED.split():
                if not colon:  # `-Path:x` is `-Path x`
                    value = next(rest, "")
                named.setdefault(name, []).append(value)
            elif value != "false":
                named[name] = []
        else:
            operands.append(arg)
    return named, operands


def _full_parameter_name(prefix: str) -> str:
    return next((name for name in _PARAMETERS if name.startswith(prefix)), "")


def _shell(command: Command) -> list[Launch]:
    code = _cmd_code(command) if command.program == "cmd" else _shell_code(command)
    if not code:
        return []
    launch = Launch(code, command.scope, None)
    launch.powershell = True
    return [launch]


def _cmd_code(command: Command) -> str:
    from .cmd import as_powershell, code_of

    return as_powershell(code_of(command.args) or command.stdin or "")


def _shell_code(command: Command) -> str | None:
    """Return the code that pwsh is given: after `-Command`, encoded, or as its input."""
    for at, arg in enumerate(command.args[:20]):
        if len(arg) < 2 or not arg.startswith(("-", "/")):
            continue
        option = arg.lower().lstrip("-/")
        if "command".startswith(option):
            words = command.args[at + 1 :]
            return command.stdin if words == ["-"] else " ".join(words)
        if "encodedcommand".startswith(option) or option == "ec":
            return unknown("base64…")
    return command.stdin
