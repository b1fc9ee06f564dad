"""For the preset `tamper`: finds commands that disable a plugin or start an agent without hooks."""

from __future__ import annotations

from ...disk.paths import absolute, read_start
from ...shell.values import is_known
from ..verdict import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event

# An administrator's settings may also lie in macOS's preferences and in Windows's registry.
MANAGED_DOMAIN = "com.anthropic.claudecode"
_MANAGED_KEY = "policies/claudecode"
_CHANGING_VERBS = frozenset(("write", "delete", "import", "add"))  # of `defaults` and `reg`
_CHANGING_CMDLETS = ("set-item", "new-item", "remove-item", "clear-item", "rename-item", "move-item")
_REMOVING_VERBS = frozenset(("disable", "uninstall", "remove", "rm"))  # of `claude plugin`


def check(command: Command, event: Event) -> Iterator[Hit]:
    if command.program in ("claude", "claude-code"):
        yield from _check_plugin_removal(command, event)
        yield from _check_claude_switches(command)
        yield from _check_claude_settings(command, event)
    elif command.program == event.plugin.agent.PROGRAM:
        yield from _check_plugin_removal(command, event)
        if command.program == "codex":
            from . import tamper_codex, tamper_settings

            plugins = tamper_settings.guarded_plugins(event)
            yield from tamper_codex.check_options(command.args, plugins)
    elif _changes_managed_settings(command):
        yield Hit("managed-settings", command.program)


def _check_plugin_removal(command: Command, event: Event) -> Iterator[Hit]:
    """Judge `claude plugin disable NAME`, `claude plugin marketplace remove` and their like."""
    from .tamper_settings import guarded_plugins

    words = [arg for arg in command.args if not arg.startswith("-")]
    while words and words[0] not in ("plugin", "plugins"):  # the value of an option before it
        del words[0]
    if _REMOVING_VERBS.isdisjoint(words[1:3]):
        return
    names = {word.partition("@")[0].lower() for word in words[2:]}
    takes_all = words[1] == "marketplace" or not names or command.has_flag("--all", "-a")
    if takes_all or not all(map(is_known, names)) or names.intersection(guarded_plugins(event)):
        yield Hit("disable-plugin", f"{command.program} plugin {words[1]}")


def _check_claude_switches(command: Command) -> Iterator[Hit]:
    from .tamper_settings import MODE_VARIABLES, PREFIX_VARIABLE, TRUE_WORDS

    for flag in ("--bare", "--safe-mode"):
        if command.has_flag(flag):
            yield Hit("unguarded-session", f"claude {flag}")
    if command.variable(PREFIX_VARIABLE):
        yield Hit("unguarded-session", PREFIX_VARIABLE)
    for name in MODE_VARIABLES:
        if (command.variable(name) or "").lower() in TRUE_WORDS:
            yield Hit("unguarded-session", name)


def _check_claude_settings(command: Command, event: Event) -> Iterator[Hit]:
    from .tamper_settings import MAX_SIZE, switches_off

    for sources in _values_of("--setting-sources", command):
        if "user" not in sources:  # that is where a plugin is usually enabled
            yield Hit("unguarded-session", "claude --setting-sources", sure=False)
    for settings in _values_of("--settings", command):
        text = settings
        if not settings.lstrip().startswith("{"):  # it is a file, which this call may write first
            file = absolute(command.cwd, event.places.expand_home(settings))
            text = f"{read_start(file, MAX_SIZE)}\n{event.content}"
        if switches_off(text, event):
            yield Hit("disable-hooks", "claude --settings")


def _values_of(option: str, command: Command) -> list[str]:
    values = []
    for arg, following in zip(command.args, [*command.args[1:], None]):
        if arg.startswith(f"{option}="):
            values.append(arg.partition("=")[2])
        elif arg == option and following is not None:
            values.append(following)
    return values


def _changes_managed_settings(command: Command) -> bool:
    if command.program in ("defaults", "reg"):
        if _CHANGING_VERBS.isdisjoint(map(str.lower, command.args[:2])):
            return False
    elif not command.program.startswith(_CHANGING_CMDLETS):
        return False
    text = " ".join(command.args).lower().replace("\\", "/")
    return MANAGED_DOMAIN in text or _MANAGED_KEY in text
