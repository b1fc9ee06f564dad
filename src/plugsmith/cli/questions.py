"""The questions for each kind of part. The wizard and `plugin-add` ask the same ones."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from plugsmith.cli.flags import listed
from plugsmith.cli.form import Form, select
from plugsmith.spec.guard import SUBJECTS
from plugsmith.spec.kinds import KINDS, Kind
from plugsmith.spec.starting import READ_ONLY_TOOLS, WRITER_TOOLS
from plugsmith.spec.wiring import HOOK_KEYS, Wiring

PRESETS = {
    "git": "forced pushes, discarded work, skipped hooks",
    "delete": "recursive deletes outside the project",
    "secret-files": "dotenv files, private keys, credential stores",
    "protected-branch": "commits on and pushes to main",
    "pipe-to-shell": "downloads piped into a shell",
    "tamper": "edits that would switch the guards off",
}
_SUBJECTS = {
    "command": "a shell command, such as terraform destroy",
    "paths": "files, such as migrations/**",
    "preset": "a ready-made set of rules",
    "content": "text that is about to be written",
    "tool": "a tool by name, such as an MCP tool",
    "skill": "a skill, typed or picked by the model",
    "python": "whatever your own Python function refuses",
}
_MOMENTS = {
    "session-start": "a session begins",
    "prompt": "a prompt has certain words",
    "before-tool": "a tool is about to run",
    "after-edit": "a file was edited",
    "stop": "the model wants to finish",
}
_EFFECTS = {
    "context": "give the model a line of text",
    "context_file": "give the model a file of the plugin",
    "skill": "point the model to a skill",
    "run": "run a program",
}
_NO_SHELL = "It runs in the project, without a shell. A word that names a file of the plugin is found there."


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
    return KINDS[select("Add what?", "Each kind comes in the one form that works on the host.", kind_menu())]


def kind_menu() -> dict[str, str]:
    return {word: kind.summary for word, kind in KINDS.items()}


def ask_part(kind: Kind, values: Mapping[str, Any], known: Known) -> dict[str, Any]:
    form = Form(kind.model, dict(values))
    _QUESTIONS[kind.word](form, known)
    return form.values


def _name(form: Form, known: Known, why: str, default: str = "") -> None:
    def refuse(name: str) -> str:
        return f"{name} exists already. Choose another name." if name.lower() in known.taken else ""

    form.text("name", "Name", why, default="" if default in known.taken else default, refuse=refuse)


def _list(typed: str) -> list[str] | None:
    return listed([typed])


def _skill_name(form: Form, known: Known, why: str) -> None:
    def refuse(name: str) -> str:
        is_known = name.removeprefix("/") in known.skills or ":" in name or "*" in name
        return "" if is_known else f"Use plugin:skill, or one of this plugin's: {', '.join(known.skills) or 'none yet'}"

    form.text("skill", "Skill", why, default=next(iter(known.skills), ""), refuse=refuse)


def _skill(form: Form, known: Known) -> None:
    _name(form, known, "People type it after the slash, as /plugin:name.")
    form.text("description", "Description", "The model picks a skill by this alone. Say what it does, and when.")
    choices = {"both": "people and the model", "user": "only people", "model": "only the model"}
    form.select("invocation", "Who may start it?", "Keep a skill with side effects to people.", choices)
    if form.values["invocation"] != "model":
        form.text("argument_hint", "Argument hint", "Shown while it is typed, such as [service].", optional=True)
    form.several("actions", "Actions", "The skill gets the instructions to request these.", known.actions, known.unused)


def _guard(form: Form, known: Known) -> None:
    subject = next((key for key in SUBJECTS if key in form.values), None)
    free = {name: meaning for name, meaning in PRESETS.items() if name not in known.taken}
    subjects = {key: meaning for key, meaning in _SUBJECTS.items() if key != "preset" or free}
    subject = subject or select("Guard what?", "A guard has one subject, and watches every way to it.", subjects)
    if subject == "preset":
        form.select("preset", "Preset", "Each rule tells the model the safe way to do the same.", free)
    else:
        _name(form, known, "It is shown in each refusal and in the log.")
        _guard_subject(form, known, subject)
    actions = {"block": "refuse the call", "ask": "let the person decide", "warn": "tell the person, and go on"}
    form.select("action", "On a match", "A guard that breaks blocks, whichever you choose.", actions)
    if subject != "preset":
        form.text("message", "Message", "The model reads it, so say what to do instead.", optional=True)


def _guard_subject(form: Form, known: Known, subject: str) -> None:
    if subject == "command":
        form.text("command", "Command", "It is matched as words in command position, never inside a message.")
        why = "To guard it only with certain flags, list them: --all, -A"
        form.text("flags", "Flags", why, optional=True, convert=_list)
    elif subject == "paths":
        form.text("paths", "Paths", "Globs from the project's top, with commas between them.", convert=_list)
        form.select("access", "Guard", "File tools and the shell are both watched.", {"write": "", "any": "reads too"})
    elif subject == "content":
        form.text("content", "Pattern", "A regular expression, sought in text that is about to be written.")
    elif subject == "tool":
        form.text("tool", "Tool", "A regular expression for the whole name, such as mcp__github__delete_.*")
    elif subject == "skill":
        _skill_name(form, known, "It is guarded both when typed and when the model picks it.")
    else:
        form.text("python", "File", "It starts as a working example.", default=f"guards/{form.values['name']}.py")
    if subject in ("content", "tool"):
        form.text("example", "Example", "Something that it must stop; plugin-test proves it with this.", optional=True)


def _detector(form: Form, known: Known) -> None:
    _name(form, known, "It tells this detector from others.", "usage")
    form.text("skills", "Skills", "Their use is logged on this machine, without arguments.", default="*", convert=_list)


def _secret(form: Form, known: Known) -> None:
    _name(form, known, "Only the name, such as api_token. Each user sets the value in Claude Code.")
    form.text("description", "Description", "Claude Code shows it when it asks for the value.")


def _option(form: Form, known: Known) -> None:
    _name(form, known, "Skills and hooks use it as ${user_config.NAME}.")
    form.text("description", "Description", "Claude Code shows it when it asks for the value.")
    form.text("default", "Default", "Used until someone sets a value.", optional=True)


def _action(form: Form, known: Known) -> None:
    _name(form, known, "A skill requests the action by this word.")
    form.text("run", "Program", f"{_NO_SHELL} The default is started for you.", default=_script(form))
    form.several(
        "secrets", "Secrets", "The program gets only these, as upper-case variables.", known.secrets, known.unused
    )


def _script(form: Form) -> str:
    return f"python3 scripts/{form.values['name']}.py"


def _hook(form: Form, known: Known) -> None:
    _name(form, known, "It is shown with the hook's messages.")
    form.select("when", "When?", "A helper never stops a tool call or a prompt.", _MOMENTS)
    filters, effects = HOOK_KEYS.get(form.values["when"].lower(), ((), ("run",)))
    if "match" in filters:
        form.text("match", "Words", "A regular expression such as review|audit. Empty: every prompt.", optional=True)
    if "tools" in filters:
        form.text("tools", "Tools", "Such as Bash, Write. Empty: every tool.", optional=True)
    if "paths" in filters:
        form.text("paths", "Files", "Globs such as **/*.ts. Empty: every file.", optional=True, convert=_list)
    effect = next((key for key in effects if key in form.values or len(effects) == 1), None)
    effect = effect or select("Do what?", "The result goes to the model.", {key: _EFFECTS[key] for key in effects})
    if effect == "skill":
        _skill_name(form, known, "The model is told to use it.")
    elif effect == "context_file":
        form.text(effect, "File", "It is started for you.", default=f"rules/{form.values['name']}.md")
    else:
        form.text(effect, *(("Program", _NO_SHELL) if effect == "run" else ("Text", "The model reads it.")))


def _agent(form: Form, known: Known) -> None:
    _name(form, known, "The model delegates to it as plugin:name.")
    form.text("description", "Description", "The model picks an agent by this alone. Say when to use it.")
    if "tools" not in form.values:
        sets = {"read-only": READ_ONLY_TOOLS, "writer": WRITER_TOOLS}
        choices = {name: ", ".join(tools) for name, tools in sets.items()} | {"custom": "your own list"}
        choice = select("Tools", "Only an allowlist holds: a list of forbidden tools leaves other ways.", choices)
        form.values |= {"tools": sets[choice]} if choice in sets else {}
        form.text("tools", "Allowed tools", "With commas between them. Bash can write, too.")


def _mcp(form: Form, known: Known) -> None:
    _name(form, known, "It becomes part of its tools' names.")
    choices = {"run": "a program on the user's machine", "url": "an HTTP server"}
    key = next((key for key in choices if key in form.values), None)
    key = key or select("Which kind?", "A program gets secrets in its environment, a server in a header.", choices)
    form.text(key, *(("Program", _NO_SHELL) if key == "run" else ("URL", "Without credentials; it is published.")))
    form.several("secrets", "Secrets", "The server gets only these.", known.secrets, known.unused)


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
}
