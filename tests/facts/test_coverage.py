"""No table in host/ goes untested."""

import ast
import re
from pathlib import Path

from plugsmith import host

# Our own limits and words, and the building blocks of the tables in shapes.py.
NOT_FACTS = r"MAX_\w+|BOM|TIER_NAMES|HOSTS|OLDEST|MIDDLE|REFERENCE|ANY|TEXTS?|FLAG|NUMBER|SECONDS|(TEXT_)?TABLE|LIST"
NOT_FACTS += r"|URL|NAME|PERSON|(JSON_)?PATH|PACKAGE_FOLDERS"


def test_every_table_is_used_by_a_test_on_the_real_host():
    files = [*Path(__file__).parent.glob("test_*.py"), Path(__file__).parent.parent / "e2e/test_parts.py"]
    tested = "".join(path.read_text() for path in files if path != Path(__file__))
    tables = {
        node.id
        for path in Path(host.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and re.fullmatch(r"[A-Z][A-Z_\d]*", node.id)
    }
    assert "EVENTS" in tables
    assert {
        name for name in tables if not re.fullmatch(NOT_FACTS, name) and not re.search(rf"\b{name}\b", tested)
    } == set()
