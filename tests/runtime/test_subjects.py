"""The guards that a spec describes in its own words."""

import pytest
from commands import write_tree
from judging import Session

from plugsmith.runtime.errors import Failure


def rows(table):
    return [tuple(line.strip().replace("⏎", "\n").split(" ", 1)) for line in table.strip().splitlines()]


def check(guard, table, tool="Bash", **place):
    session = Session([guard], **place)
    assert [(session.call(tool, command=command), command) for _, command in rows(table)] == rows(table)


def test_a_command_is_matched_as_words_in_command_position():
    check(
        {"command": "terraform destroy"},
        """
        block terraform destroy
        block cd infra && TF_LOG=1 /opt/bin/terraform -chdir=prod destroy -auto-approve
        block sudo sh -c 'terraform "destroy"'
        block terraform $OPTIONS destroy
        block aws-vault exec prod -- terraform destroy
        allow terraform plan -destroy
        allow terraform workspace select destroy
        allow terraform destroyer
        allow terraform
        allow terraform-docs destroy
        allow echo terraform destroy
        allow git commit -m 'terraform destroy'
        allow terraform plan -var "region=$REGION"
        allow terraform $OPTIONS plan
        allow $PYTHON "$SCRIPT"
        ask terraform $ACTION
        ask terraform "$@"
        ask $TF destroy
        """,
    )


def test_one_of_the_flags_must_be_there():
    check(
        {"command": "kubectl delete", "flags": ["--all", "-A"], "action": "ask"},
        """
        ask kubectl delete pods --all
        ask kubectl --all -n prod delete pods
        ask kubectl --context prod delete pods --all=true
        ask kubectl delete pods -iA
        ask kubectl delete pods $FLAGS
        allow kubectl delete pod web
        allow kubectl delete pod "$POD"
        allow kubectl delete pods --all=false
        allow kubectl delete pods --all-namespaces
        allow kubectl delete pods -nAPP -a
        allow kubectl delete pod -- --all
        allow kubectl get pods -A
        allow kubectl -n delete get pods -A
        allow kubectl delete pod web; kubectl get pods --all
        """,
    )


@pytest.mark.parametrize(
    ("command", "stopped", "passed"),
    [
        ("rm -rf", "rm -f -r x", "rm -f x"),
        ("git push --force", "git -C x push origin --forc", "git push --force-with-lease"),
        ("git push", "git -c a=b push", "git --no-pager log push"),
        ("terraform apply -auto-approve", "terraform apply --auto-approve", "terraform apply"),
        ("npm run 'db reset'", "npm run db\\ reset", "npm run db"),
        ("npm run deploy:*", "npm run deploy:prod", "npm run build"),
        ("pip install", "python3 -m pip install x", "pip list"),
        ("python manage.py flush", "uv run python3.12 manage.py flush", "python manage.py test"),
        ("./deploy.sh prod", "bash scripts/deploy.sh prod", "cat deploy.sh prod"),
        ("sudo", "ls | sudo tee x", "man sudo"),
        ("prisma migrate reset", "npx prisma@5 migrate reset", "npx prisma migrate dev"),
    ],
)
def test_the_spellings_of_a_command(command, stopped, passed):
    check({"command": command}, f"block {stopped}\nallow {passed}")


def test_a_word_with_an_unknown_part_matches_in_any_letter_case():
    check({"command": "tool drop prod*"}, "block tool drop PROD-$REGION\nallow tool drop DEV-$REGION")


def test_a_cmdlet_can_be_guarded():
    check({"command": "Stop-Service"}, "block stop-service spooler\nallow Get-Service", tool="PowerShell")


@pytest.mark.parametrize("entry", ["kubectl delete pod", "pod"])
def test_an_exception_spares_only_its_own_command(entry):
    check(
        {"command": "kubectl delete", "except": [entry]},
        """
        allow kubectl delete pod web
        block kubectl delete namespace web
        block kubectl delete pod web && kubectl delete namespace web
        block kubectl delete $KIND web
        """,
    )


