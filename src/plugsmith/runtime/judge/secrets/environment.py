"""Commands that would print a secret from the environment."""

from __future__ import annotations

from ...disk.paths import absolute, parent_of
from ...plugin import OPTION_PREFIX
from ...shell.flags import Arguments
from ...shell.values import unknowns
from ..verdict import Hit
from .names import text_of
from .pipes import filtered, output_of, shown_lines
from .values import Secret, is_secret_name, secrets_in_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event
    from ..presets import PresetGuardRule

RULE = "environment"
_LIST_NAMES = "Add `| cut -d= -f1` to see the names, or give `printenv` a name that is no secret."
_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_COMPOSE_VALUED = "-f -p -o --file --project-name --profile --env-file --project-directory --output --format --hash"
_COMPOSE_LISTS = "-q --quiet --services --volumes --profiles --images --networks --hash -o --output"


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    for command in event.commands:
        if command.program in ("echo", "printf"):
            shown = secret_variables(command.args, event, is_remote=bool(command.remote))
            if shown and command.output_shown:
                yield Hit(RULE, f"${shown[0]}")
        elif command.remote or command.wraps:
            continue
        elif "config" in command.args and "compose" in " ".join(command.words[:2]):
            yield from _compose_hits(command, event, guard)
        else:
            yield from _dump_hits(command, event)


def secret_variables(words: list[str], event: Event, *, is_remote: bool = False) -> list[str]:
    """The variables in these words that hold a secret. Of one that the hook does not see, the name must tell."""
    environ = {} if is_remote else _environment(event)
    return [name for word in words for name in unknowns(word) if _is_secret(name, environ)]


def _is_secret(name: str, environ: dict[str, str]) -> bool:
    if name in environ:
        return any(secrets_in_environment({name: environ[name]}))
    return name.isupper() and name.isidentifier() and "_" in name and is_secret_name(name)


def _environment(event: Event) -> dict[str, str]:
    """The shell has the hook's variables, but for the plugin's options."""
    return {name: value for name, value in event.plugin.environ.items() if not name.startswith(OPTION_PREFIX)}


def _dump_hits(command: Command, event: Event) -> Iterator[Hit]:
    names = _printed_variables(command)
    if names is None:
        return
    environ = _environment(event)
    secret = [name for name in names or environ if _is_secret(name, environ)]
    lines = [f"{name}={environ.get(name, '')}" for name in secret]
    if shown := shown_lines(command, lines, event):
        name = next((name for name in secret if name in shown[0]), secret[0])
        yield Hit(RULE, f"${name}", instead="" if names else _LIST_NAMES)


def _printed_variables(command: Command) -> list[str] | None:
    """The variables that it prints, an empty list for all of them, or None."""
    program, args = command.program, command.args
    operands = [arg for arg in args if not arg.startswith("-")]
    if program == "printenv" or (program in ("declare", "typeset") and args[:1] == ["-p"]):
        return operands
    if program == "env" and not command.has_flag("-i", "-u", "--help", "--version"):
        return [] if all("=" in operand for operand in operands) else None
    if command.lists_variables:
        return []
    if program in ("get-childitem", "gci", "dir", "ls") and [arg.lower().rstrip("\\*") for arg in args] == ["env:"]:
        return []
    return None


def _compose_hits(command: Command, event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    """`docker compose config` prints the files with every variable filled in."""
    from .known import secrets_of_file
    from .survey import secret_files_below

    arguments = Arguments(command.args, _COMPOSE_VALUED)
    if "config" not in arguments.operands[:2] or arguments.has(f"{_COMPOSE_LISTS} --help") or not command.output_shown:
        return
    files = [absolute(command.cwd, file) for file in arguments.values("-f --file") or _COMPOSE_FILES]
    text = "".join(text_of(file) for file in files)
    dotenvs = [*secret_files_below(parent_of(files[0]), event), *arguments.values("--env-file")]
    takes_whole_files = ("env_file" in text or not text) and not arguments.has("--no-env-resolution")
    lines = []
    for file in (absolute(command.cwd, each) for each in dotenvs):
        secrets = secrets_of_file(file, text_of(file), event, guard)
        lines += [_line(each) for each in secrets if takes_whole_files or _is_filled_in(each, text, arguments)]
    lines += [
        _line(each) for each in secrets_in_environment(_environment(event)) if _is_filled_in(each, text, arguments)
    ]
    if filtered(lines, output_of(command, event), event):
        advice = "Add `-q` to check the files, or `--no-interpolate --no-env-resolution` to see them without values."
        yield Hit(RULE, " ".join(command.words), instead=advice)


def _is_filled_in(secret: Secret, text: str, arguments: Arguments) -> bool:
    is_used = f"${{{secret.name}" in text or f"${secret.name}" in text or f"- {secret.name}\n" in text
    return is_used and not arguments.has("--no-interpolate")


def _line(secret: Secret) -> str:
    return f"      {secret.name}: {secret.value}"
