"""Every rule, by topic. A module's `TOPIC` is the heading of its rules in the reference."""

from types import ModuleType
from typing import Any

from plugsmith.check.rule import Rule
from plugsmith.check.rules import (
    agents,
    bodies,
    broken,
    contracts,
    decisions,
    dependencies,
    entries,
    fields,
    files,
    frontmatter,
    generated,
    guards,
    inputs,
    interpreters,
    layout,
    links,
    manifest,
    marketplace,
    matchers,
    options,
    other_agents,
    output,
    portability,
    programs,
    projects,
    reach,
    release,
    secrets,
    skills,
    statuses,
    variables,
)

_MODULES = (
    *(files, layout, manifest, entries, contracts, matchers, reach),
    *(guards, statuses, decisions, output, inputs, fields, programs),
    *(broken, interpreters, portability, dependencies, variables, options, secrets),
    *(frontmatter, skills, agents, links, bodies, generated, other_agents),
    *(release, marketplace, projects),
)

TOPICS: dict[str, list[Rule[Any]]] = {
    module.TOPIC: [each for each in vars(module).values() if isinstance(each, Rule)] for module in _MODULES
}
RULES = {rule.id: rule for rules in TOPICS.values() for rule in rules}


def _ids(*modules: ModuleType) -> set[str]:
    return {rule.id for module in modules for rule in TOPICS[module.TOPIC]}


_NOT_FOR_PLUGINS = _ids(marketplace, projects)
# These are about a plugin's layout, its names or its being installed elsewhere, or hold only for a plugin.
_NOT_FOR_PROJECTS = _ids(marketplace, manifest, options, generated, other_agents, release) | {
    *("inside-manifest-folder", "component-hidden", "settings-ignored", "root-claude-md", "bin-folder"),
    *("hooks-file-bom", "event-too-new", "frontmatter-key-ignored", "mod-overrides-guards"),
    *("matcher-mcp-unscoped", "tool-mcp-unscoped", "skill-name-as-written"),
    *("script-outside-plugin", "package-not-installed", "dependency-missing", "state-in-plugin-root"),
    "import-by-folder-name",
}
# These matter only in a file that other people get.
SHARING_RULES = frozenset({"secret-in-file", "python-not-portable", "python-not-tried"})

MARKETPLACE_RULES = TOPICS[marketplace.TOPIC]
PLUGIN_RULES = [rule for rule in RULES.values() if rule.id not in _NOT_FOR_PLUGINS]
PROJECT_RULES = [rule for rule in RULES.values() if rule.id not in _NOT_FOR_PROJECTS]
