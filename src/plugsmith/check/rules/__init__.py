"""Every rule of plugin-check, and which of them apply to a plugin, a project and a marketplace.

A rule is a function under `@rule(...)` that yields a `Violation` for each mistake. Each module
holds the rules of one topic, and its `TOPIC` is their heading in docs/rules.md.
"""

from types import ModuleType
from typing import Any

from plugsmith.check.rule import Rule
from plugsmith.check.rules import (
    agents,
    bypasses,
    decisions,
    dependencies,
    events,
    exit_codes,
    frontmatter,
    generated,
    guards,
    hook_entries,
    input_fields,
    inputs,
    interpreters,
    json_files,
    layout,
    manifest,
    marketplace,
    matchers,
    names,
    options,
    other_agents,
    output,
    portability,
    projects,
    release,
    script_paths,
    script_syntax,
    secrets,
    skill_hooks,
    skill_text,
    variables,
)

# In the order of docs/rules.md.
_MODULES = (
    *(json_files, layout, manifest, hook_entries, events, matchers, bypasses),
    *(guards, exit_codes, decisions, output, inputs, input_fields, script_paths),
    *(script_syntax, interpreters, portability, dependencies, variables, options, secrets),
    *(frontmatter, skill_hooks, agents, names, skill_text, generated, other_agents),
    *(release, marketplace, projects),
)


def _rules_in(module: ModuleType) -> list[Rule[Any]]:
    return [value for value in vars(module).values() if isinstance(value, Rule)]


def _ids_in(*modules: ModuleType) -> set[str]:
    return {rule.id for module in modules for rule in _rules_in(module)}


TOPICS: dict[str, list[Rule[Any]]] = {module.TOPIC: _rules_in(module) for module in _MODULES}
RULES = {rule.id: rule for rules in TOPICS.values() for rule in rules}

_NOT_FOR_PLUGINS = _ids_in(marketplace, projects)
_NOT_FOR_PROJECTS = {
    *_ids_in(marketplace, manifest, options, generated, other_agents, release),
    # A project has another layout.
    "bin-folder",
    "component-hidden",
    "inside-manifest-folder",
    "root-claude-md",
    "settings-ignored",
    # A project's tools and skills have no plugin name in front.
    "matcher-mcp-unscoped",
    "skill-name-as-written",
    "tool-mcp-unscoped",
    # A project is not copied elsewhere by an installation.
    "dependency-missing",
    "import-by-folder-name",
    "package-not-installed",
    "script-outside-plugin",
    "state-in-plugin-root",
    # Claude Code behaves this way only for plugins.
    "event-too-new",
    "frontmatter-key-ignored",
    "hooks-file-bom",
    "mod-overrides-guards",
}

# These matter only in a file that other people get, so personal settings are exempt from them.
SHARING_RULES = frozenset({"secret-in-file", "python-not-portable", "python-not-tried"})

MARKETPLACE_RULES = _rules_in(marketplace)
PLUGIN_RULES = [rule for rule in RULES.values() if rule.id not in _NOT_FOR_PLUGINS]
PROJECT_RULES = [rule for rule in RULES.values() if rule.id not in _NOT_FOR_PROJECTS]
