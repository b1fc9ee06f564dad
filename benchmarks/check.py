"""Times plugin-check against Claude Code's own validator, and on 200 plugins against one."""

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
HAND_WRITTEN = Path(__file__).parents[1] / "tests/cases/plugins/classic-exit1-warn/repaired"


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "host").mkdir()
        host = Host(builds.install(REFERENCE), scratch / "host", path=os.environ["PATH"])
        generated = scratch / "acme"
        command("plugin-new", generated, "--yes", "--author", "Acme")
        command("plugin-add", "skill", "deploy", "--description", "Deploy a service.", cwd=generated)
        yield from _compare("generated", generated, host, scratch / "generated")
        yield from _compare("hand-written", HAND_WRITTEN, host, scratch / "hand-written")


def _compare(kind: str, plugin: Path, host: Host, copies: Path) -> Iterator[Result]:
    for number in range(PLUGINS):
        # plugin-check reads equal scripts only once, so make each differ as real ones would.
        for script in copytree(plugin, copies / f"plugin{number}").glob("scripts/*"):
            script.write_text(f"{script.read_text()}: {number}\n")

    def validate() -> None:
        host.cli("plugin", "validate", "--strict", plugin).check_returncode()

    one, validator, many = paired(
        lambda: command("plugin-check", plugin),
        validate,
        lambda: command("plugin-check", copies),
    )
    what = f"plugin-check, a {kind} plugin / claude plugin validate --strict"
    yield Result(what, one / validator, limit=1)
    yield Result(f"plugin-check, {PLUGINS} {kind} plugins / one", many / one, limit=25)
