"""Rules on Claude Code's variables, such as CLAUDE_PLUGIN_ROOT, where they have no value.

A tier is the kind of place that uses a variable: a hook, a skill, an MCP server and so on.
`VARIABLES` says in which tiers Claude Code replaces `${NAME}` in the text, and `ENVIRONMENT` in
which tiers a program finds it in its environment.
"""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from plugsmith.check.command_line import FOLDERS, CommandLine
from plugsmith.check.edits import replace_value
from plugsmith.check.languages import language_run_by
from plugsmith.check.references import server_settings
from plugsmith.check.rule import Repair, Violation, error_if, note_if, quote, rule
from plugsmith.check.rules.scope import hook_and_server_scripts, passes_code_to_a_shell, shell_commands
from plugsmith.check.script import ScriptCode, file_script, scripts_named_in
from plugsmith.check.subject import TEACHES_HOOKS, Subject
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Value
from plugsmith.host.variables import (
    ENVIRONMENT,
    OPTION_PREFIX,
    TIER_NAMES,
    VARIABLES,
    Tier,
    in_environment,
)
from plugsmith.runtime.shell.syntax import Variable
from plugsmith.words import near_word

if TYPE_CHECKING:
    from plugsmith.check.readers.shell_outline import SimpleCommand

TOPIC = "Variables that have no value"

_FOLDER_NAMES = "|".join(FOLDERS)
_FOLDER_VARIABLE = rf"\$(?:\{{(?:{_FOLDER_NAMES})\}}|(?:{_FOLDER_NAMES})\b)"  # ${NAME} or $NAME
_LOOK_ALIKES = (
    "CLAUDE_PLUGIN_DIR",
    "CLAUDE_PLUGIN_PATH",
    "CLAUDE_PROJECT_ROOT",
    "CLAUDE_SKILL_ROOT",
    "PLUGIN_ROOT",
)


def _list_available(tier: Tier) -> str:
    names = [f"${{{name}}}" for name, tiers in VARIABLES.items() if tier in tiers]
    return f"These have a value there: {', '.join(names)}."


def _is_claude_variable(name: str) -> bool:
    return name in ENVIRONMENT or name.startswith(OPTION_PREFIX)


@rule(
    "variable-unavailable",
    "error",
    title="A command uses a variable that does not exist there, such as `CLAUDE_SKILL_DIR` in a hook.",
    effect="It is empty, or the command does not start. `claude plugin validate` does not report it.",
    fix="Build paths from `${CLAUDE_PLUGIN_ROOT}`. Frontmatter hooks have no `${CLAUDE_PLUGIN_DATA}`.",
)
def variable_unavailable(subject: Subject) -> Iterator[Violation]:
    for tier, command_line in subject.programs:
        for script in command_line.inline:
            yield from _unavailable_variables(script, tier, has_shell=command_line.args is None)


def _unavailable_variables(script: ScriptCode, tier: Tier, *, has_shell: bool) -> Iterator[Violation]:
    for read in script.reads:
        if read.name not in VARIABLES or tier in VARIABLES[read.name] or read.has_fallback:
            continue
        # Claude Code refuses to start a hook that names the data folder where there is none.
        cannot_recover = read.name == "CLAUDE_PLUGIN_DATA" or not has_shell
        if cannot_recover or not _has_alternative(script, read.name):
            starts_a_path = re.search(rf"{read.name}\}}?\"?/", script.text) is not None
            severity = error_if(cannot_recover or starts_a_path)
            what = f"`{read.name}` does not exist in {TIER_NAMES[tier]}."
            yield Violation(read.span, what, _list_available(tier), severity=severity)


def _has_alternative(script: ScriptCode, name: str) -> bool:
    """Whether the variable is one of several candidates, or its command falls back on another path."""
    shell = script.shell
    if not shell:
        return False
    use = f"${{{name}}}"
    if any(len(values) > 1 and use in " ".join(values) for values in shell.values.values()):
        return True
    for command in shell.commands:
        if command.context.on_failure and use in " ".join(command.words):
            start, end = command.context.on_failure
            if "/" in script.text[start:end].replace("/dev/", ""):
                return True
    return False