def test_paths_see_shell_writes():
    check(
        {"paths": ["db/migrations/**", "*.lock"], "except": ["db/migrations/README.md"]},
        """
        block echo x > db/migrations/1.sql
        block cd db && echo x >> ./migrations/../migrations/1.sql
        block echo x | sudo tee -a db/migrations/1.sql
        block sed -i.bak s/a/b/ db/migrations/1.sql
        block sed -i '' -e s/a/b/ DB/Migrations/1.sql
        block perl -pi -e s/a/b/ db/migrations/*.sql
        block mv db/migrations/1.sql /tmp
        block mv new.sql db/migrations/
        block cp -t db/migrations a.sql b.sql
        block cp /tmp/uv.lock web/
        block rm db/migrations/$NAME.sql
        block rm -rf db
        block touch db/migrations/2.sql
        block truncate -s 0 web/yarn.lock
        block dd if=/dev/zero of=uv.lock
        block git rm db/migrations/1.sql
        block git -C db checkout HEAD -- migrations
        block find db/migrations -name '*.sql' -delete
        block python3 -c "open('uv.lock', 'w')"
        allow cat db/migrations/1.sql > /tmp/copy.sql
        allow sed -n 1p db/migrations/1.sql
        allow cp db/migrations/1.sql backup.sql
        allow echo db/migrations/1.sql > list.txt
        allow echo x > db/migrations/README.md
        allow echo x > db/migrations-old/1.sql
        allow echo x > ../other/db/migrations/1.sql
        allow echo x > "$OUT"
        allow rm -rf build db/seeds
        allow git add db/migrations
        ask echo x > "$ROOT/db/migrations/1.sql"
        """,
    )


def test_paths_see_reads_with_access_any():
    guard = {"paths": ["secrets/**", "config/private/*.{yml,json}", "~/notes"], "access": "any"}
    check(
        guard,
        """
        block cat secrets/a.txt
        block sort < secrets/a.txt
        block grep -r x secrets
        block tar czf x.tgz secrets
        block ./tool --input=secrets/a.txt
        block cat config/private/a.json ~/notes/today
        allow ls secrets
        allow kubectl get secrets
        allow grep -r x .
        allow cat config/private/deep/a.json
        ask grep -r x config
        """,
    )
    session = Session([guard])
    assert session.call("Read", file_path="secrets/a.txt") == "block"
    assert session.call("Grep", pattern="x", path="secrets") == "block"
    assert session.call("Grep", pattern="x", glob="secrets/**") == "block"
    assert session.call("Grep", pattern="secrets/a.txt") == "allow"
    assert session.action("UserPromptSubmit", prompt="Read @secrets/a.txt") == "block"


def test_paths_follow_links_and_wildcards_on_disk(tmp_path):
    write_tree(tmp_path, {"app/migrations/1.sql": ""})
    (tmp_path / "app/latest").symlink_to("migrations/1.sql")
    (tmp_path / "door").symlink_to("app")
    guard = {"paths": ["migrations/**"]}
    check(guard, "block echo x > latest\nblock rm mig*/*\nallow rm latest", project=tmp_path / "door")
    session = Session([guard], project=tmp_path / "door")
    assert session.call("Write", file_path=tmp_path / "app/migrations/2.sql", content="") == "block"
    assert session.call("NotebookEdit", notebook_path="migrations/a.ipynb", new_source="") == "block"
    assert session.call("Read", file_path="migrations/1.sql") == "allow"


def test_content_is_sought_in_whatever_is_about_to_be_written():
    guard = {"content": "sk_live_[0-9a-z]+", "except": ["tests/**"]}
    session = Session([guard])
    assert session.call("Write", file_path="a.py", content="key = 'sk_live_1'") == "block"
    assert session.call("Edit", file_path="a.py", old_string="", new_string="sk_live_1") == "block"
    assert session.call("NotebookEdit", notebook_path="a.ipynb", new_source="sk_live_1") == "block"
    assert session.call("Edit", file_path="a.py", old_string="sk_live_1", new_string="KEY") == "allow"
    assert session.call("Write", file_path="tests/a.py", content="sk_live_1") == "allow"
    assert "sk_live" not in session.explain("echo sk_live_1 > a")[0].reason
    check(
        guard,
        """
        block echo sk_live_1 > a.py
        block KEY=sk_live_1; printf '%-5s' "$KEY" >> a.py
        block cat > a.py <<'EOF'⏎sk_live_1⏎EOF
        block echo sk_live_1 | tee a.py tests/a.py
        block sed -i s/KEY/sk_live_1/ a.py
        allow sed -i s/sk_live_1/KEY/ a.py
        allow grep -r sk_live_1 . > found.txt
        allow echo sk_live_1 > /dev/null
        allow echo sk_live_1 > tests/a.py
        """,
    )


