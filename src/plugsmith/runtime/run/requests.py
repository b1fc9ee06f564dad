"""The shell command with which a skill requests an action: `sh STUB ACTION ARGUMENT...`."""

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
        words = _powershell_words(command.strip())
        return ActionRequest("request.ps1", *words) if words else None
    words = literal_words(command) or []
    if len(words) < 2 or words[0] != "sh":
        return None
    return ActionRequest("request", *words[1:])


def _is_same_file(named: str, own: str) -> bool:
    return os.path.isabs(named) and os.path.exists(named) and os.path.exists(own) and os.path.samefile(named, own)


def _powershell_words(command: str) -> list[str]:
    """The words after the `&` that starts a program."""
    if not re.fullmatch(rf"&(?:[ \t]+(?:{_POWERSHELL_WORD}))+", command):
        return []
    return [_unquoted(word) for word in re.findall(_POWERSHELL_WORD, command[1:])]


def _unquoted(word: str) -> str:
    quote = word[0]
    if quote not in "'\"":
        return word
    return word[1:-1].replace(quote * 2, quote)
