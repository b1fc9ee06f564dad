"""Rules on hooks that watch the use of skills.

A skill starts in one of two ways. When the user types /skill, only UserPromptExpansion fires.
When Claude picks the skill, it calls the Skill tool, and only the tool events fire.
"""

import json
import re
from collections.abc import Iterator

from plugsmith.check.handler import Handler
from plugsmith.check.keys import did_you_mean
from plugsmith.check.rule import Violation, note_if, quote, rule
from plugsmith.check.rules.scope import components_of_kind, handlers_at
from plugsmith.check.subject import Subject
from plugsmith.host.events import BEFORE_SKILLS
from plugsmith.host.links import full_name_pattern, preloads
from plugsmith.host.matchers import read_matcher
from plugsmith.host.source import Span

TOPIC = "Hooks that watch skills"

_TYPED_EVENT = "UserPromptExpansion"
_SKILL_TOOL_EVENTS = ("PreToolUse", "PostToolUse")
_EVENTS_THAT_MATCH_NAMES = (_TYPED_EVENT, "SubagentStart", "SubagentStop")

_TESTS_FOR_SKILL_TOOL = r"""["']Skill["']|tool_input\.skill\b"""
_READS_SKILL_NAME = r"\bskill\b|command_name|\$\(cat\)"
_COMPARED_WORD = (
    r"""(?:= ?|"skill" ?: ?\*?|^[ \t]{0,40}|\bin [(\[{]?)"""  # a comparison, a `case` or a list
    r"""["']?([\w:-]{1,160})(?:["')]| \])"""
)
_NORMALIZES_NAME = (
    r"split|partition|removeprefix|strip\(|ends[wW]ith|includes\(|replace\("
    r"|\$\{\w+[#%]|\bsed\b|\*[\"']?:?\w"  # in a shell: ${name#*:}, sed, or the pattern *:name
)


def _hand_written_plugin_hooks(subject: Subject) -> list[Handler]:
    """Generated hooks are left out: they come in pairs already, and do not do the work of a hand-written one."""
    return [hook for hook in subject.handlers if hook.level == "plugin" and not hook.is_generated]


def _is_for_skill_tool(handler: Handler) -> bool:
    """Whether the matcher or the code picks out the Skill tool."""
    if handler.event not in _SKILL_TOOL_EVENTS:
        return False
    if handler.parsed_matcher.everything:
        return handler.has(_TESTS_FOR_SKILL_TOOL)
    return handler.parsed_matcher.singles_out("Skill")


@rule(
    "skill-watch-unpaired",
    "warning",
    title="A hook watches only one of the two ways in which a skill starts.",
    effect="A typed /skill fires only UserPromptExpansion. One that Claude picks is only a Skill tool call.",
    fix="Register the hook twice: for UserPromptExpansion, and for PreToolUse with the matcher `Skill`.",
)
def skill_watch_unpaired(subject: Subject) -> Iterator[Violation]:
    handlers = _hand_written_plugin_hooks(subject)
    yield from _hooks_that_miss_typed_skills(handlers)
    yield from _hooks_that_miss_picked_skills(subject, handlers)
    yield from _generated_pair_broken(subject)


def _hooks_that_miss_typed_skills(handlers: list[Handler]) -> Iterator[Violation]:
    for_typed = [handler for handler in handlers if handler.event == _TYPED_EVENT]
    guards_typed = any(handler.is_guard for handler in for_typed)
    for handler in filter(_is_for_skill_tool, handlers):
        span = (handler.group["matcher"] or handler.entry).span
        if not for_typed:
            severity = note_if(_may_not_need_typed_skills(handler, handlers))
            yield Violation(span, "This hook misses skills that are typed.", severity=severity)
        elif handler.is_guard and handler.parsed_matcher.names == ("Skill",) and not guards_typed:
            yield Violation(span, "This guard does not stop a skill that is typed.")


def _may_not_need_typed_skills(handler: Handler, handlers: list[Handler]) -> bool:
    watches_all_tools = handler.parsed_matcher.everything
    if watches_all_tools and not handler.is_guard:
        return True  # it observes tools in general
    if handler.is_guard and not watches_all_tools:
        return False  # it exists to block skills
    # A hook on prompts sees a typed skill too, as text.
    on_prompts = [other for other in handlers if other.event == "UserPromptSubmit"]
    return any(other.has(r"(?i)\bskill|slash") for other in on_prompts)


