"""The keys that narrow a `command` guard."""

import pytest
from judging import Session
from pydantic import ValidationError

DISKS = {"command": ["dd", "cat"], "operands": ["{of=,>,}/dev/sd*"]}
HOME = {"command": "chmod -R", "operands": "$HOME"}
BARE = {"command": "git stash", "operands": "none"}
DROP = {"command": "psql", "statement": ["^drop table", r"^delete from (?!.*\bwhere\b)"]}
TOKEN = {"command": "gh auth token", "shown": True}
REMOTE = {"command": "sed -i", "remote": True}
AWS = {"command": "aws * delete-*"}


@pytest.mark.parametrize(
    ("guard", "command", "owed"),
    [
        (DISKS, "dd bs=1M of=/dev/sdb if=a", "block"),
        (DISKS, "cat a >> /dev/sdb", "block"),
        (DISKS, "cat < /dev/sdb", "block"),
        (DISKS, "cd /dev && cat ./sdb", "block"),
        (DISKS, "dd of=/dev/sd$LETTER", "block"),
        (DISKS, "dd of=/dev/$DISK", "ask"),
        (DISKS, "dd of=$FILE", "allow"),
        (DISKS, "dd if=/dev/sdb of=a", "allow"),
        (HOME, "chmod -R 700 ~/", "block"),
        (HOME, "chmod -R 700 ../..", "block"),
        (HOME, "chmod -R 700 ~/bin", "allow"),
        (HOME, "chmod 700 ~", "allow"),
        (BARE, "git stash -u", "block"),
        (BARE, "git stash list", "allow"),
        (DROP, "psql -c 'select 1; DROP\n TABLE a'", "block"),
        (DROP, "echo 'delete from a' | psql", "block"),
        (DROP, "echo 'delete from a\nwhere b' | psql", "allow"),
        (DROP, "psql -c \"select ';drop table a'\"", "allow"),
        (DROP, "mysql -e 'drop table a'", "allow"),
        (TOKEN, "gh auth token", "block"),
        (TOKEN, "T=$(gh auth token)", "allow"),
        (REMOTE, "ssh host sed -i s/a/b/ c", "block"),
        (REMOTE, "sed -i s/a/b/ c", "allow"),
        (AWS, "aws s3api $ACTION", "ask"),
        (AWS, "aws s3api delete-$KIND", "block"),
        (AWS, 'aws s3 ls "$BUCKET"', "allow"),
    ],
)
def test_verdict(guard, command, owed):
    assert Session([guard]).bash(command) == owed


@pytest.mark.parametrize(
    ("keys", "fix"),
    [
        ({"operands": "--force"}, "is an option"),
        ({"operands": "^/dev/sd.+"}, "looks like a regular expression"),
        ({"statement": "drop table;"}, "holds a semicolon"),
        ({"statement": "drop (table"}, "regular expression"),
    ],
)
def test_what_could_never_match_is_refused(keys, fix):
    with pytest.raises(ValidationError, match=fix):
        Session([{"command": "tool", **keys}])


def test_a_long_statement_is_read_in_time():
    rows = "INSERT INTO a VALUES ('it''s', \"b\"); -- note\n" * 20_000
    assert Session([DROP]).bash(f"psql <<'SQL'\n{rows}DROP TABLE a;\nSQL") == "block"
