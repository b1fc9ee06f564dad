"""Detectors and helper hooks. Whatever goes wrong in one, the call goes on and the others still run."""

from __future__ import annotations

from ..hosts.wire import Failure, dumps
from ..patterns import search
from ..start.deadline import SECONDS, set_deadline
from .log import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..hosts.answer import Answer
    from ..judge.event import Event
    from ..plugin import InstalledPlugin

DETECTOR_SECONDS = 10
_MAX_CONTEXT = 1_000_000  # characters read from a context file


def _run(
    plugin: InstalledPlugin, words: list[str], seconds: int, payload: dict[str, Any], file: str | None = None
) -> tuple[int, str]:
    """A program's exit status and output. It gets the event on standard input."""
    from . import programs

    set_deadline(seconds + SECONDS)
    outcome = programs.run(plugin, programs.command_line(plugin, words, file), seconds, stdin=dumps(payload))
    if outcome.status is None:
        raise Failure(f"{words[0]} timed out after {seconds} s")
    return outcome.status, outcome.stdout.text(plugin)


def detect(plugin: InstalledPlugin, event: Event, payload: dict[str, Any], answer: Answer) -> None:
    """Log a use of a skill once, however many detectors watch it."""
    watching = [each for each in plugin.rules["detectors"] if any(map(event.is_skill, each["skills"]))]
    if not watching or event.name not in ("PreToolUse", "UserPromptExpansion"):
        return
    use = {"skill": event.skill, "via": "model" if event.name == "PreToolUse" else "slash"}
    record(plugin, "skill", **use)
    for detector in watching:
        try:
            status, output = (
                _run(plugin, detector["run"], DETECTOR_SECONDS, payload | use) if detector["run"] else (0, "")
            )
            if status:
                raise Failure(f"its program ended with status {status}: {output}")
        except Failure as failure:
            answer.notices.append(f"{plugin.name}: the detector {detector['name']} failed: {failure}")


def _applies(hook: dict[str, Any], event: Event) -> bool:
    if "match" in hook:
        return search(hook["match"], event.prompt, ignore_case=True)
    if "paths" in hook:
        return event.matches_path(hook["paths"])
    return "tools" not in hook or ("Skill" if event.skill else event.tool) in hook["tools"]


def _read(plugin: InstalledPlugin, path: str) -> str:
    try:
        with open(f"{plugin.root}/{path}", encoding="utf-8-sig") as file:
            return file.read(_MAX_CONTEXT).strip()
    except OSError as error:
        raise Failure(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise Failure(f"{path} is not saved as UTF-8") from None


def _help(plugin: InstalledPlugin, hook: dict[str, Any], event: Event, payload: dict[str, Any], answer: Answer) -> None:
    file = None
    if hook["when"] == "after-edit":
        file = event.input.get("file_path") or event.input.get("notebook_path")
    if "context" in hook:
        answer.context.append(plugin.expand(hook["context"], file))
    if "context_file" in hook:
        answer.context.append(_read(plugin, hook["context_file"]))
    if "skill" in hook:
        answer.context.append(f"Use the skill {hook['skill']} for this request: invoke it with the Skill tool first.")
    if "run" not in hook:
        return
    status, output = _run(plugin, hook["run"], hook["timeout"], payload, file)
    failed = f"{plugin.name}: the check {hook['name']} failed with exit status {status}"
    if hook["when"] not in ("after-edit", "stop"):
        if status:
            raise Failure(f"its program ended with status {status}: {output}")
        answer.context += [output] if output else []
    elif status and file:
        answer.context.append(f"{failed} after the edit of {file}.\n{output}")
    elif status and not payload.get("stop_hook_active"):
        answer.unfinished.append(f"{failed}. Mend that before you finish.\n{output}")
    elif status:  # the model has had its chance; holding it again could go on for ever
        answer.notices.append(f"{failed}, and the turn has ended all the same.")


def assist(plugin: InstalledPlugin, event: Event, payload: dict[str, Any], answer: Answer) -> None:
    for hook in plugin.rules["hooks"][event.name]:
        try:
            if _applies(hook, event):
                _help(plugin, hook, event, payload, answer)
        except Failure as failure:
            notice = f"{plugin.name}: the hook {hook['name']} failed: {failure}"
            answer.notices.append(notice)
            if hook["when"] == "after-edit":  # or the model would take silence for a passed check
                answer.context.append(notice)
