"""Stops `docker compose config` where it would print the Compose files with a secret filled in."""

from __future__ import annotations

from ...disk.paths import absolute, parent_of
from ...shell.flags import Arguments
from ..verdict import Hit
from .environment import shell_environment
from .known import secrets_of_file
from .names import text_of
from .pipes import shown_lines
from .survey import secret_files_below
from .values import secrets_in_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.command import Command
    from ..event import Event
    from ..presets import PresetGuardRule
    from .values import Secret

_DEFAULT_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_VALUED_OPTIONS = "-f -p -o --file --project-name --profile --env-file --project-directory --output --format --hash"
_PRINT_NO_VALUES = "-q --quiet --services --volumes --profiles --images --networks --hash -o --output --help"
_ADVICE = "Add `-q` to check the files, or `--no-interpolate --no-env-resolution` to see them without values."


def check(command: Command, event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    arguments = Arguments(command.args, _VALUED_OPTIONS)
    if command.remote or command.wraps or not command.output_shown:
        return
    if "config" not in arguments.operands[:2] or arguments.has(_PRINT_NO_VALUES):
        return
    secrets = _printed_secrets(command.cwd, arguments, event, guard)
    lines = [f"      {secret.name}: {secret.value}" for secret in secrets]
    if shown_lines(command, lines, event):
        yield Hit("environment", " ".join(command.words), instead=_ADVICE)


def _printed_secrets(
    cwd: str,
    arguments: Arguments,
    event: Event,
    guard: PresetGuardRule,
) -> Iterator[Secret]:
    files = [absolute(cwd, file) for file in arguments.values("-f --file") or _DEFAULT_FILES]
    text = "".join(map(text_of, files))
    may_name_env_file = "env_file" in text or not text
    prints_whole_files = may_name_env_file and not arguments.has("--no-env-resolution")
    dotenv_files = secret_files_below(parent_of(files[0]), event)
    dotenv_files += [absolute(cwd, file) for file in arguments.values("--env-file")]
    for path in dotenv_files:
        for secret in secrets_of_file(path, event, guard):
            if prints_whole_files or _is_filled_in(secret.name, text, arguments):
                yield secret
    for secret in secrets_in_environment(shell_environment(event)):
        if _is_filled_in(secret.name, text, arguments):
            yield secret


def _is_filled_in(variable: str, text: str, arguments: Arguments) -> bool:
    uses = ("${" + variable, f"${variable}", f"- {variable}\n")
    return any(use in text for use in uses) and not arguments.has("--no-interpolate")
