"""A generated plugin's rules. Most parts of a proof look into them, so each version of the file is parsed once."""

from functools import lru_cache
from pathlib import Path

from plugsmith.host.source import Value, read_json, read_source
from plugsmith.layout import COMPILED_RULES


def read_rules(root: Path) -> Value:
    """False for a plugin that has none."""
    path = root / COMPILED_RULES
    return _parsed(path, read_source(path).text)


@lru_cache(maxsize=16)
def _parsed(path: Path, _text: str) -> Value:
    return read_json(path).top
