"""Converts a project's whole set-up, which is its `.claude/` folder and `.mcp.json`, and reports what became of it."""

from pathlib import Path
from typing import Any

from plugsmith.convert import files
from plugsmith.convert.cleanup import SETTINGS, note_cleanup
from plugsmith.convert.conversion import Conversion
from plugsmith.convert.hooks import convert_hooks
from plugsmith.convert.rewrite import rewrite_files
from plugsmith.convert.servers import convert_servers
from plugsmith.errors import UserError, shown
from plugsmith.host.plugin import MCP_FILE
from plugsmith.host.source import BOM, read_json

_USE_A_HOOK = "For the same effect, add a session-start hook with context_file"
_WHY_IT_STAYS = {
    "settings.local.json": "it holds one person's settings",
    "CLAUDE.md": f"a plugin has no such file. {_USE_A_HOOK}",
    "rules": f"a plugin has no rules. {_USE_A_HOOK}",
}


def convert(folder: Path, plugin: str) -> Conversion:
    """`folder` is the project, or its `.claude/`. `plugin` is the new plugin's name. Nothing is written."""
    project = _find_project(folder)
    settings = _read_object(project / SETTINGS)
    servers = _read_object(project / MCP_FILE)

    conversion = Conversion(project, plugin)
    for name in files.FOLDERS:
        files.copy_entry(conversion, name)
    convert_servers(conversion, servers.get("mcpServers", servers))
    convert_hooks(conversion, settings.get("hooks", {}))
    files.copy_data_files(conversion)
    rewrite_files(conversion)
    _note_package_lists(conversion)
    _note_other_settings(conversion, settings)
    _note_other_files(conversion)
    note_cleanup(conversion, settings)

    if not conversion.files and not any(conversion.parts.values()):
        raise UserError(
            "has nothing that a plugin can hold.",
            where=shown(project),
            detail="\n".join(conversion.not_moved),
            fix="Start the plugin without it.",
        )
    return conversion


def report(conversion: Conversion) -> list[str]:
    """Return the paragraphs that are shown after the plugin is made."""
    secrets = ", ".join(option["name"] for option in conversion.parts.get("options", []))
    to_set = []
    if secrets:
        to_set.append(f"Set {secrets} with /plugin configure in Claude Code, as each user must. No value was copied.")
    sections = {
        "Not moved:": conversion.not_moved,
        "To check:": conversion.to_check,
        "The project is unchanged. Once the plugin is installed:": to_set + conversion.cleanup,
    }
    paragraphs = []
    for title, items in sections.items():
        if items:
            lines = [f"- {item}" for item in dict.fromkeys(items)]
            paragraphs.append("\n".join(["", title, *lines]))
    return paragraphs


def _find_project(folder: Path) -> Path:
    project = folder.resolve()
    if project.name == ".claude":
        project = project.parent
    if not (project / ".claude").is_dir() and not (project / MCP_FILE).is_file():
        fix = "Name the folder of a project that is set up for Claude Code."
        raise UserError("has no .claude folder and no .mcp.json.", where=shown(project), fix=fix)
    return project


def _read_object(path: Path) -> dict[str, Any]:
    """Return the object in a JSON file. A missing or empty file counts as an empty object."""
    file = read_json(path)
    fix = "Mend the file, then run the command again."
    if file.source.unreadable:
        raise UserError(f"{file.source.unreadable}.", where=shown(path), fix=fix)
    if not file.source.text.removeprefix(BOM).strip():
        return {}
    if file.parse_error:
        raise UserError(f"{file.parse_error.what}.", where=file.source.where(file.parse_error.offset), fix=fix)
    if not isinstance(file.top.value, dict):
        raise UserError("must hold a JSON object.", where=shown(path), fix=fix)
    return file.top.value


def _note_package_lists(conversion: Conversion) -> None:
    for path in conversion.files:
        if path.startswith(("hooks/", "scripts/")) and path.endswith(("/package.json", "/requirements.txt")):
            conversion.to_check.append(f"{path} lists packages, which installing the plugin does not install.")


def _note_other_settings(conversion: Conversion, settings: dict[str, Any]) -> None:
    keys = [key for key in settings if key not in ("hooks", "$schema")]
    if keys:
        conversion.not_moved.append(f"{', '.join(keys)} of {SETTINGS}: a plugin cannot carry settings.")


def _note_other_files(conversion: Conversion) -> None:
    for path in sorted((conversion.project / ".claude").glob("[!.]*")):
        if path.name not in (*files.FOLDERS, "settings.json") and not conversion.has_path(path.name):
            reason = _WHY_IT_STAYS.get(path.name, "it is no part of a plugin")
            conversion.not_moved.append(f".claude/{path.name}: {reason}.")
