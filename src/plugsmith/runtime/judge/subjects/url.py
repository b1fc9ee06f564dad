"""Guards that ask a policy server, in the protocol of Claude Code's HTTP hooks."""

from __future__ import annotations

import json

from ...errors import Failure
from ...hosts.guard_script import read_reply, script_input
from ...run.policy_server import post
from ...run.secret_env import secret_variables
from ...run.variables import expand
from ..hook_reply import objections_in_reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...hosts.guard_script import Reply
    from ...rules import GuardRule
    from ..event import Event
    from ..verdict import Objection

    class UrlRule(GuardRule):
        url: str
        secret: str
        expects: list[str]  # the tools that its author named


def check(event: Event, guard: UrlRule) -> Iterator[Objection]:
    return objections_in_reply(event, guard["name"], lambda: _ask_server(event, guard))


def _ask_server(event: Event, guard: UrlRule) -> Reply:
    plugin = event.plugin
    token = ""
    if guard["secret"]:
        token = secret_variables(plugin, [guard["secret"]])[guard["secret"].upper()].strip()
    request = script_input(event.call, guard["expects"], event.skill)
    url = expand(event, guard["url"])
    body = post(url, request.encode(), token, guard["timeout"], plugin.environ)
    if body.strip() and not _is_an_answer(body):
        raise Failure("its server answered with something other than a hook's JSON")
    return read_reply(0, body, "", request, plugin.mask, logs=False)


def _is_an_answer(body: str) -> bool:
    """Whether it is a JSON object other than our own request, which some servers echo."""
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        return False
    return isinstance(answer, dict) and "tool_name" not in answer
