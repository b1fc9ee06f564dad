"""Finds Claude Code's name for an MCP tool that another agent has called. Guards use that name.

The other agents' names lose something: which plugin brought the server, a hyphen, or where the
server's name ends. So a name has several readings, each a pair of server and tool. The call gets
every name that one of the plugin's rules speaks of, so that no guard misses it.
"""

from __future__ import annotations

import re

from ..disk.paths import read_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules import Rules

_MAX_BYTES = 1_000_000
_PLUGIN_PREFIX = r"mcp__(plugin_[a-zA-Z0-9-]+_)"  # before the name of a server that a plugin brings


def claude_names(
    readings: list[tuple[str, str]], rules: Rules, environ: dict[str, str], configs: list[str], is_cut: bool = False
) -> list[str]:
    """Return the names under which the call is to be judged.

    `readings` has the likeliest first. `configs` are the files in which the agent's user declares
    servers. `is_cut` says that the agent may have cut off the end of the name.
    """
    watched = {rule["tools"] for rule in [*rules["guards"], *rules["helpers"]] if rule["tools"]}
    patterns = watched | _exceptions(rules)
    declared = _declared_names(readings, rules, environ, configs)
    declared += _respell(declared, patterns)
    possible = _possible_names(readings, patterns)
    possible += _respell(possible, patterns)
    if is_cut:
        possible += _complete(declared + possible, watched)
    matches = {}
    for name in declared + possible:
        # An exception for the server `git` is none for a declared server `git-lab`.
        if declared and name not in declared:
            matches[name] = _matching_patterns(name, watched)
        else:
            matches[name] = _matching_patterns(name, patterns)
    return _choose_names(matches, watched)


def _possible_names(readings: list[tuple[str, str]], patterns: set[str]) -> list[str]:
    """The server may be the user's own, or that of any plugin which the patterns name."""
    prefixes = set(re.findall(_PLUGIN_PREFIX, " ".join(patterns).replace("\\", "")))
    names = []
    for prefix in ["", *sorted(prefixes)]:
        names += [f"mcp__{prefix}{server}__{tool}" for server, tool in readings]
    return names


def _matching_patterns(name: str, patterns: set[str]) -> set[str]:
    return {pattern for pattern in patterns if re.fullmatch(pattern, name)}


def _choose_names(matches: dict[str, set[str]], watched: set[str]) -> list[str]:
    """Take the name that most patterns match, and each other that brings in a further rule."""
    best, *others = sorted(matches, key=lambda name: -len(matches[name]))
    chosen = [best]
    covered = set(matches[best])
    for name in others:
        if (matches[name] & watched) - covered:
            chosen.append(name)
            covered |= matches[name]
    return chosen


def _respell(names: list[str], patterns: set[str]) -> list[str]:
    """Give the names the hyphens and underscores of a pattern. Agents write either one for a dot."""
    respelled = []
    for texts in _literal_texts(patterns):
        for name in names:
            spelling = name
            for text in texts:
                start = _with_underscores(name).find(_with_underscores(text))
                if start >= 0:
                    spelling = spelling[:start] + text + spelling[start + len(text) :]
            if spelling != name:
                respelled.append(spelling)
    return respelled


def _complete(names: list[str], patterns: set[str]) -> list[str]:
    """Return the longer names that the patterns spell out, and that start with one of these."""
    starts = tuple(map(_with_underscores, names))
    completed = []
    for texts in _literal_texts(patterns):
        completed += [text for text in texts if _with_underscores(text).startswith(starts)]
    return completed


def _literal_texts(patterns: set[str]) -> list[list[str]]:
    """For each alternative that names MCP tools, return the texts between its wildcards."""
    alternatives = "|".join(sorted(patterns)).replace("\\", "").split("|")
    return [re.findall(r"[\w-]+", each) for each in alternatives if "mcp__" in each]


def _with_underscores(name: str) -> str:
    return name.replace("-", "_")


def _exceptions(rules: Rules) -> set[str]:
    guards: list[Any] = rules["guards"]
    patterns = set()
    for guard in guards:
        if guard["kind"] == "tool":
            patterns.update(guard["exceptions"])
    return patterns


def _declared_names(
    readings: list[tuple[str, str]], rules: Rules, environ: dict[str, str], configs: list[str]
) -> list[str]:
    """Return the names with the first server that the plugin or the user declares, in JSON or TOML."""
    plugin_config = read_start(f"{environ['CLAUDE_PLUGIN_ROOT']}/.mcp.json", _MAX_BYTES)
    user_configs = "".join(read_start(path, _MAX_BYTES) for path in configs)
    for server, _ in readings:
        tools = [tool for each, tool in readings if each == server]
        if f'"{server}"' in plugin_config:
            return [f"mcp__plugin_{rules['plugin']}_{server}__{tool}" for tool in tools]
        if f'"{server}"' in user_configs or f".{server}]" in user_configs:
            return [f"mcp__{server}__{tool}" for tool in tools]
    return []
