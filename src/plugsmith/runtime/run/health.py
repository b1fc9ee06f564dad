"""What the person should hear when a session starts. The launcher has verified the runtime's own files by then."""

from __future__ import annotations

from ..disk.paths import absolute, exists

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ..plugin import InstalledPlugin


def missing_guard_files(plugin: InstalledPlugin) -> Iterator[str]:
    for guard in plugin.rules["guards"]:
        for file in guard.get("own_files", ()):
            if not exists(absolute("/", f"{plugin.root}/{file}")):
                effect = "judges nothing" if guard["action"] == "log" else "blocks every call that it watches"
                yield (
                    f"{plugin.name}: {file} is missing. Until that is mended, the guard {guard['name']} {effect}. "
                    f"Repair or reinstall the plugin, or run: {plugin.disable_command}"
                )


def unset_sink_secrets(plugin: InstalledPlugin) -> Iterator[str]:
    """A sink runs unseen, so nobody would notice that it sends nothing."""
    for sink in plugin.rules["sinks"]:
        for secret in sink.get("secrets", ()):
            if secret not in plugin.secrets:
                yield (
                    f"{plugin.name}: the hook {sink['name']} reports no verdicts, because the secret {secret} is not "
                    f"set. Type /plugin, and configure {plugin.name}."
                )
