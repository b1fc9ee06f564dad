"""What every command shares: `--version`, completion, and the one place where errors become exit statuses."""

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


def _show_version(asked: bool) -> None:
    if asked:
        say(f"plugsmith {__version__}")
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
        # Collecting garbage while modules load, and again at exit, would take a fifth of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # Windows would give a pipe, and so Git Bash's window and a CI log, a code page that lacks most letters.
        encoding = "utf-8" if sys.platform == "win32" else None
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        try:
            app()
        except UserError as error:
            show_error(error)
            sys.exit(error.status)
        except OSError as error:
            show_error(from_os_error(error))
            sys.exit(2)
        except Exception as error:
            show_error(_crash_report(error))
            sys.exit(CRASHED)

    return main


def _crash_report(error: Exception) -> UserError:
    """Write the traceback to a log. The arguments are left out of it, because a template's URL may hold a password."""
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


def from_os_error(error: OSError) -> UserError:
    return UserError(
        error.strerror or str(error),
        where=str(error.filename or ""),
        fix="Check the path, its permissions and the free disk space, then run the command again.",
    )
