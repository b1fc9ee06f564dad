"""Rules on the names of skills, commands and agents, and on the places that refer to them.

Claude Code knows a plugin's skill or agent by its full name, PLUGIN:NAME. `plugin.prefix` is the
`PLUGIN:` in front, and is empty for a project.
"""

import re
from collections.abc import Iterator

from plugsmith.check.keys import did_you_mean
from plugsmith.check.rule import Violation, error_if, file_span, note_if, quote, rule
from plugsmith.check.rules.scope import body_of, components_of_kind, handlers_of_type
from plugsmith.check.subject import Subject
from plugsmith.host.links import full_name_pattern, preloads
from plugsmith.host.models import HOST_AGENTS
from plugsmith.host.plugin import SKILL_FILE, Component
from plugsmith.host.source import Span, Value
from plugsmith.words import same_word

TOPIC = "Names of skills, commands and agents"

_MAX_STUB_LENGTH = 300  # a shorter command has no instructions of its own
_NOTES = ("CLAUDE", "AGENTS", "CHANGELOG", "CONTRIBUTING")

# What stands before or after a name that Claude is meant to use.
_BEFORE_A_NAME = (
    r"(?:(?<![\w/.])/"  # /p:name
    r"""|(?:subagent_type|\bskill)["']?\s?[:=]\s?["'`]?"""  # skill: "p:name"
    r"""|\b(?:Skill|Task|Agent)\(["'`]?"""  # Skill(p:name)
    r"|\b(?:skill|(?:sub-?)?agent) [`*]{1,3})\Z"  # the agent `p:name`
)
_AFTER_A_NAME = r"""[`*"']{0,3} (?:skill|(?:sub-?)?agent|command)\b"""
_PLACEHOLDER_NAME = (
    r"(?:^|-)(?:name|x+|foo|)$"  # p:skill-name, p:xxx
    r"|^(?:(?:my|your|some|any|other|another|new|sub)-)?(?:command|skill|agent)$"  # p:my-skill
)
_REST_OF_A_PATTERN = r"[{<]|:\S|\*(?!\*)"  # p:review-{kind}, p:review-*
_BARE_AGENT_TYPE = r"""subagent_type["']?\s?[:=]\s?["'`]?([\w-]+)(?![\w:-])"""
_TELLS_TO_INVOKE = r"(?i)\bSkill(?:\(|`? tool)|\b(?:invoke|use|load|call)\b(?! this skill).{0,80}\bskill\b"
_MAY_BE_FOR_THE_USER = r"(?i)\b(?:user|not|never|cannot|don't|suggest|recommend|when|if)\b"
_TELLS_HISTORY = (
    r"(?i)\b(?:was|is|been|were) (?:removed|renamed|replaced|deprecated)"  # p:old was removed
    r"|\b(?:formerly|no longer)\b"
)


