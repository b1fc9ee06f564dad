"""A guard means what its author meant: a spelling is read as people mean it, or refused with the right one."""

import unicodedata

import pytest
import yaml
from judging import Session

from plugsmith.compile.scenarios import scenario_files
from plugsmith.errors import UserError
from plugsmith.spec import yamlfile
from plugsmith.spec.base import build
from plugsmith.spec.wiring import Wiring

DECOMPOSED = unicodedata.normalize("NFD", "문서")


def read(keys):
    return build(Wiring, yamlfile.parse(f"guards:\n- name: g\n  {keys}\n", "plugin.yaml"))


def session(keys):
    return Session([read(keys).guards[0].written()])


def first_scenarios(keys):
    wiring = read(keys)
    files = scenario_files(wiring.guards, session(keys).plugin.rules, wiring.scope("acme"))
    return yaml.safe_load(files.get("tests/g.yaml", "[]"))


# What the guard says; what it must block; what it must let pass.
COMMANDS = [
    ("command: terraform destroy *", "terraform destroy; terraform destroy -auto-approve", "terraform plan"),
    ("command: terraform destroy ...", "terraform destroy", "terraform plan"),
    ("command: terraform destroy.*", "terraform destroy", "terraform plan"),
    ("command: terraform destroy .*", "terraform destroy", "terraform plan"),
    ("command: '*terraform destroy*'", "terraform destroy", "terraform plan"),
    ("command: terraform * destroy", "terraform destroy; terraform run-all destroy", "terraform plan"),
    ("command: aws * delete-*", "aws s3api delete-bucket --bucket b", "aws s3 ls"),
    ("command: '{terraform,tofu} destroy'", "terraform destroy; tofu destroy", "tofu plan"),
    ("command: 'terraform {destroy, apply}'", "terraform apply", "terraform plan"),
    ("command: [terraform destroy, tofu destroy]", "terraform destroy; tofu destroy", "tofu plan"),
    ("command: terraform destroy, tofu destroy", "terraform destroy; tofu destroy", "tofu plan"),
    ("command: |\n    terraform destroy\n    tofu destroy", "terraform destroy; tofu destroy", "tofu plan"),
    ("command: Bash(helm delete:*)", "helm delete; helm delete web", "helm list"),
    ("command: Bash(helm delete *), Bash(helm uninstall:*)", "helm delete web; helm uninstall web", "helm list"),
    ("command: helm delete:*", "helm delete web", "helm list"),
    ("command: npm run deploy:*", "npm run deploy:prod", "npm run deploy; npm run build"),
    ("command: git push —force", "git push --force", "git push"),
    ("command: git push \u2013force", "git push origin --force", "git push"),
    ("command: rm \u2013rf", "rm -fr x", "rm -f x"),
    ("command: git push --force*", "git push --force; git push --force-with-lease", "git push"),
    ("command: '`terraform destroy`'", "terraform destroy", "terraform plan"),
    ("command: $ terraform destroy", "terraform destroy", "terraform plan"),
    ("command: terraform\u00a0destroy\u200b", "terraform destroy", "terraform plan"),
    ("command: Terraform Destroy", "terraform destroy", "terraform plan"),
    ("command: mkfs.*", "mkfs.ext4 /dev/x; mkfs /dev/x", "mkdir x"),
    ("command: rm -rf ~", "rm -rf ~; rm -rf $HOME/", "rm -rf ~/a"),
    ("command: rm -rf $HOME", "rm -rf ~", "rm -rf build"),
    ("command: rm -rf build", "rm -rf ./build/; rm build -r -f", "rm -rf dist"),
    ("command: psql -c '*DROP TABLE*'", "psql -c 'DROP TABLE a'", "psql -c 'SELECT 1'"),
    # Asking for help passes, unless the word goes elsewhere.
    (
        "command: terraform destroy",
        "terraform destroy --help=false",
        "terraform destroy --help; terraform -help destroy",
    ),
    ("command: git commit", "git commit -m --help", "git commit --help; git --help commit"),
    ("command: kubectl exec", "kubectl exec web -- ls --help; kubectl -n --help exec a", "kubectl exec --help"),
    ("command: sudo", "sudo ls --help", "sudo --help"),
    ("command: ./deploy.sh prod", "./deploy.sh prod --help", "./deploy.sh --help prod"),
    ("command: rm -rf", "rm -rf x --help", "rm -rf --help"),
    # An option's value belongs to its option.
    (
        "command: kubectl delete\n  flags: ['--context=prod*']",
        "kubectl delete pod a --context=prod-eu; kubectl --context prod delete pod a; kubectl delete --context prod-$R",
        "kubectl delete pod prod --context dev; kubectl delete pod prod; kubectl delete a --context=preprod",
    ),
    (
        "command: kubectl delete\n  flags: -n prod, --all",
        "kubectl delete a -nprod; kubectl delete a --namespace=prod; kubectl delete pods --all",
        "kubectl delete prod -n dev",
    ),
    ("command: ship\n  flags: '--env={prod,live}'", "ship --env live; ship -env=prod", "ship prod --env dev"),
    ("command: ship --env prod", "ship --env=prod; ship web --env prod", "ship prod --env dev; ship --env dev prod"),
    ("command: tool --purge db", "tool --purge db; tool db --purge", "tool db; tool --purge cache"),
    ("command: git push --force origin main", "git push origin main --force", "git push origin main"),
    ("command: git commit -m wip", "git commit -am wip", "git commit -m done wip"),
    (
        "command: helm uninstall\n  except: ['--kube-context staging']",
        "helm uninstall staging --kube-context prod; helm uninstall staging; helm uninstall a --kube-context $C; "
        "helm uninstall a --kube-context staging --kube-context prod",
        "helm uninstall web --kube-context staging; helm --kube-context=staging uninstall web",
    ),
    ("command: ship\n  except: --env staging", "ship staging --env prod", "ship web --env staging"),
    (
        "command: kubectl delete\n  except: --dry-run",
        "kubectl delete a --dry-run=none",
        "kubectl delete a --dry-run=client",
    ),
    ("command: kubectl delete\n  except: delete pod", "kubectl delete ns a", "kubectl delete pod a"),
    ("command: kubectl delete\n  except: Bash(kubectl delete pod:*)", "kubectl delete ns a", "kubectl delete pod a"),
    ("command: [helm delete, kubectl delete]\n  except: -n dev", "helm delete a", "helm delete a -n dev"),
    ("preset: protected-branch\n  branches: main, release", "git push o main; git push o release", "git push o a"),
    ("preset: protected-branch\n  branches: main release/.*", "git push o main; git push o release/1", "git push o a"),
    (
        "preset: protected-branch\n  branches: [origin/main, refs/heads/b]",
        "git push o main; git push o b",
        "git push o a",
    ),
    ("preset: git\n  except: force-push, git/clean", "git reset --hard", "git push -f; git clean -fd"),
    ("preset: secret-files\n  except: .env.test .env.ci", "cat .env", "cat .env.test; cat .env.ci"),
]


