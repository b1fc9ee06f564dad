"""What every command shares: `--version`, completion, and the one place where errors become exit statuses."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from plugsmith.cli.output import say, show_error
from plugsmith.errors import UserError


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"plugsmith {version('plugsmith')}")
        raise typer.Exit


Version = Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")]


def new_app() -> typer.Typer:
    # Rich would double the start-up time and read brackets in users' text as markup.
    return typer.Typer(
        rich_markup_mode=None, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
    )


def entry_point(app: typer.Typer) -> Callable[[], None]:
    """The console script for `app`. A command ends with another status by raising `typer.Exit`."""

    def main() -> None:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            app()
        except UserError as error:
            show_error(error)
            sys.exit(error.status)
        except OSError as error:
            show_error(from_os_error(error))
            sys.exit(2)

    return main


def from_os_error(error: OSError) -> UserError:
    return UserError(
        error.strerror or str(error),
        where=str(error.filename or ""),
        fix="Check the path, its permissions and the free disk space, then run the command again.",
    )
