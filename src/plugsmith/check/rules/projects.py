"""The rules of plugin-check on a project's `.claude/` folder."""

import os
import re
from collections.abc import Iterator

from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.plugin import HOOKS_FILE, MCP_FILE
from plugsmith.host.shapes import TEXTS

TOPIC = "Projects"

_LOOK_ALIKES = {
    HOOKS_FILE: '"hooks" in .claude/settings.json',
    "hooks.json": '"hooks" in .claude/settings.json',
    "mcp.json": f"{MCP_FILE} at the project's top",
    MCP_FILE: f"{MCP_FILE} at the project's top",
}


@rule(
    "project-not-loaded",
    "error",
    title="A project's settings, servers or agent lack what the host needs to load them.",
    effect="The host goes on without any of it.",
    fix='Rules are lists of strings, servers stand under "mcpServers", and an agent has `name` and `description`.',
)
def project_not_loaded(subject: Subject) -> Iterator[Violation]:
    for settings in (file.top for file in subject.plugin.hook_files if file.top):
        if not isinstance(settings.value, dict):
            yield Violation(settings.span, "The settings are not an object.")
        for rules in (settings["permissions"][key] for key in ("allow", "ask", "deny")):
            if rules.text:
                yield Violation(
                    rules.span, "These rules are not a list, so the file's hooks are off.", f"Make it {TEXTS.expected}."
                )
    for top in (file.top for file in subject.plugin.mcp_files):
        if top.entries and not top["mcpServers"]:
            yield Violation(top.span, "The file has no `mcpServers` key.", 'Put the servers under "mcpServers".')
    for agent in (each for each in subject.agents if each.fields.entries):
        for key in (key for key in ("name", "description") if not agent.fields[key].value):
            yield Violation(agent.fields.span, f"A project's agent needs a `{key}`.", f"Add `{key}`.")


@rule(
    "project-file-ignored",
    "warning",
    title="A project keeps hooks or servers in a file that the host does not read there.",
    effect="Nothing in it is loaded.",
    fix="Put hooks into .claude/settings.json, and servers into .mcp.json at the project's top.",
)
def project_file_ignored(subject: Subject) -> Iterator[Violation]:
    project = subject.plugin
    for name, proper in _LOOK_ALIKES.items():
        has_others = project.hooks if "hooks" in name else project.mcp_servers
        if os.path.isfile(path := project.parts_folder / name) and not has_others:
            yield Violation(
                file_span(path), f"The host does not read .claude/{name}.", f"Move its contents to {proper}."
            )
    for servers in (file.top["mcpServers"] for file in project.hook_files if file.top["mcpServers"].entries):
        yield Violation(servers.span, "Settings cannot hold MCP servers.", f"Move them to {MCP_FILE}.")


@rule(
    "project-plugin-variable",
    "error",
    title="A project's hook uses a variable that only a plugin has.",
    effect="The hook is not started, or gets a path that leads nowhere.",
    fix='Name the script from the project\'s top: "$CLAUDE_PROJECT_DIR/.claude/hooks/NAME".',
)
def project_plugin_variable(subject: Subject) -> Iterator[Violation]:
    for part in (part for handler in subject.handlers if handler.command for part in handler.command_line.texts):
        found = re.search(r"\$\{CLAUDE_PLUGIN_(?:ROOT|DATA)\}|\$CLAUDE_PLUGIN_ROOT(?=\"?/)", part.text)
        if found and ("{" in found[0] or not re.search(r"CLAUDE_PLUGIN_ROOT[=:]|\[ ", part.text)):
            yield Violation(part.find(found[0]), f"{quote(found[0])} does not exist outside a plugin.")


@rule(
    "project-script-relative",
    "warning",
    title="A project's hook names its script by a relative path.",
    effect="Hooks start in the folder that the agent has moved to, so after a `cd` the script is not found.",
    fix='Name it from the project\'s top: "$CLAUDE_PROJECT_DIR/PATH".',
)
def project_script_relative(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.command and not re.search(r"\bcd ", each.command)):
        if handler.event == "Setup" or (handler.event == "SessionStart" and not handler.parsed_matcher.hits("compact")):
            continue  # nothing has moved yet
        for start in (
            each for each in handler.command_line.started_files if each.plugin_path and not each.word.startswith("/")
        ):
            what = "The path to the script depends on the working folder."
            yield Violation(handler.command_line.find(start.word), what)