@rule(
    "name-taken",
    "error",
    title="Two agents, two skills or two commands have the same name.",
    effect="Claude Code keeps one of them, and silently drops the other.",
    fix="Rename one: an agent in its `name`, a skill by its folder, a command by its file.",
)
def name_taken(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    first_by_name: dict[tuple[str, str], Component] = {}
    for component in subject.components:
        if component.kind == "agent":
            name, span = plugin.agent_name(component), component.fields["name"].span
        else:
            name, span = component.name, file_span(component.path)
        first = first_by_name.setdefault((component.kind, name), component)
        if name and first.source.text != component.source.text:
            path = first.path.relative_to(plugin.root).as_posix()
            what = f"The {component.kind} in {quote(path)} is also named {quote(name)}."
            yield Violation(span, what)


@rule(
    "skill-shadowed",
    "warning",
    title="A command and a skill have the same name.",
    effect="Only one of them can be started: the command in a plugin, the skill in a project.",
    fix="Rename one, or remove the command. A skill can be typed as /NAME too.",
)
def skill_shadowed(subject: Subject) -> Iterator[Violation]:
    skills = {skill.name: skill for skill in subject.plugin.skills}
    aliases = {skill.fields["name"].text for skill in components_of_kind(subject, "skill")}
    for command in components_of_kind(subject, "command"):
        skill = skills.get(command.name)
        if not subject.plugin.is_project and (skill or command.name in aliases):
            yield from _command_hides_skill(command, skill, subject.plugin.prefix)
        elif skill:
            what = f"The skill {quote(command.name)} hides this command."
            yield Violation(file_span(command.path), what)


def _command_hides_skill(command: Component, skill: Component | None, prefix: str) -> Iterator[Violation]:
    """`skill` is None where only the `name` in a skill's frontmatter is the same as the command's."""
    name, body = command.name, body_of(command)
    span = file_span(command.path)
    if command.is_user_only or f"{name}/SKILL.md" in body:
        return  # Claude still gets the skill, or is sent to its file
    if _asks_for_skill(body, prefix, name):
        what = f"The command asks for the skill {quote(name)} and hides it, so Claude gets the command again."
        yield Violation(span, what, severity="error")
    elif skill:
        # Authors often keep one text twice: as a command here, and as a skill for other agents.
        has_instructions = len(body) > _MAX_STUB_LENGTH or SKILL_FILE in body
        severity = note_if(has_instructions and not skill.fields["hooks"])
        yield Violation(span, f"This command hides the skill {quote(name)}.", severity=severity)


def _asks_for_skill(body: str, prefix: str, name: str) -> bool:
    whole_name = rf"(?<![\w:-])(?:{re.escape(prefix)})?{re.escape(name)}(?![\w-])"
    marked_up = rf"""[`*"'/]{{0,3}}{whole_name}[`*"']{{0,3}}"""
    verb = r"\b(?i:invoke|use|load|call|follow|run|apply|activate)\b.{0,60}"
    forms = (
        rf"{verb}{marked_up} (?i:skill)\b",  # Use the NAME skill.
        rf"{verb}\bskill:? {marked_up}",  # Load the skill NAME.
        rf"\bSkill(?:\(|`? tool).{{0,60}}{marked_up}",  # Skill(NAME)
        rf"{marked_up}.{{0,30}}\bSkill`? tool",  # Start NAME with the Skill tool.
    )
    return any(re.search(form, body) for form in forms)


@rule(
    "skill-agent-unknown",
    "error",
    title="A skill's `agent` does not exist, or comes without `context: fork`.",
    effect="The skill runs with every tool instead of that agent's, or does not run at all.",
    fix="Write `context: fork`, and name the plugin's own agent as PLUGIN:NAME.",
)
def skill_agent_unknown(subject: Subject) -> Iterator[Violation]:
    prefix = subject.plugin.prefix
    for skill in components_of_kind(subject, "skill", "command"):
        field = skill.fields["agent"]
        if not field.text:
            continue
        known = [prefix + name for name in subject.names.agents] + list(HOST_AGENTS)
        if skill.fields["context"].text == "fork":
            if field.text not in known:
                yield from _unknown_agent(subject, field, known)
        elif field.text in known or prefix + field.text in known:  # any other word may be a label
            yield _agent_without_fork(subject, field)


def _agent_without_fork(subject: Subject, field: Value) -> Violation:
    agent = subject.names.agents.get(field.text.removeprefix(subject.plugin.prefix))
    may_restrict_tools = not agent or agent.fields["tools"] or agent.fields["disallowedTools"]
    what = "`agent` counts only beside `context: fork`."
    return Violation(field.span, what, "Add `context: fork`.", severity=note_if(not may_restrict_tools))


def _unknown_agent(subject: Subject, field: Value, known: list[str]) -> Iterator[Violation]:
    prefix, name = subject.plugin.prefix, field.text
    proper = same_word(name, known) or same_word(prefix + name, known)
    as_own_agent = prefix + name.partition(":")[2]
    if proper:
        what = f"Claude Code does not know {quote(proper)} as {quote(name)}."
        yield Violation(field.span, what, f"Write {proper}.")
    elif prefix and name.startswith(prefix):
        what = f"The plugin has no agent {quote(name)}."
        yield Violation(field.span, what, did_you_mean(name, known))
    elif ":" not in name:  # it may be one of the user's own
        what = f"There is no agent {quote(name)} here."
        yield Violation(field.span, what, did_you_mean(prefix + name, known), severity="warning")
    elif as_own_agent in known and not subject.plugin.manifest["dependencies"]:
        what = f"{quote(name)} names another plugin's agent."
        yield Violation(field.span, what, f"Write {as_own_agent}.", severity="warning")


@rule(
    "preload-skipped",
    "error",
    title="An agent's `skills` lists a skill that is missing, or that only the user may start.",
    effect="The agent starts without the skill, and nothing says so.",
    fix="List a skill that Claude may start. To hide one from the menu, use `user-invocable: false`.",
)
def preload_skipped(subject: Subject) -> Iterator[Violation]:
    for agent in subject.agents:
        for written, span in preloads(agent):
            yield from _unusable_preload(subject, written, span)


def _unusable_preload(subject: Subject, written: str, span: Span) -> Iterator[Violation]:
    names = subject.names
    name = written.removeprefix(subject.plugin.prefix)
    has_own_prefix = name != written
    is_another_plugins = ":" in name and not has_own_prefix
    if name in names.skills and names.skills[name].is_user_only:
        what = f"{quote(name)} has `disable-model-invocation`, so it is not preloaded."
        yield Violation(span, what)
    elif "/" in name:
        what = f"{quote(written)} is not a skill's name."
        yield Violation(span, what, "Write the name alone, without a slash.")
    elif not names.has_skill(name) and not is_another_plugins:
        severity = error_if(has_own_prefix)  # a bare name may be one of the user's own
        what = f"There is no skill {quote(name)} here."
        yield Violation(span, what, did_you_mean(name, names.skills), severity=severity)


@rule(
    "mention-dead",
    "warning",
    title="A text tells Claude to use a skill or an agent that it cannot start by that name.",
    effect="The call fails, and Claude goes on without it or guesses.",
    fix="Name one that exists, as PLUGIN:NAME. It must not have `disable-model-invocation`.",
)
def mention_dead(subject: Subject) -> Iterator[Violation]:
    if not subject.plugin.prefix:
        return
    for component in subject.components:
        mentions = [*_dead_full_names(subject, component), *_bare_agent_names(subject, component)]
        first_mentions: dict[str, Violation] = {}  # a name that a file repeats is one mistake
        for mention in mentions:
            first_mentions.setdefault(mention.what, mention)
        yield from first_mentions.values()


def _dead_full_names(subject: Subject, component: Component) -> Iterator[Violation]:
    text, names = component.source.text, subject.names
    if subject.plugin.prefix not in text:
        return
    pattern = re.compile(full_name_pattern(subject.plugin.name))
    for found in pattern.finditer(text, component.frontmatter.end):
        name = found["name"]
        if names.has_agent(name):
            continue
        span = Span(component.source, *found.span())
        before, after = _line_around(span)
        skill = names.skills.get(name)
        if skill and skill.is_user_only and skill is not component:
            if _tells_claude_to_invoke(before + after):
                yield Violation(span, f"Only the user may start {quote(name)}.")
        elif not names.has_skill(name) and _is_meant_for_use(name, before, after):
            what = f"The plugin has no skill, command or agent {quote(name)}."
            yield Violation(span, what, did_you_mean(name, [*names.skills, *names.agents]))


def _line_around(span: Span) -> tuple[str, str]:
    """What stands before the span on its line, and what stands after it."""
    text = span.source.text
    before = text[max(0, span.start - 200) : span.start].rpartition("\n")[2]
    after = text[span.end : span.end + 200].partition("\n")[0]
    return before, after


def _tells_claude_to_invoke(line: str) -> bool:
    return bool(re.search(_TELLS_TO_INVOKE, line)) and not re.search(_MAY_BE_FOR_THE_USER, line)


def _is_meant_for_use(name: str, before: str, after: str) -> bool:
    if name.isupper() or re.search(_PLACEHOLDER_NAME, name) or re.match(_REST_OF_A_PATTERN, after):
        return False
    if re.search(_TELLS_HISTORY, before + after):
        return False
    return bool(re.search(_BEFORE_A_NAME, before) or re.match(_AFTER_A_NAME, after))


def _bare_agent_names(subject: Subject, component: Component) -> Iterator[Violation]:
    for found in re.finditer(_BARE_AGENT_TYPE, component.source.text):
        name = found[1]
        agent = subject.names.agents.get(name)
        if agent and agent is not component and not same_word(name, HOST_AGENTS):
            span = Span(component.source, *found.span(1))
            what = f"The Agent tool does not know {quote(name)} without the plugin's name."
            yield Violation(span, what, f"Write {subject.plugin.prefix}{name}.")


@rule(
    "hook-server-unscoped",
    "error",
    title="An `mcp_tool` hook names the plugin's own server without the plugin's name.",
    effect="Claude Code finds no such server, so the hook fails every time.",
    fix="Write `plugin:PLUGIN:SERVER`.",
)
def hook_server_unscoped(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for handler in handlers_of_type(subject, "mcp_tool"):
        server = handler.entry["server"]
        if plugin.prefix and server.text in plugin.mcp_servers:
            what = f"{quote(server.text)} is this plugin's own server."
            yield Violation(server.span, what, f"Write plugin:{plugin.prefix}{server.text}.")


@rule(
    "notes-loaded",
    "warning",
    title="A README or other notes lie in agents/ or commands/.",
    effect="Every Markdown file there is loaded, as a command or as an agent with every tool.",
    fix="Move the file out of that folder. If it is an agent, give it frontmatter with a `description`.",
)
def notes_loaded(subject: Subject) -> Iterator[Violation]:
    for component in components_of_kind(subject, "agent", "command"):
        if component.source.unreadable or component.frontmatter.end:
            continue
        start = component.source.text[:900].replace("\0", "")  # UTF-16 has a NUL beside each letter
        if re.search(r"---(?:\r?\n|\r)[\w-]+:", start):
            continue  # frontmatter-not-found reports that
        stem = component.path.stem
        # In lower case, only `readme` is sure to be no command: /changelog may well be one.
        if component.kind == "agent" or stem in _NOTES or stem.lower() == "readme":
            name = quote(subject.plugin.prefix + component.name)
            what = f"This file has no frontmatter, and loads as the {component.kind} {name}."
            yield Violation(file_span(component.path), what)
