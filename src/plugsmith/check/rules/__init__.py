"""Every rule, by topic. A module's `TOPIC` is the heading of its rules in the reference."""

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
    output,
    programs,
    reach,
    release,
    secrets,
    skills,
    statuses,
    variables,
)

_MODULES = (
    *(
        files,
        layout,
        manifest,
        entries,
        contracts,
        matchers,
        reach,
        guards,
        statuses,
        decisions,
        output,
        inputs,
        fields,
    ),
    *(programs, broken, interpreters, dependencies, variables, options, secrets, frontmatter, skills, agents),
    *(links, bodies, generated, release, marketplace),
)

TOPICS: dict[str, list[Rule[Any]]] = {
    module.TOPIC: [each for each in vars(module).values() if isinstance(each, Rule)] for module in _MODULES
}
RULES = {rule.id: rule for rules in TOPICS.values() for rule in rules}
MARKETPLACE_RULES = [rule for rule in RULES.values() if rule.check.__module__ == marketplace.__name__]
PLUGIN_RULES = [rule for rule in RULES.values() if rule not in MARKETPLACE_RULES]
