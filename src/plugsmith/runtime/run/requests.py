"""Reads a request: the shell command with which the model asks for an action to be run.

It is `sh STUB ACTION ARGUMENT...`, or in PowerShell `& STUB.ps1 ACTION ARGUMENT...`. The stub is
a script of the plugin that does nothing.
"""

from __future__ import annotations

import os
import re

from ..shell.grammar import literal_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

# A word that PowerShell neither expands nor acts on. It takes typographic quotes for quotes too.
_SINGLE_QUOTED = r"'(?:[^'\u2018-\u201b]|'')*'"
_DOUBLE_QUOTED = r'"[^"$`\u201c-\u201e]*"'
_SPECIAL = r"""\s'"$`;&|<>(){},\u2018-\u201e"""
_UNQUOTED = rf"[^{_SPECIAL}@#][^{_SPECIAL}]*"
_POWERSHELL_WORD = f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_UNQUOTED}"


class ActionRequest:
    def __init__(self, stub_name: str, stub: str, action: str = "", *arguments: str) -> None:
        self.stub_name = stub_name  # the stub that is right for this shell
        self.stub = stub  # the path that the command names
        self.action = action
        self.arguments = list(arguments)


def own_request(plugin: InstalledPlugin, command: str, *, powershell: bool) -> ActionRequest | None:
    """Return the request, if the command is one and names this plugin's stub."""
    request = read_request(command, powershell=powershell)
    if request is None or not _is_same_file(request.stub, f"{plugin.runtime}/{request.stub_name}"):
        return None
    return request


def read_request(command: str, *, powershell: bool) -> ActionRequest | None:
    """Return the request, if that is the whole command and the shell would expand nothing in it."""
    if powershell:
        words = _powershell_words(command.strip(), "&")
        return ActionRequest("request.ps1", *words) if words else None
    words = literal_words(command) or []
    if len(words) < 2 or words[0] != "sh":
        return None
    return ActionRequest("request", *words[1:])


def respell_for_powershell(plugin: InstalledPlugin, command: str) -> str:
    """Turn `sh STUB ship` into `& STUB.ps1 ship`, as there may be no `sh`. Other commands stay."""
    words = _powershell_words(command.strip(), "sh")
    if not words or not _is_same_file(words[0], f"{plugin.runtime}/request"):
        return command
    stub, *arguments = re.findall(_POWERSHELL_WORD, command.strip().removeprefix("sh"))
    if stub[0] in "'\"":
        stub = f"{stub[:-1]}.ps1{stub[-1]}"
    else:
        stub += ".ps1"
    return " ".join(["&", stub, *arguments])


def _is_same_file(named: str, own: str) -> bool:
    both_exist = os.path.exists(named) and os.path.exists(own)
    return both_exist and os.path.isabs(named) and os.path.samefile(named, own)


def _powershell_words(command: str, first: str) -> list[str]:
    """Return the words after `first`, if the command starts with that and all are literal."""
    if not re.fullmatch(rf"{first}(?:[ \t]+(?:{_POWERSHELL_WORD}))+", command):
        return []
    return [_unquote(word) for word in re.findall(_POWERSHELL_WORD, command[len(first) :])]


def _unquote(word: str) -> str:
    quote = word[0]
    if quote not in "'\"":
        return word
    return word[1:-1].replace(quote * 2, quote)
