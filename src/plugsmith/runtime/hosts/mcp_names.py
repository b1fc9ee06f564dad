"""Claude Code's name for an MCP tool, by which guards know it.

The other agents' names lose something: which plugin brought the server, a hyphen, or where the server's name ends. Of
the names that a call may have, it gets those that the plugin's rules speak of, so that no guard misses it.
"""

from __future__ import annotations

import re

from ..disk.paths import start_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules import Rules

_MOST_BYTES = 1_000_000


def claude_names(
    readings: list[tuple[str, str]], rules: Rules, environ: dict[str, str], configs: list[str], is_cut: bool = False
) -> list[str]:
    """`readings` are the pairs of server and tool that the agent's name may stand for, the likeliest first.

    `configs` are the files in which the agent's user declares servers. `is_cut` says that the name's end may be lost.
    """
    watched = {rule["tools"] for rule in [*rules["guards"], *rules["helpers"]] if rule["tools"]}
    excepted = _exceptions(rules)
    declared = _declared_names(readings, rules, environ, configs)
    owners = set(re.findall(r"mcp__(plugin_[a-zA-Z0-9-]+_)", " ".join(watched | excepted).replace("\\", "")))
    possible = [f"mcp__{owner}{server}__{tool}" for owner in ["", *sorted(owners)] for server, tool in readings]
    declared += _respelled(declared, watched | excepted)
    possible += _respelled(possible, watched | excepted)
    if is_cut:
        possible += _completed(declared + possible, watched)
    fitting = {}
    for name in declared + possible:
        # An exception for the server `git` is none for a declared server `git-lab`.
        patterns = watched | excepted if name in declared or not declared else watched
        fitting[name] = {pattern for pattern in patterns if re.fullmatch(pattern, name)}
    best, *others = sorted(fitting, key=lambda name: -len(fitting[name]))
    chosen, served = [best], fitting[best]
    for name in others:
        if (fitting[name] & watched) - served:
            chosen.append(name)
            served = served | fitting[name]
    return chosen


def _respelled(names: list[str], patterns: set[str]) -> list[str]:
    """The names with hyphens and underscores where a pattern has them. For a dot, each agent writes one of the two."""
    found = []
    for texts in _literal_texts(patterns):
        for name in names:
            spelled = name
            for text in texts:
                start = _folded(name).find(_folded(text))
                if start >= 0:
                    spelled = spelled[:start] + text + spelled[start + len(text) :]
            if spelled != name:
                found.append(spelled)
    return found


def _completed(names: list[str], patterns: set[str]) -> list[str]:
    """The longer names that the patterns spell out, and that start with one of these."""
    starts = tuple(map(_folded, names))
    return [text for texts in _literal_texts(patterns) for text in texts if _folded(text).startswith(starts)]


def _literal_texts(patterns: set[str]) -> list[list[str]]:
    """For each alternative that names MCP tools, what stands between its wildcards."""
    alternatives = "|".join(sorted(patterns)).replace("\\", "").split("|")
    return [re.findall(r"[\w-]+", each) for each in alternatives if "mcp__" in each]


def _folded(name: str) -> str:
    return name.replace("-", "_")


def _exceptions(rules: Rules) -> set[str]:
    guards: list[Any] = rules["guards"]
    return {pattern for guard in guards if guard["kind"] == "tool" for pattern in guard["exceptions"]}


def _declared_names(
    readings: list[tuple[str, str]], rules: Rules, environ: dict[str, str], configs: list[str]
) -> list[str]:
    """The names with the first server that the plugin or the user declares, in JSON or in TOML."""
    own = start_of(f"{environ['CLAUDE_PLUGIN_ROOT']}/.mcp.json", _MOST_BYTES)
    users = "".join(start_of(path, _MOST_BYTES) for path in configs)
    for server, _ in readings:
        tools = [tool for each, tool in readings if each == server]
        if f'"{server}"' in own:
            return [f"mcp__plugin_{rules['plugin']}_{server}__{tool}" for tool in tools]
        if f'"{server}"' in users or f".{server}]" in users:
            return [f"mcp__{server}__{tool}" for tool in tools]
    return []
