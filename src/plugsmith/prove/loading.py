"""Judges from a session of ordinary work whether the plugin loads as its users get it."""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace

from plugsmith.host.events import EVENTS
from plugsmith.prove.install import MARKETPLACE, listed_name
from plugsmith.prove.model import Json
from plugsmith.prove.outcome import ASK_CHECK, LOADS, Outcome
from plugsmith.prove.pythons import PythonChoice
from plugsmith.prove.remote_parts import url_guards
from plugsmith.prove.run import Run
from plugsmith.prove.workspace import Target

_FOLDER_OF_COPY = re.compile(r"/\S*/plugin-test-\w+/with space/plugins/\d+/[^/]+/")


def loading_outcomes(target: Target, run: Run) -> Iterator[Outcome]:
    install = target.install
    yield _judge_loading(target, run)
    if install.python and install.python.used != install.python.claimed:
        yield _untested_python(install.python)
    for plugin in install.packages:
        for name in url_guards(plugin):
            detail = "a stand-in answered for it, which refuses only what the guard's scenarios expect it to."
            yield Outcome(LOADS, f"the server of the guard {name} is untested", "note", detail)
    for name in install.absent_dependencies:
        detail = "it does not lie in this marketplace's folder, so the plugin was tried without it."
        yield Outcome(LOADS, f"the dependency {name} is absent", "note", detail)


def _untested_python(python: PythonChoice) -> Outcome:
    instead = f"Python 3.{python.used}" if python.used else "no Python"
    detail = f"it is the oldest that the plugin is taken to support, and is not at hand. The hooks got {instead}."
    if sys.platform == "win32":
        install = "Put it first on PATH"
    else:
        install = f"Install it, as with `uv python install 3.{python.claimed}`"
    fix = f"{install}, or state requires-python in pyproject.toml."
    return Outcome(LOADS, f"Python 3.{python.claimed} is untested", "note", detail, fix)


def _judge_loading(target: Target, run: Run) -> Outcome:
    outcome = Outcome(LOADS, "the plugin and its hooks")
    if not run.init:
        error = run.stderr.strip() or str(run.events[-1:])
        return outcome.with_hooks(run.hooks()).failed(f"Claude Code did not start: {error:.500}")
    errors = [*_host_errors(target, run), *_unshipped_files(target)]
    if errors:
        return outcome.failed("\n".join(errors), ASK_CHECK)
    return replace(outcome, remark=_describe_install(target))


def _host_errors(target: Target, run: Run) -> list[str]:
    names = {target.plugin.name, listed_name(target.plugin)}
    messages = [error["message"] for error in run.init.get("plugin_errors", ())]
    if messages:
        messages = [message for message in messages if not _is_only_about_newer_events(target, message)]
    else:
        messages = _logged_errors(run, names)
    if messages:
        return [_shorten(message) for message in messages]
    if any(plugin["name"] in names for plugin in run.init["plugins"]):
        return []
    if target.plugin.entry:
        return ["Claude Code does not load it through its marketplace entry."]
    return ["Claude Code does not load it."]


def _unshipped_files(target: Target) -> Iterator[str]:
    plugin = target.plugin
    for file in [plugin.manifest_file, *plugin.hook_files, *plugin.mcp_files]:
        path = file.source.path
        reason = target.install.why_absent(path)
        if reason and path.exists():
            yield f"{path.name}: {reason}"


def _describe_install(target: Target) -> str:
    """Return a remark such as "(through its marketplace, on Python 3.9)"."""
    install = target.install
    parts = []
    if not target.plugin.hook_files and not target.plugin.hooks:
        parts.append("it has none")
    if target.plugin.entry:
        parts.append("through its marketplace")
    if install.dependency_names:
        parts.append(f"with {' and '.join(install.dependency_names)}")
    if install.python and install.python.used:
        parts.append(f"on Python 3.{install.python.used}")
    return f"({', '.join(parts)})" if parts else ""


def _logged_errors(run: Run, names: set[str]) -> list[str]:
    """Find the errors of parts that load after the init event, such as language servers."""
    any_name = "|".join(map(re.escape, names))
    about_plugin = re.compile(rf"\b[Pp]lugin \"?({any_name})(@{MARKETPLACE}|@inline)?[\":, ]")
    errors = []
    for entry in run.log_entries:
        if entry.level == "ERROR" and about_plugin.search(entry.text.partition("\n")[0]):
            errors.append(" ".join(entry.text.split()))
    return list(dict.fromkeys(errors))


def _schema_issues(message: str) -> list[Json]:
    """Older hosts quote the whole report of their schema library. Return its list of issues."""
    try:
        issues = json.loads(message.removeprefix("Hook load failed: "))
    except ValueError:
        return []
    return issues if isinstance(issues, list) else []


def _shorten(message: str) -> str:
    parts = []
    for issue in _schema_issues(message):
        path = ".".join(map(str, issue.get("path", ())))
        parts.append(f"{path}: {issue.get('message')}")
    if parts:
        message = f"Hooks failed to load: {'; '.join(parts)}"
    return _FOLDER_OF_COPY.sub("", message)[:1000]


def _is_only_about_newer_events(target: Target, message: str) -> bool:
    """Return whether the host rejects only events that it lacks, and loses no other hook."""
    unknown = {event for event, version in EVENTS.items() if not target.is_at_least(version)}
    for file in target.plugin.hook_files:
        events = set(file.top["hooks"].entries)
        if events & unknown and events - unknown:  # the host drops the whole file
            return False
    paths = [issue.get("path", []) for issue in _schema_issues(message)]  # such as hooks.EVENT
    return bool(paths) and all(len(path) == 2 and path[1] in unknown for path in paths)
