"""The rules of plugin-check on variables where they have no value."""

import os
import re
from collections.abc import Iterator

from plugsmith.check.command_line import FOLDERS, CommandLine
from plugsmith.check.edits import replace_value
from plugsmith.check.keys import near_word
from plugsmith.check.references import server_settings
from plugsmith.check.rule import Repair, Severity, Violation, quote, rule
from plugsmith.check.script import ScriptCode, file_script, language_run_by, scripts_named_in
from plugsmith.check.subject import TEACHES_HOOKS, Subject
from plugsmith.host.variables import ENVIRONMENT, OPTION_PREFIX, TIER_NAMES, VARIABLES, Tier, in_environment
from plugsmith.runtime.shell.syntax import Variable

TOPIC = "Variables where they have no value"

_FOLDER = rf"\$(?:\{{(?:{'|'.join(FOLDERS)})\}}|(?:{'|'.join(FOLDERS)})\b)"
_LOOK_ALIKES = ("CLAUDE_PLUGIN_DIR", "CLAUDE_PLUGIN_PATH", "CLAUDE_PROJECT_ROOT", "CLAUDE_SKILL_ROOT", "PLUGIN_ROOT")


def _usable(tier: Tier) -> str:
    return (
        "These have a value there: "
        + ", ".join(f"${{{name}}}" for name, tiers in VARIABLES.items() if tier in tiers)
        + "."
    )


def _is_the_hosts(name: str) -> bool:
    return name in ENVIRONMENT or name.startswith(OPTION_PREFIX)


@rule(
    "variable-unavailable",
    "error",
    title="A command uses a variable that does not exist in its tier.",
    effect="The command gets no value for it, or is never started, and `claude plugin validate` passes.",
    fix="Build paths from ${CLAUDE_PLUGIN_ROOT}. Only the plugin's own hooks have its data folder.",
)
def variable_unavailable(subject: Subject) -> Iterator[Violation]:
    for tier, launch in subject.programs:
        for script in launch.inline:
            for read in script.reads:
                if read.name not in VARIABLES or tier in VARIABLES[read.name] or read.has_fallback:
                    continue
                # The host refuses to start a hook that names the data folder where there is none.
                if (
                    read.name == "CLAUDE_PLUGIN_DATA"
                    or launch.args is not None
                    or not _has_second_choice(script, read.name)
                ):
                    is_in_path = launch.args is not None or re.search(rf"{read.name}\}}?\"?/", script.text)
                    level: Severity = "error" if is_in_path or read.name == "CLAUDE_PLUGIN_DATA" else "warning"
                    what = f"`{read.name}` does not exist in {TIER_NAMES[tier]}."
                    yield Violation(read.span, what, _usable(tier), severity=level)


def _has_second_choice(script: ScriptCode, name: str) -> bool:
    """Whether the variable goes into one of several candidates, or into a command that has another to fall back on."""
    if not (shell := script.shell):
        return False
    use = f"${{{name}}}"
    if any(len(values) > 1 and use in " ".join(values) for values in shell.values.values()):
        return True
    fallbacks = [each.context.on_failure for each in shell.commands if use in " ".join(each.words)]
    return any(place and "/" in script.text[slice(*place)].replace("/dev/", "") for place in fallbacks)


@rule(
    "variable-unknown",
    "warning",
    title="A command uses a look-alike of one of the host's variables.",
    effect="The host does not set it, so it is empty.",
    fix="Use CLAUDE_PLUGIN_ROOT, CLAUDE_PLUGIN_DATA or CLAUDE_PROJECT_DIR.",
)
def variable_unknown(subject: Subject) -> Iterator[Violation]:
    for read in (read for launch in subject.command_lines for script in launch.inline for read in script.reads):
        looks_alike = read.name in _LOOK_ALIKES or near_word(read.name, FOLDERS, 0.88)
        is_expanded = "env." not in read.span.source.text[read.span.start : read.span.end]
        if looks_alike and is_expanded and not _is_the_hosts(read.name) and not read.has_fallback:
            yield Violation(read.span, f"The host has no variable {quote(read.name)}.")


