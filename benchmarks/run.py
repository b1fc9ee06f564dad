"""Run the benchmarks and print a Markdown table: uv run benchmarks/run.py [hook generator check prove]"""

import importlib
import sys

NAMES = ("hook", "generator", "check", "prove")


def main(names: list[str]) -> int:
    missed = 0
    print("| Measure | Result | Target |\n|---|---|---|")
    for name in names or NAMES:
        for result in importlib.import_module(name).run():
            unit = "×" if result.unit == "x" else f" {result.unit}"  # noqa: RUF001
            target = "" if result.limit is None else f"{'≥' if result.at_least else '≤'} {result.limit:g}{unit}"
            print(
                f"| {result.what} | {result.value:.2f}{unit} | {target}{'' if result.met else ' MISSED'} |", flush=True
            )
            missed += not result.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
