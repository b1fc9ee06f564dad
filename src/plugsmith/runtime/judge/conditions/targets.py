"""Finds what a command acts on: a cluster, a cloud account, a workspace or a database's host.

The command's arguments count first, then its variables, and then its tool's stored setting.
"""

from __future__ import annotations

from ...shell.flags import Arguments
from ...shell.values import first_word, is_known, may_be_flag, producers, unknown, unknowns
from .hosts import hosts_in, is_address, is_connection_string, names_of
from .stores import STORES, subscription_names
from .switches import UNCLEAR_NAME, name_in
from .tools import ACT_ON_NAME, FULL_NAMES, RECONNECTS, SWITCHES, TOOLS
from .values import EARLIER_SWITCH, ConditionValue, undetermined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...shell.command import Command
    from .history import History
    from .stores import TargetStore
    from .tools import TargetedTool

_LONGEST_NAME = 300
_SWITCH_FORMS = [form for forms in SWITCHES.values() for form in forms]
# Every command that switches a target has one of these words.
_SWITCH_WORDS = {"config", *(form.removesuffix(" NAME").split()[-1] for form in _SWITCH_FORMS)}
# A variable with one of these in its name may choose the target.
_TARGET_HINTS = ("context", "ctx", "profile", "conn", "url", "uri", "dsn", "extra")
_MAY_BE_HIDDEN = "a variable or a command's output may hold it"
_AWS_VAULT_VALUED = "-d --duration --region -t --mfa-token --backend --prompt"


def find_targets(history: History) -> list[ConditionValue]:
    """Return each target that the command may have."""
    return [_with_short_names(value) for value in _targets(history)]


def _targets(history: History) -> list[ConditionValue]:
    program = history.command.program
    if program in TOOLS:
        return _TargetFinder(history, TOOLS[program]).find()
    name = program[:40] or "the shell"
    return _cluster_around(history) or undetermined(f"no target is known for {name}")


def _cluster_around(history: History) -> list[ConditionValue]:
    """What `kubectl exec` runs acts on the cluster of that kubectl."""
    remote = history.command.remote
    if remote not in ("kubectl", "oc"):
        return []
    wrapper = next(each for each in reversed(history.wrappers) if each.program == remote)
    return _targets(history.of(wrapper))


