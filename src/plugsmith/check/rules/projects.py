"""Rules that apply only to a project's `.claude/` folder, and not to a plugin."""

import os
import re
from collections.abc import Iterator

from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.rules.scope import handlers_of_type
from plugsmith.check.subject import Subject
from plugsmith.host.plugin import HOOKS_FILE, MCP_FILE
from plugsmith.host.shapes import TEXTS
from plugsmith.host.source import Value

TOPIC = "Projects"

_PLUGIN_VARIABLE = r"\$\{CLAUDE_PLUGIN_(?:ROOT|DATA)\}|\$CLAUDE_PLUGIN_ROOT(?=\"?/)"
_SETS_OR_TESTS_PLUGIN_ROOT = r"CLAUDE_PLUGIN_ROOT[=:]|\[ "


@rule(
    "project-not-loaded",
    "error",
    title="A project's settings, MCP servers or agent are in a form that does not load.",
    effect="Claude Code goes on without them.",
    fix="Permission rules are lists, servers go under `mcpServers`, and agents need `name` and `description`.",
)
def project_not_loaded(subject: Subject) -> Iterator[Violation]:
    for file in subject.plugin.hook_files:
        yield from _invalid_settings(file.top)
    for file in subject.plugin.mcp_files:
        if file.top.entries and not file.top["mcpServers"]:
            fix = 'Put the servers under "mcpServers".'
            yield Violation(file.top.span, "The file has no `mcpServers` key.", fix)
    for agent in subject.agents:
        for key in ("name", "description"):
            if agent.fields.entries and not agent.fields[key].value:
                what = f"A project's agent needs a `{key}`."
                yield Violation(agent.fields.span, what, f"Add `{key}`.")


def _invalid_settings(settings: Value) -> Iterator[Violation]:
    if settings and not isinstance(settings.value, dict):
        yield Violation(settings.span, "The settings are not an object.")
    for key in ("allow", "ask", "deny"):
        rules = settings["permissions"][key]
        if rules.text:
            what = "These rules are not a list, so the file's hooks are off."
            yield Violation(rules.span, what, f"Make it {TEXTS.expected}.")


@rule(
    "project-file-ignored",
    "warning",
    title="A project keeps hooks or MCP servers in a file that Claude Code does not read.",
    effect="They are not loaded.",
    fix="Put hooks in .claude/settings.json, and servers in .mcp.json at the project's top.",
)
def project_file_ignored(subject: Subject) -> Iterator[Violation]:
    project = subject.plugin
    # Where the proper place is in use, such a file is probably a leftover.
    proper_places: dict[str, str] = {}
    if not project.hooks:
        proper_places |= dict.fromkeys((HOOKS_FILE, "hooks.json"), '"hooks" in .claude/settings.json')
    if not project.mcp_servers:
        proper_places |= dict.fromkeys(("mcp.json", MCP_FILE), f"{MCP_FILE} at the project's top")
    for name, proper in proper_places.items():
        path = project.parts_folder / name
        if os.path.isfile(path):
            what = f"Claude Code does not read .claude/{name}."
            yield Violation(file_span(path), what, f"Move its contents to {proper}.")
    for file in project.hook_files:
        servers = file.top["mcpServers"]
        if servers.entries:
            fix = f"Move them to {MCP_FILE}."
            yield Violation(servers.span, "Settings cannot hold MCP servers.", fix)


@rule(
    "project-plugin-variable",
    "error",
    title="A project's hook uses a variable that only plugins have, such as `CLAUDE_PLUGIN_ROOT`.",
    effect="The hook does not start, or gets a path that leads nowhere.",
    fix='Start the path at the project: `"$CLAUDE_PROJECT_DIR/.claude/hooks/NAME"`.',
)
def project_plugin_variable(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_of_type(subject, "command"):
        for value in handler.command_line.texts:
            found = re.search(_PLUGIN_VARIABLE, value.text)
            if not found:
                continue
            # Claude Code rejects the form with braces. The other form is left to the shell.
            has_braces = "{" in found[0]
            if has_braces or not re.search(_SETS_OR_TESTS_PLUGIN_ROOT, value.text):
                what = f"{quote(found[0])} does not exist outside a plugin."
                yield Violation(value.find(found[0]), what)


@rule(
    "project-script-relative",
    "warning",
    title="A project's hook names its script by a relative path.",
    effect="Hooks run in Claude's current folder, so after a `cd` the script is not found.",
    fix='Start the path at the project: `"$CLAUDE_PROJECT_DIR/PATH"`.',
)
def project_script_relative(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_of_type(subject, "command"):
        at_startup = handler.event == "SessionStart" and not handler.parsed_matcher.hits("compact")
        if at_startup or handler.event == "Setup":
            continue  # Claude has not changed folder yet
        if re.search(r"\bcd ", handler.command):
            continue
        for file in handler.command_line.started_files:
            if file.plugin_path and not file.word.startswith("/"):
                what = "The path to the script depends on the working folder."
                yield Violation(handler.command_line.find(file.word), what)