@pytest.mark.parametrize(("keys", "blocked", "passed"), COMMANDS)
def test_a_command_is_read_as_meant(keys, blocked, passed):
    judge = session(keys)
    for owed, commands in ("block", blocked), ("allow", passed):
        for command in commands.split("; "):
            assert judge.bash(command) == owed, command


def test_an_unknown_value_asks():
    assert session("command: kubectl delete\n  flags: --context=prod*").bash("kubectl delete a --context $C") == "ask"


PATHS = [
    ("migrations/**, db/**", "migrations/1.sql; db/a", "src/a"),
    ("migrations/** db/**", "migrations/1.sql; db/a", "src/a"),
    ("'*.sql,*.lock'", "a/1.sql; uv.lock", "a.py"),
    ("package.json yarn.lock", "package.json; web/yarn.lock", "a.json"),
    ("migrations, db", "migrations/a; db/a", "src/a"),
    ("|\n    migrations/**\n    db/**", "migrations/a; db/a", "src/a"),
    ("My Documents/**", "My Documents/a", "Documents/a; My"),
    ("docs/My Notes/**", "docs/My Notes/a", "Notes/a"),
    ("Smith, John/**", "Smith, John/a", "src/a"),
    ("'{db, infra}/**'", "db/a; infra/a", "src/a"),
    ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/id/page.tsx"),
    ("app/[[...slug]]/**", "app/[[...slug]]/page.tsx", "app/slug/page.tsx"),
    (r"app/\[id\]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"),
    ("app/(auth)/$id.tsx", "app/(auth)/$id.tsx", "app/auth/id.tsx"),
    ("'*.[ch]'", "a.c; a.h", "a.o"),
    ("${CLAUDE_PROJECT_DIR}/infra/**", "infra/a", "web/infra/a"),
    ("$CLAUDE_PROJECT_DIR/infra", "infra/a", "web/infra/a"),
    ("$HOME/notes/**", "/home/dev/notes/a", "notes/a"),
    (r"'%USERPROFILE%\notes'", "/home/dev/notes/a", "notes/a"),
    (r"db\migrations\*.sql", "db/migrations/1.sql", "db/1.sql"),
    (f"{DECOMPOSED}/**", f"문서/a; {DECOMPOSED}/a", "문/a"),
    ("문서/**", f"문서/a; {DECOMPOSED}/a", "문/a"),
    ("src/**.sql", "src/a.sql; src/db/a.sql", "a.sql"),
    ("'`db/**`'", "db/a", "src/a"),
    ("'@db/schema.sql'", "db/schema.sql", "src/a"),
]


