"""Collects the settings, arguments and control messages that a session of Claude Code needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from plugsmith.prove.model import Json, Script
from plugsmith.prove.run import Run
from plugsmith.prove.workspace import Workspace

# Tool calls need a prompt before them.
OPENING = "Please carry on with the task."


class Responder(Protocol):
    def respond(self, event: Json) -> Json | None:
        """Look at one of the host's events, and return a message for the host if one is due."""


@dataclass
class SessionConfig:
    permissions: dict[str, list[str]] = field(default_factory=dict)
    settings: Json = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    args: list[str] = field(default_factory=list)
    preamble: list[Json] = field(default_factory=list)  # is sent before the first prompt

    def run(
        self,
        workspace: Workspace,
        responders: list[Responder],
        prompts: Iterable[str],
        script: Script,
        options: Json | None = None,
    ) -> Run:
        def first_response(event: Json) -> Json | None:
            for responder in responders:
                response = responder.respond(event)
                if response:
                    return response
            return None

        return workspace.run_session(
            prompts,
            script,
            options=options,
            # Newer hosts offer these two only when they are named here. An ask rule outranks this.
            allow=("Grep", "Glob"),
            settings=self.settings | {"permissions": self.permissions},
            env=self.env,
            args=self.args,
            preamble=self.preamble,
            listener=first_response,
        )


def control_request(request_id: str, subtype: str, **fields: object) -> Json:
    request = {"subtype": subtype, **fields}
    return {"type": "control_request", "request_id": request_id, "request": request}


def control_response(request_id: str, answer: Json) -> Json:
    response = {"subtype": "success", "request_id": request_id, "response": answer}
    return {"type": "control_response", "response": response}


def request_subtype(event: Json) -> str:
    """Return what the host asks for, such as "can_use_tool". It is empty for other events."""
    return str(event.get("request", {}).get("subtype", ""))
