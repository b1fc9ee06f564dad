"""The environment that a command acts on: by its options, then its variables, then its tool's current setting."""

from __future__ import annotations

from ...shell.flags import Arguments
from ...shell.values import first_word, is_known, may_be_flag, producers, unknowns
from .hosts import hosts_in, is_address, is_connection_string, names_of
from .stores import STORES, subscription_names
from .tools import ACT_ON_NAME, FULL_NAMES, NAMING_OPTIONS, RECONNECTS, SWITCHES, TOOLS
from .values import ConditionValue, undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from .history import History
    from .stores import Store
    from .tools import Tool

_LONGEST_NAME = 300
_SWITCH_WORDS = {form.removesuffix(" NAME").split()[-1] for forms in SWITCHES.values() for form in forms} | {"config"}
_TARGET_HINTS = (
    "context",
    "ctx",
    "profile",
    "conn",
    "url",
    "uri",
    "dsn",
    "extra",
)  # a variable so named may choose the target


def target(history: History) -> list[ConditionValue]:
    """Each target that the command may have."""
    command = history.command
    tool = TOOLS.get(command.program)
    if tool is None:
        return _of_the_pod(history) or undetermined(f"no target is known for {command.program[:40] or 'the shell'}")
    arguments = _arguments(history, tool)
    why = _why_overridden(history, tool, arguments)
    if why:
        return undetermined(why)
    named = _from_arguments(history, tool, arguments)
    if not named and command.remote and any(name in command.scope.variables for name in tool.variables):
        named = _from_variables(history, tool)
    if named and command.remote and any("localhost" in each.names for each in named):
        named = []  # that is the other machine
    if named:
        return named
    if command.remote:
        return _of_the_pod(history) or undetermined(f"it runs behind {command.remote}")
    return _from_variables(history, tool) or _from_store(history, tool)


def _arguments(history: History, tool: Tool) -> Arguments:
    """`-f` takes a value in `kubectl delete` and none in `kubectl logs`, so no option is read as another's value."""
    valued = tool.valued.split()
    args: list[str] = []
    for arg in map(history.expanded, history.command.args):
        if args and args[-1] in valued and arg.startswith("-") and arg.partition("=")[0] in valued:
            args.append("")
        args.append(arg)
    return Arguments(args, tool.valued, attached=tool.attached)


def _of_the_pod(history: History) -> list[ConditionValue]:
    """What `kubectl exec` runs acts on the cluster of that kubectl."""
    if history.command.remote not in ("kubectl", "oc"):
        return []
    wrapper = next(each for each in reversed(history.wrappers) if each.program == history.command.remote)
    return target(history.of(wrapper))


def _why_overridden(history: History, tool: Tool, arguments: Arguments) -> str:
    for name in tool.overrides:
        value = first_word(arguments.values(name)) if name.startswith("-") else history.variable(name)
        # A variable that only might be set, as after `source`, does not outweigh an option.
        if value and (name.startswith("-") or value != f"⟦{name}⟧"):
            return f"{name} leads past it"
    options = [*tool.options.split(), *tool.overrides]
    for name, _ in arguments.options:
        if len(name) > 3 and name not in options and any(option.startswith(name) for option in options):
            return f"{name} may be short for an option that names it"
    operands = arguments.operands[: arguments.separator]
    if arguments.may_hide_options or any(map(_may_choose_target, operands)):
        return "a variable or a command's output may hold it"
    marker = FULL_NAMES.get(history.command.program)
    if marker and any(marker in arg for arg in history.command.args):
        return "an argument names a resource in full"
    given = " ".join([*history.command.args, history.command.stdin or ""])
    if tool.is_host and any(each in given for each in RECONNECTS):
        return "a statement opens another connection"
    return ""


def _may_choose_target(word: str) -> bool:
    if not word.startswith("⟦"):
        return False
    return may_be_flag(word) or any(hint in unknowns(word)[0].lower() for hint in _TARGET_HINTS)


def _from_arguments(history: History, tool: Tool, arguments: Arguments) -> list[ConditionValue]:
    command = history.command
    for form in (*ACT_ON_NAME, *SWITCHES.get(tool.store, ())):
        name = _named_by(form, command)
        if name and form.endswith("NAME"):
            return _found(name, "its arguments", history, tool)
    # What a variable held is not quoted to the model, and a source that starts with $ says so.
    inherited = [name for arg in command.args for name in unknowns(arg) if is_known(history.expanded(f"⟦{name}⟧"))]
    given = [(name, value) for name, value in arguments.options if name in tool.options.split()]
    found = []
    if given:
        option, value = given[-1]
        is_written = any(value in arg for arg in command.args)
        found = _found(value, option if is_written else f"${first_word(inherited)}", history, tool)
    if tool.is_host:
        for word in _connection_strings(command, arguments):
            if given and word.startswith("⟦") and not producers(word) and not _may_choose_target(word):
                continue  # in `psql -h HOST $DB`, that is the database
            is_written = any(word in arg for arg in command.args)
            found += _found(word, "the connection string" if is_written else f"${first_word(inherited)}", history, tool)
    elif not is_known(first_word(arguments.operands)):  # before the subcommand, a word can only be options
        return undetermined("a variable or a command's output may hold it")
    return found


