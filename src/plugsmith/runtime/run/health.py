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
                yield (
                    f"{plugin.name}: {file} is missing. Until that is mended, the guard {guard['name']} blocks every "
                    f"call that it watches. Repair or reinstall the plugin, or run: {plugin.disable_command}"
                )
