"""The events by which a use of some tools can come about."""

import re

from plugsmith.runtime.hosts.tools import SHELL


def events_before(tools: str, *, skill_commands: bool = False, attachments: bool = False) -> list[str]:
    """PreToolUse, and the events that do the work of these tools without a tool call."""
    events = ["PreToolUse"]
    if skill_commands and any(re.fullmatch(tools, tool) for tool in SHELL):  # a skill's `!` commands
        events.append("PreSkillShellCommand")
    if re.fullmatch(tools, "Skill"):  # a typed skill
        events.append("UserPromptExpansion")
    if attachments and re.fullmatch(tools, "Read"):  # `@file` in a prompt
        events.append("UserPromptSubmit")
    return events
