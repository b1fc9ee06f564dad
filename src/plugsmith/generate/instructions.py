"""What a skill tells the model about its actions and its files."""

import re
from pathlib import PurePosixPath

from plugsmith.layout import RUNTIME
from plugsmith.spec.starting import INTERPRETERS, Skill
from plugsmith.spec.wiring import Action


def _inert(text: str) -> str:
    """Text in which a skill finds no command to run, no file to attach and no variable to fill in."""
    text = re.sub(r"(?<=!)(?=`)|(?<=```)(?=!)|(?<=\$)(?=ARGUMENTS|[\d{])", " ", text.strip())
    return re.sub(r"(?<![A-Za-z0-9])@(?=\S)", r"\\@", text)


def file_instructions(skill: Skill) -> str:
    """The model learns of a skill's other files only from its text."""
    lines = []
    for name in dict.fromkeys(skill.scripts):
        command = f'{INTERPRETERS[PurePosixPath(name).suffix]} "${{CLAUDE_SKILL_DIR}}/scripts/{name}"'
        lines.append(f"- Run `{command}` instead of doing its work by hand.")
    for name in dict.fromkeys(skill.references):
        lines.append(f"- Read `${{CLAUDE_SKILL_DIR}}/references/{name}` when you need its details.")
    return "\n".join(["## Files", "", *lines]) if lines else ""


def action_instructions(action: Action) -> str:
    """Markdown that tells the model how a skill requests the action."""
    stub = f"${{CLAUDE_PLUGIN_ROOT}}/{RUNTIME}request"
    paragraphs = [
        f"## Action: {action.name}",
        _inert(action.description or ""),
        f'Request it with the Bash tool:\n\n```sh\nsh "{stub}" {action.name}\n```',
        f'Without that tool, use the PowerShell tool:\n\n```powershell\n& "{stub}.ps1" {action.name}\n```',
        "Put any arguments after the action's name, written out literally. Send the request as the whole command and "
        "in the foreground: with a variable, a pipe, a redirection or a second command, nothing is done. "
        "The output is the action's result.",
        "The plugin supplies the secrets that it needs. Never look for them, ask for them or run its program yourself."
        if action.secrets
        else "",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
