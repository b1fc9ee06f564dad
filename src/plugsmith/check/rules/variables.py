"""The rules of plugin-check on variables where they have no value."""

import os
import re
from collections.abc import Iterator

from plugsmith.check.edits import replace_value
from plugsmith.check.keys import near_word
from plugsmith.check.launch import FOLDERS, CommandLine
from plugsmith.check.references import settings_of
from plugsmith.check.rule import Repair, Violation, quote, rule
from plugsmith.check.script import ScriptCode, file_script, scripts_named_in
from plugsmith.check.subject import TEACHES_HOOKS, Subject
from plugsmith.host.variables import ENVIRONMENT, OPTION_PREFIX, TIER_NAMES, VARIABLES, Tier, in_environment

TOPIC = "Variables where they have no value"

_FOLDER = rf"\$(?:\{{(?:{'|'.join(FOLDERS)})\}}|(?:{'|'.join(FOLDERS)})\b)"
_BARE_FOLDER = rf"^[ \t]{{0,40}}(?:exec )?(?:(?:(?:ba)?sh|python3?|node|source|\.|cd|cat) )?({_FOLDER})"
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
        for read in (read for script in launch.inline for read in script.reads):
            if read.name in VARIABLES and tier not in VARIABLES[read.name] and not read.has_fallback:
                yield Violation(read.span, f"`{read.name}` does not exist in {TIER_NAMES[tier]}.", _usable(tier))


@rule(
    "variable-unknown",
    "warning",
    title="A command uses a look-alike of one of the host's variables.",
    effect="The host does not set it, so it is empty.",
    fix="Use CLAUDE_PLUGIN_ROOT, CLAUDE_PLUGIN_DATA or CLAUDE_PROJECT_DIR.",
)
def variable_unknown(subject: Subject) -> Iterator[Violation]:
    for read in (read for launch in subject.launches for script in launch.inline for read in script.reads):
        looks_alike = read.name in _LOOK_ALIKES or near_word(read.name, FOLDERS, 0.88)
        if looks_alike and not _is_the_hosts(read.name) and not read.has_fallback:
            yield Violation(read.span, f"The host has no variable {quote(read.name)}.")


@rule(
    "variable-not-replaced",
    "warning",
    title="A variable is written in a form, or in a place, where nothing replaces it.",
    effect="The text stays as it is written, or the shell makes it empty.",
    fix="Write ${NAME} with braces and nothing else in them. In a shell command, put it in double quotes.",
)
def variable_not_replaced(subject: Subject) -> Iterator[Violation]:
    for launch in subject.launches:
        # A shell that is handed the word expands it by itself.
        if not any(re.fullmatch(r"-\w*c|-Command", word) for call in launch.calls for word in call.words):
            for found in filter(None, (re.search(_FOLDER, word) for call in launch.calls for word in call.words)):
                why = "stands in single quotes" if launch.args is None else "has no braces, and no shell reads it"
                yield Violation(launch.find(found[0]), f"`{found[0]}` {why}.")
    for part in (part for server in subject.plugin.mcp_servers.values() for part in settings_of(server)):
        for found in re.finditer(r"\$\{(CLAUDE_\w{1,200})\}", part.text):
            if _is_the_hosts(found[1]) and "mcp" not in VARIABLES.get(found[1], ()):
                fix = f"Write an option as ${{user_config.KEY}}. {_usable('mcp')}"
                yield Violation(part.find(found[0]), f"{quote(found[0])} is not replaced for an MCP server.", fix)
    for tier, body in subject.prompts:
        for name, tiers in VARIABLES.items() if "CLAUDE_" in body.code and not body.has(TEACHES_HOOKS) else ():
            forms = rf"\${name}\b" + ("" if tier in tiers else rf"|\$\{{{name}\}}")
            if f"{name}=" not in body.code and (written := re.search(forms, body.code)):
                what = f"{quote(written[0])} is not replaced in {TIER_NAMES[tier]}, nor set for its commands."
                yield Violation(body.span(*written.span()), what, _usable(tier))


@rule(
    "variable-unquoted",
    "warning",
    title="A folder's variable stands unquoted in a shell command.",
    effect="Where that folder's path has a space, the command is cut in two and the hook does not start.",
    fix='Put the path in double quotes, or use "args".',
    repairs=True,
)
def variable_unquoted(subject: Subject) -> Iterator[Violation]:
    for launch in subject.launches:
        if launch.splits_a_folder and (found := re.search(_FOLDER, launch.command)):
            yield Violation(launch.find(found[0]), f"`{found[0]}` is not in quotes.", repair=_quoted(launch))
    for script in (each for each in subject.hook_scripts if each.language == "sh" and not each.inline):
        for found in script.matches(_BARE_FOLDER) if not script.has(r"<<(?!<)") else ():
            yield Violation(
                script.span(*found.span(1)), f"`{found[1]}` is not in quotes.", "Put the path in double quotes."
            )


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
        script.source.path for each in subject.handlers if each.level == "plugin" for script in each.launch.files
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
            yield Violation(read.span, f"{quote(read.name)} is not set for {where}.")


def _scripts_named_in(subject: Subject, body: ScriptCode) -> Iterator[ScriptCode]:
    for name in scripts_named_in(body.code):
        for found in filter(os.path.isfile, (f"{subject.plugin.root}/{name}", f"{body.source.path.parent}/{name}")):
            if (path := subject.plugin.locate(found)) and (script := file_script(subject.plugin.read(path))):
                yield script
