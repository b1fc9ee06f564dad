"""Reads a person's own defaults: their team template, and where CI installs plugsmith from."""

import os
from pathlib import Path

from platformdirs import user_config_path

from plugsmith.spec import yamlfile
from plugsmith.spec.base import build
from plugsmith.spec.policy import Policy, Settings
from plugsmith.spec.yamlfile import Document
from plugsmith.team.installation import published_source
from plugsmith.team.source import TemplateSource, parse_source, without_credentials

_FILE = "settings.yaml"
_VARIABLES = {"template": "PLUGSMITH_TEMPLATE", "plugsmith": "PLUGSMITH_SOURCE"}


def default_template() -> TemplateSource | None:
    written = _setting("template")
    return parse_source(written, Path.cwd()) if written else None


def plugsmith_source(policy: Policy | None) -> str:
    """Return the `git+URL@COMMIT` that CI installs plugsmith from, or "" if none is known."""
    configured = policy_source(policy) or _for_ci(_setting("plugsmith"))
    return configured or published_source() or ""


def policy_source(policy: Policy | None) -> str:
    return _for_ci(policy.plugsmith if policy else None)


def _for_ci(source: str | None) -> str:
    """A `file:` source exists on this machine only, so a workflow could never install from it."""
    if not source or source.lower().startswith("git+file:"):
        return ""
    return without_credentials(source)


def _setting(key: str) -> str | None:
    """Read a setting from its environment variable, or else from the settings file."""
    variable = _VARIABLES[key]
    path = user_config_path("plugsmith") / _FILE
    if os.environ.get(variable):
        document = Document({key: os.environ[variable]}, variable)
    elif path.exists():
        document = yamlfile.read(path)
    else:
        return None
    value: str | None = getattr(build(Settings, document), key)
    return value
