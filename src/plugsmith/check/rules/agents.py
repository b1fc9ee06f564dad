"""Rules on which tools an agent gets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from plugsmith.check.keys import did_you_mean
from plugsmith.check.rule import Violation, note_if, quote, rule
from plugsmith.check.rules.scope import body_of
from plugsmith.check.subject import Subject
from plugsmith.host.plugin import SKILL_FILE
from plugsmith.host.shapes import IGNORED_AGENT_KEYS
from plugsmith.host.source import Span, Value
from plugsmith.host.tools import ACCEPTED_TOOL_NAMES, RETIRED, mcp_prefix
from plugsmith.runtime.hosts.tools import SHELL, WRITE
from plugsmith.words import same_word

TOPIC = "Agents"

_USE_AN_ALLOWLIST = "List the tools that the agent may use: `tools: Read, Grep, Glob`."
_MAX_TOOLS = 500
_TOOL_ENTRY = r"[^\s,()]{1,200}(?:\([^()]{0,500}\))?"  # Read, or Bash(git *)
_DESCRIBED_AS_READ_ONLY = (
    r"(?i)(?:^|[;,.(:] ?|\b(?<!that )(?<!which )(?:is|are|strictly) )"  # not: files that are read-only
    r"read[- ]only(?= ?(?:[.;,:)]|$))"
    r"|^read[- ]only"
    r"|\bread[- ]only (?:agent|review|analy|audit|explor|access)"
    r"|\b(?:never|cannot|does not|without) (?:modif|edit|writ|chang)\w* "  # It never edits files.
    r"(?:any )?(?:files|code|anything)\b(?! \w)"
)
_TOLD_READ_ONLY = r"(?i)\byou are (?:an? |strictly )?read[- ]only"
_TOLD_TO_RUN_COMMANDS = r"\bBash\b|\b[Rr]un (?:[\w-]+ ){0,2}commands"
_IGNORED_KEYS = {"agent": IGNORED_AGENT_KEYS, "command": ("hooks",)}


class _ListedTool(NamedTuple):
    text: str  # Bash(git *)
    name: str  # Bash
    span: Span


def _listed_tools(field: Value) -> Iterator[_ListedTool]:
    """The entries of a frontmatter field such as `tools`, which may be a list or one string."""
    for item in field.each:
        for text in re.findall(_TOOL_ENTRY, item.text)[:_MAX_TOOLS]:
            yield _ListedTool(text, text.partition("(")[0], item.find(text))


@rule(
    "agent-tools-ignored",
    "error",
    title="An agent has `allowed-tools` instead of `tools`.",
    effect="Only `tools` restricts an agent, so this one gets every tool.",
    fix="Rename the key to `tools`.",
)
def agent_tools_ignored(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        if agent.fields["tools"]:
            continue
        for key, field in agent.fields.entries.items():
            if same_word(key, ["allowed-tools"]):
                yield Violation(field.span, f"Claude Code ignores {quote(key)} in an agent.")


@rule(
    "agent-denylist",
    "warning",
    title="An agent relies on `disallowedTools` to keep it from writing.",
    effect="It can still write files with the remaining tools, or through a subagent.",
    fix=_USE_AN_ALLOWLIST,
)
def agent_denylist(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        remaining = _ways_left_to_write(agent.fields)
        if not remaining:
            continue
        # An author who lists Bash, or tells the agent to run commands, has left it open on purpose.
        lists_bash = "Bash" in _tool_names(agent.fields["tools"])
        wants_bash = lists_bash or bool(re.search(_TOLD_TO_RUN_COMMANDS, body_of(agent)))
        severity = note_if(wants_bash and "Bash" in remaining)
        what = f"The denylist leaves {', '.join(remaining)}."
        yield Violation(agent.fields["disallowedTools"].span, what, severity=severity)


def _ways_left_to_write(fields: Value) -> list[str]:
    """The tools with which an agent can still write, if its denylist is meant to prevent that."""
    denied = _tool_names(fields["disallowedTools"])
    allowed = _tool_names(fields["tools"])
    remaining = [tool for tool in (*WRITE, *SHELL, "Agent") if tool not in denied]
    is_meant_to_prevent = not denied.isdisjoint(WRITE)
    if fields["tools"].value is None or "*" in allowed:
        is_meant_to_prevent |= not denied.isdisjoint(SHELL)
    else:
        remaining = [tool for tool in remaining if tool in allowed]
    return remaining if is_meant_to_prevent else []


def _tool_names(field: Value) -> set[str]:
    return {tool.name for tool in _listed_tools(field)}


@rule(
    "agent-unrestricted",
    "warning",
    title="An agent is described as read-only, but has no `tools` list.",
    effect="Without `tools` an agent gets every tool, whatever its text says.",
    fix=_USE_AN_ALLOWLIST,
)
def agent_unrestricted(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        fields = agent.fields
        has_allowlist = fields["tools"].value not in (None, "*", ["*"])
        if has_allowlist or fields["disallowedTools"] or not fields.entries:
            continue
        description = fields["description"]
        in_description = re.search(_DESCRIBED_AS_READ_ONLY, description.text)
        in_body = re.search(_TOLD_READ_ONLY, agent.source.text)
        if in_description:
            span = description.find(in_description[0])
            yield Violation(span, "The agent is described as read-only.")
        elif in_body:
            span = Span(agent.source, *in_body.span())
            yield Violation(span, "The agent is told that it is read-only.")


@rule(
    "agent-tool-pattern",
    "warning",
    title="An agent's `tools` has a permission rule, such as `Bash(git *)`.",
    effect="Claude Code drops the part in parentheses, so the agent gets the whole tool.",
    fix="Leave the tool out, or list it by name and restrict it with a PreToolUse hook.",
)
def agent_tool_pattern(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        for tool in _listed_tools(agent.fields["tools"]):
            has_pattern = tool.text not in (tool.name, f"{tool.name}(*)")
            if has_pattern and tool.name in (*SHELL, *WRITE, "Read", "WebFetch"):
                yield Violation(tool.span, f"{quote(tool.text)} restricts nothing.")


@rule(
    "agent-tool-unknown",
    "warning",
    title="An agent lists a tool that does not exist.",
    effect="Claude Code skips the name, so the tool is neither granted nor denied.",
    fix="Use the tool's exact name. Letter case matters.",
)
def agent_tool_unknown(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        for key in ("tools", "disallowedTools"):
            spans = {tool.name: tool.span for tool in _listed_tools(agent.fields[key])}
            unknown = [name for name in spans if not _may_be_a_tool(name)]
            if not unknown:
                continue
            first, *others = unknown
            what = f"There is no tool {quote(first)}"
            if others:
                what += f", nor {len(others)} more of this list"
            yield Violation(spans[first], f"{what}.", did_you_mean(first, ACCEPTED_TOOL_NAMES))


def _may_be_a_tool(name: str) -> bool:
    return name in (*ACCEPTED_TOOL_NAMES, *RETIRED, "*") or name.startswith("mcp__")


@rule(
    "tool-mcp-unscoped",
    "warning",
    title="An agent or a skill lists a tool of the plugin's MCP server without the plugin's name.",
    effect="The tools of a plugin's server include the plugin's name, so this matches none.",
    fix="Write `mcp__plugin_PLUGIN_SERVER__TOOL`.",
)
def tool_mcp_unscoped(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    if not plugin.mcp_servers:
        return
    for component in subject.components:
        for server, span in _listed_servers(component.fields).items():
            prefix = mcp_prefix(plugin.name, server)
            lists_both_forms = prefix.rstrip("_") in component.source.text
            if server in plugin.mcp_servers and not lists_both_forms:
                what = f"{quote(server)} is this plugin's own server."
                yield Violation(span, what, f"Start the tool's name with {prefix}")


def _listed_servers(fields: Value) -> dict[str, Span]:
    """Each MCP server that the frontmatter's tool lists name, and where it is named first."""
    servers: dict[str, Span] = {}
    for key in ("tools", "disallowedTools", "allowed-tools"):
        for tool in _listed_tools(fields[key]):
            if tool.text.startswith("mcp__"):
                servers.setdefault(tool.text.split("__")[1], tool.span)
    return servers


@rule(
    "frontmatter-key-ignored",
    "warning",
    title="A plugin's agent has `hooks` or `permissionMode`, or its command has `hooks`.",
    effect="The key has no effect, and `claude plugin validate` does not report it.",
    fix="Put hooks in hooks/hooks.json; they also fire in subagents. Restrict an agent with `tools`.",
)
def frontmatter_key_ignored(subject: Subject) -> Iterator[Violation]:
    for component in subject.components:
        for key in _IGNORED_KEYS.get(component.kind, ()):
            field = component.fields[key]
            if field and component.path.name != SKILL_FILE:
                what = f"Claude Code ignores `{key}` in a plugin's {component.kind}."
                yield Violation(field.span, what)
