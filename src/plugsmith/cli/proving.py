"""The steps of plugin-test: find the plugins and the hosts, then prove each on each."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from plugsmith.cli.boundary import from_os_error
from plugsmith.cli.output import say, wrap
from plugsmith.cli.results import Results
from plugsmith.cli.suite import read_suite
from plugsmith.errors import UserError, shown
from plugsmith.generate.sample import Sample
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.discover import discover_below, is_plugin, nearest_root
from plugsmith.host.marketplace import CATALOG, read_marketplace
from plugsmith.host.plugin import Plugin
from plugsmith.host.versions import REFERENCE
from plugsmith.prove import builds
from plugsmith.prove.compiled_rules import rules_by_name
from plugsmith.prove.junit import junit
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.other_agents.proof import RUNNERS, prove_on
from plugsmith.prove.outcome import Outcome
from plugsmith.prove.process import can_seal
from plugsmith.prove.proof import prove
from plugsmith.prove.runner import Host
from plugsmith.prove.suite import Suite
from plugsmith.prove.workspace import Target


@dataclass(frozen=True)
class _Build:
    title: str
    version: str
    prove: Callable[[Target, Suite, str], Generator[Outcome, None, None]]


def prove_all(
    path: Path,
    programs: list[str],
    releases: list[str],
    keyword: str,
    xml: Path | None,
    *,
    verbose: bool,
    as_json: bool = False,
    sample: Sample | None = None,
) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that a cancelled CI job ends its hosts too
    plugins = _plugins(path)
    if xml and xml.is_dir():
        raise UserError("is a folder.", where=f"--junit {xml}", fix="Name a file, such as results.xml.")
    only = _suite(plugins[0]) if len(plugins) == 1 else None  # a slip in a scenario should not wait for a download
    if sample and only:
        only = _for_template(only, sample)
    hosts = _hosts(programs, releases)
    if not plugins:
        say("This marketplace has no plugin in its own folder yet.", err=as_json)
    elif not can_seal():
        say(wrap("note: no network namespace can be made here, so the plugin's hooks can reach the network."), err=True)
    results = Results(verbose, as_json=as_json)
    for number, plugin in enumerate(plugins, 1):
        count = f"[{number}/{len(plugins)}] " if len(plugins) > 1 else ""
        try:
            suite = only or _suite(plugin)
            for program, build in hosts.items():
                target = Target(plugin, program, build.version, Canaries(plugin.secrets), results.tick)
                with contextlib.closing(build.prove(target, suite, keyword)) as outcomes:
                    results.show(count, f"{plugin.name} on {build.title} {build.version}", outcomes)
        except (UserError, OSError) as error:
            if isinstance(error, BrokenPipeError):
                raise
            results.show_error(count, plugin.name, error if isinstance(error, UserError) else from_os_error(error))
    if plugins and not results.suites:
        raise UserError(f"no test has {keyword!r} in its name or file.", where="-k", fix="Run without -k to see them.")
    status = results.finish()
    if xml:
        xml.parent.mkdir(parents=True, exist_ok=True)
        xml.write_bytes(junit(results.suites))
    return status


def _plugins(path: Path) -> list[Plugin]:
    if not path.exists():
        raise UserError("does not exist.", where=str(path), fix="Name a plugin's or a marketplace's folder.")
    root = nearest_root(path)
    around = nearest_root(root.parent) if root and is_plugin(root) else None  # a marketplace may declare its parts
    if (
        listed := [each for each in discover_below(around) if isinstance(each, Plugin) and each.root == root]
        if around
        else []
    ):
        return _with_policy(listed[0])
    if root is None:
        fix = "Go to a plugin's folder, or make one with plugin-new."
        raise UserError("there is no plugin here or above.", where=os.path.abspath(path), fix=fix)
    marketplace = read_marketplace(root)
    if parse_error := marketplace.catalog_file.parse_error if not is_plugin(root) else None:
        raise UserError(
            f"{parse_error.what}.", where=shown(root / CATALOG), fix="Mend it; plugin-check shows the line."
        )
    folders = ((marketplace.folder_of(entry), entry) for entry in marketplace.entries)
    lost = [Plugin(folder, entry) for folder, entry in folders if folder and not folder.is_dir()]
    return [each for each in discover_below(root) if isinstance(each, Plugin)] + lost


def _with_policy(plugin: Plugin) -> list[Plugin]:
    """The guards that a plugin brings to its users may lie in one that it depends on."""
    return [plugin, *(each for each in local_dependencies(plugin.root) if rules_by_name(each.root, "guards"))]


def _suite(plugin: Plugin) -> Suite:
    if not plugin.root.is_dir():
        fix = "Correct its source in the marketplace, or remove the entry."
        raise UserError("is listed as a plugin, and is no folder.", where=shown(plugin.root), fix=fix)
    return read_suite(plugin)


def _for_template(suite: Suite, sample: Sample) -> Suite:
    """A plugin's scenario is excused when it differs from the policy. The template's own scenarios are not."""
    scenarios = [(sample.where(where), scenario) for where, scenario in suite.scenarios]
    return replace(suite, scenarios=scenarios, required=frozenset(), required_hooks=frozenset())


def _hosts(programs: list[str], releases: list[str]) -> dict[Path, _Build]:
    """By their programs, in the order given."""
    fix = f"Fetch one with --host {REFERENCE} (it needs npm), or name one with --claude PATH."
    hosts = {}
    for program in programs or ([] if releases else ["claude"]):
        if not (found := shutil.which(os.path.expanduser(program)) or shutil.which(os.path.abspath(program))):
            what = f"{program} is not a program that can be run." if programs else "Claude Code is not on PATH."
            raise UserError(what, where="--claude" if programs else "", fix=fix)
        hosts[Path(found).absolute()] = _claude(Path(found).absolute())
    for name, release in [_release(each) for each in releases]:
        product = _product(name)
        if not builds.installed(release, product):
            say(wrap(f"Fetching {product.title} {release} from npm into {shown(builds.cache())} ..."), err=True)
        path = builds.install(release, product)
        hosts[path] = (
            _Build(product.title, release, partial(prove_on, RUNNERS[name])) if name in RUNNERS else _claude(path)
        )
    return hosts


def _claude(program: Path) -> _Build:
    with tempfile.TemporaryDirectory() as scratch:
        version = Host(program, Path(scratch), path=os.environ.get("PATH", os.defpath)).version()
    return _Build(builds.CLAUDE.title, version, prove)


def _release(given: str) -> tuple[str, str]:
    """The agent's name and the exact version, from `2.1.358`, `codex@0.177.4` or `codex`."""
    name, at, version = given.strip().lower().partition("@")
    if not at:
        name, version = (name, "latest") if name in ("claude", *RUNNERS) else ("claude", name)
    if name not in ("claude", *RUNNERS):
        fix = f"Write {REFERENCE} for Claude Code, or {' or '.join(f'{each}@VERSION' for each in RUNNERS)}."
        raise UserError(f"{given} names no agent that can be tested on.", where="--host", fix=fix)
    if name in RUNNERS and sys.platform == "win32":
        raise UserError(f"{name} cannot be tested on Windows.", where="--host", fix="Test it on Linux, or in WSL.")
    return name, builds.resolve(version, _product(name))


def _product(name: str) -> builds.Product:
    return RUNNERS[name].driver.product if name in RUNNERS else builds.CLAUDE
