"""A whole project's set-up, and the report on what became of it."""

from pathlib import Path

from plugsmith.convert import files
from plugsmith.convert.conversion import Conversion
from plugsmith.convert.hooks import convert_hooks
from plugsmith.convert.servers import convert_servers
from plugsmith.errors import UserError, shown

SETTINGS = ".claude/settings.json"
_WHY_IT_STAYS = {
    "settings.local.json": "it holds one person's settings",
    "CLAUDE.md": "a plugin has no such file. For the same effect, add a session-start hook with context_file",
    "rules": "a plugin has no rules. For the same effect, add a session-start hook with context_file",
}


def convert(folder: Path, plugin: str) -> Conversion:
    """`folder` is the project, or its `.claude/`."""
    project = folder.resolve()
    if project.name == ".claude":
        project = project.parent
    top = project / ".claude"
    if not top.is_dir() and not (project / ".mcp.json").is_file():
        fix = "Name the folder of a project that is set up for Claude Code."
        raise UserError("has no .claude folder and no .mcp.json.", where=shown(project), fix=fix)
    conversion = Conversion(project, plugin)
    settings = conversion.read_settings(SETTINGS)
    for name in files.FOLDERS:
        files.take_folder(conversion, name)
    servers = conversion.read_settings(".mcp.json")
    convert_servers(conversion, servers.get("mcpServers", servers))
    convert_hooks(conversion, settings.get("hooks", {}))
    files.take_data_files(conversion)
    files.rewrite_files(conversion)
    for path in conversion.files:
        if path.startswith(("hooks/", "scripts/")) and path.endswith(("/package.json", "/requirements.txt")):
            conversion.to_check.append(f"{path} lists packages, which installing the plugin does not install.")
    if others := [key for key in settings if key not in ("hooks", "$schema")]:
        conversion.left.append(f"{', '.join(others)} of {SETTINGS}: a plugin cannot carry settings.")
    for name in sorted(path.name for path in top.iterdir()) if top.is_dir() else ():
        if name not in (*files.FOLDERS, "settings.json") and name[0] != "." and not files.is_moved(conversion, name):
            conversion.left.append(f".claude/{name}: {_WHY_IT_STAYS.get(name, 'it is no part of a plugin')}.")
    if not conversion.files and not any(conversion.parts.values()):
        detail = "\n".join(conversion.left)
        raise UserError(
            "has nothing that a plugin can hold.",
            where=shown(project),
            detail=detail,
            fix="Start the plugin without it.",
        )
    return conversion


def report(conversion: Conversion) -> list[str]:
    notes = []
    for title, items in ("Not moved:", conversion.left), ("To check:", conversion.to_check):
        if items:
            notes.append("\n".join(["", title, *(f"- {item}" for item in dict.fromkeys(items))]))
    if secrets := [option["name"] for option in conversion.parts.get("options", [])]:
        notes.append(f"\nWhoever installs the plugin sets these secrets: {', '.join(secrets)}. No value was copied.")
    twice = "Once the plugin is installed, take what has moved out of the project, or each hook runs twice."
    return [*notes, f"\nThe project is unchanged. {twice}"]