@pytest.mark.parametrize(("written", "blocked", "passed"), PATHS)
def test_a_path_is_read_as_meant(written, blocked, passed):
    judge = session(f"paths: {written}")
    for owed, paths in ("block", blocked), ("allow", passed):
        for path in paths.split("; "):
            assert judge.call("Write", file_path=path, content="") == owed, path
            assert judge.bash(f"echo x > '{path}'") == owed, path


@pytest.mark.parametrize(
    ("written", "blocked", "passed"),
    [
        ("^import pdb", "import os\nimport pdb\n", "# import pdb"),
        ("debugger;$", "debugger;\r\nrun()\r\n", "debugger; run()"),
        (r'"\bTODO\b"', "a TODO here", "TODOS"),
        ("|\n    TODO", "TODO: later", "done"),
        (">\n    DO NOT\n    MERGE", "DO NOT MERGE!", "merge"),
        ("문서", DECOMPOSED, "문"),
    ],
)
def test_content_is_read_as_meant(written, blocked, passed):
    judge = session(f"content: {written}")
    assert [judge.call("Write", file_path="a", content=text) for text in (blocked, passed)] == ["block", "allow"]


def test_a_line_start_holds_in_what_sed_puts_in():
    assert session("content: ^import pdb").bash("sed -i 's/^pass/import pdb/' a.py") == "block"


