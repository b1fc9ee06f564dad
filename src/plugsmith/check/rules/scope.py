"""Picks the hooks, scripts and skills that a rule looks at.

The rules use these words:

- A handler is one hook entry, together with the code that it runs.
- A guard is a handler that is meant to block a tool call or a prompt.
- A handler's scripts are its command line and every file that this leads to.
- Its programs are the scripts whose output and exit status are the hook's, so not its libraries.
"""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from plugsmith.check.command_line import CommandLine
from plugsmith.check.handler import Handler
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.plugin import Component

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import SimpleCommand


def handlers_at(subject: Subject, *events: str) -> list[Handler]:
    return [handler for handler in subject.handlers if handler.event in events]


def handlers_of_type(subject: Subject, *types: str) -> list[Handler]:
    return [handler for handler in subject.handlers if handler.kind in types]


def guards_at(subject: Subject, *events: str) -> list[Handler]:
    return [guard for guard in subject.guards if guard.event in events]


def programs_of(handlers: Iterable[Handler]) -> list[ScriptCode]:
    """The programs of all these handlers. One that several of them share is listed once."""
    scripts = [script for handler in handlers for script in handler.programs]
    return list(dict.fromkeys(scripts))


def own_programs(subject: Subject, handler: Handler) -> list[ScriptCode]:
    """The handler's programs that serve no other event, so that all their code is about this one."""
    return [script for script in subject.own_scripts(handler) if script in handler.programs]


def hook_and_server_scripts(subject: Subject) -> list[ScriptCode]:
    """The scripts of all hooks and MCP servers, each listed once."""
    scripts = [script for command_line in subject.command_lines for script in command_line.scripts]
    return list(dict.fromkeys(scripts))


def shell_commands(script: ScriptCode) -> list["SimpleCommand"]:
    """The commands of a shell script. A script in another language has none."""
    return script.shell.commands if script.shell else []


def passes_code_to_a_shell(command_line: CommandLine) -> bool:
    """Whether any word is an option like the `-c` of `sh -c CODE`, whose inner shell handles quotes and variables."""
    words = [word for call in command_line.calls for word in call.words]
    return any(re.fullmatch(r"-\w*c|-Command", word) for word in words)


def components_of_kind(subject: Subject, *kinds: str) -> list[Component]:
    """A component is a skill, a command or an agent."""
    return [component for component in subject.components if component.kind in kinds]


def body_of(component: Component) -> str:
    """The text below the frontmatter."""
    return component.source.text[component.frontmatter.end :]
