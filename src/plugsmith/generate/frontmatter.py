"""Writes users' text into Markdown, so that it stays text.

Claude Code must read the frontmatter back exactly, and prose must not turn into markup.
"""

import json
import re

from plugsmith.host.models import BUILT_IN_AGENTS
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.skill_body import missing_rules
from plugsmith.spec.starting import OutputStyle, Skill, Subagent

_PLAIN_SCALAR = re.compile(r"[A-Za-z]([\w .,/-]*[\w.])?")
# YAML would read these as a boolean, a number or null.
_YAML_WORDS = {"true", "false", "yes", "no", "on", "off", "null", "y", "n", "nan", "inf", "infinity"}
_UNSAFE_IN_QUOTES = re.compile(
    r"""
      -(?=--)                                    # Claude Code ends frontmatter at any ---
    | [\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]  # YAML forbids or folds these
    """,
    re.VERBOSE,
)


def for_skill(skill: Skill, scope: PluginScope) -> str:
    agent = skill.agent
    if agent and ":" not in agent and agent not in BUILT_IN_AGENTS:
        agent = f"{scope.plugin}:{agent}"  # Claude Code does not know it by its bare name.
    return _block(
        {
            "name": skill.name,  # Without this key, the skill cannot be typed by its bare name.
            "description": skill.description,
            "argument-hint": skill.argument_hint or None,
            "disable-model-invocation": True if skill.invocation == "user" else None,
            "user-invocable": False if skill.invocation == "model" else None,
            "context": "fork" if skill.fork or agent else None,
            "agent": agent or None,
            "model": skill.model or None,
            "effort": skill.effort,
            "allowed-tools": [*skill.approve, *missing_rules(skill.body or "", skill.approve)] or None,
        }
    )


def for_agent(agent: Subagent, scope: PluginScope) -> str:
    tools = "*" if agent.has_all_tools else ", ".join(map(scope.tool, agent.tools))
    return _block(
        {
            "name": agent.name,
            "description": agent.description,
            "tools": tools or [],  # Without this key, the agent would have every tool.
            "model": agent.model or None,
            "effort": agent.effort,
            "color": agent.color,
            "skills": [scope.skill(name) for name in agent.skills] or None,
        }
    )


def for_output_style(style: OutputStyle) -> str:
    return _block(
        {
            "name": style.name,
            "description": style.description,
            "keep-coding-instructions": not style.replace_coding_instructions,
            "force-for-plugin": style.always or None,
        }
    )


def as_markdown(text: str) -> str:
    """Escape the text so that it renders as one plain paragraph."""
    one_line = " ".join(text.split())
    escaped = re.sub(r"[\\`*_\[\]<>&~|]|^[#+=-]", r"\\\g<0>", one_line)
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)  # "1. " would start a list.


def _block(fields: dict[str, str | bool | list[str] | None]) -> str:
    """Write the frontmatter, without the keys whose value is None."""
    lines = ["---"]
    for key, value in fields.items():
        if isinstance(value, str):
            lines.append(f"{key}: {_scalar(value)}")
        elif isinstance(value, list) and value:
            lines.append(f"{key}:")
            lines += [f"  - {_scalar(item)}" for item in value]
        elif value is not None:
            lines.append(f"{key}: {json.dumps(value)}")
    return "\n".join([*lines, "---"])


def _scalar(text: str) -> str:
    if _PLAIN_SCALAR.fullmatch(text) and "---" not in text and text.lower() not in _YAML_WORDS:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNSAFE_IN_QUOTES.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
