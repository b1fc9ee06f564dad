"""plugin-test: a default plugin's whole proof, and many scenarios against one bare run of the host."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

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

        def bare() -> None:
            Host(program, Path(tempfile.mkdtemp(dir=scratch)), path=os.environ["PATH"]).run()

        [whole] = paired(prove, rounds=3)
        yield Result("plugin-test, a default plugin's whole proof", whole, 10, unit="s")

        pair = (
            "- {{bash: git push --force origin b{0}, expect: block}}\n- {{bash: git push origin b{0}, expect: allow}}\n"
        )
        (plugin / "tests/many.yaml").write_text("".join(map(pair.format, range(SCENARIOS // 2))))
        many, everything, one = paired(lambda: prove("-k", "many.yaml"), prove, bare, rounds=3)
        yield Result(f"plugin-test, {SCENARIOS} scenarios / one bare host run", many / one, 20)
        yield Result(
            f"plugin-test, the whole proof with {SCENARIOS} more scenarios / one bare host run", everything / one
        )
