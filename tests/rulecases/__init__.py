"""For each rule of plugin-check: plugins that have its mistake, and near ones that do not."""

from rulecases import answers, components, guards, links, loading, other_agents, scripts, values, wiring

CASES = loading.CASES | wiring.CASES | guards.CASES | answers.CASES | scripts.CASES | values.CASES | components.CASES
CASES |= links.CASES | other_agents.CASES
