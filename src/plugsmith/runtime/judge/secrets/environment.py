"""Stops the commands that would print a secret from the environment, such as `echo $TOKEN`."""

from __future__ import annotations

from ...plugin import OPTION_PREFIX
from ...shell.values import unknowns
from ..verdict import Hit
from .pipes import shown_lines
from .programs import printed_variables
from .values import is_secret_name, secrets_in_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event

_LIST_NAMES = "Add `| cut -d= -f1` to see the names, or give `printenv` a name that is no secret."


def check(command: Command, event: Event) -> Iterator[Hit]:
    if command.program in ("echo", "printf"):
        environ = {} if command.remote else shell_environment(event)
        names = secret_variables(command.args, environ)
        if names and command.output_shown:
            yield Hit("environment", f"${names[0]}")
    elif not command.remote:
        yield from _check_listing(command, event)


def shell_environment(event: Event) -> dict[str, str]:
    """Return the variables of the agent's shell: the hook's, without the plugin's options."""
    environ = event.plugin.environ
    return {name: value for name, value in environ.items() if not name.startswith(OPTION_PREFIX)}


def secret_variables(words: list[str], environ: dict[str, str]) -> list[str]:
    """Return the names of the variables in these words that hold a secret."""
    names = [name for word in words for name in unknowns(word)]
    return [name for name in names if _holds_secret(name, environ)]


def _holds_secret(name: str, environ: dict[str, str]) -> bool:
    if name in environ:
        return any(secrets_in_environment({name: environ[name]}))
    # The hook does not see this variable, so its name must tell.
    return name.isupper() and name.isidentifier() and "_" in name and is_secret_name(name)


def _check_listing(command: Command, event: Event) -> Iterator[Hit]:
    """Judge `env`, `printenv NAME` and their like."""
    requested = printed_variables(command)
    if requested is None:
        return
    environ = shell_environment(event)
    names = [name for name in requested or environ if _holds_secret(name, environ)]
    lines = shown_lines(command, [f"{name}={environ.get(name, '')}" for name in names], event)
    if lines:
        first_shown = next((name for name in names if name in lines[0]), names[0])
        advice = "" if requested else _LIST_NAMES
        yield Hit("environment", f"${first_shown}", instead=advice)