@rule(
    "variable-unknown",
    "warning",
    title="A command uses a variable that only looks like Claude Code's, such as `CLAUDE_PLUGIN_DIR`.",
    effect="Claude Code does not set it, so it is empty.",
    fix="Use `CLAUDE_PLUGIN_ROOT`, `CLAUDE_PLUGIN_DATA` or `CLAUDE_PROJECT_DIR`.",
)
def variable_unknown(subject: Subject) -> Iterator[Violation]:
    for script in hook_and_server_scripts(subject):
        if not script.inline:
            continue
        for read in script.reads:
            written = read.span.source.text[read.span.start : read.span.end]
            is_read_by_node = "env." in written  # such code often tries several names
            if _is_look_alike(read.name) and not read.has_fallback and not is_read_by_node:
                yield Violation(read.span, f"Claude Code has no variable {quote(read.name)}.")


def _is_look_alike(name: str) -> bool:
    if _is_claude_variable(name):
        return False
    return name in _LOOK_ALIKES or near_word(name, FOLDERS, 0.88) is not None


@rule(
    "variable-not-replaced",
    "warning",
    title="A variable is written in a form, or in a place, where nothing replaces it.",
    effect="The text stays as it is written, or the shell makes it empty.",
    fix="Write `${NAME}`, with the braces. In a shell command, put it in double quotes.",
)
def variable_not_replaced(subject: Subject) -> Iterator[Violation]:
    for command_line in subject.command_lines:
        if not passes_code_to_a_shell(command_line):
            yield from _not_replaced_in_command(command_line)
    for server in subject.plugin.mcp_servers.values():
        for setting in server_settings(server):
            yield from _not_replaced_in_server(setting)
    for tier, body in subject.prompts:
        if "CLAUDE_" in body.code and not body.has(TEACHES_HOOKS):
            for name in VARIABLES:
                yield from islice(_not_replaced_in_text(subject.plugin, tier, body, name), 1)


def _not_replaced_in_command(command_line: CommandLine) -> Iterator[Violation]:
    """The words of its calls have been expanded already, so any variable left in them stays."""
    reason = "stands in single quotes"
    if command_line.args is not None:
        reason = "has no braces, and no shell reads it"
    for call in command_line.calls:
        for word in call.words:
            found = re.search(_FOLDER_VARIABLE, word)
            if found:
                variable = found[0]
                is_in_program = any(variable in file.word for file in command_line.started_files)
                span = command_line.find(variable)
                yield Violation(span, f"`{variable}` {reason}.", severity=error_if(is_in_program))


def _not_replaced_in_server(setting: Value) -> Iterator[Violation]:
    for found in re.finditer(r"\$\{(CLAUDE_\w{1,200})\}", setting.text):
        if _is_claude_variable(found[1]) and "mcp" not in VARIABLES.get(found[1], ()):
            what = f"{quote(found[0])} is not replaced for an MCP server."
            fix = f"Write an option as ${{user_config.KEY}}. {_list_available('mcp')}"
            yield Violation(setting.find(found[0]), what, fix)


def _not_replaced_in_text(plugin: Plugin, tier: Tier, body: ScriptCode, name: str) -> Iterator[Violation]:
    if f"{name}=" in body.code:
        return  # the text sets it itself
    without_braces = rf"\${name}\b"
    in_any_form = rf"{without_braces}|\$\{{{name}\}}"
    if plugin.is_project and (tier == "agent" or name.startswith("CLAUDE_PLUGIN_")):
        pattern, fix = in_any_form, "Write the path from the project's top, without a variable."
    elif tier in VARIABLES[name]:
        pattern, fix = without_braces, f"Write ${{{name}}}, with the braces."
    else:
        pattern, fix = in_any_form, _list_available(tier)
    for found in body.matches(pattern):
        if not _is_only_mentioned(body, found):
            what = f"{quote(found[0])} is not replaced in {TIER_NAMES[tier]}, nor set for its commands."
            yield Violation(body.span(*found.span()), what, fix)


