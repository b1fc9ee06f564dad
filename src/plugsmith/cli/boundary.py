"""What every command shares: `--version`, completion, and turning errors into exit statuses."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from plugsmith import __version__
from plugsmith.cli.output import say, show_error
from plugsmith.errors import UserError

CRASHED = 3  # never 1, which CI would take for findings


def _show_version(is_given: bool) -> None:
    if is_given:
        say(f"plugsmith {__version__}")
        raise typer.Exit


Version = Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")]


def new_app() -> typer.Typer:
    return typer.Typer(
        # Rich would double the start-up time, and read brackets in users' text as markup.
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def entry_point(app: typer.Typer) -> Callable[[], None]:
    """Make the console script for `app`. A command sets its exit status by raising `typer.Exit`."""

    def main() -> None:
        # Collecting garbage while modules load, and again at exit, would take a fifth of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        _configure_streams()
        try:
            app()
        except (UserError, OSError) as error:
            user_error = as_user_error(error)
            show_error(user_error)
            sys.exit(user_error.status)
        except Exception as error:
            show_error(_crash_report(error))
            sys.exit(CRASHED)

    return main


def _configure_streams() -> None:
    # Windows gives a pipe, such as Git Bash's window or a CI log, a code page that lacks most letters.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _crash_report(error: Exception) -> UserError:
    """Write the traceback to a log, without the arguments: a template's URL may hold a password."""
    import platform
    import traceback

    from plugsmith.cache import cache_folder

    about = f"plugsmith {__version__}, Python {platform.python_version()}, {platform.platform()}\n\n"
    report = about + "".join(traceback.format_exception(error))
    what = f"plugsmith has crashed, which is a fault of its own: {type(error).__name__}: {error!s:.200}"
    log = cache_folder() / "crash.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(report, encoding="utf-8", errors="backslashreplace")
    except OSError:
        return UserError(what, detail=report, fix="Please report it, with the text above.")
    return UserError(what, fix=f"Please report it, with the log at {log}")


def as_user_error(error: UserError | OSError) -> UserError:
    if isinstance(error, UserError):
        return error
    return UserError(
        error.strerror or str(error),
        where=str(error.filename or ""),
        fix="Check the path, its permissions and the free disk space, then run the command again.",
    )
