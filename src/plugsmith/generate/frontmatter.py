"""Users' text in Markdown: frontmatter that the host reads back exactly, and prose that renders as itself."""

import json
import re

from plugsmith.host.models import BUILT_IN_AGENTS
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.skill_body import missing_rules
from plugsmith.spec.starting import Agent, OutputStyle, Skill

_YAML_WORDS = {"true", "false", "yes", "no", "on", "off", "null", "y", "n", "nan", "inf", "infinity"}


def for_skill(skill: Skill, scope: PluginScope) -> str:
    agent = skill.agent
    if agent and ":" not in agent and agent not in BUILT_IN_AGENTS:  # the host does not know it by its bare name
        agent = f"{scope.plugin}:{agent}"
    return _block(
        {
            "name": _scalar(skill.name),  # without it the host does not know the skill by its bare name
            "description": _scalar(skill.description),
            "argument-hint": skill.argument_hint and _scalar(skill.argument_hint),
            "disable-model-invocation": "true" if skill.invocation == "user" else None,
            "user-invocable": "false" if skill.invocation == "model" else None,
            "context": "fork" if skill.fork or agent else None,
            "agent": agent and _scalar(agent),
            "model": skill.model and _scalar(skill.model),
            "effort": skill.effort,
            "allowed-tools": _list([*skill.approve, *missing_rules(skill.body or "", skill.approve)]),
        }
    )


def for_agent(agent: Agent, scope: PluginScope) -> str:
    tools = "*" if agent.has_all_tools else ", ".join(map(scope.tool, agent.tools))
    return _block(
        {
            "name": _scalar(agent.name),
            "description": _scalar(agent.description),
            "tools": _scalar(tools) if tools else "[]",
            "model": agent.model and _scalar(agent.model),
            "effort": agent.effort,
            "color": agent.color,
            "skills": _list([scope.skill(name) for name in agent.skills]),
        }
    )


def for_output_style(style: OutputStyle) -> str:
    return _block(
        {
            "name": _scalar(style.name),
            "description": _scalar(style.description),
            "keep-coding-instructions": "false" if style.replace_coding_instructions else "true",
            "force-for-plugin": "true" if style.always else None,
        }
    )


def as_markdown(text: str) -> str:
    """One paragraph."""
    escaped = re.sub(r"[\\`*_\[\]<>&~|]|^[#+=-]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)


def _block(fields: dict[str, str | None]) -> str:
    lines = (f"{key}: {value}".replace(": \n", ":\n") for key, value in fields.items() if value)
    return "\n".join(["---", *lines, "---"])


def _list(items: list[str]) -> str:
    return "".join(f"\n  - {_scalar(item)}" for item in items)


def _scalar(text: str) -> str:
    if re.fullmatch(r"[A-Za-z]([\w .,/-]*[\w.])?", text) and "---" not in text and text.lower() not in _YAML_WORDS:
        return text
    # The host ends frontmatter at the first ---, even inside quotes. YAML forbids or folds the other characters.
    unsafe = r"-(?=--)|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    return re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
