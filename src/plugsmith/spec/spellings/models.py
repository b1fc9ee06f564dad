"""Checks a model's name. The host passes an unknown one to the API, which fails only on first use."""

import re

from plugsmith.errors import suggest
from plugsmith.host.models import MODEL_ALIASES
from plugsmith.spec.base import Problem

# Full names change with every release, so only their form is checked.
_FULL_NAME = re.compile(
    r"""
    (?:\S*[./])? claude- (?=\S*\d) [a-z0-9][a-z0-9@:.-]*  # Anthropic's, perhaps with a cloud's prefix
    | arn:\S+                                             # a Bedrock profile
    | [\w.-]+/\S+                                         # a gateway's PROVIDER/MODEL
    """,
    re.VERBOSE,
)


def check_model(name: str) -> None:
    bare = name.removesuffix("[1m]")
    if bare.lower() not in MODEL_ALIASES and not _FULL_NAME.fullmatch(bare):
        family = next((alias for alias in MODEL_ALIASES if alias in bare.lower()), bare)
        fix = f"{suggest(family, MODEL_ALIASES)} A full name, such as claude-sonnet-4-6, works too."
        raise Problem(f"Claude Code has no model {name:.80}.", fix)
