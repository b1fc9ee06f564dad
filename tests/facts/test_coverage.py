"""No table in host/ goes untested."""

import ast
import re
from pathlib import Path

from plugsmith import host

# Our own limits and words, and the building blocks of the tables in shapes.py.
NOT_FACTS = r"MAX_\w+|BOM|TIER_NAMES|HOSTS|OLDEST|MIDDLE|REFERENCE|ANY|TEXTS?|FLAG|NUMBER|SECONDS|(TEXT_)?TABLE|LIST"
NOT_FACTS += r"|URL|NAME|PERSON|(JSON_)?PATH|PACKAGE_FOLDERS|OVERRIDE_\w+"
# Its tables make the files with which e2e/test_other_agents.py drives Codex and Copilot CLI.
TESTED_THROUGH_PLUGINS = "other_agents.py"


def names_read_on_a_host(source):
    """The names that a test file's code reads, if it runs Claude Code. A comment, a string or an import is no use."""
    nodes = list(ast.walk(ast.parse(source)))
    if not any(isinstance(node, ast.arg) and node.arg in ("host", "reference_host") for node in nodes):
        return set()
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    return names | {node.attr for node in nodes if isinstance(node, ast.Attribute)}


def test_a_mention_is_no_use():
    mentions = 'from tables import A\n# B\ndef test_it(host):\n    """C"""\n    assert D and tables.E\n'
    assert names_read_on_a_host(mentions) & set("ABCDE") == {"D", "E"}
    assert not names_read_on_a_host(mentions.replace("(host)", "()"))


def test_every_table_is_used_by_a_test_on_the_real_host():
    files = [*Path(__file__).parent.glob("test_*.py"), Path(__file__).parent.parent / "e2e/test_parts.py"]
    used = {name for path in files for name in names_read_on_a_host(path.read_text())}
    tables = {
        node.id
        for path in Path(host.__file__).parent.glob("*.py")
        if path.name != TESTED_THROUGH_PLUGINS
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and re.fullmatch(r"[A-Z][A-Z_\d]*", node.id)
    }
    assert "EVENTS" in tables
    assert {name for name in tables - used if not re.fullmatch(NOT_FACTS, name)} == set()
