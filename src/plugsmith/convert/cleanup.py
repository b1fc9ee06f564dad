"""Works out what to change in the project once the plugin is installed: the old copies, and the old names."""

import json
import re
from typing import Any

from plugsmith.convert import names
from plugsmith.convert.conversion import Conversion
from plugsmith.convert.paths import PATH_IN_CLAUDE
from plugsmith.host.plugin import MCP_FILE
from plugsmith.host.source import read_source

SETTINGS = ".claude/settings.json"
_FILES_THAT_STAY = (".claude/settings.local.json", "CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md")
_MAX_LISTED_FILES = 8


def note_cleanup(conversion: Conversion, settings: dict[str, Any]) -> None:
    _note_old_copies(conversion)
    staying = _texts_that_stay(conversion, settings)
    for path, text in staying.items():
        for old, new in names.old_tool_names(conversion, text).items():
            conversion.cleanup.append(f"In {path}, change {old} to {new}.")
        for moved in re.findall(PATH_IN_CLAUDE, text):
            if moved in conversion.files:
                conversion.cleanup.append(f"Keep .claude/{moved} as long as {path} names it.")
    _note_slash_commands(conversion, staying)


def _note_old_copies(conversion: Conversion) -> None:
    top = conversion.project / ".claude"
    entries = {path.partition("/")[0] for path in conversion.files if (top / path).is_file()}
    if entries:
        listed = ", ".join(sorted(entries))
        conversion.cleanup.append(f"In .claude/, delete {listed}. Keep any file there that is listed as not moved.")
    if conversion.parts.get("guards") or conversion.parts.get("hooks"):
        which = "the hooks that moved" if conversion.staying_hooks else "the hooks"
        conversion.cleanup.append(f"In {SETTINGS}, delete {which}, or each runs twice.")
    servers = ", ".join(server["name"] for server in conversion.parts.get("mcp", []))
    if servers:
        conversion.cleanup.append(f"In {MCP_FILE}, delete {servers}.")


def _texts_that_stay(conversion: Conversion, settings: dict[str, Any]) -> dict[str, str]:
    texts = {SETTINGS: json.dumps(settings | {"hooks": conversion.staying_hooks}, ensure_ascii=False)}
    for pattern in _FILES_THAT_STAY:
        for path in sorted(conversion.project.glob(pattern)):
            texts[path.relative_to(conversion.project).as_posix()] = read_source(path).text
    return texts


def _note_slash_commands(conversion: Conversion, staying: dict[str, str]) -> None:
    """These are not rewritten, because `/health` may as well be the path of a URL."""
    skills = names.skill_names(conversion)
    if not skills:
        return
    example = min(skills)
    note = f"Skills and commands now start with the plugin's name: /{example} is /{conversion.plugin}:{example}."
    moved = {path: file.content.decode(errors="replace") for path, file in conversion.files.items()}
    outdated = [path for path, text in (staying | moved).items() if names.slash_commands_in(text) & skills]
    if outdated:
        note += f" Old names are still in {', '.join(outdated[:_MAX_LISTED_FILES])}"
        unlisted = len(outdated) - _MAX_LISTED_FILES
        note += f" and {unlisted} more." if unlisted > 0 else "."
    conversion.to_check.append(note)
