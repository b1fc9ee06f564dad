"""Times plugin-test on a default plugin, and on many scenarios against one bare run of Claude Code."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml
from measure import Result, command, paired

from plugsmith.host.versions import REFERENCE
from plugsmith.prove import builds
from plugsmith.prove.runner import Host

SCENARIOS = 100


def run() -> Iterator[Result]:
    program = builds.install(REFERENCE)
    with tempfile.TemporaryDirectory() as scratch:
        plugin = Path(scratch, "acme")
        command("plugin-new", plugin, "--yes", "--author", "Acme")

        def prove(*args: str) -> str:
            return command("plugin-test", "--claude", program, *args, cwd=plugin)

        def run_bare_host() -> None:
            Host(program, Path(tempfile.mkdtemp(dir=scratch)), path=os.environ["PATH"]).run()

        [whole] = paired(prove, rounds=3)
        yield Result("plugin-test, a default plugin's whole proof", whole, limit=10, unit="s")

        _write_scenarios(plugin / "tests/many.yaml")
        many, everything, bare = paired(
            lambda: prove("-k", "many.yaml"),
            prove,
            run_bare_host,
            rounds=3,
        )
        what = f"plugin-test, {SCENARIOS} scenarios / one bare host run"
        yield Result(what, many / bare, limit=20)
        what = f"plugin-test, the whole proof with {SCENARIOS} more scenarios / one bare host run"
        yield Result(what, everything / bare)


def _write_scenarios(file: Path) -> None:
    scenarios = []
    for number in range(SCENARIOS // 2):
        scenarios.append({"bash": f"git push --force origin b{number}", "expect": "block"})
        scenarios.append({"bash": f"git push origin b{number}", "expect": "allow"})
    file.write_text(yaml.safe_dump(scenarios))
