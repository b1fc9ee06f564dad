"""A person's own defaults, and the source that generated workflows install plugsmith from."""

import json
import os
import shutil
import sys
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
    return policy_source(policy) or _for_ci(_setting("plugsmith")) or _for_ci(_installed_from())


def policy_source(policy: Policy | None) -> str:
    return _for_ci(policy.plugsmith if policy else None)


def _for_ci(source: str | None) -> str:
    """A `file:` source exists on this machine only, so a workflow could never install from it."""
    if not source or source.lower().startswith("git+file:"):
        return ""
    return without_credentials(source)


def source_to_install() -> str | None:
    """The git source of this copy, if its commands are gone once this one ends, as they are under uvx."""
    own = Path(sys.prefix)
    elsewhere = [folder for folder in os.get_exec_path() if not Path(folder).is_relative_to(own)]
    is_active = os.environ.get("VIRTUAL_ENV") == sys.prefix or sys.prefix == sys.base_prefix
    if is_active or shutil.which("plugin-add", path=os.pathsep.join(elsewhere)):
        return None
    source = _installed_from()
    return source and without_credentials(source)


def _installed_from() -> str | None:
    origin = json.loads(distribution("plugsmith").read_text("direct_url.json") or "{}")
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"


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
