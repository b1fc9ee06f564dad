"""What a hook says back. All of its text leaves through `send`, and is masked there."""

from __future__ import annotations

import sys

from .wire import dumps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..plugin import InstalledPlugin

# Neither an empty script nor a crash ends with these, so only a decision lets a call through.
GO_ON, REFUSED = 70, 71


class Answer:
    def __init__(self, plugin: InstalledPlugin) -> None:
        self.plugin = plugin
        self.event = ""
        self.refusals: list[str] = []  # stop the call or the prompt
        self.questions: list[str] = []  # make the host ask the person
        self.notices: list[str] = []  # for the person only
        self.context: list[str] = []  # for the model only
        self.unfinished: list[str] = []  # keep the model from stopping
        self.response: dict[str, Any] | None = None  # replaces the tool's

    def _text(self, parts: list[str]) -> str:
        return self.plugin.mask("\n".join(parts))

    def _decision(self, decision: str, reasons: list[str]) -> dict[str, Any]:
        return {"permissionDecision": decision, "permissionDecisionReason": self._text(reasons)}

    def _body(self) -> dict[str, Any]:
        body: dict[str, Any] = {}
        specific: dict[str, Any] = {}
        if self.refusals and self.event == "PreToolUse":
            specific = self._decision("deny", self.refusals)
        elif self.refusals or self.unfinished:
            body = {"decision": "block", "reason": self._text(self.refusals or self.unfinished)}
        elif self.questions:
            specific = self._decision("ask", self.questions)
        if self.context:
            specific["additionalContext"] = self._text(self.context)
        if self.response:
            specific["updatedToolOutput"] = self.response | {"stdout": self._text([self.response["stdout"]])}
        if specific:
            body["hookSpecificOutput"] = {"hookEventName": self.event, **specific}
        if self.notices:
            body["systemMessage"] = self._text(self.notices)
        return body

    def send(self) -> int:
        """Write the answer, and return the exit status.

        A refusal rests on the status and stderr. It is repeated as JSON, because the host then shows the reason
        alone, where otherwise it would quote the hook's whole command.
        """
        if self.event and (body := self._body()):
            print(dumps(body), flush=True)
        if self.refusals:
            print(self._text(self.refusals), file=sys.stderr, flush=True)
            return REFUSED
        return GO_ON
