"""The rules of plugin-check on parts that name each other."""

import re
from collections.abc import Iterator

from plugsmith.check.keys import did_you_mean, same_word
from plugsmith.check.rule import Severity, Violation, file_span, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.links import full_name_pattern, preloads
from plugsmith.host.models import HOST_AGENTS
from plugsmith.host.plugin import Component
from plugsmith.host.source import Span

TOPIC = "Parts that name each other"

# What stands before or after a name that is meant to be used, and is not just written with a colon.
_BEFORE_A_NAME = (
    r"(?:(?<![\w/.])/"  # /p:name
    r"""|(?:subagent_type|\bskill)["']?\s?[:=]\s?["'`]?"""  # skill: "p:name"
    r"""|\b(?:Skill|Task|Agent)\(["'`]?"""  # Skill(p:name)
    r"|\b(?:skill|(?:sub-?)?agent) [`*]{1,3})\Z"  # the agent `p:name`
)
_AFTER_A_NAME = r"""[`*"']{0,3} (?:skill|(?:sub-?)?agent|command)\b"""
_AGENT_TYPE = r"""subagent_type["']?\s?[:=]\s?["'`]?([\w-]+)(?![\w:-])"""
_INVOKES = r"(?i)\bSkill(?:\(|`? tool)|\b(?:invoke|use|load|call)\b(?! this skill).{0,80}\bskill\b"
_IS_HISTORY = r"(?i)\b(?:was|is|been|were) (?:removed|renamed|replaced|deprecated)|\b(?:formerly|no longer)\b"
_STUB = 300  # a command with fewer characters has no instructions of its own
_FOR_THE_USER = r"(?i)\b(?:user|not|never|cannot|don't|suggest|recommend|when|if)\b"


def _line_around(span: Span) -> tuple[str, str]:
    """What stands before and after it on its line."""
    text = span.source.text
    before = text[max(0, span.start - 200) : span.start].rpartition("\n")[2]
    return before, text[span.end : span.end + 200].partition("\n")[0]


def _full_names(subject: Subject, part: Component) -> Iterator[tuple[str, Span]]:
    """Each PLUGIN:NAME in the part's body."""
    if subject.plugin.prefix and subject.plugin.prefix in part.source.text:
        for found in re.compile(full_name_pattern(subject.plugin.name)).finditer(
            part.source.text, part.frontmatter.end
        ):
            yield found["name"], Span(part.source, *found.span())


