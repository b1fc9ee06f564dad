"""The questions for each kind of part. The wizard and `plugin-add` ask the same ones."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, get_origin

from plugsmith.cli.flags import listed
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
class Known:
    """What the plugin has so far."""

    taken: Collection[str]  # the names of the kind that is being added
    skills: Collection[str]
    secrets: Collection[str]
    actions: Collection[str]
    unused: Collection[str]  # the secrets and actions that nothing uses yet, which are proposed


def known_from(wiring: Wiring, taken: Collection[str], skills: Collection[str], requested: Collection[str]) -> Known:
    """`requested` are the actions that some skill has."""
    actions = [action.name for action in wiring.actions]
    handed = wiring.handed_secrets
    unused = [name for name in wiring.secrets if name not in handed] + [it for it in actions if it not in requested]
    return Known(taken, skills, wiring.secrets, actions, unused)


def ask_kind() -> Kind:
    why = (
        "A slash command is a skill. A PreToolUse hook that blocks is a guard; for any other hook, choose hook. "
        "A userConfig value is an option or a secret."
    )
    return KINDS[select("Add what?", why, {word: kind.summary for word, kind in KINDS.items()})]


def ask_part(kind: Kind, values: Mapping[str, Any], known: Known) -> dict[str, Any]:
    form = Form(kind.models[0], dict(values))
    _QUESTIONS[kind.word](form, known)
    return form.values


def new_secret(kind: Kind, values: Mapping[str, Any], known: Known) -> dict[str, Any] | None:
    """The secret that must be added together with a guard, if the guard's answers name a new one."""
    if kind.word != "guard" or values.get("secret") in (None, *known.secrets):
        return None
    description = f"The token for the server of the guard {values['name']}."
    return KINDS["secret"].with_implied({"name": values["secret"], "description": description})


def _name(form: Form, known: Known, why: str, default: str = "") -> None:
    def refuse(name: str) -> str:
        return f"{name} exists already. Choose another name." if name.lower() in known.taken else ""

    form.text("name", "Name", why, default="" if default in known.taken else default, refuse=refuse)


def _ask_key(form: Form, known: Known, key: str) -> None:
    """Ask the question that the key's field brings, if it has one."""
    field = form.model.keys_and_fields()[key]
    question = annotation(field, Question)
    if question is None:
        return
    if one_of := annotation(field, OneOf):
        is_name = key == "preset"  # a preset goes by its own name, so it can be added once
        choices = {word: hint for word, hint in one_of.choices.items() if not (is_name and word in known.taken)}
        if key == "action" and form.values.get("preset") in PRESETS:  # the first is the default
            usual = PRESETS[form.values["preset"]].action
            choices = {usual: choices[usual]} | choices
        form.select(key, question.prompt, question.why, choices)
    elif question.names_skill:
        _skill_name(form, known, key, question)
    else:
        has_commas = get_origin(field.annotation) is list and (annotation(field, Flag) or Flag()).commas
        default = question.default.format(name=form.values.get("name"))
        convert = _list if has_commas else str
        form.text(key, question.prompt, question.why, default=default, optional=question.optional, convert=convert)


def _list(typed: str) -> list[str] | None:
    return listed([typed])


def _skill_name(form: Form, known: Known, key: str, question: Question) -> None:
    def refuse(name: str) -> str:
        is_known = name.removeprefix("/") in known.skills or ":" in name or "*" in name
        return "" if is_known else f"Use plugin:skill, or one of this plugin's: {', '.join(known.skills) or 'none yet'}"

    form.text(key, question.prompt, question.why, default=next(iter(known.skills), ""), refuse=refuse)


def _skill(form: Form, known: Known) -> None:
    _name(form, known, "The skill's name, such as review. People type it as /plugin:name.")
    form.text("description", "Description", "The model picks a skill by this alone. Say what it does, and when.")
    choices = {"both": "people and the model", "user": "only people", "model": "only the model"}
    form.select(
        "invocation", "Who may start it?", "Choose user for a skill that deploys, sends or deletes something.", choices
    )
    if form.values["invocation"] != "model":
        form.text("argument_hint", "Argument hint", "Shown while it is typed, such as [service].", optional=True)
    form.several("actions", "Actions", "The programs that this skill may have run.", known.actions, known.unused)


def _guard(form: Form, known: Known) -> None:
    subject = next((key for key in SUBJECTS if key in form.values), None)
    if subject is None:
        menu = {key: model.hint for key, model in SUBJECTS.items()}
        if all(name in known.taken for name in PRESETS):
            del menu[PresetGuard.subject]
        subject = select("Guard what?", "Choose what it is to stop. For anything else, add another guard.", menu)
    form.model = SUBJECTS[subject]
    speaks_for_itself = form.model is PresetGuard  # it has a name, and a message for each rule
    if not speaks_for_itself:
        _name(form, known, "The guard's name, such as no-destroy. Each refusal shows it.")
    own_keys = [key for key in form.model.keys_and_fields() if key not in Guard.keys_and_fields()]
    for key in own_keys:
        _ask_key(form, known, key)
    if subject == "url" and "secret" not in form.values:
        _ask_token(form, known)
    _ask_key(form, known, "action")
    if not speaks_for_itself:
        _ask_key(form, known, "message")


