"""The questions for each kind of part. The wizard and `plugin-add` ask the same ones."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, get_origin

from plugsmith.cli.flags import split_commas
from plugsmith.cli.form import Form
from plugsmith.cli.prompts import select
from plugsmith.host.answers import PROTOCOLS
from plugsmith.spec.annotations import Flag, OneOf, Question, annotation
from plugsmith.spec.guards import SUBJECTS
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.preset import PresetGuard
from plugsmith.spec.hook import EFFECT_HINTS, moment_named
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.spellings.programs import RUN_WITHOUT_SHELL
from plugsmith.spec.starting import READ_ONLY_TOOLS, WRITER_TOOLS
from plugsmith.spec.wiring import Option, Wiring


@dataclass(frozen=True)
class ExistingParts:
    """The names that the plugin has so far, which the questions offer or refuse."""

    taken: Collection[str]  # the names of the kind that is being added
    skills: Collection[str]
    secrets: Collection[str]
    actions: Collection[str]
    unused: Collection[str]  # the secrets and actions that nothing uses yet, which are proposed


def existing_parts(
    wiring: Wiring, taken: Collection[str], skills: Collection[str], requested: Collection[str]
) -> ExistingParts:
    """`requested` are the actions that some skill can already ask for."""
    actions = [action.name for action in wiring.actions]
    unused = [name for name in wiring.secrets if name not in wiring.handed_secrets]
    unused += [name for name in actions if name not in requested]
    return ExistingParts(taken, skills, wiring.secrets, actions, unused)


def ask_kind() -> Kind:
    why = (
        "A slash command is a skill. A PreToolUse hook that blocks is a guard; for any other hook, choose hook. "
        "A userConfig value is an option or a secret."
    )
    return KINDS[select("Add what?", why, {word: kind.summary for word, kind in KINDS.items()})]


def ask_part(kind: Kind, values: Mapping[str, Any], existing: ExistingParts) -> dict[str, Any]:
    form = Form(kind.models[0], dict(values))
    _QUESTIONS[kind.word](form, existing)
    return form.values


def new_secret(kind: Kind, values: Mapping[str, Any], existing: ExistingParts) -> dict[str, Any] | None:
    """The secret that must be added together with a guard, if the guard's answers name a new one."""
    if kind.word != "guard" or values.get("secret") in (None, *existing.secrets):
        return None
    description = f"The token for the server of the guard {values['name']}."
    return KINDS["secret"].with_implied({"name": values["secret"], "description": description})


def _ask_name(form: Form, existing: ExistingParts, why: str, default: str = "") -> None:
    def refuse(name: str) -> str:
        if name.lower() in existing.taken:
            return f"{name} exists already. Choose another name."
        return ""

    if default in existing.taken:
        default = ""
    form.text("name", "Name", why, default=default, refuse=refuse)


def _ask_key(form: Form, existing: ExistingParts, key: str) -> None:
    """Ask the question that is declared on the model's field for `key`, if there is one."""
    field = form.model.keys_and_fields()[key]
    question = annotation(field, Question)
    if question is None:
        return
    one_of = annotation(field, OneOf)
    if one_of:
        form.select(key, question.prompt, question.why, _open_choices(form, existing, key, one_of))
    elif question.names_skill:
        _ask_skill_name(form, existing, key, question)
    else:
        flag = annotation(field, Flag) or Flag()
        has_commas = get_origin(field.annotation) is list and flag.commas
        form.text(
            key,
            question.prompt,
            question.why,
            default=question.default.format(name=form.values.get("name")),
            optional=question.optional,
            convert=_parse_list if has_commas else str,
        )


def _open_choices(form: Form, existing: ExistingParts, key: str, one_of: OneOf) -> dict[str, str]:
    """Return the words that can be chosen for `key`, with the default first."""
    choices = dict(one_of.choices)
    if key == "preset":  # a preset goes by its own name, so it can be added only once
        return {word: hint for word, hint in choices.items() if word not in existing.taken}
    if key == "action" and form.values.get("preset") in PRESETS:
        usual = PRESETS[form.values["preset"]].action
        return {usual: choices[usual]} | choices
    return choices


