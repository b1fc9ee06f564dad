"""A guard that asks a policy server."""

import re
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from plugsmith.runtime.judge.secrets.values import secrets_in_environment
from plugsmith.spec.annotations import Flag, Question
from plugsmith.spec.base import Problem, Text
from plugsmith.spec.guards.own_code import OwnCodeGuard
from plugsmith.spec.scope import PluginScope

_OPTION = r"\$\{user_config\.\w+\}"


def _check_url(url: str) -> str:
    # The network's modules are slow to import, and few plugins need them.
    from plugsmith.runtime.run.policy_server import problem_with

    if re.match(_OPTION, url):  # the runtime judges the option's value
        return url
    problem = problem_with(re.sub(_OPTION, "1", url))  # "1" fits as a host, a port or a path
    if problem:
        fix = "Write https://HOST/PATH, or http:// with 127.0.0.1. A token goes into `secret`."
        raise Problem(f"the URL {problem}.", fix)
    if any(secrets_in_environment({"": url})):
        fix = "Declare a secret (plugin-add secret NAME), and name it under `secret`."
        raise Problem("the URL holds a secret, which would be published with the plugin.", fix)
    return url


class UrlGuard(OwnCodeGuard):
    """Guards against whatever a policy server refuses."""

    subject: ClassVar = "url"
    hint: ClassVar = "whatever a policy server refuses"
    reads_shell: ClassVar = False  # the server does its own reading

    url: Annotated[
        Text,
        AfterValidator(_check_url),
        Flag("URL"),
        Question("Address", "It gets each call as JSON, and answers as Claude Code's HTTP hooks do."),
    ]
    """A policy server, over HTTPS or on this machine. It gets the call as JSON, and answers as an HTTP hook does."""
    secret: Annotated[Text | None, Flag("NAME")] = None
    """With `url`: a secret of the plugin, which is sent as the bearer token."""
    timeout: Annotated[int, Field(ge=1, le=600), Flag("SECONDS")] = 10
    """With `url`: seconds to wait for the answer."""

    @property
    def secrets(self) -> list[str]:
        return [self.secret] if self.secret else []

    def rule_keys(self, scope: PluginScope) -> dict[str, Any]:
        return {
            "url": self.url,
            "secret": self.secret or "",
            "timeout": self.timeout,
            "expects": self.tools or ["Bash"],
        }
