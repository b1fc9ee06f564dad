"""Rules on the files that plugsmith generates for a plugin."""

import os
from collections.abc import Iterator

from plugsmith.check.rule import Violation, file_span, rule
from plugsmith.check.subject import Subject
from plugsmith.compile.references import broken_references, requested_actions, unknown_action
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Span
from plugsmith.layout import COMPILED_RULES, RUNTIME, WIRING
from plugsmith.runtime.start.cache import digest
from plugsmith.signature import is_signed

TOPIC = "Plugins made with plugsmith"


@rule(
    "runtime-damaged",
    "error",
    title="A generated file in hooks/plugsmith/ is missing or has been changed.",
    effect="Every call that the plugin guards is blocked, and its other hooks do not run.",
    fix="Run `plugin-sync --force`, and keep formatters and other tools out of that folder.",
)
def runtime_damaged(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    if not any(handler.is_generated for handler in subject.handlers):
        return
    digests = subject.compiled_rules.get("files")
    if not digests or not isinstance(digests, dict):
        what = f"{COMPILED_RULES} is missing or damaged."
        yield Violation(file_span(root / COMPILED_RULES), what)
        return
    # Before the runtime was one file, in plugsmith 0.1.0, the rules had no signature.
    if "runtime" in digests and not is_signed(subject.compiled_rules):
        yield Violation(file_span(root / COMPILED_RULES), f"{COMPILED_RULES} has been changed.")
    for name, expected in digests.items():
        span = file_span(root / RUNTIME / name)
        content = subject.read_bytes(RUNTIME + name)
        if content is None:
            yield Violation(span, f"{RUNTIME}{name} is missing.")
        elif digest(content) != expected:
            yield Violation(span, f"{RUNTIME}{name} has been changed.")


@rule(
    "dangling-name",
    "error",
    title="plugin.yaml names a skill or a file that is missing or cannot be used.",
    effect="A guard then checks nothing or blocks everything, and any other hook fails.",
    fix="Restore what it names, or correct plugin.yaml and run `plugin-sync`.",
)
def dangling_name(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    try:
        found = list(broken_references(subject.compiled_rules, subject.read_bytes, plugin.skill_names))
    except (LookupError, TypeError, AttributeError):
        span = file_span(plugin.root / COMPILED_RULES)
        yield Violation(span, f"{COMPILED_RULES} is damaged.", "Run plugin-sync --force.")
        return
    for broken in found:
        yield Violation(_where_named(plugin, broken.target), _capitalized(broken.what), broken.fix)


def _where_named(plugin: Plugin, name: str) -> Span:
    """The name's place in plugin.yaml, or else the compiled rules as a whole."""
    path = plugin.root / WIRING
    span = os.path.isfile(path) and plugin.read(path).find(name)
    return span or file_span(plugin.root / COMPILED_RULES)


def _capitalized(text: str) -> str:
    return text[0].upper() + text[1:]  # str.capitalize would lower the names in it


@rule(
    "dangling-action",
    "error",
    title="A skill requests an action that plugin.yaml does not define.",
    effect="The request does nothing.",
    fix="Correct the action's name.",
)
def dangling_action(subject: Subject) -> Iterator[Violation]:
    actions = _action_names(subject)
    for name, span in requested_actions(subject.components):
        if name not in actions:
            what, fix = unknown_action(name, actions)
            yield Violation(span, _capitalized(what), fix)


def _action_names(subject: Subject) -> list[str]:
    actions = subject.compiled_rules.get("actions")
    if not isinstance(actions, list):
        return []
    return [str(action.get("name")) for action in actions if isinstance(action, dict)]


@rule(
    "template-invalid",
    "error",
    title="A team template has a policy, a file or a scenario that cannot be used.",
    effect="The template fails for everyone who creates, upgrades or tests a plugin with it.",
    fix="Correct the template.",
)
def template_invalid(subject: Subject) -> Iterator[Violation]:
    """No plugin has this mistake. plugin-check reports it when a template makes no sample plugin."""
    return iter(())
