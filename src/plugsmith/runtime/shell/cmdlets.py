"""PowerShell's and cmd's own commands, each read as a wrapper around its counterpart in sh."""

from __future__ import annotations

from ..disk.globs import has_wildcard
from .command import Command, Launch
from .state import CallState
from .values import Glob, unknown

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
_COUNTERPARTS = {name: counterpart for counterpart, names in _NAMES.items() for name in names.split()}
# A parameter may be cut short; the first that fits is meant.
_SWITCHES = "recurse force whatif confirm raw append nonewline passthru verbose directory file wait nonewwindow "
_SWITCHES += "usebasicparsing simplematch casesensitive quiet list hidden"
_VALUED = "path literalpath lp filepath pattern destination newname name value inputobject filter include exclude "
_VALUED += "uri outfile command argumentlist childpath encoding itemtype erroraction ea totalcount tail head first last"
_PARAMETERS = (_SWITCHES + " " + _VALUED).split()


def launches(command: Command, state: CallState) -> list[Launch]:
    if command.program in ("pwsh", "powershell", "cmd"):
        return _shell(command)
    if command.program not in _COUNTERPARTS or command.words[0] != command.words[0].rpartition("/")[2]:
        return []
    counterpart = _COUNTERPARTS[command.program]
    named, operands = _parameters(command.args, cmd="cmd" in command.via)
    if counterpart == "eval":
        code = " ".join(named.get("command", []) + operands) or command.stdin or ""
        return [Launch(code, command.scope, None, same_shell=True)]
    words = ["true"] if "whatif" in named else _translate(counterpart, named, operands, command)
    launch = Launch(words, command.scope, " ".join(named.get("value", [])) or command.stdin, same_shell=True)
    if counterpart == "tee" and not launch.stdin:
        launch.stdin = " ".join(operands)
    launch.powershell = False
    return [launch]


def _translate(counterpart: str, named: dict[str, list[str]], operands: list[str], command: Command) -> list[str]:
    if counterpart == "echo":
        return ["echo", *command.args]
    if counterpart == "env":
        words = [arg for arg in command.args if arg.lower().removeprefix("-") not in _PARAMETERS or arg[0] != "-"]
        return [*words[:1], *" ".join(words[1:]).split()] or ["true"]
    if counterpart in ("sort", "head"):
        return [counterpart]
    if counterpart == "grep" and "pattern" not in named:
        operands = operands[1:]
    given = [path for name in ("path", "literalpath", "lp", "filepath", "uri") for path in named.get(name, [])]
    paths = [_path(word, command) for word in given + operands]
    piped = [_path(line, command) for line in (command.stdin or "").splitlines() if line]
    if counterpart == "rm":
        recursive = "recurse" in named or (not paths and any(path.endswith("/*") for path in piped))
        return ["rm", *["-r"] * recursive, "--", *(paths or piped or [unknown("input")])]
    if counterpart == "grep":
        return ["grep", "-e", "pattern", "--", *paths]
    if counterpart == "tee":
        return ["tee", "--", "/".join(paths[:1] + named.get("name", []))]
    if counterpart == "join":
        return ["echo", "/".join(paths + named.get("childpath", []))]
    if counterpart == "find":
        if command.program in ("get-item", "gi") or (paths and has_wildcard(paths[0])):
            return ["printf", "%s\\n", *paths]
        names = named.get("filter", []) + named.get("include", []) + paths[1:]
        return ["find", *paths[:1], *(word for name in names for word in ("-name", name))]
    if counterpart == "curl":
        return ["curl", *paths, *(word for file in named.get("outfile", []) for word in ("-o", file))]
    targets = [_path(word, command) for word in named.get("destination", []) + named.get("newname", [])]
    if counterpart == "unzip":
        return ["unzip", *paths[:1], "-d", [*targets, *paths[1:], "."][0]]
    return [counterpart, *(paths or piped * (counterpart == "cat")), *targets]


def _path(word: str, command: Command) -> str:
    """A cmdlet expands `~` and wildcards itself, quoted or not."""
    path = word.replace("\\", "/")
    if path == "~" or path.startswith("~/"):
        path = (command.variable("HOME") or unknown("HOME")) + path[1:]
    return Glob(path) if has_wildcard(path) else path


def _parameters(args: list[str], *, cmd: bool) -> tuple[dict[str, list[str]], list[str]]:
    named: dict[str, list[str]] = {}
    operands = []
    rest = iter(args)
    for arg in rest:
        written, colon, value = arg[1:].partition(":")
        written = written.lower().replace("destinationpath", "destination")
        if (cmd and arg[:1] == "/" and len(arg) == 2) or arg in ("-rf", "-fr", "-Rf", "-rF"):
            named["recurse" if arg[0] == "-" or written == "s" else "force"] = []
        elif arg.startswith("-") and written.isalpha():
            name = next((name for name in _PARAMETERS if name.startswith(written)), "")
            if name in _VALUED.split():
                named.setdefault(name, []).append(value if colon else next(rest, ""))
            elif value != "false":
                named[name] = []
        else:
            operands.append(arg)
    return named, operands


def _shell(command: Command) -> list[Launch]:
    code = command.stdin
    for at, arg in enumerate(command.args[:20]):
        option = "-" + arg.lower().lstrip("-/") if arg[:1] in "-/" and len(arg) > 1 else "none"
        if "-command".startswith(option) or option == "-k":
            code = " ".join(command.args[at + 1 :]) if command.args[at + 1 :] != ["-"] else code
            break
        if "-encodedcommand".startswith(option) or option == "-ec":
            code = unknown("base64…")
            break
    if not code:
        return []
    launch = Launch(code, command.scope, None)
    launch.powershell = True
    return [launch]
