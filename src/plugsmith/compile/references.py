"""Finds the files, skills and actions that a plugin refers to, and those that are missing or unusable.

plugin-check reports these, and the commands that write refuse to leave one behind.
"""

import ast
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from plugsmith.errors import suggest
from plugsmith.host.plugin import Component
from plugsmith.host.source import Span
from plugsmith.layout import RUNTIME
from plugsmith.runtime.errors import Failure
from plugsmith.runtime.hosts.neutral import MAX_CONTEXT, context_length
from plugsmith.runtime.run.helpers import decode_context
from plugsmith.spec.scope import is_among

# A skill requests an action by running this script with the action's name.
_REQUEST = re.compile(
    rf"""
    \$\{{?CLAUDE_PLUGIN_ROOT\}}?"? /{RUNTIME}request (?:\.ps1)? ["']?
    [ \t]+
    ["']? (?P<action>[a-z0-9][\w-]*)
    """,
    re.VERBOSE,
)
# Each list in the compiled rules, and the key of plugin.yaml that it comes from.
_WIRING_KEYS = {
    "guards": "guards",
    "helpers": "hooks",
    "sinks": "hooks",
    "detectors": "detectors",
    "actions": "actions",
}


class ReferenceProblem(NamedTuple):
    what: str
    fix: str


@dataclass(frozen=True)
class BrokenReference:
    key: str  # the wiring's list that holds the part
    part: str
    target: str  # the file or the skill that it names
    what: str
    fix: str


def broken_references(
    rules: Mapping[str, Any], read: Callable[[str], bytes | None], skills: Collection[str]
) -> Iterator[BrokenReference]:
    """`read` gives the content of a file of the plugin, or None for one that is missing."""
    for key, rule in _rules_with_keys(rules):
        who = f"the {key.removesuffix('s')} {rule['name']}"
        for skill in rule.get("own_skills", ()):
            if not is_among(skill, skills):
                what = f"{who} names the skill {skill}, which the plugin does not have."
                fix = "Put its new name into plugin.yaml and run plugin-sync, or restore it."
                yield BrokenReference(key, rule["name"], skill, what, fix)
        for path in rule.get("own_files", ()):
            problem = _check_file(rule["kind"], path, read(path))
            if problem:
                what = f"{who} cannot work: {problem.what}"
                yield BrokenReference(key, rule["name"], path, what, problem.fix)


def files_named(rules: Mapping[str, Any]) -> list[str]:
    """List the files of the plugin that the compiled rules need."""
    return [path for _, rule in _rules_with_keys(rules) for path in rule.get("own_files", ())]


def _rules_with_keys(rules: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, key in _WIRING_KEYS.items():
        for rule in rules.get(name, ()):
            yield key, rule


def missing_file(path: str) -> ReferenceProblem:
    fix = "Write or restore it, or correct its path in plugin.yaml."
    in_project = f"A project's file is ${{CLAUDE_PROJECT_DIR}}/{path}"
    return ReferenceProblem(f"the plugin has no file {path}.", f"{fix} {in_project}")


def _check_file(kind: str, path: str, content: bytes | None) -> ReferenceProblem | None:
    if content is None and kind in ("python", "file"):  # These can never be the project's.
        fix = "Restore it, or correct its path in plugin.yaml."
        return ReferenceProblem(f"the plugin has no file {path}.", fix)
    if content is None:
        return missing_file(path)
    if kind == "python":
        return _check_python_guard(path, content)
    if kind == "file":
        return _check_context_file(path, content)
    return None


def _check_python_guard(path: str, content: bytes) -> ReferenceProblem | None:
    fix = "Mend it. Until then it blocks every call that it watches."
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content, feature_version=(3, 9))
            code = compile(tree, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        where = path
        if isinstance(error, SyntaxError) and error.lineno:
            where += f":{error.lineno}"
        reason = getattr(error, "msg", error)
        return ReferenceProblem(f"{where} does not compile on Python 3.9: {reason}.", fix)
    if "check" not in code.co_names and b"import *" not in content:
        return ReferenceProblem(f"{path} has no function check(event).", fix)
    return None


def _check_context_file(path: str, content: bytes) -> ReferenceProblem | None:
    try:
        length = context_length(decode_context(content, path))
    except Failure as failure:
        return ReferenceProblem(f"{failure}.", "Save it as UTF-8.")
    if length > MAX_CONTEXT:
        what = f"{path} has {length:,} characters, and Claude Code passes on {MAX_CONTEXT:,} at most."
        return ReferenceProblem(what, "Split it between several hooks, or move it into a skill.")
    return None


def requested_actions(components: Sequence[Component]) -> Iterator[tuple[str, Span]]:
    """Yield each action that a skill, a command or an agent tells the model to request."""
    for component in components:
        for found in _REQUEST.finditer(component.source.text):
            yield found["action"], Span(component.source, *found.span("action"))


def unknown_action(name: str, actions: Collection[str]) -> ReferenceProblem:
    what = f"the action {name} is requested here, and the plugin has none of that name."
    if not actions:
        return ReferenceProblem(what, f"Add it: plugin-add action {name}")
    return ReferenceProblem(what, suggest(name, actions))
