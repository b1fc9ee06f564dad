"""The shell command with which a skill requests an action: `sh STUB ACTION ARGUMENT...`, or `& STUB.ps1 …`."""

from __future__ import annotations

import os
import re

from ..shell.grammar import literal_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..plugin import InstalledPlugin

# A word that PowerShell neither expands nor acts on. It takes typographic quotes for quotes too.
_POWERSHELL_WORD = (
    r"'(?:[^'\u2018-\u201b]|'')*'"
    r'|"[^"$`\u201c-\u201e]*"'
    r"""|[^\s'"$`;&|<>(){},@#\u2018-\u201e][^\s'"$`;&|<>(){},\u2018-\u201e]*"""
)


class ActionRequest:
    def __init__(self, stub_name: str, stub: str, action: str = "", *arguments: str) -> None:
        self.stub_name = stub_name  # the stub that is right for this shell
        self.stub = stub  # the path that the command names
        self.action = action
        self.arguments = list(arguments)


def own_request(plugin: InstalledPlugin, command: str, *, powershell: bool) -> ActionRequest | None:
    """The request, if the command is one and names this plugin's stub."""
    request = read_request(command, powershell=powershell)
    if request is None or not _is_same_file(request.stub, f"{plugin.runtime}/{request.stub_name}"):
        return None
    return request


def read_request(command: str, *, powershell: bool) -> ActionRequest | None:
    """The request, if the whole command has that form and the shell would expand nothing in it."""
    if powershell:
        words = _powershell_words(command.strip(), "&")
        return ActionRequest("request.ps1", *words) if words else None
    words = literal_words(command) or []
    if len(words) < 2 or words[0] != "sh":
        return None
    return ActionRequest("request", *words[1:])


def respelled_for_powershell(plugin: InstalledPlugin, command: str) -> str | None:
    """The request for a skill's `sh` line that was sent to the PowerShell tool, where there may be no `sh`."""
    words = _powershell_words(command.strip(), "sh")
    if not words or not _is_same_file(words[0], f"{plugin.runtime}/request"):
        return None
    stub, *arguments = re.findall(_POWERSHELL_WORD, command.strip()[len("sh") :])
    if stub[0] in "'\"":
        return " ".join(["&", f"{stub[:-1]}.ps1{stub[-1]}", *arguments])
    return " ".join(["&", f"{stub}.ps1", *arguments])


def _is_same_file(named: str, own: str) -> bool:
    return os.path.isabs(named) and os.path.exists(named) and os.path.exists(own) and os.path.samefile(named, own)


def _powershell_words(command: str, first: str) -> list[str]:
    """The words after the first, if the command starts with that and all are literal."""
    if not re.fullmatch(rf"{first}(?:[ \t]+(?:{_POWERSHELL_WORD}))+", command):
        return []
    return [_unquoted(word) for word in re.findall(_POWERSHELL_WORD, command[len(first) :])]


def _unquoted(word: str) -> str:
    quote = word[0]
    if quote not in "'\"":
        return word
    return word[1:-1].replace(quote * 2, quote)
