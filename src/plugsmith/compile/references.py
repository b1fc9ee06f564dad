"""What compiled rules and skills name, and whether it is there. plugin-check and the writers ask the same."""

import ast
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from plugsmith.errors import suggest
from plugsmith.host.plugin import Component
from plugsmith.host.source import Span
from plugsmith.layout import RUNTIME
from plugsmith.runtime.errors import Failure
from plugsmith.runtime.hosts.neutral import MAX_CONTEXT, context_length
from plugsmith.runtime.run.helpers import decode_context
from plugsmith.spec.scope import is_among

# The stub's path is public: users' skills name it, and the action follows it.
_REQUEST = re.compile(rf"""\$\{{?CLAUDE_PLUGIN_ROOT\}}?"?/{RUNTIME}request(?:\.ps1)?["']?[ \t]+["']?([a-z0-9][\w-]*)""")
_LISTS = {"guards": "guards", "helpers": "hooks", "sinks": "hooks", "detectors": "detectors", "actions": "actions"}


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
    for name, key in _LISTS.items():
        for rule in rules.get(name, ()):
            who = f"the {key.removesuffix('s')} {rule['name']}"
            for skill in rule.get("own_skills", ()):
                if not is_among(skill, skills):
                    fix = "Put its new name into plugin.yaml and run plugin-sync, or restore it."
                    what = f"{who} names the skill {skill}, which the plugin does not have."
                    yield BrokenReference(key, rule["name"], skill, what, fix)
            for path in rule.get("own_files", ()):
                if problem := _file_problem(rule["kind"], path, read(path)):
                    yield BrokenReference(key, rule["name"], path, f"{who} cannot work: {problem[0]}", problem[1])


def files_named(rules: Mapping[str, Any]) -> list[str]:
    return [path for name in _LISTS for rule in rules.get(name, ()) for path in rule.get("own_files", ())]


def missing_file(path: str) -> tuple[str, str]:
    fix = f"Write or restore it, or correct its path in plugin.yaml. A project's file is ${{CLAUDE_PROJECT_DIR}}/{path}"
    return f"the plugin has no file {path}.", fix


def _file_problem(kind: str, path: str, content: bytes | None) -> tuple[str, str] | None:
    if content is None and kind in ("python", "file"):
        return f"the plugin has no file {path}.", "Restore it, or correct its path in plugin.yaml."
    if content is None:
        return missing_file(path)
    if kind == "python":
        return _guard_problem(path, content)
    if kind == "file":
        return _context_problem(path, content)
    return None


def _guard_problem(path: str, content: bytes) -> tuple[str, str] | None:
    fix = "Mend it. Until then it blocks every call that it watches."
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(ast.parse(content, feature_version=(3, 9)), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = f":{error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        return f"{path}{line} does not compile on Python 3.9: {getattr(error, 'msg', error)}.", fix
    if "check" not in code.co_names and b"import *" not in content:
        return f"{path} has no function check(event).", fix
    return None


def _context_problem(path: str, content: bytes) -> tuple[str, str] | None:
    try:
        length = context_length(decode_context(content, path))
    except Failure as failure:
        return f"{failure}.", "Save it as UTF-8."
    if length > MAX_CONTEXT:
        fix = "Split it between several hooks, or move it into a skill."
        return f"{path} has {length:,} characters, and Claude Code passes on {MAX_CONTEXT:,} at most.", fix
    return None


def requested_actions(components: Sequence[Component]) -> Iterator[tuple[str, Span]]:
    """Each action that a skill, a command or an agent tells the model to request."""
    for component in components:
        for found in _REQUEST.finditer(component.source.text):
            yield found[1], Span(component.source, *found.span(1))


def unknown_action(name: str, actions: Collection[str]) -> tuple[str, str]:
    fix = suggest(name, actions) if actions else f"Add it: plugin-add action {name}"
    return f"the action {name} is requested here, and the plugin has none of that name.", fix
