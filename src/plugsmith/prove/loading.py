"""Whether the plugin loads as its users get it, judged by a session of ordinary work."""

import json
import re
import sys
from collections.abc import Iterator

from plugsmith.host.events import EVENTS
from plugsmith.prove.hook_problems import log_entries
from plugsmith.prove.install import MARKETPLACE, listed_name
from plugsmith.prove.model import Json
from plugsmith.prove.outcome import ASK_CHECK, LOADS, Outcome
from plugsmith.prove.remote_parts import url_guards
from plugsmith.prove.run import Run
from plugsmith.prove.workspace import Target

_NAME = "the plugin and its hooks"


def loading_outcomes(target: Target, run: Run) -> Iterator[Outcome]:
    yield _plugin(target, run)
    python = target.install.python
    if python and python.used != python.claimed:
        instead = f"Python 3.{python.used}" if python.used else "no Python"
        detail = f"it is the oldest that the plugin is taken to support, and is not at hand. The hooks got {instead}."
        fix = f"Install it, as with `uv python install 3.{python.claimed}`, or state requires-python in pyproject.toml."
        if sys.platform == "win32":
            fix = "Put it first on PATH, or state requires-python in pyproject.toml."
        yield Outcome(LOADS, f"Python 3.{python.claimed} is untested", "note", detail, fix)
    for name in (name for plugin in target.install.packages for name in url_guards(plugin)):
        detail = "a stand-in answered for it, which refuses only what the guard's scenarios expect it to."
        yield Outcome(LOADS, f"the server of the guard {name} is untested", "note", detail)
    for name in target.install.absent_dependencies:
        detail = "it does not lie in this marketplace's folder, so the plugin was tried without it."
        yield Outcome(LOADS, f"the dependency {name} is absent", "note", detail)


def _plugin(target: Target, run: Run) -> Outcome:
    if not run.init:
        said = run.stderr.strip() or str(run.events[-1:])
        return Outcome(LOADS, _NAME, "fail", f"Claude Code did not start: {said:.500}", hooks=run.hooks())
    reported = run.init.get("plugin_errors", ())
    errors = [_error_text(error) for error in reported if not _is_too_new(target, error)]
    errors += [] if reported else _logged_errors(target, run)
    names = {target.plugin.name, listed_name(target.plugin)}
    if not errors and not names & {plugin["name"] for plugin in run.init["plugins"]}:
        errors = ["Claude Code does not load it" + (" through its marketplace entry." if target.plugin.entry else ".")]
    files = [target.plugin.manifest_file, *target.plugin.hook_files, *target.plugin.mcp_files]
    paths = [file.source.path for file in files if file.source.path.exists()]
    errors += [f"{path.name}: {why}" for path in paths if (why := target.install.why_absent(path))]
    if errors:
        return Outcome(LOADS, _NAME, "fail", "\n".join(errors), ASK_CHECK)
    return Outcome(LOADS, _NAME, remark=_conditions(target))


def _conditions(target: Target) -> str:
    install, parts = target.install, []
    if not target.plugin.hook_files and not target.plugin.hooks:
        parts.append("it has none")
    if target.plugin.entry:
        parts.append("through its marketplace")
    if needed := [plugin.name for plugin in install.packages][1:]:
        parts.append(f"with {' and '.join(needed)}")
    if install.python and install.python.used:
        parts.append(f"on Python 3.{install.python.used}")
    return f"({', '.join(parts)})" if parts else ""


def _logged_errors(target: Target, run: Run) -> list[str]:
    """Some parts, such as language servers, load after the host has given its account. It only logs their errors."""
    names = "|".join(map(re.escape, {target.plugin.name, listed_name(target.plugin)}))
    about_it = re.compile(rf"\b[Pp]lugin \"?({names})(@{MARKETPLACE}|@inline)?[\":, ]")
    errors = [text for level, text in log_entries(run) if level == "ERROR" and about_it.search(text.partition("\n")[0])]
    return [_error_text({"message": " ".join(text.split())}) for text in dict.fromkeys(errors)]


def _issues(error: Json) -> list[Json]:
    """Older hosts quote their schema library's whole report."""
    try:
        issues = json.loads(error["message"].removeprefix("Hook load failed: "))
    except ValueError:
        return []
    return issues if isinstance(issues, list) else []


def _error_text(error: Json) -> str:
    parts = [f"{'.'.join(map(str, issue.get('path', ())))}: {issue.get('message')}" for issue in _issues(error)]
    text = f"Hooks failed to load: {'; '.join(parts)}" if parts else error["message"]
    return re.sub(r"/\S*/plugin-test-\w+/with space/plugins/\d+/[^/]+/", "", text)[:1000]


def _is_too_new(target: Target, error: Json) -> bool:
    """Whether it is only about events that this build lacks, in a file of their own: then nothing else is lost."""
    unknown = {event for event, since in EVENTS.items() if not target.since(since)}
    files = [set(file.top["hooks"].entries) for file in target.plugin.hook_files]
    apart = all(events <= unknown or not events & unknown for events in files)
    issues = _issues(error)
    return apart and bool(issues) and all(issue.get("path", [])[1:] in ([name] for name in unknown) for issue in issues)
