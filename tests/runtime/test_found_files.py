"""A guard on paths holds for what `find` comes up with in deeper folders. The commands are only text to judge."""

import pytest
from commands import write
from hooked import Hooked, bash


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    guard = {"name": "frozen", "paths": ["db/**", "app/*/schema.rb", "**/seeds/**"], "except": ["db/notes.md"]}
    plugin = Hooked(tmp_path_factory.mktemp("found"), guards=[guard])
    for path in "db/old/1.sql", "db/notes.md", "app/shop/schema.rb", "src/a.pyc", "src/b.sql", "lib/a/seeds/x.csv":
        write(plugin.project / path, "text")
    return plugin


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("find . -name '*.sql' -delete", "block"),
        ("find -type f -iname '*.SQL' -exec rm {} +", "block"),
        ("find . -name '*.sql' | xargs rm", "block"),
        ("find . -name '*.rb' -exec sed -i s/a/b/ {} ';'", "block"),
        ("find . -name old -exec rm -r {} +", "block"),
        ("cd src && find .. -name 1.sql -delete", "block"),
        ("find . -name '*.csv' -delete", "block"),
        ("find . -name '*.pyc' -delete", "pass"),
        ("find . -name '*.md' -delete", "pass"),
        ("find src -name '*.sql' -delete", "pass"),
        ("find . -name '*.sql' -not -path './db/*' -delete", "pass"),
        ("find . -maxdepth 2 -name '*.sql' -delete", "pass"),
        ("find . -name '*.sql' -exec wc -l {} +; rm src/a.pyc", "pass"),
    ],
)
def test_what_find_changes_is_judged(plugin, command, verdict):
    assert plugin.send(bash(command)).verdict == verdict
