"""Completes the report of a verdict for a sink, which is a hook with `when: verdict`.

The report gets the user, the place and the call. It leaves the machine, so its secrets are masked.
"""

from __future__ import annotations

import getpass
import json
import re

from ..disk.paths import absolute, read_start
from ..disk.remotes import repository_of
from ..disk.repository import current_branch
from ..errors import Failure
from ..hosts import read_call
from ..hosts.jsonio import map_texts
from ..hosts.neutral import HookInput
from ..judge.event import Event
from ..judge.secrets.in_calls import secrets_in_call, written_spans
from ..judge.secrets.known import known_secrets
from ..judge.secrets.tokens import token_spans
from .masking import MASK, replace_spans, secret_spans
from .shorten import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..hosts.neutral import Report
    from ..plugin import InstalledPlugin

_MAX_TEXT_LENGTH = 4000
_MAX_MANIFEST_BYTES = 1_000_000
# A reason quotes only the start of a long command, and half of a secret would not be recognised.
_TRUNCATED_WORD = re.compile(r"\S{1,200}…(?!⟧)")
_SECRET_FILES_DEFAULTS: Any = {"rules_off": [], "exceptions": []}


def read_event(payload: dict[str, Any], plugin: InstalledPlugin) -> Event:
    """A call that could not be read, or was lost with its process, is reported as an empty one."""
    try:
        return Event(read_call(payload), plugin)
    except Failure:
        return Event(HookInput("", {}), plugin)


def complete_reports(reports: list[Report], event: Event, time: str) -> list[dict[str, Any]]:
    mask = _make_mask(event)
    folder = event.location
    details = {
        "time": time,
        "call": map_texts(_describe_call(event.call), mask),
        "cwd": absolute("/", event.cwd),
        "repository": repository_of(folder, event.plugin.environ) or None,
        "branch": current_branch(folder) or None,
        "user": _login_name(),
        "session": event.call.session,
        "plugin": event.plugin.name,
        "plugin_version": _read_version(event.plugin),
    }
    completed = []
    for report in reports:
        reason = mask(_TRUNCATED_WORD.sub("…", report["reason"]))
        completed.append({**report, "reason": reason, **details})
    return completed


def _describe_call(call: HookInput) -> dict[str, Any]:
    """The text of a file or of a prompt is left out, because no mask could be trusted with it."""
    if call.writes:
        return {"tool": call.tool, "input": {"file_path": call.writes}}
    if call.typed:
        return {"tool": call.acts_as, "input": {"skill": call.skill, "args": call.arguments}}
    if call.attaches:
        return {"tool": "", "input": {"files": call.attaches}}
    return {"tool": call.tool, "input": call.input}


def _make_mask(event: Event) -> Callable[[str], str]:
    secrets = {*event.plugin.secrets.values(), *secrets_in_call(event.call)}
    for secret in known_secrets(event, _SECRET_FILES_DEFAULTS):
        if secret.is_distinctive:
            secrets.add(secret.value)
    # Text that a guard keeps out of files is often a key.
    guards = event.plugin.rules["guards"]
    patterns = [str(guard.get("pattern")) for guard in guards if guard["kind"] == "content"]

    def mask(text: str) -> str:
        spans = [*token_spans(text), *secret_spans(text, secrets), *written_spans(text)]
        for pattern in patterns:
            spans += [found.span() for found in re.finditer(pattern, text) if found[0]]
        return shorten(replace_spans(text, spans, MASK), _MAX_TEXT_LENGTH)

    return mask


def _login_name() -> str | None:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # a container's user may have no name
        return None


def _read_version(plugin: InstalledPlugin) -> object:
    """Read the manifest, and not the rules, because a version can be raised without a sync."""
    manifest = read_start(f"{plugin.root}/.claude-plugin/plugin.json", _MAX_MANIFEST_BYTES)
    try:
        return json.loads(manifest.lstrip("\ufeff"))["version"]
    except (ValueError, LookupError, TypeError):
        return None
