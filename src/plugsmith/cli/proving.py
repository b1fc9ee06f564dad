"""Does the work of `plugin-test`: finds the plugins, and tests each on every build of an agent."""

import contextlib
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

from plugsmith.cli.agent_builds import AgentBuild, find_builds
from plugsmith.cli.boundary import as_user_error
from plugsmith.cli.output import say, wrap
from plugsmith.cli.results import Results
from plugsmith.cli.suite import read_suite
from plugsmith.errors import UserError, shown
from plugsmith.generate.sample import Sample
from plugsmith.host.dependencies import local_dependencies
from plugsmith.host.discover import discover_below, is_plugin, nearest_root
from plugsmith.host.marketplace import CATALOG, read_marketplace
from plugsmith.host.plugin import Plugin
from plugsmith.prove.compiled_rules import rules_by_name
from plugsmith.prove.junit import junit
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.process import can_seal
from plugsmith.prove.suite import Suite
from plugsmith.prove.workspace import Target


def prove_all(
    path: Path,
    results: Results,
    *,
    programs: list[str],
    releases: list[str],
    keyword: str,
    junit_file: Path | None,
    sample: Sample | None,
) -> int:
    """Test the plugins at `path`, and return the exit status.

    `sample` is given if `path` is a plugin that was made only to test a team template.
    """
    # A cancelled CI job must end the agents that we started, too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    plugins = _find_plugins(path)
    if junit_file and junit_file.is_dir():
        fix = "Name a file, such as results.xml."
        raise UserError("is a folder.", where=f"--junit {junit_file}", fix=fix)
    # A typo in a scenario should not wait for a download.
    only_suite = _read_suite(plugins[0]) if len(plugins) == 1 else None
    if sample and only_suite:
        only_suite = _for_template(only_suite, sample)
    builds = find_builds(programs, releases)
    if plugins:
        _prove_each(plugins, only_suite, builds, keyword, results)
    else:
        say("This marketplace has no plugin in its own folder yet.", err=results.as_json)
    status = results.finish()
    if junit_file:
        junit_file.parent.mkdir(parents=True, exist_ok=True)
        junit_file.write_bytes(junit(results.suites))
    return status


def _prove_each(
    plugins: list[Plugin], only_suite: Suite | None, builds: list[AgentBuild], keyword: str, results: Results
) -> None:
    if not can_seal():
        note = "note: no network namespace can be made here, so the plugin's hooks can reach the network."
        say(wrap(note), err=True)
    for number, plugin in enumerate(plugins, 1):
        progress = f"[{number}/{len(plugins)}] " if len(plugins) > 1 else ""
        try:
            suite = only_suite or _read_suite(plugin)
            for build in builds:
                target = Target(plugin, build.program, build.version, Canaries(plugin.secrets), results.tick)
                title = f"{plugin.name} on {build.title} {build.version}"
                with contextlib.closing(build.prove(target, suite, keyword)) as outcomes:
                    results.show(progress, title, outcomes)
        except BrokenPipeError:
            raise
        except (UserError, OSError) as error:
            results.show_error(progress, plugin.name, as_user_error(error))
    if not results.suites:
        what = f"no test has {keyword!r} in its name or file."
        raise UserError(what, where="-k", fix="Run without -k to see them.")


def _find_plugins(path: Path) -> list[Plugin]:
    if not path.exists():
        raise UserError("does not exist.", where=str(path), fix="Name a plugin's or a marketplace's folder.")
    root = nearest_root(path)
    if root is None:
        fix = "Go to a plugin's folder, or make one with plugin-new."
        raise UserError("there is no plugin here or above.", where=os.path.abspath(path), fix=fix)
    marketplace = read_marketplace(root)
    if is_plugin(root):
        listed = _as_listed(root)
        if listed:
            return _with_guard_dependencies(listed)
    elif marketplace.catalog_file.parse_error:
        what = f"{marketplace.catalog_file.parse_error.what}."
        raise UserError(what, where=shown(root / CATALOG), fix="Mend it; plugin-check shows the line.")
    plugins = _plugins_below(root)
    for entry in marketplace.entries:
        folder = marketplace.folder_of(entry)
        if folder and not folder.is_dir():  # it is kept, so that it fails and is not just skipped
            plugins.append(Plugin(folder, entry))
    return plugins


def _as_listed(root: Path) -> Plugin | None:
    """Read the plugin through the marketplace around it, whose entry may declare some of its parts."""
    marketplace = nearest_root(root.parent)
    if marketplace is None:
        return None
    return next((each for each in _plugins_below(marketplace) if each.root == root), None)


def _plugins_below(root: Path) -> list[Plugin]:
    return [each for each in discover_below(root) if isinstance(each, Plugin)]


def _with_guard_dependencies(plugin: Plugin) -> list[Plugin]:
    """Add the plugin's dependencies that have guards, since its users get those guards too."""
    return [plugin, *(each for each in local_dependencies(plugin.root) if rules_by_name(each.root, "guards"))]


def _read_suite(plugin: Plugin) -> Suite:
    if not plugin.root.is_dir():
        fix = "Correct its source in the marketplace, or remove the entry."
        raise UserError("is listed as a plugin, and is no folder.", where=shown(plugin.root), fix=fix)
    return read_suite(plugin)


def _for_template(suite: Suite, sample: Sample) -> Suite:
    """Point the scenarios to the template's files.

    In a plugin, a scenario that a required part contradicts may get only a note. In the template it fails.
    """
    scenarios = [(sample.where(where), scenario) for where, scenario in suite.scenarios]
    return replace(suite, scenarios=scenarios, required=frozenset(), required_hooks=frozenset())