@rule(
    "name-taken",
    "error",
    title="Two agents, two skills or two commands have one name.",
    effect="The host keeps one of them, and drops the other without a word.",
    fix="Give each its own name: an agent in `name`, a skill by its folder, a command by its file.",
)
def name_taken(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    first: dict[tuple[str, str], Component] = {}
    for each in subject.components:
        name = plugin.agent_name(each) if each.kind == "agent" else each.name
        other = first.setdefault((each.kind, name), each)
        if name and other.source.text != each.source.text:
            path = other.path.relative_to(plugin.root).as_posix()
            span = each.fields["name"].span if each.kind == "agent" else file_span(each.path)
            yield Violation(span, f"The {each.kind} in {quote(path)} is also named {quote(name)}.")


@rule(
    "skill-shadowed",
    "warning",
    title="A command and a skill have one name.",
    effect="Only one of them can be started: in a plugin the command, in a project the skill.",
    fix="Remove the command, since a skill can be typed as /NAME too, or rename one of them.",
)
def skill_shadowed(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    skills = {each.name: each for each in plugin.skills}
    aliases = {each.fields["name"].text: each for each in subject.components if each.kind == "skill"}
    for command in (each for each in subject.components if each.kind == "command"):
        name, span = command.name, file_span(command.path)
        body = command.source.text[command.frontmatter.end :]
        if plugin.is_project:
            if name in skills:
                yield Violation(span, f"The skill {quote(name)} hides this command.")
        elif command.is_user_only or f"{name}/SKILL.md" in body:
            continue  # the model still gets the skill, or is sent to its file
        elif (name in skills or name in aliases) and _asks_for_skill(body, plugin.prefix, name):
            what = f"The command asks for the skill {quote(name)} and hides it, so the model gets the command again."
            yield Violation(span, what, severity="error")
        elif name in skills:
            # Authors often keep one text twice: as a command for Claude Code, and as a skill for other agents.
            does_the_job = (len(body) > _STUB or "SKILL.md" in body) and not skills[name].fields["hooks"]
            what = f"This command hides the skill {quote(name)}."
            yield Violation(span, what, severity="note" if does_the_job else "warning")


def _asks_for_skill(body: str, prefix: str, name: str) -> bool:
    named = rf"""[`*"'/]{{0,3}}(?<![\w:-])(?:{re.escape(prefix)})?{re.escape(name)}(?![\w-])[`*"']{{0,3}}"""
    verb = r"\b(?i:invoke|use|load|call|follow|run|apply|activate)\b.{0,60}"
    forms = (
        rf"{verb}{named} (?i:skill)\b",  # Use the NAME skill.
        rf"{verb}\bskill:? {named}",  # Load the skill NAME.
        rf"\bSkill(?:\(|`? tool).{{0,60}}{named}",  # Skill(NAME)
        rf"{named}.{{0,30}}\bSkill`? tool",  # Start NAME with the Skill tool.
    )
    return any(re.search(form, body) for form in forms)


@rule(
    "skill-agent-unknown",
    "error",
    title="A skill's `agent` names no agent, or the skill does not fork.",
    effect="The skill runs with every tool instead of that agent's, or does not run at all.",
    fix="Write `context: fork`, and a plugin's own agent as PLUGIN:NAME, with the `name` from its frontmatter.",
)
def skill_agent_unknown(subject: Subject) -> Iterator[Violation]:
    prefix = subject.plugin.prefix
    for skill in (each for each in subject.components if each.kind != "agent" and each.fields["agent"].text):
        named, span = skill.fields["agent"].text, skill.fields["agent"].span
        known = [*(prefix + name for name in subject.names.agents), *HOST_AGENTS]
        if skill.fields["context"].text != "fork":
            if named in known or prefix + named in known:  # any other word may be the author's own label
                agent = subject.names.agents.get(named.removeprefix(prefix))
                loses_limits = not agent or agent.fields["tools"] or agent.fields["disallowedTools"]
                what, fix = "`agent` counts only beside `context: fork`.", "Add `context: fork`."
                yield Violation(span, what, fix, severity="warning" if loses_limits else "note")
        elif named in known:
            continue
        elif proper := same_word(named, known) or same_word(prefix + named, known):
            yield Violation(span, f"The host does not know {quote(proper)} as {quote(named)}.", f"Write {proper}.")
        elif prefix and named.startswith(prefix):
            yield Violation(span, f"The plugin has no agent {quote(named)}.", did_you_mean(named, known))
        elif ":" not in named:  # it may be one of the user's own
            what = f"There is no agent {quote(named)} here."
            yield Violation(span, what, did_you_mean(prefix + named, known), severity="warning")
        elif (own := prefix + named.partition(":")[2]) in known and not subject.plugin.manifest["dependencies"]:
            yield Violation(span, f"{quote(named)} names another plugin's agent.", f"Write {own}.", severity="warning")


@rule(
    "preload-skipped",
    "error",
    title="An agent's `skills` names a skill that is missing, or that only the user may start.",
    effect="The agent starts without the skill, and nothing says so.",
    fix="Name a skill that the model may start. `user-invocable: false` keeps one out of the user's menu instead.",
)
def preload_skipped(subject: Subject) -> Iterator[Violation]:
    prefix, names = subject.plugin.prefix, subject.names
    for written, span in (each for agent in subject.agents for each in preloads(agent)):
        name = written.removeprefix(prefix)
        if name in names.skills and names.skills[name].is_user_only:
            yield Violation(span, f"{quote(name)} has `disable-model-invocation`, so it is not preloaded.")
        elif "/" in name:
            yield Violation(span, f"{quote(written)} is not a skill's name.", "Write the name alone, without a slash.")
        elif not names.has_skill(name) and (name != written or ":" not in name):
            # A bare name may be one of the user's own.
            severity: Severity = "error" if name != written else "warning"
            what = f"There is no skill {quote(name)} here."
            yield Violation(span, what, did_you_mean(name, names.skills), severity=severity)


@rule(
    "mention-dead",
    "warning",
    title="A text sends the model to a skill or an agent that it cannot start under that name.",
    effect="The call fails, and the model goes on without it or guesses.",
    fix="Name a part that exists, as PLUGIN:NAME. The model cannot start a skill with `disable-model-invocation`.",
)
def mention_dead(subject: Subject) -> Iterator[Violation]:
    for part in subject.components:
        first: dict[str, Violation] = {}  # a name that a file repeats is one mistake
        for each in (*_dead_full_names(subject, part), *_bare_agent_names(subject, part)):
            first.setdefault(each.what, each)
        yield from first.values()


def _bare_agent_names(subject: Subject, part: Component) -> Iterator[Violation]:
    for found in re.finditer(_AGENT_TYPE, part.source.text) if subject.plugin.prefix else ():
        agent = subject.names.agents.get(found[1])
        if agent and agent is not part and not same_word(found[1], HOST_AGENTS):
            what = f"The Agent tool does not know {quote(found[1])} without the plugin's name."
            yield Violation(Span(part.source, *found.span(1)), what, f"Write {subject.plugin.prefix}{found[1]}.")


def _dead_full_names(subject: Subject, part: Component) -> Iterator[Violation]:
    names = subject.names
    for name, span in _full_names(subject, part):
        before, after = _line_around(span)
        skill = names.skills.get(name)
        if skill and skill.is_user_only and skill is not part and not names.has_agent(name):
            if re.search(_INVOKES, before + after) and not re.search(_FOR_THE_USER, before + after):
                yield Violation(span, f"Only the user may start {quote(name)}.")
        elif not names.has_skill(name) and not names.has_agent(name) and _is_meant_for_use(name, before, after):
            what = f"The plugin has no skill, command or agent {quote(name)}."
            yield Violation(span, what, did_you_mean(name, [*names.skills, *names.agents]))


def _is_meant_for_use(name: str, before: str, after: str) -> bool:
    if name.isupper() or re.search(r"(?:^|-)(?:name|command|skill|agent|x+|foo|)$", name):
        return False  # a placeholder
    if re.search(_IS_HISTORY, before + after):
        return False
    if re.match(r"[{<]|:\S|\*(?!\*)", after):
        return False  # the start of a pattern
    return bool(re.search(_BEFORE_A_NAME, before) or re.match(_AFTER_A_NAME, after))


@rule(
    "hook-server-unscoped",
    "error",
    title="An `mcp_tool` hook names the plugin's own server without the plugin.",
    effect="The host finds no such server, so the hook fails each time.",
    fix="Write plugin:PLUGIN:SERVER.",
)
def hook_server_unscoped(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for server in (each.entry["server"] for each in subject.handlers if each.kind == "mcp_tool"):
        if plugin.prefix and server.text in plugin.mcp_servers:
            fix = f"Write plugin:{plugin.prefix}{server.text}."
            yield Violation(server.span, f"{quote(server.text)} is this plugin's own server.", fix)


@rule(
    "notes-loaded",
    "warning",
    title="A README or other notes lie among the agents or the commands.",
    effect="The host loads every Markdown file there: as a command, or as an agent that has every tool.",
    fix="Move the file out of that folder. If it is an agent, give it frontmatter with a `description`.",
)
def notes_loaded(subject: Subject) -> Iterator[Violation]:
    for each in (each for each in subject.components if each.kind != "skill" and not each.source.unreadable):
        is_notes = each.kind == "agent" or each.path.stem in ("README", "CLAUDE", "AGENTS", "CHANGELOG", "CONTRIBUTING")
        if is_notes and not each.frontmatter.end and not re.search(r"---\r?\n[\w-]+:", each.source.text[:900]):
            name = subject.plugin.prefix + each.name
            what = f"This file has no frontmatter, and loads as the {each.kind} {quote(name)}."
            yield Violation(file_span(each.path), what)