@rule(
    "variable-not-replaced",
    "warning",
    title="A variable is written in a form, or in a place, where nothing replaces it.",
    effect="The text stays as it is written, or the shell makes it empty.",
    fix="Write ${NAME} with braces and nothing else in them. In a shell command, put it in double quotes.",
)
def variable_not_replaced(subject: Subject) -> Iterator[Violation]:
    for launch in subject.command_lines:
        # A shell that is handed the word expands it by itself.
        if not any(re.fullmatch(r"-\w*c|-Command", word) for call in launch.calls for word in call.words):
            for found in filter(None, (re.search(_FOLDER, word) for call in launch.calls for word in call.words)):
                why = "stands in single quotes" if launch.args is None else "has no braces, and no shell reads it"
                is_started = any(found[0] in start.word for start in launch.started_files)
                level: Severity = "error" if is_started else "warning"
                yield Violation(launch.find(found[0]), f"`{found[0]}` {why}.", severity=level)
    for part in (part for server in subject.plugin.mcp_servers.values() for part in server_settings(server)):
        for found in re.finditer(r"\$\{(CLAUDE_\w{1,200})\}", part.text):
            if _is_the_hosts(found[1]) and "mcp" not in VARIABLES.get(found[1], ()):
                fix = f"Write an option as ${{user_config.KEY}}. {_usable('mcp')}"
                yield Violation(part.find(found[0]), f"{quote(found[0])} is not replaced for an MCP server.", fix)
    for tier, body in subject.prompts:
        if "CLAUDE_" in body.code and not body.has(TEACHES_HOOKS):
            yield from _not_replaced_in_text(subject, tier, body)


def _not_replaced_in_text(subject: Subject, tier: Tier, body: ScriptCode) -> Iterator[Violation]:
    for name in (each for each in VARIABLES if f"{each}=" not in body.code):
        if subject.plugin.is_project and (tier == "agent" or name.startswith("CLAUDE_PLUGIN_")):
            is_replaced, fix = False, "Write the path from the project's top, without a variable."
        elif tier in VARIABLES[name]:
            is_replaced, fix = True, f"Write ${{{name}}}, with the braces."
        else:
            is_replaced, fix = False, _usable(tier)
        forms = rf"\${name}\b" if is_replaced else rf"\${name}\b|\$\{{{name}\}}"
        for found in body.matches(forms):
            if not _is_only_mentioned(body, found):
                what = f"{quote(found[0])} is not replaced in {TIER_NAMES[tier]}, nor set for its commands."
                yield Violation(body.span(*found.span()), what, fix)
                break


def _is_only_mentioned(body: ScriptCode, found: re.Match[str]) -> bool:
    """Whether the text speaks of the variable, alone in backticks or in a comment, rather than using it."""
    before = body.before(found.start(), 0)
    if before.endswith("\\") or body.code.startswith(" = ", found.end()):
        return True  # escaped, or explained as in `$NAME = the project's folder`
    return before.lstrip().startswith("# ") or (before.endswith("`") and body.code.startswith("`", found.end()))


@rule(
    "variable-unquoted",
    "warning",
    title="A folder's variable stands unquoted in a shell command.",
    effect="Where that folder's path has a space, the command is cut in two and the hook does not start.",
    fix='Put the path in double quotes, or use "args".',
    repairs=True,
)
def variable_unquoted(subject: Subject) -> Iterator[Violation]:
    for launch in subject.command_lines:
        if launch.splits_a_folder and (found := re.search(_FOLDER, launch.command)):
            yield Violation(launch.find(found[0]), f"`{found[0]}` is not in quotes.", repair=_quoted(launch))
    for script in (each for each in subject.hook_scripts if not each.inline):
        for command in script.shell.commands if script.shell else ():
            takes_a_path = language_run_by(command.name) or command.name in ("source", ".", "cd", "cat")
            for part in (word[0] for word in command.node.words[-len(command.words) :][: 2 if takes_a_path else 1]):
                if isinstance(part, Variable) and part.text in FOLDERS and not part.quoted:
                    span = script.span(command.start, command.end)
                    yield Violation(span, f"`${part.text}` is not in quotes.", "Put the path in double quotes.")


