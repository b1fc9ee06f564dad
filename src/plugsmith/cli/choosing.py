"""The one plugin that a command is about."""

from pathlib import Path

from plugsmith.errors import UserError, shown
from plugsmith.host.discover import is_plugin, plugins_in


def one_plugin(root: Path) -> Path:
    """`root` itself, or the only plugin of the marketplace there, its carrier aside."""
    from plugsmith.team.marketplace import carrier_folder  # too slow for plugin-log --help

    plugins = [root] if is_plugin(root) else plugins_in(root)
    members = [plugin for plugin in plugins if plugin != carrier_folder(root)]
    plugins = members or plugins
    if len(plugins) == 1:
        return plugins[0]
    fix = f"Go to one of them: {', '.join(map(shown, plugins))}." if plugins else "Make one with plugin-new."
    raise UserError(f"this is a marketplace with {len(plugins)} plugins.", fix=fix)