def _hooks_that_miss_picked_skills(subject: Subject, handlers: list[Handler]) -> Iterator[Violation]:
    for_picked = list(filter(_may_see_skill_tool, handlers))
    guards_picked = any(handler.is_guard for handler in for_picked)
    for handler in handlers:
        if handler.event != _TYPED_EVENT:
            continue
        is_paired = guards_picked if handler.is_guard else bool(for_picked)
        if not is_paired and not _is_for_user_only_skills(subject, handler):
            yield Violation(handler.entry.span, "This hook misses skills that Claude picks.")


def _may_see_skill_tool(handler: Handler) -> bool:
    if handler.event not in _SKILL_TOOL_EVENTS:
        return False
    return handler.watches("Skill") or not handler.parsed_matcher.is_understood


def _is_for_user_only_skills(subject: Subject, handler: Handler) -> bool:
    plugin, matcher = subject.plugin, handler.parsed_matcher
    skills = [*plugin.skills, *plugin.commands]
    matched = [skill for skill in skills if matcher.singles_out(plugin.prefix + skill.name)]
    return bool(matched) and all(skill.is_user_only for skill in matched)


def _generated_pair_broken(subject: Subject) -> Iterator[Violation]:
    """plugsmith compiled a guard for typed skills, and its entry is gone from the hooks file."""
    generated = [hook for hook in subject.handlers if hook.level == "plugin" and hook.is_generated]
    if any(handler.event == _TYPED_EVENT for handler in generated):
        return
    if f'"{_TYPED_EVENT}"' in json.dumps(subject.compiled_rules.get("guards")):
        for handler in filter(_is_for_skill_tool, generated):
            what = "This guard does not stop a skill that is typed."
            yield Violation(handler.group["matcher"].span, what, "Run plugin-sync.")


def _matchable_names(subject: Subject, handler: Handler) -> list[str]:
    """The plugin's skills or its agents, whichever the handler's event matches, without prefix."""
    if handler.event == _TYPED_EVENT:
        return list(subject.plugin.skill_names)
    return list(subject.names.agents)


@rule(
    "matcher-without-namespace",
    "warning",
    title="A matcher names one of the plugin's skills or agents without the plugin's name.",
    effect="They are matched as PLUGIN:NAME, so the hook does not fire.",
    fix="Write `^PLUGIN:NAME$`.",
)
def matcher_without_namespace(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, *_EVENTS_THAT_MATCH_NAMES):
        matcher = handler.parsed_matcher
        for name in _matchable_names(subject, handler):
            full_name = subject.plugin.prefix + name
            wrong_forms = (name, f"/{name}", f"/{full_name}")
            if any(map(matcher.hits, wrong_forms)) and not matcher.hits(full_name):
                span = handler.group["matcher"].span
                what = f"{quote(handler.matcher)} does not match {quote(full_name)}."
                fix = f"Write {quote(f'^{full_name}$')}."
                yield Violation(span, what, fix, severity=subject.severity_if_dead(handler))


