"""A person's own defaults, and the source that generated workflows install plugsmith from."""

import json
import os
from importlib.metadata import distribution
from pathlib import Path

from platformdirs import user_config_path

from plugsmith.spec import yamlfile
from plugsmith.spec.base import build
from plugsmith.spec.policy import Policy, Settings
from plugsmith.spec.yamlfile import Document
from plugsmith.team.source import TemplateSource, parse_source, without_credentials

_FILE = "settings.yaml"
_VARIABLES = {"template": "PLUGSMITH_TEMPLATE", "plugsmith": "PLUGSMITH_SOURCE"}


def default_template() -> TemplateSource | None:
    written = _setting("template")
    return parse_source(written, Path.cwd()) if written else None


def plugsmith_source(policy: Policy | None) -> str:
    """As configured, or else the git commit that this copy was installed from. Empty when neither is known."""
    source = (policy and policy.plugsmith) or _setting("plugsmith") or ""
    if not source:
        origin = json.loads(distribution("plugsmith").read_text("direct_url.json") or "{}")
        if origin.get("vcs_info", {}).get("vcs") == "git":
            source = f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return without_credentials(source)


def _setting(key: str) -> str | None:
    path = user_config_path("plugsmith") / _FILE
    if value := os.environ.get(_VARIABLES[key]):
        document = Document({key: value}, _VARIABLES[key])
    elif path.exists():
        document = yamlfile.read(path)
    else:
        return None
    found: str | None = getattr(build(Settings, document), key)
    return found
