"""Parses the command line. This is the only module that prints."""

from __future__ import annotations

import argparse
import io
import os
import signal
import sys
import textwrap
from pathlib import Path

from .commands import Harness
from .forms import FORMS
from .refusal import Refusal
from .settings import PLUGIN_FILE, PROJECT_FILE
from .trail import REPLY, REQUIREMENT, SPECS

_ABOUT = f"""\
Takes one requirement through planning, building and evaluation. Agents judge;
this script keeps the state, runs the gate, does the arithmetic and writes the
trail in {SPECS}/DOMAIN/NAME. Each step ends by printing the next.

  start > clarify (> answer > clarify)... (> answer) > plan
  then for each sprint: contract > gate > evaluate, which gives one of
    PASS   the next sprint, or done
    RETRY  gate again, after revise if the contract was found weak
    PIVOT  plan again if the settings allow it, else resume
    HALT   resume, once the person has said how"""

_EXAMPLE = f"""\
example:
  echo "Let staff refund a payment." |
    harness.py start billing/refunds --file -
  echo '{{"clarity": {{"goal": 1, "constraints": 0.8, "criteria": 0.8}}}}' |
    harness.py clarify billing/refunds --file -
  harness.py plan --help     (each step shows the JSON that it takes)

settings: {PLUGIN_FILE} in the plugin, then {PROJECT_FILE} in the project, which
  names the gate's commands:  [commands]
                              tests = make test
  and its formatters:         [format]
                              code = make format

exit status: 0 the step was taken, whatever its verdict; 2 refused, and the run
  is as it was; 130 interrupted"""


def main(script: str) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # SIGTERM is treated like Ctrl-C, so that a running gate command is stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    args = _build_parser().parse_args()
    try:
        print(_dispatch(script, args))
    except Refusal as refusal:
        print(f"REFUSED, nothing has changed. {refusal}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"FAILED: {error}\nHave the person mend that, then use `next`.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _dispatch(script: str, args: argparse.Namespace) -> str:
    project = Path(os.path.abspath(args.project))
    if not project.is_dir():
        raise Refusal(f"{project} is not a folder.", "Give the project's root as --project.")
    harness = Harness(script, project, args.json)
    if args.command == "list":
        return harness.list_runs()
    if args.command == "conventions":
        return harness.show_conventions(" ".join(args.words))
    if args.command == "next":
        return harness.next(args.run)
    if args.command == "start":
        return harness.start(args.run, args.file)
    return harness.take_step(args.command, args.run, args.file)


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="harness.py",
        description=_ABOUT,
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(project=".", json=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=summary,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    command = add_command("start", "begin a run from a requirement, as plain text")
    _add_run_arguments(command)
    _add_file_option(command, REQUIREMENT)

    command = add_command("next", "print a run's next step again; this is how to pick one up")
    _add_run_arguments(command)

    command = add_command("list", "show the project's runs and where each stands")
    _add_project_options(command)

    for step, form in FORMS.items():
        command = add_command(step, f"{form.author}: {form.summary}")
        command.epilog = f"the reply:\n{form.example}\n\n{textwrap.fill(form.notes, 79)}"
        _add_run_arguments(command)
        _add_file_option(command, REPLY)

    command = add_command("conventions", "print the rules, and the patterns that some words choose")
    command.add_argument("words", nargs="*", metavar="WORD", help="what the work is about")
    return parser


def _add_project_options(command: argparse.ArgumentParser) -> None:
    about = "the project's root (default: here)"
    command.add_argument("--project", default=".", metavar="DIR", help=about)
    command.add_argument("--json", action="store_true", help="print the result as JSON")


def _add_run_arguments(command: argparse.ArgumentParser) -> None:
    _add_project_options(command)
    command.add_argument("run", metavar="DOMAIN/NAME", help="the run, such as billing/refunds")


def _add_file_option(command: argparse.ArgumentParser, default: str) -> None:
    about = f"a file, or - for standard input (default: {default} in the run's folder)"
    command.add_argument("--file", type=Path, help=about)