@rule(
    "matcher-names-no-part",
    "error",
    title="A matcher names a skill or an agent that the plugin does not have.",
    effect="The hook never fires for it.",
    fix="Name a skill by its folder, and an agent by its `name`.",
)
def matcher_names_no_part(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for handler in handlers_at(subject, *_EVENTS_THAT_MATCH_NAMES):
        if not plugin.prefix or handler.is_generated:
            continue
        noun = "skill" if handler.event == _TYPED_EVENT else "agent"
        names = _matchable_names(subject, handler)
        for alternative in handler.matcher.split("|"):
            found = re.fullmatch(rf"\^?{full_name_pattern(plugin.name)}\$?", alternative)
            matcher = read_matcher(alternative)
            if found and not any(matcher.hits(plugin.prefix + name) for name in names):
                span = handler.group["matcher"].find(alternative)
                what = f"The plugin has no {noun} {quote(found['name'])}."
                yield Violation(span, what, did_you_mean(found["name"], names))


@rule(
    "matcher-unanchored",
    "warning",
    title="A matcher for a skill does not end in `$`.",
    effect="It is read as a regex, so it also fires for skills whose name merely contains it.",
    fix="Write `^PLUGIN:NAME$`.",
)
def matcher_unanchored(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, _TYPED_EVENT):
        if re.fullmatch(r"\^?[\w-]+:[\w:-]*\w", handler.matcher):
            what = f"{quote(handler.matcher)} has no `$` at its end."
            yield Violation(handler.group["matcher"].span, what)


@rule(
    "skill-name-as-written",
    "warning",
    title="A guard on the Skill tool knows only one spelling of a skill's name.",
    effect="Claude may write `NAME`, `PLUGIN:NAME` or `/PLUGIN:NAME`, and the hook gets it as written.",
    fix="Strip spaces, the slash and the plugin's name before comparing.",
)
def skill_name_as_written(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for guard in filter(_is_for_skill_tool, subject.guards):
        if guard.has(_NORMALIZES_NAME):
            continue
        compared = _compared_words(guard)
        for name in plugin.skill_names:
            spellings = [word for word in (name, f"{plugin.name}:{name}") if word in compared]
            in_a_list = rf"""(?:\||, ?["'])/?(?:[\w-]+:)?{re.escape(name)}["')]"""  # a|name, "a", "name"
            if len(spellings) == 1 and not guard.has(in_a_list):
                what = f"The guard knows the skill only as {quote(spellings[0])}."
                yield Violation(compared[spellings[0]], what)


def _compared_words(guard: Handler) -> dict[str, Span]:
    words = {}
    for script in guard.scripts:
        for found in script.matches(_COMPARED_WORD):
            words[found[1]] = script.span(*found.span(1))
    return words


@rule(
    "skill-hook-too-late",
    "error",
    title="A skill's frontmatter has a hook for the start of the session.",
    effect="A skill's hooks are registered only once it is invoked, so this one does not fire.",
    fix="Move it to hooks/hooks.json.",
)
def skill_hook_too_late(subject: Subject) -> Iterator[Violation]:
    for table in subject.tables:
        for event in BEFORE_SKILLS:
            if table.level == "skill" and table.events[event]:
                what = f"{event} is over before any skill starts."
                yield Violation(table.events[event].span, what)


@rule(
    "skill-guards-itself",
    "warning",
    title="A skill's frontmatter has a hook for the start of skills.",
    effect="A skill's hooks are registered only once it is invoked, so they miss its first use.",
    fix="Move it to hooks/hooks.json, for both UserPromptExpansion and the Skill tool.",
)
def skill_guards_itself(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_at(subject, _TYPED_EVENT, "PreToolUse"):
        if handler.level == "skill" and _watches_skills(handler):
            what = "This hook watches the start of skills from inside one."
            yield Violation(handler.group.span, what)


def _watches_skills(handler: Handler) -> bool:
    return handler.event == _TYPED_EVENT or _is_for_skill_tool(handler)


@rule(
    "skill-preloaded",
    "warning",
    title="An agent's `skills` preloads a skill that a hook guards.",
    effect="A preloaded skill fires neither UserPromptExpansion nor the Skill tool's events.",
    fix="Remove the skill from the agent's `skills`. The agent can still call it with the Skill tool.",
)
def skill_preloaded(subject: Subject) -> Iterator[Violation]:
    guards = list(filter(_watches_skills, subject.guards))
    for agent in subject.agents:
        for written, span in preloads(agent):
            name = written.rpartition(":")[2]
            if any(_guards_skill(guard, subject.plugin.prefix, name) for guard in guards):
                yield Violation(span, f"The agent preloads {quote(name)}, which a hook guards.")


def _guards_skill(guard: Handler, prefix: str, name: str) -> bool:
    """Whether the guard's matcher or its code names this skill."""
    if guard.event == _TYPED_EVENT and guard.parsed_matcher.singles_out(prefix + name):
        return True
    return guard.has(_READS_SKILL_NAME) and guard.has(rf"""["':*/ ]{re.escape(name)}["'*)]""")


@rule(
    "skill-preload-unseen",
    "note",
    title="An agent preloads skills, and one of the plugin's hooks records the use of skills.",
    effect="A preloaded skill fires no skill event, so its use is not recorded.",
    fix="Also watch SubagentStart for the agent, or remove the skill from its `skills`.",
)
def skill_preload_unseen(subject: Subject) -> Iterator[Violation]:
    handlers = _hand_written_plugin_hooks(subject)
    records_skills = any(_is_for_skill_tool(hook) and not hook.is_guard for hook in handlers)
    if not records_skills or any(hook.event == "SubagentStart" for hook in handlers):
        return
    for agent in subject.agents:
        skills = agent.fields["skills"]
        if skills.value:
            yield Violation(skills.span, "No hook sees these skills when the agent preloads them.")


@rule(
    "skill-name-differs",
    "note",
    title="A hook watches skills, and a skill's `name` differs from its folder's.",
    effect="Hooks see a typed skill by its folder's name, while Claude can call it by either.",
    fix="Give the skill its folder's name.",
)
def skill_name_differs(subject: Subject) -> Iterator[Violation]:
    if not any(hook.level == "plugin" and _is_for_skill_tool(hook) for hook in subject.handlers):
        return
    for skill in components_of_kind(subject, "skill"):
        name = skill.fields["name"]
        if name.text not in ("", skill.name):
            what = f"The skill in {quote(skill.name)} is named {quote(name.text)}."
            yield Violation(name.span, what)
