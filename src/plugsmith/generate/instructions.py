"""Words the sections of a skill that tell the model about its files and its actions.

An action is a program that the plugin runs for the model, with secrets that the model never sees.
"""

import re
from pathlib import PurePosixPath

from plugsmith.layout import RUNTIME
from plugsmith.spec.starting import INTERPRETERS, Skill
from plugsmith.spec.wiring import Action

# A space at one of these places keeps Claude Code from acting on a skill's text.
_ACTIVE_PLACES = re.compile(
    r"""
      (?<=!) (?=`)                # !`command`
    | (?<=```) (?=!)              # a block of commands
    | (?<=\$) (?=ARGUMENTS|[\d{])  # a variable
    """,
    re.VERBOSE,
)
_FILE_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\S)")


def _escape_for_skill(text: str) -> str:
    """Leave no command to run, no file to attach and no variable to fill in."""
    return _FILE_MENTION.sub(r"\\@", _ACTIVE_PLACES.sub(" ", text.strip()))


def file_instructions(skill: Skill) -> str:
    """List the skill's scripts and references, since the model learns of them only from its text."""
    lines = []
    for name in dict.fromkeys(skill.scripts):
        interpreter = INTERPRETERS[PurePosixPath(name).suffix]
        command = f'{interpreter} "${{CLAUDE_SKILL_DIR}}/scripts/{name}"'
        lines.append(f"- Run `{command}` instead of doing its work by hand.")
    for name in dict.fromkeys(skill.references):
        lines.append(f"- Read `${{CLAUDE_SKILL_DIR}}/references/{name}` when you need its details.")
    if not lines:
        return ""
    return "\n".join(["## Files", "", *lines])


def action_instructions(action: Action) -> str:
    """Tell the model how to request the action."""
    stub = f"${{CLAUDE_PLUGIN_ROOT}}/{RUNTIME}request"
    paragraphs = [
        f"## Action: {action.name}",
        _escape_for_skill(action.description or ""),
        "Request it with the Bash tool:",
        f'```sh\nsh "{stub}" {action.name}\n```',
        "Without that tool, use the PowerShell tool:",
        f'```powershell\n& "{stub}.ps1" {action.name}\n```',
        "Put any arguments after the action's name, written out literally. Send the request as the "
        "whole command and in the foreground: with a variable, a pipe, a redirection or a second "
        "command, nothing is done. The output is the action's result.",
    ]
    if action.secrets:
        paragraphs.append(
            "The plugin supplies the secrets that it needs. "
            "Never look for them, ask for them or run its program yourself."
        )
    return "\n\n".join(filter(None, paragraphs)) + "\n"
