"""The `plugsmith` command, which lists and runs the others. It is the name that uvx looks for."""

import importlib
import sys

from plugsmith import __version__
from plugsmith.cli.output import say, show_error
from plugsmith.errors import UserError, suggest

COMMANDS = {
    "new": "Make a plugin, a marketplace or a team template.",
    "add": "Add a skill, a guard or another part to a plugin.",
    "remove": "Take a part out of a plugin.",
    "sync": "Bring a plugin in line with plugin.yaml and its team's policy.",
    "check": "Find the faults in any plugin without running it.",
    "test": "Prove a plugin on real Claude Code, with no API key.",
    "explain": "List what a plugin does, or how its guards would judge a call.",
    "log": "Show which skills are used, and what the guards stopped.",
}


def main() -> None:
    word, *arguments = sys.argv[1:] or ["--help"]
    if word == "help" and arguments:
        word, arguments = arguments[0], ["--help"]
    command = word.removeprefix("plugin-")
    if word in ("help", "-h", "--help"):
        _list_commands()
    elif word == "--version":
        say(f"plugsmith {__version__}")
    elif command in COMMANDS:
        sys.argv = [f"plugsmith {command}", *arguments]
        importlib.import_module(f"plugsmith.cli.{command}").main()
    else:
        show_error(UserError(f"there is no command {word}.", fix=suggest(command, COMMANDS)))
        sys.exit(2)
    sys.exit(0)


def _list_commands() -> None:
    say("Usage: plugsmith COMMAND [ARGS]...\n")
    say("  Generate Claude Code plugins, and prove them on the real host.\n")
    say("Commands:")
    for command, job in COMMANDS.items():
        say(f"  {command:<9}{job}")
    say("\nStart with: plugsmith new")
    say("Each command is also a program of its own, such as plugin-new, and takes --help.")