def _ask_token(form: Form, known: Known) -> None:
    none, new = "no secret", "a new secret"  # no secret's name has a space
    choices = {none: "the server needs no token", new: "", **dict.fromkeys(known.secrets, "")}
    chosen = select("Send which secret?", "The server gets it as the bearer token. The model never sees it.", choices)
    if chosen == new:
        secret = Form(Option, {})
        why = "Only the name. Each user sets the value in Claude Code."
        secret.text("name", "Secret's name", why, default="policy_token")
        chosen = secret.values["name"]
    if chosen != none:
        form.values["secret"] = chosen


def _detector(form: Form, known: Known) -> None:
    _name(form, known, "A detector logs which skills are used. Any name will do.", "usage")
    form.text(
        "skills", "Skills", "Whose use to log, with commas between them; * is every skill.", default="*", convert=_list
    )


def _secret(form: Form, known: Known) -> None:
    _name(form, known, "Only the name, such as api_token. Each user sets the value in Claude Code.")
    form.text("description", "Description", "Claude Code shows it when it asks for the value.")


def _option(form: Form, known: Known) -> None:
    _name(form, known, "Skills and hooks use it as ${user_config.NAME}.")
    form.text("description", "Description", "Claude Code shows it when it asks for the value.")
    form.text("default", "Default", "Used until someone sets a value.", optional=True)


def _action(form: Form, known: Known) -> None:
    _name(form, known, "An action runs a program for a skill, and keeps its token from the model. Such as: deploy")
    form.text("run", "Program", f"{RUN_WITHOUT_SHELL} The default is started for you.", default=_script(form))
    form.several(
        "secrets", "Secrets", "The program gets only these, as upper-case variables.", known.secrets, known.unused
    )


def _script(form: Form) -> str:
    return f"python3 scripts/{form.values['name']}.py"


def _hook(form: Form, known: Known) -> None:
    _name(form, known, "The hook's name, such as lint. Its messages show it.")
    if not form.values.keys() & {"when", "event"}:
        _ask_moment(form)
    if "event" in form.values:
        _ask_key(form, known, "run")
        return
    moment = moment_named(form.values["when"])
    if moment is None:  # a flag's word, which the spec will refuse
        return
    for key in moment.filters:
        _ask_key(form, known, key)
    effects = [key for key in moment.effects if key in form.values] or list(moment.effects)
    if len(effects) > 1 and not form.values.keys() & set(effects):
        effects = [select("Do what?", "The result goes to the model.", {key: EFFECT_HINTS[key] for key in effects})]
    _ask_key(form, known, effects[0])


def _ask_moment(form: Form) -> None:
    menu = {word: f"{moment.hint} ({moment.event})" for word, moment in MOMENTS.items()}
    menu["event"] = "any event, for a script that speaks the hook protocol"
    chosen = select("When?", "To stop a command or an edit, add a guard instead.", menu)
    if chosen != "event":
        form.values["when"] = chosen
        return
    why = "Your script gets Claude Code's JSON on standard input, and answers as any hook does."
    form.select("event", "Event", why, dict.fromkeys(PROTOCOLS, ""))
    if subject := PROTOCOLS[form.values["event"]].subject:
        why = f"Run it only where the event's {subject} is one of these, with | between them. Empty: always."
        form.text("matcher", "Matcher", why, optional=True)


def _agent(form: Form, known: Known) -> None:
    _name(form, known, "The model delegates to it as plugin:name.")
    form.text("description", "Description", "The model picks an agent by this alone. Say when to use it.")
    if "tools" not in form.values:
        sets = {"read-only": READ_ONLY_TOOLS, "writer": WRITER_TOOLS}
        choices = {name: ", ".join(tools) for name, tools in sets.items()} | {"custom": "your own list"}
        choices["all"] = "every tool of the conversation"
        choice = select("Tools", "Only an allowlist holds: a list of forbidden tools leaves other ways.", choices)
        if choice != "custom":
            form.values["tools"] = sets.get(choice, choice)
        form.text("tools", "Allowed tools", "With commas between them. Bash can write, too.")


def _mcp(form: Form, known: Known) -> None:
    _name(form, known, "The server's name, such as tracker. Its tools are named after it.")
    choices = {"run": "a program on the user's machine", "url": "an HTTP server"}
    key = next((key for key in choices if key in form.values), None)
    key = key or select("Which kind?", "A program gets secrets in its environment, a server in a header.", choices)
    if key == "run":
        form.text("run", "Program", RUN_WITHOUT_SHELL)
    else:
        form.text("url", "URL", "Without credentials; it is published.")
    form.several("secrets", "Secrets", "The server gets only these.", known.secrets, known.unused)


def _lsp(form: Form, known: Known) -> None:
    _name(form, known, "It tells this server from others, such as pyright.")
    form.text("run", "Program", "Such as: pyright-langserver --stdio. Each user installs it.")
    form.text("languages", "Files", "Each suffix and its language: .py=python, .pyi=python", convert=_languages)


def _languages(typed: str) -> dict[str, str]:
    pairs = (each.replace(":", "=").partition("=") for each in typed.split(",") if each.strip())
    return {suffix.strip(): language.strip() or "?" for suffix, _, language in pairs}


def _output_style(form: Form, known: Known) -> None:
    _name(form, known, "People choose it in Claude Code's settings, as plugin:name.")
    form.text("description", "Description", "Claude Code shows it beside the name.")


_QUESTIONS: dict[str, Callable[[Form, Known], None]] = {
    "skill": _skill,
    "guard": _guard,
    "detector": _detector,
    "option": _option,
    "secret": _secret,
    "action": _action,
    "hook": _hook,
    "agent": _agent,
    "mcp": _mcp,
    "lsp": _lsp,
    "output-style": _output_style,
}
