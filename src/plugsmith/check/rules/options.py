"""The rules of plugin-check on options."""

import re
from collections.abc import Iterator

from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.references import option_references
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.names import OPTION_KEY
from plugsmith.host.shapes import OPTION_KEYS
from plugsmith.host.source import Value
from plugsmith.host.variables import OPTION_PREFIX, OPTION_TIERS, TIER_NAMES, in_environment, option_variable
from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE

TOPIC = "Options"

_TEACHES_OPTIONS = r'"user_?[cC]onfig"|user_config\.(?:KEY|<)'


@rule(
    "option-invalid",
    "error",
    title="An option has a bad key, lacks a field or has an unknown one.",
    effect="The host does not load the plugin at all.",
    fix='Give each option a key of letters, digits and underscores, and a "type", a "title" and a "description".',
    unloads=True,
)
def option_invalid(subject: Subject) -> Iterator[Violation]:
    for key, option in subject.plugin.manifest["userConfig"].entries.items():
        if not re.fullmatch(OPTION_KEY, key):
            yield Violation(option.span, f"{quote(key)} cannot be an option's key.")
        yield from find_shape_violations(option, OPTION_KEYS, f"The option {quote(key)}")
        for name, part in option.entries.items():
            if name not in OPTION_KEYS:
                fix = 'Write "sensitive".' if name == "secret" else did_you_mean(name, OPTION_KEYS) or "Remove it."
                yield Violation(part.span, f"An option has no key {quote(name)}.", fix)


@rule(
    "option-choices",
    "warning",
    title="An option lists its choices under `options`.",
    effect="Old hosts do not know `options`, and do not load the plugin at all.",
    fix="Name the choices in the description, and check the value where it is used.",
    hosts=(OLDEST,),
    unloads=True,
)
def option_choices(subject: Subject) -> Iterator[Violation]:
    for key, option in subject.plugin.options.items():
        if option["options"]:
            yield Violation(option["options"].span, f"The option {quote(key)} lists its choices.")


@rule(
    "option-unavailable",
    "error",
    title="`${user_config.KEY}` stands in a shell command or in a frontmatter hook.",
    effect="The hook is never started, or gets the text as it is written.",
    fix='Use a hook in hooks/hooks.json, and read CLAUDE_PLUGIN_OPTION_KEY from its environment or pass it in "args".',
    hosts=(MIDDLE, REFERENCE),
)
def option_unavailable(subject: Subject) -> Iterator[Violation]:
    for each in option_references(subject):
        if each.tier not in OPTION_TIERS:
            yield Violation(each.span, f"`${{user_config.*}}` does not work in {TIER_NAMES[each.tier]}.")


@rule(
    "option-undeclared",
    "warning",
    title="Something uses an option under a name that the host does not supply.",
    effect="It never has a value.",
    fix='Declare it under "userConfig". Its variable is CLAUDE_PLUGIN_OPTION_ and the key in upper case.',
)
def option_undeclared(subject: Subject) -> Iterator[Violation]:
    options = subject.plugin.options
    variables = [option_variable(key) for key in options]
    lessons = {body.source for _, body in subject.prompts if "user_config" in body.code and body.has(_TEACHES_OPTIONS)}
    for each in option_references(subject):
        if each.key not in options and each.span.source not in lessons:
            yield Violation(each.span, f"The plugin has no option {quote(each.key)}.", did_you_mean(each.key, options))
    for script in (script for launch in subject.command_lines for script in launch.scripts):
        for read in script.reads:
            if read.name.startswith(OPTION_PREFIX) and read.name not in (*variables, OPTION_PREFIX):
                yield Violation(read.span, f"No option gives {quote(read.name)}.", did_you_mean(read.name, variables))
        for found in script.matches(r"\$\{user_config\.\w{1,100}\}") if not script.inline else ():
            fix = "Read CLAUDE_PLUGIN_OPTION_KEY from the environment."
            yield Violation(script.span(*found.span()), "The host replaces nothing in a script's text.", fix)


def _is_required(option: Value) -> bool:
    return option["required"].value is True and not option["default"]


@rule(
    "option-may-be-unset",
    "warning",
    title="A hook's arguments or a prompt use an option that may have no value.",
    effect="While the user has set no value, a hook with it fails to start, and a prompt shows it as written.",
    fix='Make the option "required", or read CLAUDE_PLUGIN_OPTION_KEY in the hook with a fallback of its own.',
)
def option_may_be_unset(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for each in option_references(subject):
        if (option := plugin.options.get(each.key)) is None or _is_required(option):
            continue
        if each.tier == "hook-exec":
            why = "has only a default, which a hook does not get" if option["default"] else "is optional"
            yield Violation(each.span, f"{quote(each.key)} {why}.")
        elif each.tier in ("skill", "agent") and not option["default"] and each.key not in plugin.secrets:
            yield Violation(
                each.span, f"{quote(each.key)} is optional.", 'Give the option a "default", or make it "required".'
            )


@rule(
    "option-default-not-exported",
    "warning",
    title="A hook expects an option's default in its environment.",
    effect="The host exports only values that the user has set, so the variable is empty until then.",
    fix="Repeat the default in the script: ${CLAUDE_PLUGIN_OPTION_KEY:-default}.",
)
def option_default_not_exported(subject: Subject) -> Iterator[Violation]:
    defaults = {option_variable(key): key for key, option in subject.plugin.options.items() if option["default"].value}
    for tier, launch in subject.programs if defaults else ():
        for read in (read for script in launch.scripts for read in script.reads):
            if read.name in defaults and not read.has_fallback and in_environment(read.name, tier):
                yield Violation(read.span, f"The hook relies on the default of {quote(defaults[read.name])}.")


@rule(
    "option-misread",
    "warning",
    title="A hook takes a boolean or a list option for another form than it has.",
    effect="The host exports a boolean as `true` or `false`, and joins a list with commas that it does not escape.",
    fix="Compare a boolean with the word true. For values that may hold commas, use one option each, or a file.",
)
def option_misread(subject: Subject) -> Iterator[Violation]:
    for key, option in subject.plugin.options.items():
        variable = re.escape(option_variable(key))
        for script in subject.hook_scripts if option["type"].text == "boolean" else ():
            for found in script.matches(rf"""{variable}\b.{{0,20}}?(?:=|-eq) ?["']?(?:[01]|True|False|yes|no)\b"""):
                yield Violation(script.span(*found.span()), f"{quote(key)} never has this value.")
        for script in subject.hook_scripts if option["multiple"].value is True else ():
            for read in (read for read in script.reads if read.name == option_variable(key)):
                yield Violation(read.span, f"{quote(key)} is a list, and a comma inside an item cannot be told apart.")
