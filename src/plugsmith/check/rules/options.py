"""Rules on a plugin's options, which its manifest declares under `userConfig`."""

import re
from collections.abc import Iterator

from plugsmith.check.keys import did_you_mean, find_shape_violations
from plugsmith.check.references import option_references
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.rules.scope import hook_and_server_scripts
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.names import OPTION_KEY
from plugsmith.host.shapes import OPTION_KEYS
from plugsmith.host.variables import (
    OPTION_PREFIX,
    OPTION_TIERS,
    TIER_NAMES,
    in_environment,
    option_variable,
)
from plugsmith.host.versions import MIDDLE, OLDEST, REFERENCE

TOPIC = "Options (userConfig)"

_TEACHES_OPTIONS = r'"user_?[cC]onfig"|user_config\.(?:KEY|<)'
_COMPARED_WITH_WRONG_BOOLEAN = (
    r"[^=;&\n]{0,20}?"  # the rest of the expression, such as a fallback
    r"(?:[=!]==?|(?<= )=|-eq) ?"
    r"""["']?(?:[01]|True|False|yes|no)\b"""
)


@rule(
    "option-invalid",
    "error",
    title="An option has a bad key, lacks a field or has an unknown one.",
    effect="Claude Code does not load the plugin at all.",
    fix="Use letters, digits and underscores in the key. Give it `type`, `title` and `description`.",
    unloads=True,
)
def option_invalid(subject: Subject) -> Iterator[Violation]:
    for key, option in subject.plugin.manifest["userConfig"].entries.items():
        if not re.fullmatch(OPTION_KEY, key):
            yield Violation(option.span, f"{quote(key)} cannot be an option's key.")
        yield from find_shape_violations(option, OPTION_KEYS, f"The option {quote(key)}")
        for name, field in option.entries.items():
            if name in OPTION_KEYS:
                continue
            fix = did_you_mean(name, OPTION_KEYS) or "Remove it."
            if name == "secret":
                fix = 'Write "sensitive".'
            yield Violation(field.span, f"An option has no key {quote(name)}.", fix)


@rule(
    "option-choices",
    "warning",
    title="An option lists its choices under `options`.",
    effect="Old versions of Claude Code do not know that key, and do not load the plugin at all.",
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
    title="`${user_config.KEY}` is used in a shell command or in a frontmatter hook.",
    effect="The hook does not start, or gets the placeholder instead of the value.",
    fix="In hooks/hooks.json, pass it in `args`, or read `CLAUDE_PLUGIN_OPTION_KEY` in the script.",
    hosts=(MIDDLE, REFERENCE),
)
def option_unavailable(subject: Subject) -> Iterator[Violation]:
    for use in option_references(subject):
        if use.tier not in OPTION_TIERS:
            what = f"`${{user_config.*}}` does not work in {TIER_NAMES[use.tier]}."
            yield Violation(use.span, what)


@rule(
    "option-undeclared",
    "warning",
    title="An option is used under a name that Claude Code does not supply.",
    effect="It never has a value.",
    fix="Declare it under `userConfig`. Its variable is `CLAUDE_PLUGIN_OPTION_` and the upper-case key.",
)
def option_undeclared(subject: Subject) -> Iterator[Violation]:
    options = subject.plugin.options
    # In a text about writing plugins, options are examples.
    tutorials = {body.source for _, body in subject.prompts if _teaches_options(body)}
    for use in option_references(subject):
        if use.key not in options and use.span.source not in tutorials:
            what = f"The plugin has no option {quote(use.key)}."
            yield Violation(use.span, what, did_you_mean(use.key, options))
    variables = [option_variable(key) for key in options]
    for script in hook_and_server_scripts(subject):
        yield from _unsupplied_options(script, variables)


def _teaches_options(body: ScriptCode) -> bool:
    return "user_config" in body.code and body.has(_TEACHES_OPTIONS)


def _unsupplied_options(script: ScriptCode, variables: list[str]) -> Iterator[Violation]:
    for read in script.reads:
        # The prefix alone is the start of a name that the script computes.
        if read.name.startswith(OPTION_PREFIX) and read.name not in (*variables, OPTION_PREFIX):
            what = f"No option gives {quote(read.name)}."
            yield Violation(read.span, what, did_you_mean(read.name, variables))
    if script.inline:
        return
    for found in script.matches(r"\$\{user_config\.\w{1,100}\}"):
        what = "Claude Code replaces nothing in a script's text."
        fix = "Read CLAUDE_PLUGIN_OPTION_KEY from the environment."
        yield Violation(script.span(*found.span()), what, fix)


@rule(
    "option-may-be-unset",
    "warning",
    title="A hook's `args`, a skill or an agent uses an option that may have no value.",
    effect="Until the user sets it, the hook fails to start, and the text shows the placeholder.",
    fix="Make the option `required`, or read `CLAUDE_PLUGIN_OPTION_KEY` with a fallback in the hook.",
)
def option_may_be_unset(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for use in option_references(subject):
        option = plugin.options.get(use.key)
        if option is None:
            continue
        key = quote(use.key)
        if option["default"]:
            if use.tier == "hook-exec":
                yield Violation(use.span, f"{key} has only a default, which a hook does not get.")
        elif option["required"].value is True:
            continue
        elif use.tier == "hook-exec":
            yield Violation(use.span, f"{key} is optional.")
        elif use.tier in ("skill", "agent") and use.key not in plugin.secrets:
            fix = 'Give the option a "default", or make it "required".'
            yield Violation(use.span, f"{key} is optional.", fix)


@rule(
    "option-default-not-exported",
    "warning",
    title="A hook expects an option's default in its environment.",
    effect="Claude Code exports only values that the user has set, so the variable is empty until then.",
    fix="Repeat the default in the script: `${CLAUDE_PLUGIN_OPTION_KEY:-default}`.",
)
def option_default_not_exported(subject: Subject) -> Iterator[Violation]:
    options = subject.plugin.options
    with_default = {option_variable(key): key for key in options if options[key]["default"].value}
    if not with_default:
        return
    for tier, command_line in subject.programs:
        for script in command_line.scripts:
            for read in script.reads:
                key = with_default.get(read.name)
                if key and not read.has_fallback and in_environment(read.name, tier):
                    yield Violation(read.span, f"The hook relies on the default of {quote(key)}.")


@rule(
    "option-misread",
    "warning",
    title="A hook expects a boolean or a list option in the wrong form.",
    effect="A boolean is exported as `true` or `false`. A list is joined with commas, unescaped.",
    fix="Compare a boolean with `true`. For values that may hold commas, use one option each.",
)
def option_misread(subject: Subject) -> Iterator[Violation]:
    for key, option in subject.plugin.options.items():
        for script in subject.hook_scripts:
            if option["type"].text == "boolean":
                yield from _misread_boolean(script, key)
            if option["multiple"].value is True:
                yield from _misread_list(script, key)


def _misread_boolean(script: ScriptCode, key: str) -> Iterator[Violation]:
    variable = re.escape(option_variable(key))
    for found in script.matches(rf"{variable}\b{_COMPARED_WITH_WRONG_BOOLEAN}"):
        yield Violation(script.span(*found.span()), f"{quote(key)} never has this value.")


def _misread_list(script: ScriptCode, key: str) -> Iterator[Violation]:
    for read in script.reads:
        if read.name == option_variable(key):
            what = f"{quote(key)} is a list, and a comma inside an item cannot be told apart."
            yield Violation(read.span, what)
