"""Runs the speed benchmarks and prints a Markdown table. The exit status is 1 if a target is missed.

uv run benchmarks/run.py [hook] [generator] [check] [prove]
"""

import importlib
import sys

from measure import Result

NAMES = ("hook", "generator", "check", "prove")


def format_row(result: Result) -> str:
    unit = "\N{MULTIPLICATION SIGN}" if result.unit == "x" else f" {result.unit}"
    target = ""
    if result.limit is not None:
        sign = "≥" if result.at_least else "≤"
        target = f"{sign} {result.limit:g}{unit}"
    if not result.met:
        target += " MISSED"
    return f"| {result.what} | {result.value:.2f}{unit} | {target} |"


def main(names: list[str]) -> int:
    for name in names:
        if name not in NAMES:
            sys.exit(f"There is no benchmark {name}. Choose from: {', '.join(NAMES)}.")
    status = 0
    print("| Measure | Result | Target |\n|---|---|---|")
    for name in names or NAMES:
        for result in importlib.import_module(name).run():
            print(format_row(result), flush=True)
            if not result.met:
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
