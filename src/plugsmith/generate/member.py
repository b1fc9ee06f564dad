"""Trims the team template for a member of a marketplace.

One plugin of the marketplace, the "carrier", runs the parts that the team requires. The others, its
"members", do not need the options and files that only those parts use.
"""

import re
from dataclasses import replace

from plugsmith.host.plugin import HOOKS_FILE
from plugsmith.spec.wiring import Option, Wiring
from plugsmith.team.layers import Layer, output_path
from plugsmith.team.template import Team


def team_layer(team: Team, wiring: Wiring) -> Layer:
    """Return the template's files, less those that the carrier has in this plugin's place."""
    layer = team.layer
    if not team.carrier or team.carrier.source != team.source:
        return layer
    still_used = wiring.model_dump_json() + team.policy.defaults.model_dump_json()
    as_in_policy = replace(layer, manage=team.policy.manage)
    dropped = {HOOKS_FILE}
    for path in team.used_files:
        if path not in still_used and not as_in_policy.manages(path):
            dropped.add(path)
    files = {name: file for name, file in layer.files.items() if output_path(name) not in dropped}
    return replace(layer, files=files)


def without_unused_options(wiring: Wiring, team: Team, keep: list[Option]) -> Wiring:
    """Drop the options that only the carrier uses, or users would be asked once for each plugin."""
    files = team_layer(team, wiring).files.values()
    texts = [file.content.decode(errors="replace") for file in files]
    used = options_named(wiring, team.policy.defaults.model_dump_json(), *texts)
    used |= {option.name for option in keep}
    options = [option for option in wiring.options if option.name in used]
    return wiring.model_copy(update={"options": options})


def options_named(wiring: Wiring, *texts: str) -> set[str]:
    """Find the secrets that parts are given, and each ${user_config.NAME} in the wiring or texts."""
    named = re.findall(r"\$\{user_config\.(\w+)\}", " ".join([wiring.model_dump_json(), *texts]))
    return wiring.handed_secrets | set(named)