def _is_only_mentioned(body: ScriptCode, found: re.Match[str]) -> bool:
    """Whether the text speaks of the variable, rather than using it."""
    before = body.before(found.start(), 0)
    is_escaped = before.endswith("\\")
    is_explained = body.code.startswith(" = ", found.end())  # $NAME = the project's folder
    in_comment = before.lstrip().startswith("# ")
    alone_in_backticks = before.endswith("`") and body.code.startswith("`", found.end())
    return is_escaped or is_explained or in_comment or alone_in_backticks


@rule(
    "variable-unquoted",
    "warning",
    title="A variable such as `${CLAUDE_PLUGIN_ROOT}` is not quoted in a shell command.",
    effect="If the path has a space, the shell splits it and the hook does not start.",
    fix="Put the path in double quotes, or use `args`.",
    repairs=True,
)
def variable_unquoted(subject: Subject) -> Iterator[Violation]:
    for command_line in subject.command_lines:
        found = re.search(_FOLDER_VARIABLE, command_line.command)
        if found and command_line.splits_a_folder:
            what = f"`{found[0]}` is not in quotes."
            yield Violation(command_line.find(found[0]), what, repair=_add_quotes(command_line))
    for script in subject.hook_scripts:
        if script.inline:
            continue
        for command in shell_commands(script):
            for name in _unquoted_folders(command):
                span = script.span(command.start, command.end)
                fix = "Put the path in double quotes."
                yield Violation(span, f"`${name}` is not in quotes.", fix)


def _unquoted_folders(command: "SimpleCommand") -> Iterator[str]:
    """The unquoted variables that start the path of the program, or of the file that it takes."""
    takes_a_path = language_run_by(command.name) or command.name in ("source", ".", "cd", "cat")
    words = command.node.words[-len(command.words) :]  # without `exec` and the like in front
    paths = words[:2] if takes_a_path else words[:1]
    for path in paths:
        first = path[0]
        if isinstance(first, Variable) and first.text in FOLDERS and not first.quoted:
            yield first.text


def _add_quotes(command_line: CommandLine) -> Repair | None:
    """Only a command of plain words is repaired, since quotes could change another's meaning."""
    rest = re.sub(_FOLDER_VARIABLE, "", command_line.command)
    if command_line.powershell or not re.fullmatch(r"[\w ./=:,@+-]*", rest):
        return None
    quoted = re.sub(rf"{_FOLDER_VARIABLE}[\w./-]*", r'"\g<0>"', command_line.command)
    return replace_value(command_line.entry["command"], quoted)


@rule(
    "environment-unavailable",
    "warning",
    title="A script or a skill reads an environment variable that Claude Code does not set for it.",
    effect="The variable is empty there.",
    fix="Pass the value as an argument. Only the plugin's own hooks get options in their environment.",
)
def environment_unavailable(subject: Subject) -> Iterator[Violation]:
    for tier, command_line in subject.programs:
        provided = {*command_line.entry["env"].entries, *_variables_set_in(command_line.command)}
        for script in command_line.scripts:
            # In the command line itself, variable-unavailable reports these.
            replaced = set(VARIABLES) if script.inline else set()
            yield from _unset_variables(script, tier, provided | replaced)

    plugin_hooks = [handler for handler in subject.handlers if handler.level == "plugin"]
    hook_files = {script.source.path for hook in plugin_hooks for script in hook.command_line.files}
    for tier, body in subject.prompts:
        yield from _options_read_by_text(subject.plugin, tier, body)
        for script in _scripts_named_in(subject.plugin, body):
            if script.source.path not in hook_files:
                yield from _unset_variables(script, tier, _variables_set_in(body.code))


