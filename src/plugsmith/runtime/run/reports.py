"""What a sink is told of a verdict: who, where, and the call without its secrets."""

from __future__ import annotations

import getpass
import json
import re

from ..disk.paths import absolute, start_of
from ..disk.remotes import repository_of
from ..disk.repository import current_branch
from ..errors import Failure
from ..hosts import read_call
from ..hosts.jsonio import with_texts_changed
from ..hosts.neutral import HookInput
from ..judge.event import Event
from ..judge.secrets.in_calls import secrets_in_call, written_spans
from ..judge.secrets.known import known_secrets
from ..judge.secrets.tokens import token_spans
from .masking import MASK, covered, secret_spans
from .shorten import join_ends

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..plugin import InstalledPlugin

_LONGEST_TEXT = 4000
# A reason quotes only the start of a long command, and half of a secret would not be recognised.
_CUT_WORD = re.compile(r"\S{1,200}…(?!⟧)")
_EVERY_SECRET: Any = {"rules_off": [], "exceptions": []}  # as the preset secret-files would seek them


def event_of(payload: dict[str, Any], plugin: InstalledPlugin) -> Event:
    """A call that could not be read, or was lost with its process, is reported as an empty one."""
    try:
        return Event(read_call(payload), plugin)
    except Failure:
        return Event(HookInput("", {}), plugin)


def complete(reports: list[dict[str, str]], event: Event, time: str) -> list[dict[str, Any]]:
    hide = _hider(event)
    folder = event.location
    common = {
        "time": time,
        "call": with_texts_changed(_call(event), hide),
        "cwd": absolute("/", event.cwd),
        "repository": repository_of(folder, event.plugin.environ) or None,
        "branch": current_branch(folder) or None,
        "user": _user(),
        "session": event.call.session,
        "plugin": event.plugin.name,
        "plugin_version": _version(event.plugin),
    }
    return [report | {"reason": hide(_CUT_WORD.sub("…", report["reason"]))} | common for report in reports]


def _call(event: Event) -> dict[str, Any]:
    """The text of a file or of a prompt is left out, because no mask could be trusted with it."""
    call = event.call
    if call.writes:
        return {"tool": call.tool, "input": {"file_path": call.writes}}
    if call.typed:
        return {"tool": call.acts_as, "input": {"skill": call.skill, "args": call.arguments}}
    if call.attaches:
        return {"tool": "", "input": {"files": call.attaches}}
    return {"tool": call.tool, "input": call.input}


def _hider(event: Event) -> Callable[[str], str]:
    known = [secret.value for secret in known_secrets(event, _EVERY_SECRET) if secret.is_distinctive]
    secrets = {*known, *event.plugin.secrets.values(), *secrets_in_call(event.call)}
    # Text that a guard keeps out of files is often a key.
    guarded = [guard.get("pattern") for guard in event.plugin.rules["guards"] if guard["kind"] == "content"]

    def hide(text: str) -> str:
        spans = [*token_spans(text), *secret_spans(text, secrets), *written_spans(text)]
        spans += [found.span() for pattern in guarded for found in re.finditer(str(pattern), text) if found[0]]
        text = covered(text, spans, MASK)
        if len(text) <= _LONGEST_TEXT:
            return text
        return join_ends(text, text, _LONGEST_TEXT, f"{len(text):,} characters")

    return hide


def _user() -> str | None:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # a container's user may have no name
        return None


def _version(plugin: InstalledPlugin) -> object:
    """From the manifest, because a version can be raised without a sync."""
    try:
        return json.loads(start_of(f"{plugin.root}/.claude-plugin/plugin.json", 1_000_000).lstrip("\ufeff"))["version"]
    except (ValueError, LookupError, TypeError):
        return None
