"""The command line, and the one place that prints."""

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
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a gate command does not outlive us
    args = _parser().parse_args()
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
        return harness.runs()
    if args.command == "conventions":
        return harness.conventions(" ".join(args.words))
    if args.command == "next":
        return harness.next(args.run)
    if args.command == "start":
        return harness.start(args.run, args.file)
    return harness.take(args.command, args.run, args.file)


def _parser() -> argparse.ArgumentParser:
    raw = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(prog="harness.py", description=_ABOUT, epilog=_EXAMPLE, formatter_class=raw)
    parser.set_defaults(project=".", json=False)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, summary: str, default_file: str = "", epilog: str = "") -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, epilog=epilog, formatter_class=raw)
        if name != "conventions":
            command.add_argument("--project", default=".", metavar="DIR", help="the project's root (default: here)")
            command.add_argument("--json", action="store_true", help="print the result as JSON")
        if name not in ("list", "conventions"):
            command.add_argument("run", metavar="DOMAIN/NAME", help="the run, such as billing/refunds")
        if default_file:
            about = f"a file, or - for standard input (default: {default_file} in the run's folder)"
            command.add_argument("--file", type=Path, help=about)
        return command

    add("start", "begin a run from a requirement, as plain text", REQUIREMENT)
    add("next", "print a run's next step again; this is how to pick one up")
    add("list", "show the project's runs and where each stands")
    for step, form in FORMS.items():
        add(
            step,
            f"{form.author}: {form.summary}",
            REPLY,
            f"the reply:\n{form.example}\n\n{textwrap.fill(form.notes, 79)}",
        )
    conventions = add("conventions", "print the rules, and the patterns that some words choose")
    conventions.add_argument("words", nargs="*", metavar="WORD", help="what the work is about")
    return parser