def _variables_set_in(code: str) -> set[str]:
    return set(re.findall(r"(CLAUDE_\w{1,200})=", code))


def _options_read_by_text(plugin: Plugin, tier: Tier, body: ScriptCode) -> Iterator[Violation]:
    """A skill's commands get no option: not as CLAUDE_PLUGIN_OPTION_TOKEN, and not as TOKEN."""
    if OPTION_PREFIX in body.code and (plugin.options or not body.has(TEACHES_HOOKS)):
        yield from _unset_variables(body, tier, set(VARIABLES))
    secrets = [key.upper() for key in plugin.secrets if key.upper() in body.code]
    if not secrets:
        return
    for read in body.reads:
        if read.name in secrets:
            what = f"The secret is not in {quote(read.name)} for the commands of {TIER_NAMES[tier]}."
            yield Violation(read.span, what)


def _unset_variables(script: ScriptCode, tier: Tier, provided: set[str]) -> Iterator[Violation]:
    where = TIER_NAMES[tier]
    if tier in ("skill", "agent"):
        where = f"the commands of {where}"
    for read in script.reads:
        name = read.name
        if not _is_claude_variable(name) or name in provided or in_environment(name, tier):
            continue
        what = f"{quote(name)} is not set for {where}."
        if name.startswith(OPTION_PREFIX):
            yield Violation(read.span, what)  # even a fallback hides the user's choice
        elif not read.has_fallback:
            yield Violation(read.span, what, severity=note_if(_expects_absence(script, name)))


def _expects_absence(script: ScriptCode, name: str) -> bool:
    """Whether the script reads the variable in a way that allows for its being unset."""
    if script.language == "js":
        in_a_path = rf"(?:join|resolve)\(process\.env\.{name}\b|\$\{{process\.env\.{name}\}}"
        return not script.has(in_a_path)
    forms = (
        rf"{name}:?[-+]",  # ${NAME:-x}
        rf'-[nz] "?\$\{{?{name}',  # [ -n "$NAME" ]
        rf"""(?:get|getenv)\(["']{name}""",  # os.environ.get("NAME")
    )
    return any(map(script.has, forms))


def _scripts_named_in(plugin: Plugin, body: ScriptCode) -> Iterator[ScriptCode]:
    """The plugin's scripts that the text of a skill or an agent names."""
    for name in scripts_named_in(body.code):
        for folder in (plugin.root, body.source.path.parent):
            candidate = f"{folder}/{name}"
            path = os.path.isfile(candidate) and plugin.locate(candidate)
            script = path and file_script(plugin.read(path))
            if script:
                yield script


@rule(
    "host-variable-exported",
    "warning",
    title="A hook exports a variable such as `CLAUDE_PLUGIN_DATA` through `CLAUDE_ENV_FILE`.",
    effect="Every later Bash command gets this plugin's value, other plugins' scripts included.",
    fix="Export it under a name of your own, such as `MY_PLUGIN_DATA`.",
)
def host_variable_exported(subject: Subject) -> Iterator[Violation]:
    for script in subject.hook_scripts:
        if not script.has("CLAUDE_ENV_FILE"):
            continue
        for start, text in _texts_for_env_file(script):
            for name in re.findall(r"\b(CLAUDE_PLUGIN_\w+|CLAUDE_SKILL_DIR)=", text):
                yield Violation(script.span(start, start + 1), f"The hook exports {quote(name)}.")


def _texts_for_env_file(script: ScriptCode) -> Iterator[tuple[int, str]]:
    """Each text that the script may write to that file, with its offset."""
    if not script.shell:
        for found in script.matches(r"export CLAUDE_\w{1,80}="):
            yield found.start(), found[0]
        return
    # A shell script's own `export` stays in that script, so only what it prints counts.
    for statement in script.outline.prints:
        if statement.stream == "elsewhere":
            yield statement.start, statement.text
