"""The rules of plugin-check on agents."""

import re
from collections.abc import Iterator

from plugsmith.check.keys import did_you_mean, same_word
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.shapes import IGNORED_AGENT_KEYS
from plugsmith.host.source import Span, Value
from plugsmith.host.tools import FORMER_NAMES, RETIRED, TOOLS, mcp_prefix
from plugsmith.runtime.hosts.tools import SHELL, WRITE

TOPIC = "Agents"

_ALLOWLIST = "List what the agent may use: `tools: Read, Grep, Glob`."
_MAX_TOOLS = 500
_NAMES = (*TOOLS, *FORMER_NAMES)
_CLAIMS_READ_ONLY = (
    r"(?i)(?:^|[;,.(:] ?|\b(?:is|are|strictly) )read[- ]only(?= ?(?:[.;,:)]|$))|^read[- ]only"
    r"|\bread[- ]only (?:agent|review|analy|audit|explor|access)"
    r"|\b(?:never|cannot|does not|without) (?:modif|edit|writ|chang)\w* (?:any )?(?:files|code|anything)\b(?! \w)"
)
_TOLD_TO_RUN = r"\bBash\b|\b[Rr]un (?:[\w-]+ ){0,2}commands"
_TOLD_READ_ONLY = r"(?i)\byou are (?:an? |strictly )?read[- ]only"


def _tools(part: Value) -> Iterator[tuple[str, Span]]:
    for item in part.each:
        for word in re.findall(r"[^\s,()]{1,200}(?:\([^()]{0,500}\))?", item.text)[:_MAX_TOOLS]:
            yield word, item.find(word)


@rule(
    "agent-tools-ignored",
    "error",
    title="An agent has `allowed-tools` and no `tools`.",
    effect="An agent's allowlist is `tools`; without it the agent has every tool.",
    fix="Rename the key to `tools`.",
)
def agent_tools_ignored(subject: Subject) -> Iterator[Violation]:
    for agent in (each for each in subject.agents if not each.fields["tools"]):
        for key, part in agent.fields.entries.items():
            if same_word(key, ["allowed-tools"]):
                yield Violation(part.span, f"The host ignores {quote(key)} in an agent.")


@rule(
    "agent-denylist",
    "warning",
    title="An agent is kept from writing by `disallowedTools`.",
    effect="The agent still writes files with the tools that are left, or through an agent that it starts.",
    fix=_ALLOWLIST,
)
def agent_denylist(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        denied = {word.partition("(")[0] for word, _ in _tools(agent.fields["disallowedTools"])}
        allowed = {word.partition("(")[0] for word, _ in _tools(agent.fields["tools"])}
        unlimited = agent.fields["tools"].value is None or "*" in allowed
        left = [tool for tool in (*WRITE, *SHELL, "Agent") if tool not in denied and (unlimited or tool in allowed)]
        if left and denied & {*WRITE, *(SHELL if unlimited else ())}:
            # An author who lists Bash, or tells the agent to run commands, has left that way open on purpose.
            body = agent.source.text[agent.frontmatter.end :]
            on_purpose = "Bash" in left and ("Bash" in allowed or re.search(_TOLD_TO_RUN, body))
            what = f"The denylist leaves {', '.join(left)}."
            yield Violation(agent.fields["disallowedTools"].span, what, severity="note" if on_purpose else None)


@rule(
    "agent-unrestricted",
    "warning",
    title="An agent is called read-only and has no allowlist.",
    effect="Without `tools` an agent has every tool, whatever its text says.",
    fix=_ALLOWLIST,
)
def agent_unrestricted(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        fields, description = agent.fields, agent.fields["description"]
        if fields["tools"].value not in (None, "*", ["*"]) or fields["disallowedTools"] or not fields.entries:
            continue
        if claim := re.search(_CLAIMS_READ_ONLY, description.text):
            yield Violation(description.find(claim[0]), "The agent is described as read-only.")
        elif claim := re.search(_TOLD_READ_ONLY, agent.source.text):
            yield Violation(Span(agent.source, *claim.span()), "The agent is told that it is read-only.")


@rule(
    "agent-tool-pattern",
    "warning",
    title="An agent's `tools` holds a permission rule, such as `Bash(git *)`.",
    effect="The host drops the part in brackets, and the agent gets the whole tool.",
    fix="Leave the tool out, or name it alone and restrict it with a PreToolUse guard.",
)
def agent_tool_pattern(subject: Subject) -> Iterator[Violation]:
    for word, span in (each for agent in subject.agents for each in _tools(agent.fields["tools"])):
        tool, _, pattern = word.partition("(")
        if tool in (*SHELL, *WRITE, "Read", "WebFetch") and pattern not in ("", "*)"):
            yield Violation(span, f"{quote(word)} restricts nothing.")


@rule(
    "agent-tool-unknown",
    "warning",
    title="An agent's tool list has an unknown name.",
    effect="The host passes over the name, so the tool is neither granted nor denied.",
    fix="Use the tool's exact name, in its own letter case.",
)
def agent_tool_unknown(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        for key in ("tools", "disallowedTools"):
            tools = {word.partition("(")[0]: span for word, span in _tools(agent.fields[key])}
            unknown = [each for each in tools if each not in (*_NAMES, *RETIRED, "*") and not each.startswith("mcp__")]
            if unknown:
                more = f", nor {len(unknown) - 1} more of this list" if len(unknown) > 1 else ""
                what = f"There is no tool {quote(unknown[0])}{more}."
                yield Violation(tools[unknown[0]], what, did_you_mean(unknown[0], _NAMES))


@rule(
    "tool-mcp-unscoped",
    "warning",
    title="An agent's or a skill's tool list names the plugin's own MCP server without the plugin.",
    effect="The tools of a plugin's own server carry the plugin's name, so this names none of them.",
    fix="Write mcp__plugin_PLUGIN_SERVER__TOOL.",
)
def tool_mcp_unscoped(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for each in subject.components if plugin.mcp_servers else ():
        listed = [tool for key in ("tools", "disallowedTools", "allowed-tools") for tool in _tools(each.fields[key])]
        first = {word.split("__")[1]: span for word, span in reversed(listed) if word.startswith("mcp__")}
        for server, span in first.items():
            prefix = mcp_prefix(plugin.name, server)
            if server in plugin.mcp_servers and prefix.rstrip("_") not in each.source.text:
                yield Violation(
                    span, f"{quote(server)} is this plugin's own server.", f"Start the tool's name with {prefix}"
                )


@rule(
    "frontmatter-key-ignored",
    "warning",
    title="An agent has `hooks` or `permissionMode`, or a command has `hooks`.",
    effect="It neither runs nor restricts anything, and `claude plugin validate` passes.",
    fix="Put hooks in hooks/hooks.json, where they also fire in subagents, and restrict an agent with `tools`.",
)
def frontmatter_key_ignored(subject: Subject) -> Iterator[Violation]:
    for each in subject.components:
        for key in {"agent": IGNORED_AGENT_KEYS, "command": ("hooks",)}.get(each.kind, ()):
            if each.fields[key] and each.path.name != "SKILL.md":
                yield Violation(each.fields[key].span, f"The host ignores `{key}` in a plugin's {each.kind}.")