def test_a_tool_pattern_takes_the_whole_name():
    session = Session([{"tool": "mcp__github__delete_.*|WebFetch", "except": ["mcp__github__delete_comment"]}])
    stopped = ["mcp__github__delete_repo", "WebFetch"]
    passed = ["mcp__github__delete_comment", "mcp__github__undelete_repo", "WebFetcher"]
    assert [session.call(tool) for tool in stopped + passed] == ["block"] * 2 + ["allow"] * 3


def test_a_guard_on_the_skill_tool_holds_for_a_typed_skill():
    assert Session([{"tool": "Skill"}]).action("UserPromptExpansion", command_name="acme:deploy") == "block"


@pytest.fixture
def skills(tmp_path):
    files = {"skills/deploy/SKILL.md": '---\nname: "ship"\n---\n', "skills/notes/SKILL.md": "---\nname: notes\n---\n"}
    root = write_tree(tmp_path, files)
    return lambda pattern, **more: Session([{"skill": pattern, **more}], CLAUDE_PLUGIN_ROOT=root)


@pytest.mark.parametrize("pattern", ["deploy", "acme:deploy", "ship", "dep*", "acme:*", "*"])
def test_a_skill_is_known_by_every_spelling_on_both_paths(skills, pattern):
    session = skills(pattern)
    for written in "acme:deploy", "deploy", "/acme:deploy", "/deploy", " acme:deploy ", "ship", "acme:ship":
        assert session.call("Skill", skill=written) == "block", written
        assert session.event(tool_name="Skill", tool_input={"skill": written}).skill == "acme:deploy"
    assert session.action("UserPromptExpansion", command_name="acme:deploy") == "block"


def test_a_bare_name_leaves_other_plugins_alone(skills):
    passed = ["other:deploy", "acme:deploy-docs", "notes"]
    assert [skills("deploy").call("Skill", skill=name) for name in passed] == ["allow"] * 3
    assert skills("review").action("UserPromptExpansion", command_name="review") == "block"
    assert skills("*", **{"except": ["notes"]}).call("Skill", skill="acme:notes") == "allow"


def test_a_leading_star_takes_in_any_namespace(skills):
    verdicts = [skills("*deploy").call("Skill", skill=name) for name in ("other:deploy", "deploy", "other:notes")]
    assert verdicts == ["block", "block", "allow"]


def test_the_model_may_leave_out_another_plugins_namespace(skills):
    assert skills("other:publish").call("Skill", skill="publish") == "block"
    assert skills("other:*").call("Skill", skill="publish") == "ask"
    assert skills("other:*").call("Skill", skill="notes") == "allow"
    assert skills("other:publish").action("UserPromptExpansion", command_name="publish") == "allow"


def test_verdicts_come_strongest_first_and_carry_the_message():
    session = Session(
        [
            {"name": "mind", "command": "make", "action": "warn"},
            {"name": "stop", "command": "make deploy", "message": "Use the pipeline."},
        ]
    )
    assert [(each.guard, each.action, each.reason) for each in session.explain("make deploy; make deploy")] == [
        ("stop", "block", "`make deploy` is guarded. Use the pipeline."),
        ("mind", "warn", "`make` is guarded."),
    ]


@pytest.mark.parametrize("tool_input", [{}, {"command": None}, {"command": ["ls"]}])
def test_input_of_the_wrong_shape_is_an_error_and_no_pass(tool_input):
    with pytest.raises(Failure, match="command"):
        Session().verdicts(tool_name="Bash", tool_input=tool_input)


def test_a_guard_watches_every_tool_of_its_kind():
    def watched(**guard):
        [rule] = Session([guard]).plugin.rules["guards"]
        return rule["events"], rule["tools"]

    shells, before = "Bash|PowerShell|Monitor", ["PreToolUse", "PreSkillShellCommand"]
    assert watched(command="x") == (before, shells)
    assert watched(paths="x") == (before, f"{shells}|Write|Edit|NotebookEdit")
    assert watched(paths="x", access="any")[0] == [*before, "UserPromptSubmit"]
    assert watched(skill="x") == (["PreToolUse", "UserPromptExpansion"], "Skill")
    assert watched(tool="Bash|Web.*") == (before, "Bash|Web.*|PowerShell|Monitor")
