"""The rules of plugin-check on what plugsmith has generated."""

import os
from collections.abc import Iterator

from plugsmith.check.rule import Violation, file_span, rule
from plugsmith.check.subject import Subject
from plugsmith.compile.references import broken_references, requested_actions, unknown_action
from plugsmith.host.source import Span
from plugsmith.layout import COMPILED_RULES, RUNTIME, WIRING
from plugsmith.runtime.start.cache import digest

TOPIC = "Plugins made with plugsmith"


@rule(
    "runtime-damaged",
    "error",
    title="A file in hooks/plugsmith/ is missing, or is not as plugsmith wrote it.",
    effect="Every call that the plugin guards is blocked, and its helpers do not run.",
    fix="Run plugin-sync --force, and keep other tools out of that folder.",
)
def runtime_damaged(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    if not any(RUNTIME in handler.command for handler in subject.handlers):
        return
    digests = subject.compiled_rules.get("files")
    if not digests or not isinstance(digests, dict):
        yield Violation(file_span(root / COMPILED_RULES), f"{COMPILED_RULES} is missing or damaged.")
        return
    for name, expected in digests.items():
        content = subject.read_bytes(RUNTIME + name)
        if content is None:
            yield Violation(file_span(root / RUNTIME / name), f"{RUNTIME}{name} is missing.")
        elif digest(content) != expected:
            yield Violation(file_span(root / RUNTIME / name), f"{RUNTIME}{name} has been changed.")


@rule(
    "dangling-name",
    "error",
    title="A part of plugin.yaml names a skill or a file that is gone, or a file that it cannot use.",
    effect="A guard then guards nothing or blocks everything, and a helper or an action fails.",
    fix="Restore what it names, or correct plugin.yaml and run plugin-sync.",
)
def dangling_name(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    try:
        found = list(broken_references(subject.compiled_rules, subject.read_bytes, plugin.skill_names))
    except (LookupError, TypeError, AttributeError):
        yield Violation(
            file_span(plugin.root / COMPILED_RULES), f"{COMPILED_RULES} is damaged.", "Run plugin-sync --force."
        )
        return
    for broken in found:
        yield Violation(_where_named(subject, broken.target), _as_sentence(broken.what), broken.fix)


@rule(
    "dangling-action",
    "error",
    title="A skill requests an action that the plugin does not have.",
    effect="The request does nothing.",
    fix="Correct the action's name.",
)
def dangling_action(subject: Subject) -> Iterator[Violation]:
    listed = subject.compiled_rules.get("actions")
    actions = [str(each.get("name")) for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    for name, span in requested_actions(subject.components):
        if name not in actions:
            what, fix = unknown_action(name, actions)
            yield Violation(span, _as_sentence(what), fix)


def _where_named(subject: Subject, name: str) -> Span:
    path = subject.plugin.root / WIRING
    found = subject.plugin.read(path).find(name) if os.path.isfile(path) else None
    return found or file_span(subject.plugin.root / COMPILED_RULES)


def _as_sentence(text: str) -> str:
    return text[0].upper() + text[1:]


@rule(
    "template-invalid",
    "error",
    title="In a team template: its policy, one of its files or a scenario cannot be used.",
    effect="The template fails for whoever starts a plugin from it, upgrades to it or tests it.",
    fix="Mend the template.",
)
def template_invalid(subject: Subject) -> Iterator[Violation]:
    """Never true of a plugin. plugin-check reports it when it cannot make the template's sample plugin."""
    return iter(())
