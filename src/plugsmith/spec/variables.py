"""Refuses a `${...}` that Claude Code would not replace, or that would expose a secret."""

import re

from plugsmith.errors import suggest
from plugsmith.host.variables import OPTION_PREFIX, VARIABLES, Tier
from plugsmith.spec.base import Problem
from plugsmith.spec.starting import Starting
from plugsmith.spec.wiring import Wiring
from plugsmith.spec.yamlfile import Place

_VARIABLE = re.compile(
    r"""
    \$\{ (?P<host>CLAUDE_\w+) \}
    | \$\{ user_config\. (?P<option>[^}\s]{0,200}) \}
    | \$\{? (?P<environment>CLAUDE_PLUGIN_OPTION_\w+)
    """,
    re.VERBOSE,
)


def check_wiring_variables(wiring: Wiring) -> None:
    for place, words in wiring.values_of("run", ("guards", "actions", "detectors", "hooks")):
        _check_text(" ".join(words), "hook-exec", wiring, place)
    for place, text in wiring.values_of("context", ("hooks",)):
        _check_text(text, "hook-exec", wiring, place)
    for place, url in wiring.values_of("url", ("guards",)):
        _check_text(url, "hook-exec", wiring, place)
    for place, words in wiring.values_of("run", ("mcp", "lsp")):
        _check_text(" ".join(words), "mcp", wiring, place)
    for place, url in wiring.values_of("url", ("mcp",)):
        _check_text(url, "mcp", wiring, place)
    for place, table in wiring.values_of("env", ("lsp",)):
        _check_text(" ".join(table.values()), "mcp", wiring, place)
    # An MCP server's environment and headers are the only texts that may name a secret.
    for key in ("env", "headers"):
        for place, table in wiring.values_of(key, ("mcp",)):
            _refuse_unknown_variables(" ".join(table.values()), "mcp", wiring, place)


def check_starting_variables(starting: Starting, wiring: Wiring) -> None:
    for place, body in starting.values_of("body", ("skills",)):
        _check_text(body, "skill", wiring, place)
    for place, body in starting.values_of("body", ("agents",)):
        _check_text(body, "agent", wiring, place)
    for key in ("description", "argument_hint"):
        for place, text in starting.values_of(key, ("skills", "agents")):
            _refuse_secrets(text, wiring, place)
    for place, body in starting.values_of("body", ("output_styles",)):
        found = _VARIABLE.search(body)
        if found:
            what = f"Claude Code does not replace {found[0]} in an output style."
            raise Problem(what, "Write the text out, or use a session-start hook.", *place)


def _check_text(text: str, tier: Tier, wiring: Wiring, place: Place) -> None:
    _refuse_secrets(text, wiring, place)
    _refuse_unknown_variables(text, tier, wiring, place)


def _refuse_secrets(text: str, wiring: Wiring, place: Place) -> None:
    for name in wiring.secrets:
        if f"${{user_config.{name}}}" in text:
            raise Problem(
                f"the secret {name} cannot be used here: it must stay out of prompts and command lines.",
                "List it under `secrets` of an action, a hook or an MCP server, which gets it in its environment.",
                *place,
            )


def _refuse_unknown_variables(text: str, tier: Tier, wiring: Wiring, place: Place) -> None:
    for found in _VARIABLE.finditer(text):
        if found["option"] is not None:
            _require_option(found["option"], wiring, place)
        variable = found["host"] or found["environment"] or ""
        if variable.startswith(OPTION_PREFIX):
            fix = "Write ${user_config.KEY} for an option. A secret goes to an action."
            raise Problem(f"{variable} has no value here.", fix, *place)
        if variable in VARIABLES and tier not in VARIABLES[variable]:
            usable = ", ".join(f"${{{name}}}" for name, tiers in VARIABLES.items() if tier in tiers)
            what = f"Claude Code does not replace {found[0]} here."
            raise Problem(what, f"These work: {usable}.", *place)


def _require_option(name: str, wiring: Wiring, place: Place) -> None:
    options = [option.name for option in wiring.options]
    if name not in options:
        fix = suggest(name, options) if options else f"Declare it first: plugin-add option {name}"
        raise Problem(f"the plugin has no option {name}.", fix, *place)
