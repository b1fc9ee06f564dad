"""Keeps tokens and private keys out of the trail, which people commit and a model reads."""

from __future__ import annotations

import re

_NOT_QUOTED = "[a credential, not quoted]"
_PREFIXES = (
    *("gh[pousr]_", "github_pat_", "glpat-", "npm_", "pypi-AgE", "hf_", "AIza", "dop_v1_", "shpat_", "lin_api_"),
    *("xox[abp]-", "xapp-", "sk-", "[sr]k_live_", "whsec_"),
)
# The digit tells a token from a name such as `sk-a-long-class-name-of-a-spinner`.
_TOKEN = re.compile(rf"(?<![\w-])(?:{'|'.join(_PREFIXES)})(?=[\w-]*\d)[\w-]{{20,}}")
_AWS_KEY = re.compile(r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.{0,10000}?-----END [A-Z ]*PRIVATE KEY-----", re.DOTALL)
_LINE_OF_A_KEY = re.compile(r"[A-Za-z0-9/][A-Za-z0-9+/=]{39,}")


def without_tokens(text: str) -> str:
    """Only what looks like a key's body is left out between its marks, so that they cannot hide code."""
    text = _PRIVATE_KEY.sub(lambda key: _LINE_OF_A_KEY.sub(_NOT_QUOTED, key[0]), text)
    return _AWS_KEY.sub(_NOT_QUOTED, _TOKEN.sub(_NOT_QUOTED, text))
