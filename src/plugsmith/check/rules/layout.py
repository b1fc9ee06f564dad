"""Rules on files and settings that lie where Claude Code does not look for them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.rule import Violation, file_span, note_if, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, MCP_FILE, SKILL_FILE, Plugin, markdown_below
from plugsmith.host.source import BOM, list_folder, read_json
from plugsmith.host.versions import MIDDLE, REFERENCE

TOPIC = "Files in the wrong place"

# Each maps a path that people use by mistake to the one that Claude Code reads.
_MISPLACED_FILES = {
    "hooks.json": HOOKS_FILE,
    "hooks/hook.json": HOOKS_FILE,
    "hooks/hooks.yaml": HOOKS_FILE,
    "mcp.json": MCP_FILE,
    "plugin.json": MANIFEST,
    ".claude-plugin/manifest.json": MANIFEST,
}
_MISPLACED_FOLDERS = {
    ".claude/skills": "skills",
    ".claude/agents": "agents",
    ".claude/commands": "commands",
    "Skills": "skills",
    "Agents": "agents",
    "Commands": "commands",
    "skill": "skills",
}
_NOT_MEANT_TO_LOAD = r"[._]|(?i:archived?|deprecated|disabled|drafts?|retired)$"
_ANSWERS_ALLOW = r"""["'`]allow["'`]|\ballow ?[:(]"""


def _declared_paths(plugin: Plugin, *keys: str) -> list[Path]:
    """The paths that the manifest lists under these keys."""
    values = [value for key in keys for value in plugin.declared(key)]
    paths = [plugin.locate(value.text) for value in values if value.text]
    return [path for path in paths if path]


def _is_misplaced(plugin: Plugin, path: Path, proper: str) -> bool:
    """A file is not misplaced if the manifest names it, or if it is a leftover of the proper one."""
    declared = _declared_paths(plugin, "hooks", "skills", "commands", "agents", "mcpServers")
    if any(each.is_relative_to(path) for each in declared):
        return False
    if proper == HOOKS_FILE and plugin.hooks and all(hook.is_generated for hook in plugin.hooks):
        return True  # plugsmith wrote the proper file, and the author's hooks are not in it
    return not os.path.exists(plugin.root / proper)


@rule(
    "inside-manifest-folder",
    "error",
    title="Hooks, servers, skills, commands or agents are inside .claude-plugin/.",
    effect="Claude Code looks for them at the plugin's root, so they are not loaded.",
    fix="Move them out of .claude-plugin/, which holds only plugin.json and marketplace.json.",
)
def inside_manifest_folder(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for name in (HOOKS_FILE, "hooks.json", MCP_FILE, "skills", "commands", "agents"):
        path = plugin.root / ".claude-plugin" / name
        proper = _MISPLACED_FILES.get(name, name)
        if os.path.exists(path) and _is_misplaced(plugin, path, proper):
            what = f"`{name}` lies inside .claude-plugin/."
            yield Violation(file_span(path), what, f"Move it to {proper} at the plugin's root.")


@rule(
    "file-not-loaded",
    "warning",
    title="A file has almost the path that Claude Code looks for.",
    effect="It is not loaded, and nothing says so.",
    fix="Use hooks/hooks.json, .mcp.json, .claude-plugin/plugin.json and skills/NAME/SKILL.md.",
)
def file_not_loaded(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    yield from _misplaced_skills(plugin)
    if plugin.is_project:
        return
    for name, proper in _MISPLACED_FILES.items():
        path = plugin.root / name
        if os.path.isfile(path) and _is_misplaced(plugin, path, proper):
            yield Violation(file_span(path), f"`{name}` is not `{proper}`.", f"Move it to {proper}.")
    if os.path.isfile(plugin.root / MANIFEST):
        yield from _misplaced_folders(plugin)


def _misplaced_folders(plugin: Plugin) -> Iterator[Violation]:
    for name, proper in _MISPLACED_FOLDERS.items():
        path = plugin.root / name
        if not any(markdown_below(path)) or not _is_misplaced(plugin, path, proper):
            continue
        # In a plugin that has other content, .claude/ holds its authors' own tools.
        if not name.startswith(".claude/") or not _has_content(plugin):
            what = f"`{name}/` is not `{proper}/`."
            yield Violation(file_span(path), what, f"Move it to {proper}/.")


def _has_content(plugin: Plugin) -> bool:
    if plugin.components or plugin.hook_tables or plugin.mcp_servers:
        return True
    return any(listed.root != plugin.root for listed in Marketplace(plugin.root).plugins)


def _misplaced_skills(plugin: Plugin) -> Iterator[Violation]:
    """One finding for each entry of a folder of skills, however many skills lie below the entry."""
    fix = 'Move it there, or list its folder under "skills" in the manifest.'
    if plugin.is_project:
        fix = "Move it there."
    loaded = {skill.path for skill in plugin.skills}
    for entry in _entries_of_skill_folders(plugin, loaded):
        unloaded = [path for path in _skill_like_files(plugin, entry) if path not in loaded]
        # A skill may send Claude to another file by its path, such as skills/shared/SKILL.md.
        above = entry.parent.parent
        misplaced = [path for path in unloaded if not _is_mentioned(plugin, path.relative_to(above))]
        if not misplaced:
            continue
        what = "This skill is not at skills/NAME/SKILL.md"
        if len(misplaced) > 1:
            what += f", nor are {len(misplaced) - 1} more in {quote(entry.name)}"
        yield Violation(file_span(misplaced[0]), f"{what}.", fix)


def _entries_of_skill_folders(plugin: Plugin, loaded: set[Path]) -> Iterator[Path]:
    """The files and folders in each folder of skills, except those that are a loaded skill."""
    folders = [plugin.parts_folder / "skills"]
    for path in _declared_paths(plugin, "skills"):
        if path not in folders and path != plugin.root and path / SKILL_FILE not in loaded:
            folders.append(path)
    for folder in folders:
        for entry in map(Path, list_folder(folder)):
            if entry / SKILL_FILE not in loaded and not re.match(_NOT_MEANT_TO_LOAD, entry.name):
                yield entry


def _skill_like_files(plugin: Plugin, path: Path) -> list[Path]:
    """The files at or below the path that look like skills."""
    if path.suffix == ".md" and plugin.read(path).text.removeprefix(BOM).startswith("---"):
        return [path]
    entries = map(Path, list_folder(path))
    misspelt = [entry for entry in entries if entry.name.lower() in ("skill.md", "skills.md")]
    nested = [file for file, _ in markdown_below(path) if file.name == SKILL_FILE]
    return list(dict.fromkeys([*misspelt, *nested]))


def _is_mentioned(plugin: Plugin, relative: Path) -> bool:
    return any(relative.as_posix() in component.source.text for component in plugin.components)


@rule(
    "component-hidden",
    "warning",
    title="A skill, an agent or a command is left out because others take its place.",
    effect="It is not loaded, and `claude plugin validate` does not report it.",
    fix='List it in plugin.json. For a SKILL.md at the root, write `"skills": ["./"]`.',
)
def component_hidden(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    loaded = {component.path for component in (*plugin.components, *plugin.loaded_commands)}
    root_skill = plugin.root / SKILL_FILE
    if os.path.isfile(root_skill) and root_skill not in loaded:
        what = "A SKILL.md at the root counts only in a plugin with no other skills."
        yield Violation(file_span(root_skill), what)
    for key in ("agents", "commands"):
        if not plugin.manifest[key]:
            continue
        for path, _ in markdown_below(plugin.root / key):
            if path not in loaded and path.name.lower() != "readme.md":
                what = f"The manifest's `{key}` replaces the {key}/ folder, and omits this file."
                fix = f"Add it to `{key}` in the manifest, or remove that key."
                yield Violation(file_span(path), what, fix)


@rule(
    "settings-ignored",
    "warning",
    title="A plugin ships permission rules or hooks as settings.",
    effect="Claude Code does not take these settings from a plugin, so they protect nobody.",
    fix="Put permission rules in project or managed settings, and hooks in hooks/hooks.json.",
)
def settings_ignored(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    settings_file = read_json(plugin.root / "settings.json", plugin.read)
    ignored = [plugin.manifest["permissions"]]
    for settings in (settings_file.top, plugin.manifest["settings"]):
        ignored += [settings["permissions"], settings["hooks"]]
    for value in ignored:
        if value:
            yield Violation(value.span, f"The plugin's settings hold {quote(value.place[-1])}.")


@rule(
    "hooks-disabled",
    "warning",
    title="The project's settings have `disableAllHooks`.",
    effect="No hook of any plugin runs in this project.",
    fix="Remove the setting, and disable single plugins instead.",
)
def hooks_disabled(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for name in ("settings.json", "settings.local.json"):
        setting = read_json(plugin.root / ".claude" / name, plugin.read).top["disableAllHooks"]
        if setting.value is True:
            yield Violation(setting.span, "`disableAllHooks` is on.")


@rule(
    "mod-overrides-guards",
    "warning",
    title="A module listed under `modules` in a hooks file approves tool calls.",
    effect="Its `allow` overrides other plugins' hooks that block the call.",
    fix="Pass the call on when the module has no objection.",
    hosts=(MIDDLE, REFERENCE),
)
def mod_overrides_guards(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for file in plugin.hook_files:
        for module in file.top["modules"].items:
            path = plugin.locate(os.path.join(file.source.path.parent, module.text))
            code = plugin.read(path).text if path else ""
            if "tool.check" in code and re.search(_ANSWERS_ALLOW, code):
                what = f"{quote(module.text)} answers `tool.check` with `allow`."
                yield Violation(module.span, what)


@rule(
    "root-claude-md",
    "warning",
    title="The plugin has a CLAUDE.md at its root.",
    effect="Its users never get it, and `claude plugin validate --strict` fails on it.",
    fix="Move notes for authors to .claude/CLAUDE.md, and text for users to a skill or a SessionStart hook.",
)
def root_claude_md(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    path = root / "CLAUDE.md"
    if os.path.isfile(path):
        # At the top of a repository it serves those who work on the plugin.
        is_repository = any(os.path.lexists(root / name) for name in (".git", ".github", CATALOG))
        what = "There is a CLAUDE.md at the plugin's root."
        yield Violation(file_span(path), what, severity=note_if(is_repository))


@rule(
    "bin-folder",
    "note",
    title="The plugin has a bin/ folder.",
    effect="claude.ai refuses such a plugin, and only the Bash tool has the folder on its PATH.",
    fix="Keep programs in scripts/, and start their paths with `${CLAUDE_PLUGIN_ROOT}`.",
    hosts=(REFERENCE,),
)
def bin_folder(subject: Subject) -> Iterator[Violation]:
    path = subject.plugin.root / "bin"
    if list_folder(path):
        yield Violation(file_span(path), "The plugin has a bin/ folder.")
