"""The rules of plugin-check on skills and their watchers."""

import json
import re
from collections.abc import Iterator

from plugsmith.check.handler import Handler
from plugsmith.check.keys import did_you_mean
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.events import BEFORE_SKILLS
from plugsmith.host.links import full_name_pattern, preloads
from plugsmith.host.matchers import read_matcher
from plugsmith.host.plugin import Component

TOPIC = "Skills and their watchers"

_TYPED = "UserPromptExpansion"
_CHOSEN = ("PreToolUse", "PostToolUse")
_COMPARED = r"""(?:= ?|"skill" ?: ?\*?|^[ \t]{0,40}|\bin [(\[{]?)["']?([\w:-]{1,160})(?:["')]| \])"""
_NORMALISES = r"split|partition|removeprefix|strip\(|ends[wW]ith|includes\(|replace\(|\$\{\w+[#%]|\bsed\b|\*[\"']?:?\w"


def _plugin_level(subject: Subject) -> list[Handler]:
    return [handler for handler in subject.handlers if handler.level == "plugin"]


def _names_skill_tool(handler: Handler) -> bool:
    in_code = handler.parsed_matcher.everything and handler.has(r"""["']Skill["']|tool_input\.skill\b""")
    return handler.event in _CHOSEN and (handler.parsed_matcher.singles_out("Skill") or in_code)


@rule(
    "skill-watch-unpaired",
    "warning",
    title="A hook watches only one of the two ways to invoke a skill.",
    effect="A typed /skill fires only UserPromptExpansion, and one that the model picks only the Skill tool's events.",
    fix='Register the hook for both: UserPromptExpansion, and PreToolUse with the matcher "Skill".',
)
def skill_watch_unpaired(subject: Subject) -> Iterator[Violation]:
    yield from _typed_half_removed(subject)
    # Our hooks watch both ways wherever that is meant, and do not stand in for the missing half of an author's.
    handlers = [each for each in _plugin_level(subject) if not each.is_generated]
    typed = [each for each in handlers if each.event == _TYPED]
    chosen = [
        each
        for each in handlers
        if each.event in _CHOSEN and (each.watches("Skill") or not each.parsed_matcher.is_understood)
    ]
    guards_typed, guards_chosen = (any(each.is_guard for each in path) for path in (typed, chosen))
    for handler in filter(_names_skill_tool, handlers):
        span = (handler.group["matcher"] or handler.entry).span
        if not typed:
            in_passing = handler.parsed_matcher.everything and not handler.is_guard
            # A hook on prompts sees a typed skill too, as text.
            on_prompts = [each for each in handlers if each.event == "UserPromptSubmit"]
            if on_prompts and (handler.parsed_matcher.everything or not handler.is_guard):
                in_passing = in_passing or any(each.has(r"(?i)\bskill|slash") for each in on_prompts)
            yield Violation(span, "This hook misses skills that are typed.", severity="note" if in_passing else None)
        elif handler.is_guard and handler.parsed_matcher.names == ("Skill",) and not guards_typed:
            yield Violation(span, "This guard does not stop a skill that is typed.")
    for handler in typed:
        if not chosen or (handler.is_guard and not guards_chosen):
            named = [each for each in _skills(subject) if handler.parsed_matcher.singles_out(_full_name(subject, each))]
            if not named or not all(each.is_user_only for each in named):
                yield Violation(handler.entry.span, "This hook misses skills that the model picks.")


def _typed_half_removed(subject: Subject) -> Iterator[Violation]:
    """plugsmith compiled a guard for typed skills, and its entry has since been taken out of the hooks file."""
    ours = [each for each in _plugin_level(subject) if each.is_generated]
    guards_typed = f'"{_TYPED}"' in json.dumps(subject.compiled_rules.get("guards"))
    if guards_typed and all(each.event != _TYPED for each in ours):
        for handler in filter(_names_skill_tool, ours):
            what = "This guard does not stop a skill that is typed."
            yield Violation(handler.group["matcher"].span, what, "Run plugin-sync.")


def _skills(subject: Subject) -> list[Component]:
    return [*subject.plugin.skills, *subject.plugin.commands]


def _full_name(subject: Subject, component: Component) -> str:
    return subject.plugin.prefix + component.name