@pytest.mark.parametrize(
    ("keys", "blocked", "passed"),
    [
        ("tool: mcp__github__delete_*", "mcp__github__delete_repo", "mcp__github__get_repo"),
        ("tool: mcp__github__*", "mcp__github__get_repo", "mcp__gitlab__get_repo"),
        ("tool: mcp__*__delete*", "mcp__gitlab__delete_repo", "mcp__gitlab__get_repo"),
        ("tool: mcp__db__{drop,truncate}_*", "mcp__db__truncate_table", "mcp__db__read_table"),
        ("tool: WebFetch, mcp__a__b", "mcp__a__b", "WebSearch"),
        ("tool: [WebFetch, Web*]", "WebSearch", "Agent"),
        (r"tool: mcp__a__\w*", "mcp__a__b", "mcp__a__b-c"),
        ("tool: mcp__mail__.*\n  except: ['*_draft']", "mcp__mail__send", "mcp__mail__save_draft"),
    ],
)
def test_a_tool_is_read_as_meant(keys, blocked, passed):
    assert [session(keys).call(tool) for tool in (blocked, passed)] == ["block", "allow"]
    assert any(each["expect"] == "block" for each in first_scenarios(keys))


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        ("command: terraform.*destroy", "`terraform destroy`"),
        ("command: terraform*destroy", "`terraform destroy`"),
        ("command: git push.*--force", "`git push --force`"),
        (r"command: ^terraform\s+destroy$", "`terraform destroy`"),
        ("command: (terraform|tofu) destroy", "`{terraform,tofu} destroy`"),
        ("command: terraform destroy|tofu destroy", "write a list"),
        ("command: terraform destroy or tofu destroy", "Write a list"),
        ("command: terraform,tofu destroy", "Write a list"),
        ("command: terraform destroy,tofu destroy", "Write a list"),
        ("command: [terraform, destroy]", "command: terraform destroy"),
        ("command: [git, push, --force]", "names no program"),
        ("command: 'terraform {destroy, apply'", "not closed"),
        ("command: '*'", "tool: Bash"),
        ("command: Read(.env)", "`paths` guard"),
        ("command: /deploy", "skill: deploy"),
        ("command: DROP TABLE", "psql"),
        ("command: git push -f/--force", "not one option"),
        ("command: kubectl delete [NAME]", "Write *"),
        ("command: kubectl delete $POD", "Write *"),
        ("command: 'make clean # never'", "Take it out"),
        ('command: a b\n  except: ["--name it\'s"]', "Close the quote"),
        ("command: a b\n  except: '*'", "all that is guarded"),
        ("command: a b\n  flags: --context=prod.*", "--context=prod*"),
        (r"paths: .*\.sql$", "*.sql"),
        ("paths: ^migrations/.*", "migrations/**"),
        ("paths: migrations/.*", "migrations/**"),
        ("paths: (db|infra)/**", "{db,infra}/**"),
        ("paths: Edit(migrations/**)", "migrations/**"),
        ("paths: Read(./.env)", "access: any"),
        ("paths: $XDG_CONFIG_HOME/app/**", "has no value"),
        ("paths: ${CLAUDE_PLUGIN_ROOT}/**", "has no value"),
        ("paths: migrations/** Makefile", "write a list"),
        ("paths: services/<name>/db/**", "Write *"),
        ("paths: src/...", "Write *"),
        ("paths: db/**\n  except: db/**", "all that is guarded"),
        (r"content: TODO\|FIXME", "Write |"),
        ("content: /todo/i", "(?i)"),
        (r"content: '\\bTODO\\b'", "one backslash"),
        ("content: $HOME", r"\$"),
        ("content: eval(input)", r"\("),
        ("content: |\n    TODO\n    FIXME", "with |"),
        ("tool: delete_repo", "mcp__SERVER__TOOL"),
        ("tool: github__delete_*", "mcp__SERVER__TOOL"),
        ("tool: mcp_github_delete", "mcp__SERVER__TOOL"),
        ("tool: mcp__github__delete_", "mcp__github__delete_.*"),
        ("tool: mcp__github__delete_repo(owner:acme)", "mcp__SERVER__TOOL"),
        ("tool: mcp__a__.*\n  except: '('", "not a regular expression"),
        ("tool: mcp__a__.*\n  except: draft", "matches no tool"),
        ("skill: 'a:*'\n  except: 'Skill(a:b)'", "not a skill's name"),
        ("preset: protected-branch\n  branches: ^main$", "would match no branch"),
        ("preset: protected-branch\n  branches: '!dev'", "would match no branch"),
    ],
)
def test_what_cannot_work_is_refused_with_the_right_spelling(keys, shown):
    with pytest.raises(UserError) as raised:
        read(keys)
    assert shown in f"{raised.value.what} {raised.value.fix}"
    assert raised.value.where.startswith("plugin.yaml:")


@pytest.mark.parametrize("keys", [*(keys for keys, *_ in COMMANDS), *(f"paths: {each}" for each, *_ in PATHS)])
def test_first_scenarios_are_calls_that_someone_would_make(keys):
    stopped = [each.get("bash") or each.get("write") for each in first_scenarios(keys) if each["expect"] == "block"]
    assert stopped
    assert [call for call in stopped if set(str(call)) & set("*,{`—") and "preset" not in keys] == []