def _parse_list(typed: str) -> list[str]:
    return split_commas([typed])


def _ask_skill_name(form: Form, existing: ExistingParts, key: str, question: Question) -> None:
    def refuse(name: str) -> str:
        if name.removeprefix("/") in existing.skills or ":" in name or "*" in name:
            return ""
        own_skills = ", ".join(existing.skills) or "none yet"
        return f"Use plugin:skill, or one of this plugin's: {own_skills}"

    first_skill = next(iter(existing.skills), "")
    form.text(key, question.prompt, question.why, default=first_skill, refuse=refuse)


def _ask_skill(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "The skill's name, such as review. People type it as /plugin:name.")
    form.text("description", "Description", "The model picks a skill by this alone. Say what it does, and when.")
    choices = {"both": "people and the model", "user": "only people", "model": "only the model"}
    why = "Choose user for a skill that deploys, sends or deletes something."
    form.select("invocation", "Who may start it?", why, choices)
    if form.values["invocation"] != "model":
        form.text("argument_hint", "Argument hint", "Shown while it is typed, such as [service].", optional=True)
    form.several("actions", "Actions", "The programs that this skill may have run.", existing.actions, existing.unused)


def _ask_guard(form: Form, existing: ExistingParts) -> None:
    subject = _ask_subject(form, existing)
    form.model = SUBJECTS[subject]
    is_preset = form.model is PresetGuard  # it has a name, and a message for each rule
    if not is_preset:
        _ask_name(form, existing, "The guard's name, such as no-destroy. Each refusal shows it.")
    own_keys = [key for key in form.model.keys_and_fields() if key not in Guard.keys_and_fields()]
    for key in own_keys:
        _ask_key(form, existing, key)
    if subject == "url" and "secret" not in form.values:
        _ask_token(form, existing)
    _ask_key(form, existing, "action")
    if not is_preset:
        _ask_key(form, existing, "message")


def _ask_subject(form: Form, existing: ExistingParts) -> str:
    """Ask what the guard looks at, such as a command or a path, unless a flag has said it."""
    for subject in SUBJECTS:
        if subject in form.values:
            return subject
    menu = {key: model.hint for key, model in SUBJECTS.items()}
    if all(name in existing.taken for name in PRESETS):
        del menu[PresetGuard.subject]
    why = "Choose what it is to stop. For anything else, add another guard."
    return select("Guard what?", why, menu)


def _ask_token(form: Form, existing: ExistingParts) -> None:
    none, new = "no secret", "a new secret"  # no secret's name has a space
    choices = {none: "the server needs no token", new: "", **dict.fromkeys(existing.secrets, "")}
    chosen = select("Send which secret?", "The server gets it as the bearer token. The model never sees it.", choices)
    if chosen == new:
        secret = Form(Option, {})
        why = "Only the name. Each user sets the value in Claude Code."
        secret.text("name", "Secret's name", why, default="policy_token")
        chosen = secret.values["name"]
    if chosen != none:
        form.values["secret"] = chosen


def _ask_detector(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "A detector logs which skills are used. Any name will do.", "usage")
    why = "Whose use to log, with commas between them; * is every skill."
    form.text("skills", "Skills", why, default="*", convert=_parse_list)


def _ask_secret(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "Only the name, such as api_token. Each user sets the value in Claude Code.")
    form.text("description", "Description", "Claude Code shows it when it asks for the value.")


def _ask_option(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "Skills and hooks use it as ${user_config.NAME}.")
    form.text("description", "Description", "Claude Code shows it when it asks for the value.")
    form.text("default", "Default", "Used until someone sets a value.", optional=True)


def _ask_action(form: Form, existing: ExistingParts) -> None:
    _ask_name(
        form, existing, "An action runs a program for a skill, and keeps its token from the model. Such as: deploy"
    )
    why = f"{RUN_WITHOUT_SHELL} With the default, a first script is written for you."
    form.text("run", "Program", why, default=f"python3 scripts/{form.values['name']}.py")
    why = "The program gets only these, as upper-case variables."
    form.several("secrets", "Secrets", why, existing.secrets, existing.unused)