class _TargetFinder:
    """Serves one command of a known tool. A method returns [] where its source names no target."""

    def __init__(self, history: History, tool: TargetedTool) -> None:
        self._history = history
        self._command = history.command
        self._tool = tool
        self._arguments = _parse_arguments(history, tool)

    def find(self) -> list[ConditionValue]:
        doubt = self._doubt_from_options() or self._doubt_from_operands()
        if doubt:
            return undetermined(doubt)
        if self._command.remote:
            return self._on_other_machine()
        return self._from_arguments() or self._from_variables() or self._from_store()

    def _doubt_from_options(self) -> str:
        """Say why the options or variables leave the target open, if they do."""
        for name in self._tool.overrides:
            if self._is_given(name):
                return f"{name} overrides it"
        options = [*self._tool.options.split(), *self._tool.overrides]
        for name, _ in self._arguments.options:
            is_prefix = name not in options and any(option.startswith(name) for option in options)
            if is_prefix and len(name) > 3:
                return f"{name} may be short for an option that names it"
        return ""

    def _is_given(self, option_or_variable: str) -> bool:
        if option_or_variable.startswith("-"):
            return bool(first_word(self._arguments.values(option_or_variable)))
        # A variable that only might be set, as after `source`, does not count.
        return self._history.variable(option_or_variable) not in ("", unknown(option_or_variable))

    def _doubt_from_operands(self) -> str:
        command, arguments = self._command, self._arguments
        operands = arguments.operands[: arguments.separator]
        if arguments.may_hide_options or any(map(_may_choose_target, operands)):
            return _MAY_BE_HIDDEN
        marker = FULL_NAMES.get(command.program)
        if marker and any(marker in arg for arg in command.args):
            return "an argument names a resource in full"
        statements = " ".join([*command.args, command.stdin or ""])
        if self._tool.is_host and any(text in statements for text in RECONNECTS):
            return "a statement opens another connection"
        return ""

    def _on_other_machine(self) -> list[ConditionValue]:
        """There, only what the call itself says counts, and localhost is that machine."""
        command = self._command
        values = self._from_arguments()
        if not values and any(name in command.scope.variables for name in self._tool.variables):
            values = self._from_variables()
        if values and not any("localhost" in value.names for value in values):
            return values
        return _cluster_around(self._history) or undetermined(f"it runs behind {command.remote}")

    def _from_arguments(self) -> list[ConditionValue]:
        for form in (*ACT_ON_NAME, *SWITCHES.get(self._tool.store, ())):
            name = name_in(self._command, form)
            if name and form.endswith("NAME"):
                return self._values(name, "its arguments")
        values = self._from_options()
        if self._tool.is_host:
            return values + self._from_connection_strings(has_host_option=bool(values))
        if not is_known(first_word(self._arguments.operands)):  # it may hold options
            return undetermined(_MAY_BE_HIDDEN)
        return values

    def _from_options(self) -> list[ConditionValue]:
        for option, text in reversed(self._arguments.options):  # the last one counts
            if option in self._tool.options.split():
                return self._values(text, self._source_of(text, option))
        return []

    def _from_connection_strings(self, has_host_option: bool) -> list[ConditionValue]:
        values = []
        for word in _connection_strings(self._command.program, self._arguments):
            is_variable = word.startswith("⟦") and not producers(word)
            if has_host_option and is_variable and not _may_choose_target(word):
                continue  # in `psql -h HOST $DB`, that is the database
            values += self._values(word, self._source_of(word, "the connection string"))
        return values

    def _source_of(self, text: str, place: str) -> str:
        """Return `place` if the call spells the text out, or else the `$NAME` that held it."""
        args = self._command.args
        if any(text in arg for arg in args):
            return place
        names = [name for arg in args for name in unknowns(arg)]
        inherited = [name for name in names if is_known(self._history.expand(unknown(name)))]
        return f"${first_word(inherited)}"

    def _from_variables(self) -> list[ConditionValue]:
        if self._tool.store == "aws":
            from_credentials = self._from_aws_credentials()
            if from_credentials:
                return from_credentials
        texts = {name: self._history.variable(name) for name in self._tool.variables}
        are_set = [name for name, text in texts.items() if text]
        are_known = [name for name in are_set if is_known(texts[name])]
        values = []
        for name in are_known or are_set:  # versions of a tool differ on which of two wins
            values += self._values(texts[name], f"${name}")
        return values

    def _from_aws_credentials(self) -> list[ConditionValue]:
        for wrapper in reversed(self._history.wrappers):
            if wrapper.program == "aws-vault":
                profile = first_word(Arguments(wrapper.args, _AWS_VAULT_VALUED).operands[1:])
                return self._values(self._history.expand(profile), "aws-vault")
        if self._is_given("AWS_ACCESS_KEY_ID"):
            return undetermined("AWS_ACCESS_KEY_ID outranks the profile")
        return []

    def _from_store(self) -> list[ConditionValue]:
        history = self._history
        if history.foreign_wrapper:
            return undetermined(f"it runs behind {history.foreign_wrapper}")
        if not self._tool.store:
            return undetermined("the call does not name it")
        store = STORES[self._tool.store](history)
        current = store.current(history)
        if not store.is_known or self._tool.store == "local":  # nothing can switch that one
            return current
        return history.after_switches(current, lambda command: self._switch_of(command, store))

    def _switch_of(self, command: Command, store: TargetStore) -> list[ConditionValue]:
        """Return the target that another command of the call sets in this store."""
        if self._history.changes_any(command, store.files):
            return undetermined("the call changes the tool's settings")
        if _SWITCH_WORDS.isdisjoint([command.program, *command.args]):  # most commands end here
            return []
        for form in SWITCHES.get(self._tool.store, ()):
            values = self._switch_by_form(command, form, store)
            if values:
                return values
        return []

    def _switch_by_form(
        self,
        command: Command,
        form: str,
        store: TargetStore,
    ) -> list[ConditionValue]:
        name = name_in(command, form)
        if name is None or (form.endswith("NAME") and not name):
            return []
        its_history = self._history.of(command)
        if not name or its_history.foreign_wrapper:
            switch = form.removesuffix(" NAME").removeprefix("* ")
            return undetermined(f"{switch} changes it earlier in the call")
        its_store = STORES[self._tool.store](its_history)
        if its_store.files == store.files:
            return self._values(name, EARLIER_SWITCH)
        if not its_store.is_known or set(its_store.files) & set(store.files):
            return undetermined(f"{EARLIER_SWITCH} may change it")
        return []

    def _values(self, text: str, source: str) -> list[ConditionValue]:
        """Read the text of an argument or a variable as one target or more."""
        if self._tool.is_host:
            hosts = hosts_in(text)
            if all(hosts):
                return [_host_value(host, source) for host in hosts]
        elif _is_plain_name(text):
            names = [text]
            if self._tool.store == "azure":
                names = subscription_names(text, self._history)
            return [ConditionValue(names, source, vague=len(names) == 1 and _is_uuid(text))]
        return undetermined(f"it is not plain from {source}")


