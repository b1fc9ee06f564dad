"""Generated JSON files carry a hash of their own content, so they can be told from edited ones without the lock."""

import json
from collections.abc import Mapping
from typing import Any

from plugsmith.runtime.start.cache import SIGNATURE_KEY, signature


def signed_json(data: Mapping[str, Any]) -> bytes:
    """The data as a file, with its signature as the first key, in place of any that it had."""
    signed = {SIGNATURE_KEY: "", **data}
    signed[SIGNATURE_KEY] = signature(data)
    return (json.dumps(signed, indent=2, ensure_ascii=False) + "\n").encode()


def is_signed(data: Any) -> bool:
    return isinstance(data, dict) and data.get(SIGNATURE_KEY) == signature(data)