def _quoted(launch: CommandLine) -> Repair | None:
    """Only in a command of plain words, where nothing else can change its meaning."""
    if launch.powershell or not re.fullmatch(r"[\w ./=:,@+-]*", re.sub(_FOLDER, "", launch.command)):
        return None
    return replace_value(launch.entry["command"], re.sub(rf"{_FOLDER}[\w./-]*", r'"\g<0>"', launch.command))


@rule(
    "environment-unavailable",
    "warning",
    title="A script or a skill reads an environment variable that its tier does not get.",
    effect="The variable is empty there.",
    fix="Pass the value as an argument. Options and secrets are in the environment of the plugin's own hooks only.",
)
def environment_unavailable(subject: Subject) -> Iterator[Violation]:
    own_hooks = {
        script.source.path for each in subject.handlers if each.level == "plugin" for script in each.command_line.files
    }
    for tier, launch in subject.programs:
        for script in launch.scripts:
            given = {*launch.entry["env"].entries, *(VARIABLES if script.inline else ())}
            yield from _unset(script, tier, given | set(re.findall(r"(CLAUDE_\w{1,200})=", launch.command)))
    for tier, body in subject.prompts:
        if OPTION_PREFIX in body.code and (subject.plugin.options or not body.has(TEACHES_HOOKS)):
            yield from _unset(body, tier, set(VARIABLES))
        for name in (key.upper() for key in subject.plugin.secrets):
            for read in (read for read in (body.reads if name in body.code else ()) if read.name == name):
                yield Violation(
                    read.span, f"The secret is not in {quote(name)} for the commands of {TIER_NAMES[tier]}."
                )
        for script in _scripts_named_in(subject, body):
            if script.source.path not in own_hooks:
                yield from _unset(script, tier, set(re.findall(r"(CLAUDE_\w{1,200})=", body.code)))


def _unset(script: ScriptCode, tier: Tier, given: set[str]) -> Iterator[Violation]:
    where = f"the commands of {TIER_NAMES[tier]}" if tier in ("skill", "agent") else TIER_NAMES[tier]
    for read in (read for read in script.reads if _is_the_hosts(read.name) and read.name not in given):
        # A fallback for a folder may be as good as the variable; one for an option hides the user's choice.
        if not in_environment(read.name, tier) and (read.name.startswith(OPTION_PREFIX) or not read.has_fallback):
            is_missed = read.name.startswith(OPTION_PREFIX) or not _expects_absence(script, read.name)
            what = f"{quote(read.name)} is not set for {where}."
            yield Violation(read.span, what, severity="warning" if is_missed else "note")


def _expects_absence(script: ScriptCode, name: str) -> bool:
    """Whether the script reads the variable in a way that allows for its being unset."""
    if script.language == "js":
        return not script.has(rf"(?:join|resolve)\(process\.env\.{name}\b|\$\{{process\.env\.{name}\}}")
    return script.has(rf"""{name}:?[-+]|-[nz] "?\$\{{?{name}|(?:get|getenv)\(["']{name}""")


def _scripts_named_in(subject: Subject, body: ScriptCode) -> Iterator[ScriptCode]:
    for name in scripts_named_in(body.code):
        for found in filter(os.path.isfile, (f"{subject.plugin.root}/{name}", f"{body.source.path.parent}/{name}")):
            if (path := subject.plugin.locate(found)) and (script := file_script(subject.plugin.read(path))):
                yield script


@rule(
    "host-variable-exported",
    "warning",
    title="A hook exports one of the host's variables for plugins to the whole session.",
    effect="Every later Bash command gets this plugin's value, the scripts of other plugins included.",
    fix="Export it under a name of the plugin's own.",
)
def host_variable_exported(subject: Subject) -> Iterator[Violation]:
    for script in (each for each in subject.hook_scripts if each.has("CLAUDE_ENV_FILE")):
        # In a shell script, only what it writes out counts, and not its own `export`.
        written = [(each.start, each.text) for each in script.outline.prints if each.stream == "elsewhere"]
        if not script.shell:
            written = [(found.start(), found[0]) for found in script.matches(r"export CLAUDE_\w{1,80}=")]
        for start, text in written:
            for name in re.findall(r"\b(CLAUDE_PLUGIN_\w+|CLAUDE_SKILL_DIR)=", text):
                yield Violation(script.span(start, start + 1), f"The hook exports {quote(name)}.")