@rule(
    "matcher-without-namespace",
    "warning",
    title="A matcher names one of the plugin's skills or agents without the plugin.",
    effect="The host matches a plugin's skills and agents as PLUGIN:NAME, so the hook does not fire.",
    fix="Write ^PLUGIN:NAME$.",
)
def matcher_without_namespace(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for handler in (each for each in subject.handlers if each.event in (_TYPED, "SubagentStart", "SubagentStop")):
        names = plugin.skill_names if handler.event == _TYPED else list(subject.names.agents)
        for name in names if handler.parsed_matcher.is_understood else ():
            full = plugin.prefix + name
            if not handler.parsed_matcher.hits(full) and any(
                map(handler.parsed_matcher.hits, (name, f"/{name}", f"/{full}"))
            ):
                fix = f"Write {quote(f'^{full}$')}."
                what = f"{quote(handler.matcher)} does not match {quote(full)}."
                yield Violation(handler.group["matcher"].span, what, fix, severity=subject.severity_if_dead(handler))


@rule(
    "matcher-names-no-part",
    "error",
    title="A matcher names a skill or an agent that the plugin does not have.",
    effect="The hook never fires for it.",
    fix="Name a skill by its folder, and an agent by its `name`.",
)
def matcher_names_no_part(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for handler in (each for each in subject.handlers if each.event in (_TYPED, "SubagentStart", "SubagentStop")):
        noun, names = ("skill", plugin.skill_names) if handler.event == _TYPED else ("agent", [*subject.names.agents])
        for part in handler.matcher.split("|") if plugin.prefix and not handler.is_generated else ():
            found = re.fullmatch(rf"\^?{full_name_pattern(plugin.name)}\$?", part)
            if found and not any(read_matcher(part).hits(plugin.prefix + name) for name in names):
                what = f"The plugin has no {noun} {quote(found['name'])}."
                yield Violation(handler.group["matcher"].find(part), what, did_you_mean(found["name"], names))


@rule(
    "matcher-unanchored",
    "warning",
    title="A matcher for a skill is not anchored.",
    effect="It is read as a regular expression, so it also fires for every skill whose name merely contains it.",
    fix="Write ^PLUGIN:NAME$.",
)
def matcher_unanchored(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.event == _TYPED and re.fullmatch(r"\^?[\w-]+:[\w:-]*\w", handler.matcher):
            yield Violation(handler.group["matcher"].span, f"{quote(handler.matcher)} has no `$` at its end.")


@rule(
    "skill-name-as-written",
    "warning",
    title="A guard on the Skill tool compares one spelling of the name.",
    effect="The Skill tool also takes `NAME` and `/PLUGIN:NAME`, and the hook gets the name as the model wrote it.",
    fix="Strip spaces, the slash and the namespace before comparing.",
)
def skill_name_as_written(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for guard in (each for each in subject.guards if _names_skill_tool(each) and not each.has(_NORMALISES)):
        spots = {each[1]: script.span(*each.span(1)) for script in guard.scripts for each in script.matches(_COMPARED)}
        for name in plugin.skill_names:
            spellings = [each for each in (name, f"{plugin.name}:{name}") if each in spots]
            as_alternative = rf"""(?:\||, ?["'])/?(?:[\w-]+:)?{re.escape(name)}["')]"""
            if len(spellings) == 1 and not guard.has(as_alternative):
                yield Violation(spots[spellings[0]], f"The guard knows the skill only as {quote(spellings[0])}.")


@rule(
    "skill-hook-too-late",
    "error",
    title="A skill's frontmatter has a hook for the start of the session.",
    effect="A skill's hooks are registered only once it is invoked, so this one does not fire.",
    fix="Move it to hooks/hooks.json.",
)
def skill_hook_too_late(subject: Subject) -> Iterator[Violation]:
    for table in (table for table in subject.tables if table.level == "skill"):
        for event in BEFORE_SKILLS:
            if table.events[event]:
                yield Violation(table.events[event].span, f"{event} is over before any skill starts.")


@rule(
    "skill-guards-itself",
    "warning",
    title="A skill's frontmatter has a hook for the start of skills.",
    effect="A skill's hooks are registered only once it is invoked, so its first use passes unseen.",
    fix="Move it to hooks/hooks.json, for both UserPromptExpansion and the Skill tool.",
)
def skill_guards_itself(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.level == "skill"):
        if handler.event == _TYPED or (handler.event == "PreToolUse" and _names_skill_tool(handler)):
            yield Violation(handler.group.span, "This hook watches the start of skills from inside one.")


@rule(
    "skill-preloaded",
    "warning",
    title="An agent preloads a guarded skill.",
    effect="A preloaded skill fires neither UserPromptExpansion nor the Skill tool's events.",
    fix="Take the skill out of the agent's `skills`; with the Skill tool the agent can still ask for it.",
)
def skill_preloaded(subject: Subject) -> Iterator[Violation]:
    guards = [each for each in subject.guards if each.event == _TYPED or _names_skill_tool(each)]
    for agent in subject.agents if guards else ():
        for written, span in preloads(agent):
            name = written.rpartition(":")[2]
            in_code = rf"""["':*/ ]{re.escape(name)}["'*)]"""
            typed = (guard for guard in guards if guard.event == _TYPED)
            named = any(guard.parsed_matcher.singles_out(subject.plugin.prefix + name) for guard in typed)
            if named or any(guard.has(in_code) for guard in guards if guard.has(r"\bskill\b|command_name|\$\(cat\)")):
                yield Violation(span, f"The agent preloads {quote(name)}, which a hook guards.")


@rule(
    "skill-preload-unseen",
    "note",
    title="An agent preloads skills in a plugin whose own hook records the use of skills.",
    effect="A preloaded skill fires neither UserPromptExpansion nor the Skill tool's events, and so goes unrecorded.",
    fix="Also watch SubagentStart for the agent, or take the skill out of its `skills`.",
)
def skill_preload_unseen(subject: Subject) -> Iterator[Violation]:
    # Whoever asks plugsmith for a detector is told of this limit there.
    handlers = [each for each in _plugin_level(subject) if not each.is_generated]
    watchers = filter(_names_skill_tool, handlers)
    if any(not each.is_guard for each in watchers) and all(each.event != "SubagentStart" for each in handlers):
        for skills in (agent.fields["skills"] for agent in subject.agents if agent.fields["skills"].value):
            yield Violation(skills.span, "No hook sees these skills when the agent preloads them.")


@rule(
    "skill-name-differs",
    "note",
    title="In a plugin that watches skills, one is named unlike its folder.",
    effect="Hooks see a typed skill by its folder's name, and the model can also call it by this one.",
    fix="Give the skill its folder's name.",
)
def skill_name_differs(subject: Subject) -> Iterator[Violation]:
    watched = any(map(_names_skill_tool, _plugin_level(subject)))
    for skill in (each for each in subject.components if watched and each.kind == "skill"):
        if (name := skill.fields["name"]).text not in ("", skill.name):
            yield Violation(name.span, f"The skill in {quote(skill.name)} is named {quote(name.text)}.")
