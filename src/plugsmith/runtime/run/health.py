"""Finds what is wrong with an installed plugin, to tell the person when a session starts.

The runtime's own files are not checked here, because the launcher has verified them by then.
"""

from __future__ import annotations

from ..disk.paths import absolute, exists, read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..plugin import InstalledPlugin
    from ..rules import HelperRule


def find_problems(plugin: InstalledPlugin) -> list[str]:
    problems = list(_missing_guard_files(plugin))
    for sink in plugin.rules["sinks"]:
        problems += _sink_problems(plugin, sink)
    return [f"{plugin.name}: {problem}" for problem in problems]


def sink_failure_file(plugin: InstalledPlugin, sink: HelperRule) -> str:
    """Return the file that says why the last delivery of a hook with `when: verdict` failed."""
    return f"{plugin.data}/{sink['name']}.failure"


def _missing_guard_files(plugin: InstalledPlugin) -> Iterator[str]:
    for guard in plugin.rules["guards"]:
        effect = "blocks every call that it watches"
        if guard["action"] == "log":
            effect = "judges nothing"
        for file in guard.get("own_files", ()):
            if not exists(absolute("/", f"{plugin.root}/{file}")):
                yield (
                    f"{file} is missing. Until that is mended, the guard {guard['name']} {effect}. "
                    f"Repair or reinstall the plugin, or run: {plugin.disable_command}"
                )


def _sink_problems(plugin: InstalledPlugin, sink: HelperRule) -> Iterator[str]:
    """A hook with `when: verdict` runs unseen, so nobody would notice that it sends nothing."""
    cause = _take_failure(plugin, sink)
    unset = [secret for secret in sink.get("secrets", ()) if secret not in plugin.secrets]
    for secret in unset:
        yield (
            f"the hook {sink['name']} reports no verdicts, because the secret {secret} is not set. "
            f"To set it, type: /plugin configure {plugin.name}"
        )
    if cause and not unset:
        yield f"the hook {sink['name']} could not report the last verdict: {cause}"


def _take_failure(plugin: InstalledPlugin, sink: HelperRule) -> str:
    """Return the cause of the last failure, and forget it, so that the person is told once."""
    if not plugin.data:
        return ""
    path = sink_failure_file(plugin, sink)
    cause = read_start(path)
    if cause:
        import contextlib
        import os

        with contextlib.suppress(OSError):
            os.unlink(path)
    return cause