def _connection_strings(command: Command, arguments: Arguments) -> list[str]:
    """The arguments that are one, or may be: a database's name and a URL stand in the same place."""
    words = arguments.operands[:1] + arguments.values("-d --dbname --uri --url --database-url")
    words += filter(is_connection_string, arguments.operands[1:] + arguments.values("-u"))
    if not any(map(is_connection_string, words)):  # the first operand may be the value of an option that we lack
        words += [word for word in arguments.operands[1:] if TOOLS[command.program].store and word.startswith("⟦")]
    if command.program in ("dropdb", "createdb", "dropuser"):  # their operand is a plain name
        words = arguments.values("--maintenance-db")
    if command.program.endswith("-cli"):  # its operands are a command for the server
        words = arguments.values("-u")
    if command.program in ("mongo", "mongosh"):
        words = list(map(_as_mongo_url, words))
    return [word for word in words if is_connection_string(word) or word.startswith("⟦")]


def _as_mongo_url(word: str) -> str:
    """Its shell also takes `host/database`, `host:port` and a host with a dot."""
    is_host = any(mark in word for mark in "/:.") and "://" not in word and not word.endswith(".js")
    return f"mongodb://{word}" if is_host else word


def _from_variables(history: History, tool: Tool) -> list[ConditionValue]:
    if tool.store == "aws":
        vault = next((each for each in reversed(history.wrappers) if each.program == "aws-vault"), None)
        if vault:
            operands = Arguments(vault.args, "-d --duration --region -t --mfa-token --backend --prompt").operands
            return _found(history.expanded(first_word(operands[1:])), "aws-vault", history, tool)
        if history.variable("AWS_ACCESS_KEY_ID") not in ("", "⟦AWS_ACCESS_KEY_ID⟧"):
            return undetermined("AWS_ACCESS_KEY_ID outranks the profile")
    values = {name: history.variable(name) for name in tool.variables}
    # Versions of a tool differ on which of two variables wins, so both count.
    chosen = {name: value for name, value in values.items() if value and is_known(value)} or values
    return [each for name, value in chosen.items() if value for each in _found(value, f"${name}", history, tool)]


def _from_store(history: History, tool: Tool) -> list[ConditionValue]:
    if history.elsewhere:
        return undetermined(f"it runs behind {history.elsewhere}")
    if not tool.store:
        return undetermined("the call does not name it")
    store = STORES[tool.store](history)
    if not store.is_known or tool.store == "local":  # nothing can switch that one
        return store.current(history)
    return history.switched(store.current(history), lambda command: _switch_in(command, history, tool, store))


def _switch_in(command: Command, history: History, tool: Tool, store: Store) -> list[ConditionValue]:
    """The target that an earlier command sets in this store."""
    if history.is_changed_by(command, store.files):
        return undetermined("the call changes the tool's settings")
    if _SWITCH_WORDS.isdisjoint([command.program, *command.args]):  # most commands end here
        return []
    for form in SWITCHES.get(tool.store, ()):
        name = _named_by(form, command)
        if name is None or (form.endswith("NAME") and not name):
            continue
        earlier = history.of(command)
        if not name or earlier.elsewhere:
            return undetermined(f"{form.removesuffix(' NAME').removeprefix('* ')} changes it earlier in the call")
        other = STORES[tool.store](earlier)
        if other.files == store.files:
            return _found(name, "a switch earlier in the call", history, tool)
        if not other.is_known or set(other.files) & set(store.files):
            return undetermined("a switch earlier in the call may change it")
    return []


def _named_by(form: str, command: Command) -> str | None:
    """The NAME in a command of this form, or an empty text. None if the command has another form."""
    program, *words = form.removesuffix(" NAME").split()
    if program not in (command.program, "*") or not {"--help", "-help", "-h"}.isdisjoint(command.args):
        return None
    if words and words[-1].startswith("--") and not command.has_flag(words.pop()):
        return None
    valued = f"{TOOLS[program].valued if program in TOOLS else ''} {NAMING_OPTIONS} --region"
    # terraform's options have one dash and hold their value.
    args = [arg for arg in command.args if program not in ("terraform", "tofu") or not arg.startswith("-")]
    arguments = Arguments(args, valued)
    if arguments.operands[: len(words)] != words:
        # The value of an option that the table lacks may stand before the words.
        is_later = any(arguments.operands[at : at + len(words)] == words for at in range(len(arguments.operands)))
        return "-" if len(words) > 1 and is_later else None
    if not form.endswith("NAME"):
        return ""
    name = first_word(arguments.operands[len(words) :] + arguments.values(NAMING_OPTIONS))
    is_plain = "=" not in name and not (program == "kubectx" and arguments.options)
    return name if is_plain or not name else "-"


def _found(value: str, source: str, history: History, tool: Tool) -> list[ConditionValue]:
    if tool.is_host:
        hosts = hosts_in(value)
        if all(hosts):
            return [ConditionValue(names_of(host), source, vague=is_address(host)) for host in hosts]
    elif value not in ("", "-") and is_known(value) and len(value) <= _LONGEST_NAME and "://" not in value:
        names = subscription_names(value, history) if tool.store == "azure" else [value]
        return [ConditionValue(names, source, vague=len(names) == 1 and _is_uuid(value))]
    return undetermined(f"it is not plain from {source}")


def _is_uuid(text: str) -> bool:
    return [len(piece) for piece in text.split("-")] == [8, 4, 4, 4, 12]


def with_short_names(found: ConditionValue) -> ConditionValue:
    names = [*found.names, *map(_short_name, found.names)]
    return ConditionValue(list(dict.fromkeys(names)), found.source, vague=found.vague)


def _short_name(name: str) -> str:
    """The cluster in a context's long name, or a stack without its project."""
    if name.startswith("gke_"):
        return name.rpartition("_")[2]
    pieces = name.split("/")
    if len(pieces) == 3 and ":" in pieces[1]:  # OpenShift's project/cluster:port/user
        return pieces[1]
    return pieces[-1].rpartition("@")[2]  # kubeadm and eksctl put the user first
