"""Finds the hook events at which a rule must run to see every use of its tools."""

import re

from plugsmith.runtime.hosts.tools import SHELL


def events_before(tools: str, *, skill_commands: bool = False, attachments: bool = False) -> list[str]:
    """Return PreToolUse, and the events at which these tools' work is done without a tool call."""
    events = ["PreToolUse"]
    if skill_commands and any(re.fullmatch(tools, tool) for tool in SHELL):  # a skill's `!` commands
        events.append("PreSkillShellCommand")
    if re.fullmatch(tools, "Skill"):  # a typed skill
        events.append("UserPromptExpansion")
    if attachments and re.fullmatch(tools, "Read"):  # `@file` in a prompt
        events.append("UserPromptSubmit")
    return events
