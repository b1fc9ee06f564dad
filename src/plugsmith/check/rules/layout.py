"""The rules of plugin-check on files in the wrong place."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from plugsmith.check.rule import Violation, file_span, quote, rule
from plugsmith.check.subject import Subject
from plugsmith.host.marketplace import CATALOG, Marketplace
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, MCP_FILE, SKILL_FILE, Plugin, markdown_below
from plugsmith.host.source import BOM, list_folder, read_json
from plugsmith.host.versions import MIDDLE, REFERENCE

TOPIC = "Files in the wrong place"

_PUT_ASIDE = r"[._]|(?i:archived?|deprecated|disabled|drafts?|retired)$"  # a folder so named is meant not to load
_LOOK_ALIKES = {
    "hooks.json": HOOKS_FILE,
    "hooks/hook.json": HOOKS_FILE,
    "hooks/hooks.yaml": HOOKS_FILE,
    "mcp.json": MCP_FILE,
    "plugin.json": MANIFEST,
    ".claude-plugin/manifest.json": MANIFEST,
}
_FOLDER_LOOK_ALIKES = {
    name: proper for proper in ("skills", "agents", "commands") for name in (f".claude/{proper}", proper.title())
} | {"skill": "skills"}


def _is_named(plugin: Plugin, path: Path) -> bool:
    keys = ("hooks", "skills", "commands", "agents", "mcpServers")
    named = (plugin.locate(part.text) for key in keys for part in plugin.declared(key) if part.text)
    return any(each and each.is_relative_to(path) for each in named)


def _is_filled(plugin: Plugin, proper: str) -> bool:
    """Whether the author has put something in the proper place, so that a look-alike may be a leftover."""
    if proper == HOOKS_FILE and plugin.hooks and all(hook.is_generated for hook in plugin.hooks):
        return False
    return os.path.exists(plugin.root / proper)


@rule(
    "inside-manifest-folder",
    "error",
    title="A component lies inside .claude-plugin/.",
    effect="The host looks for it at the plugin's root, so it is not loaded.",
    fix="Move it out of .claude-plugin/, which holds only plugin.json and marketplace.json.",
)
def inside_manifest_folder(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    for name in (HOOKS_FILE, "hooks.json", MCP_FILE, "skills", "commands", "agents"):
        path, proper = root / ".claude-plugin" / name, _LOOK_ALIKES.get(name, name)
        if os.path.exists(path) and not _is_filled(subject.plugin, proper) and not _is_named(subject.plugin, path):
            yield Violation(
                file_span(path), f"`{name}` lies inside .claude-plugin/.", f"Move it to {proper} at the plugin's root."
            )


@rule(
    "file-not-loaded",
    "warning",
    title="A file is almost where the host looks for it.",
    effect="The host does not look there, and says nothing.",
    fix="Use hooks/hooks.json, .mcp.json, .claude-plugin/plugin.json and skills/NAME/SKILL.md.",
)
def file_not_loaded(subject: Subject) -> Iterator[Violation]:
    yield from _stray_skills(subject.plugin)
    if not subject.plugin.is_project:
        yield from _look_alikes(subject.plugin)


def _look_alikes(plugin: Plugin) -> Iterator[Violation]:
    root = plugin.root
    for name, proper in _LOOK_ALIKES.items():
        if os.path.isfile(root / name) and not _is_filled(plugin, proper) and not _is_named(plugin, root / name):
            yield Violation(file_span(root / name), f"`{name}` is not `{proper}`.", f"Move it to {proper}.")
    lists_others = any(each.root != root for each in Marketplace(root).plugins)
    for name, proper in _FOLDER_LOOK_ALIKES.items() if os.path.isfile(root / MANIFEST) else ():
        # Beside other parts, .claude/ holds the tools of the plugin's authors.
        alone = not name.startswith(".claude/") or not (
            plugin.components or plugin.hook_tables or plugin.mcp_servers or lists_others
        )
        misplaced = alone and not os.path.exists(root / proper) and any(markdown_below(root / name))
        if misplaced and not _is_named(plugin, root / name):
            yield Violation(file_span(root / name), f"`{name}/` is not `{proper}/`.", f"Move it to {proper}/.")


def _stray_skills(plugin: Plugin) -> Iterator[Violation]:
    """One finding for each entry of a folder of skills, however many skills are grouped below it."""
    loaded = {skill.path for skill in plugin.skills}
    named = filter(None, (plugin.locate(part.text) for part in plugin.declared("skills") if part.text))
    folders = [each for each in named if each != plugin.root and each / SKILL_FILE not in loaded]
    fix = "Move it there." if plugin.is_project else 'Move it there, or list its folder under "skills" in the manifest.'
    for folder in dict.fromkeys([plugin.parts_folder / "skills", *folders]):
        for path in map(Path, list_folder(folder)):
            if path / SKILL_FILE in loaded or re.match(_PUT_ASIDE, path.name):
                continue
            unloaded = (each for each in _skill_files(plugin, path) if each not in loaded)
            strays = [each for each in unloaded if not _is_read_as_a_file(plugin, each.relative_to(folder.parent))]
            if strays:
                more = f", nor are {len(strays) - 1} more in {quote(path.name)}" if len(strays) > 1 else ""
                yield Violation(file_span(strays[0]), f"This skill is not at skills/NAME/SKILL.md{more}.", fix)


def _skill_files(plugin: Plugin, path: Path) -> list[Path]:
    """The files at or below the path that look like skills."""
    if path.suffix == ".md" and plugin.read(path).text.removeprefix(BOM).startswith("---"):
        return [path]
    misspelt = [Path(entry) for entry in list_folder(path) if entry.name.lower() in ("skill.md", "skills.md")]
    return list(dict.fromkeys([*misspelt, *(each for each, _ in markdown_below(path) if each.name == SKILL_FILE)]))


def _is_read_as_a_file(plugin: Plugin, relative: Path) -> bool:
    """Whether a skill, a command or an agent sends the model to it by its path."""
    return any(relative.as_posix() in each.source.text for each in plugin.components)


@rule(
    "component-hidden",
    "warning",
    title="A skill, agent or command is displaced by others.",
    effect="It is not loaded, and `claude plugin validate` passes.",
    fix='List it in the manifest. "skills": ["./"] keeps a SKILL.md at the root.',
)
def component_hidden(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    loaded = {each.path for each in (*plugin.components, *plugin.loaded_commands)}
    if os.path.isfile(own := plugin.root / SKILL_FILE) and own not in loaded:
        yield Violation(file_span(own), "A SKILL.md at the root counts only in a plugin with no other skills.")
    for key in ("agents", "commands"):
        for path, _ in markdown_below(plugin.root / key) if plugin.manifest[key] else ():
            if path not in loaded and path.name != "README.md":
                fix = f"Add it to `{key}` in the manifest, or remove that key."
                yield Violation(
                    file_span(path), f"The manifest's `{key}` replaces the {key}/ folder, and omits this file.", fix
                )


@rule(
    "settings-ignored",
    "warning",
    title="A plugin ships permission rules or hooks as settings.",
    effect="A plugin cannot ship these settings, so they protect nobody who installs it.",
    fix="Put permission rules in a project's or an organisation's settings, and hooks in hooks/hooks.json.",
)
def settings_ignored(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    shipped = (read_json(plugin.root / "settings.json", plugin.read).top, plugin.manifest["settings"])
    for part in (
        *(settings[key] for settings in shipped for key in ("permissions", "hooks")),
        plugin.manifest["permissions"],
    ):
        if part:
            yield Violation(part.span, f"The plugin's settings hold {quote(part.place[-1])}.")


@rule(
    "hooks-disabled",
    "warning",
    title="The project's settings turn all hooks off.",
    effect="No hook of any plugin runs in this project.",
    fix="Remove the setting, and disable single plugins instead.",
)
def hooks_disabled(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for path in (plugin.root / ".claude/settings.json", plugin.root / ".claude/settings.local.json"):
        if (switch := read_json(path, plugin.read).top["disableAllHooks"]).value is True:
            yield Violation(switch.span, "`disableAllHooks` is on.")


@rule(
    "mod-overrides-guards",
    "warning",
    title="A hooks module approves tool calls.",
    effect="Its `allow` overrides the refusals of other plugins' guards.",
    fix="Pass the call on where the module has no objection.",
    hosts=(MIDDLE, REFERENCE),
)
def mod_overrides_guards(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for file in plugin.hook_files:
        for module in file.top["modules"].items:
            path = plugin.locate(os.path.join(file.source.path.parent, module.text))
            text = plugin.read(path).text if path else ""
            if "tool.check" in text and re.search(r"""["'`]allow["'`]|\ballow ?[:(]""", text):
                yield Violation(module.span, f"{quote(module.text)} answers `tool.check` with `allow`.")


@rule(
    "root-claude-md",
    "warning",
    title="A CLAUDE.md lies at the plugin's root.",
    effect="The host does not load it for a plugin, and `claude plugin validate --strict` fails on it.",
    fix="Move notes for authors to .claude/CLAUDE.md, and context for users to a skill or a SessionStart hook.",
)
def root_claude_md(subject: Subject) -> Iterator[Violation]:
    root = subject.plugin.root
    if os.path.isfile(path := root / "CLAUDE.md"):
        # At the top of a repository it serves those who work on the plugin.
        is_top = any(os.path.lexists(root / name) for name in (".git", ".github", CATALOG))
        yield Violation(
            file_span(path), "There is a CLAUDE.md at the plugin's root.", severity="note" if is_top else None
        )


@rule(
    "bin-folder",
    "note",
    title="The plugin has a bin/ folder.",
    effect="claude.ai refuses such a plugin, and only the Bash tool has the folder on its PATH.",
    fix="Keep programs in scripts/, and name them from ${CLAUDE_PLUGIN_ROOT}.",
    hosts=(REFERENCE,),
)
def bin_folder(subject: Subject) -> Iterator[Violation]:
    if list_folder(path := subject.plugin.root / "bin"):
        yield Violation(file_span(path), "The plugin has a bin/ folder.")
