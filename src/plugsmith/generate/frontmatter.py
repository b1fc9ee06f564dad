"""Users' text in Markdown: frontmatter that the host reads back exactly, and prose that renders as itself."""

import json
import re

from plugsmith.spec.scope import PluginScope
from plugsmith.spec.starting import Agent, Skill

_YAML_WORDS = {"true", "false", "yes", "no", "on", "off", "null", "y", "n", "nan", "inf", "infinity"}


def for_skill(skill: Skill) -> str:
    return _block(
        {
            "name": _scalar(skill.name),  # without it the host does not know the skill by its bare name
            "description": _scalar(skill.description),
            "argument-hint": skill.argument_hint and _scalar(skill.argument_hint),
            "disable-model-invocation": "true" if skill.invocation == "user" else None,
            "user-invocable": "false" if skill.invocation == "model" else None,
            "allowed-tools": _list(skill.approve),
        }
    )


def for_agent(agent: Agent, scope: PluginScope) -> str:
    tools = ", ".join(map(scope.tool, agent.tools))
    return _block(
        {
            "name": _scalar(agent.name),
            "description": _scalar(agent.description),
            "tools": _scalar(tools) if tools else "[]",
            "model": agent.model and _scalar(agent.model),
            "skills": _list([scope.skill(name) for name in agent.skills]),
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
