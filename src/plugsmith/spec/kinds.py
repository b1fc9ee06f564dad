"""The kinds of part that a plugin is made of."""

from dataclasses import dataclass
from typing import Any

from plugsmith.spec.base import Part
from plugsmith.spec.guard import Guard
from plugsmith.spec.starting import Agent, Skill
from plugsmith.spec.wiring import Action, Detector, Hook, Option, Server


@dataclass(frozen=True)
class Kind:
    word: str  # as in `plugin-add WORD`
    noun: str
    key: str  # the spec's list of them
    model: type[Part]
    summary: str


KINDS = {
    kind.word: kind
    for kind in (
        Kind("skill", "skill", "skills", Skill, "instructions, typed with a slash or picked by the model"),
        Kind("guard", "guard", "guards", Guard, "a rule that stops a command, file, tool or skill"),
        Kind("option", "option", "options", Option, "a setting for those who install the plugin"),
        Kind("secret", "secret", "options", Option, "a token that the model never sees"),
        Kind("action", "action", "actions", Action, "a program that uses secrets on a skill's request"),
        Kind("agent", "agent", "agents", Agent, "a subagent with an allowlist of tools"),
        Kind("hook", "hook", "hooks", Hook, "a helper that adds context or runs a check"),
        Kind("mcp", "MCP server", "mcp", Server, "an MCP server, with secrets passed safely"),
        Kind("detector", "detector", "detectors", Detector, "a log of skill use"),
    )
}


def completed(kind: Kind, values: dict[str, Any]) -> dict[str, Any]:
    """The values of a flag or a question, with what the kind implies."""
    if kind.word == "secret":
        return values | {"secret": True}
    if kind.word == "action" and "name" in values:
        return {"run": ["python3", f"scripts/{values['name']}.py"]} | values
    return values
