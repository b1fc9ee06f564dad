"""plugin-check: one plugin against the host's own validator, and 200 plugins against one."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from shutil import copytree

from measure import Result, command, paired

from plugsmith.host.versions import REFERENCE
from plugsmith.prove import builds
from plugsmith.prove.runner import Host

PLUGINS = 200
CASES = Path(__file__).parents[1] / "tests/cases/plugins"


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "host").mkdir()
        host = Host(builds.install(REFERENCE), scratch / "host", path=os.environ["PATH"])
        generated = scratch / "acme"
        command("plugin-new", generated, "--yes", "--author", "Acme")
        command("plugin-add", "skill", "deploy", "--description", "Deploy a service.", cwd=generated)
        for kind, plugin in (("generated", generated), ("hand-written", CASES / "classic-exit1-warn/repaired")):
            yield from _compare(kind, plugin, host, scratch / kind)


def _compare(kind: str, plugin: Path, host: Host, fleet: Path) -> Iterator[Result]:
    for number in range(PLUGINS):
        # Equal scripts are read once, and hand-written ones are never equal.
        for script in copytree(plugin, fleet / f"plugin{number}").glob("scripts/*"):
            script.write_text(f"{script.read_text()}: {number}\n")

    def validate() -> None:
        host.cli("plugin", "validate", "--strict", plugin).check_returncode()

    one, validator, many = paired(
        lambda: command("plugin-check", plugin), validate, lambda: command("plugin-check", fleet)
    )
    yield Result(f"plugin-check, a {kind} plugin / claude plugin validate --strict", one / validator, 1)
    yield Result(f"plugin-check, {PLUGINS} {kind} plugins / one", many / one, 25)
