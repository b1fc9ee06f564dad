"""Masks tokens and private keys in diffs and command output, which a model reads and people commit."""

from __future__ import annotations

import re

MASK = "[a credential, not quoted]"
_PREFIXES = (
    *("gh[pousr]_", "github_pat_", "glpat-", "npm_", "pypi-AgE", "hf_", "AIza", "dop_v1_"),
    *("shpat_", "lin_api_", "xox[abp]-", "xapp-", "sk-", "[sr]k_live_", "whsec_"),
)
_TOKEN = re.compile(
    rf"""
    (?<! [\w-] ) (?: {"|".join(_PREFIXES)} )
    (?= [\w-]* \d )  # a digit tells a token from a name such as `sk-a-long-class-name-of-a-spinner`
    [\w-]{{20,}}
    """,
    re.VERBOSE,
)
_AWS_KEY = re.compile(r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b")
_KEY_LABEL = "[A-Z ]*PRIVATE KEY-----"
_PRIVATE_KEY = re.compile(f"-----BEGIN {_KEY_LABEL}.{{0,10000}}?-----END {_KEY_LABEL}", re.DOTALL)
_BASE64_LINE = re.compile(r"[A-Za-z0-9/][A-Za-z0-9+/=]{39,}")


def mask_tokens(text: str) -> str:
    text = _PRIVATE_KEY.sub(_mask_private_key, text)
    text = _TOKEN.sub(MASK, text)
    return _AWS_KEY.sub(MASK, text)


def _mask_private_key(key: re.Match[str]) -> str:
    """Mask only base64, so that a BEGIN and an END line cannot hide code from the evaluator."""
    return _BASE64_LINE.sub(MASK, key[0])