def _parse_arguments(history: History, tool: TargetedTool) -> Arguments:
    """Never take one of the tool's valued options for another's value: in `kubectl logs`, `-f` has none."""
    valued = tool.valued.split()
    args: list[str] = []
    for arg in map(history.expand, history.command.args):
        is_valued_option = arg.startswith("-") and arg.partition("=")[0] in valued
        if is_valued_option and args and args[-1] in valued:
            args.append("")
        args.append(arg)
    return Arguments(args, tool.valued, attached=tool.attached)


def _may_choose_target(word: str) -> bool:
    if not word.startswith("⟦"):
        return False
    return may_be_flag(word) or any(hint in unknowns(word)[0].lower() for hint in _TARGET_HINTS)


def _connection_strings(program: str, arguments: Arguments) -> list[str]:
    """Return the arguments that are one, or may be. A database's name stands in the same place."""
    if program in ("dropdb", "createdb", "dropuser"):  # their operand is a plain name
        words = arguments.values("--maintenance-db")
    elif program.endswith("-cli"):  # its operands are a command for the server
        words = arguments.values("-u")
    else:
        words = _database_arguments(program, arguments)
    if program in ("mongo", "mongosh"):
        words = list(map(_as_mongo_url, words))
    return [word for word in words if is_connection_string(word) or word.startswith("⟦")]


def _database_arguments(program: str, arguments: Arguments) -> list[str]:
    later_operands = arguments.operands[1:]
    words = arguments.operands[:1] + arguments.values("-d --dbname --uri --url --database-url")
    words += filter(is_connection_string, later_operands + arguments.values("-u"))
    if TOOLS[program].store and not any(map(is_connection_string, words)):
        # The first operand may be the value of an option that our table lacks.
        words += [word for word in later_operands if word.startswith("⟦")]
    return words


def _as_mongo_url(word: str) -> str:
    """Its shell also takes `host/database`, `host:port` and a host with a dot."""
    if "://" in word or word.endswith(".js") or not any(mark in word for mark in "/:."):
        return word
    return f"mongodb://{word}"


def _host_value(host: str, source: str) -> ConditionValue:
    return ConditionValue(names_of(host), source, vague=is_address(host))


def _is_plain_name(text: str) -> bool:
    if text in ("", UNCLEAR_NAME) or "://" in text:
        return False
    return is_known(text) and len(text) <= _LONGEST_NAME


def _is_uuid(text: str) -> bool:
    return [len(piece) for piece in text.split("-")] == [8, 4, 4, 4, 12]


def _with_short_names(value: ConditionValue) -> ConditionValue:
    names = [*value.names, *map(_short_name, value.names)]
    return ConditionValue(list(dict.fromkeys(names)), value.source, vague=value.vague)


def _short_name(name: str) -> str:
    """Return the cluster in a context's long name, or a stack without its project."""
    if name.startswith("gke_"):
        return name.rpartition("_")[2]
    pieces = name.split("/")
    if len(pieces) == 3 and ":" in pieces[1]:  # OpenShift's project/cluster:port/user
        return pieces[1]
    return pieces[-1].rpartition("@")[2]  # kubeadm and eksctl put the user first