def _ask_hook(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "The hook's name, such as lint. Its messages show it.")
    if not form.values.keys() & {"when", "event"}:
        _ask_moment(form)
    if "event" in form.values:
        _ask_key(form, existing, "run")
        return
    moment = moment_named(form.values["when"])
    if moment is None:  # a flag's word, which the spec will refuse
        return
    for key in moment.filters:
        _ask_key(form, existing, key)
    effects = [key for key in moment.effects if key in form.values] or list(moment.effects)
    if len(effects) > 1 and not form.values.keys() & set(effects):
        effects = [select("Do what?", "The result goes to the model.", {key: EFFECT_HINTS[key] for key in effects})]
    _ask_key(form, existing, effects[0])


def _ask_moment(form: Form) -> None:
    menu = {word: f"{moment.hint} ({moment.event})" for word, moment in MOMENTS.items()}
    menu["event"] = "any event, for a script that speaks the hook protocol"
    chosen = select("When?", "To stop a command or an edit, add a guard instead.", menu)
    if chosen != "event":
        form.values["when"] = chosen
        return
    why = "Your script gets Claude Code's JSON on standard input, and answers as any hook does."
    form.select("event", "Event", why, dict.fromkeys(PROTOCOLS, ""))
    subject = PROTOCOLS[form.values["event"]].subject
    if subject:
        why = f"Run it only where the event's {subject} is one of these, with | between them. Empty: always."
        form.text("matcher", "Matcher", why, optional=True)


def _ask_agent(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "The model delegates to it as plugin:name.")
    form.text("description", "Description", "The model picks an agent by this alone. Say when to use it.")
    if "tools" not in form.values:
        sets = {"read-only": READ_ONLY_TOOLS, "writer": WRITER_TOOLS}
        choices = {name: ", ".join(tools) for name, tools in sets.items()} | {"custom": "your own list"}
        choices["all"] = "every tool of the conversation"
        choice = select("Tools", "Only an allowlist holds: a list of forbidden tools leaves other ways.", choices)
        if choice != "custom":
            form.values["tools"] = sets.get(choice, choice)
        form.text("tools", "Allowed tools", "With commas between them. Bash can write, too.")


def _ask_mcp(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "The server's name, such as tracker. Its tools are named after it.")
    choices = {"run": "a program on the user's machine", "url": "an HTTP server"}
    key = next((key for key in choices if key in form.values), None)
    key = key or select("Which kind?", "A program gets secrets in its environment, a server in a header.", choices)
    if key == "run":
        form.text("run", "Program", RUN_WITHOUT_SHELL)
    else:
        form.text("url", "URL", "Without credentials; it is published.")
    form.several("secrets", "Secrets", "The server gets only these.", existing.secrets, existing.unused)


def _ask_lsp(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "It tells this server from others, such as pyright.")
    form.text("run", "Program", "Such as: pyright-langserver --stdio. Each user installs it.")
    form.text("languages", "Files", "Each suffix and its language: .py=python, .pyi=python", convert=_parse_languages)


def _parse_languages(typed: str) -> dict[str, str]:
    """Read `.py=python, .pyi=python`. A missing language becomes "?", which the spec refuses."""
    languages = {}
    for pair in typed.split(","):
        if pair.strip():
            suffix, _, language = pair.replace(":", "=").partition("=")
            languages[suffix.strip()] = language.strip() or "?"
    return languages


def _ask_output_style(form: Form, existing: ExistingParts) -> None:
    _ask_name(form, existing, "People choose it in Claude Code's settings, as plugin:name.")
    form.text("description", "Description", "Claude Code shows it beside the name.")


_QUESTIONS: dict[str, Callable[[Form, ExistingParts], None]] = {
    "skill": _ask_skill,
    "guard": _ask_guard,
    "detector": _ask_detector,
    "option": _ask_option,
    "secret": _ask_secret,
    "action": _ask_action,
    "hook": _ask_hook,
    "agent": _ask_agent,
    "mcp": _ask_mcp,
    "lsp": _ask_lsp,
    "output-style": _ask_output_style,
}
