"""A guard means what its author meant: a spelling is read as people mean it, or refused with the right one."""

import unicodedata

import pytest
import yaml
from commands import run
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
    # An option that is not known may be a switch.
    ("command: helm --debug uninstall", "helm uninstall --debug web", "helm uninstall web"),
    ("command: pip install --user requests", "pip install requests --user flask", "pip install --user flask"),
    ("command: kubectl delete --wait pod", "kubectl delete pod --wait web", "kubectl delete pod web"),
    # Choices, and quotes around the whole.
    ("command: terraform apply/destroy", "terraform apply; terraform destroy", "terraform plan"),
    ("command: terraform apply,destroy", "terraform apply; terraform destroy", "terraform plan"),
    ("command: kubectl delete deploy/web", "kubectl delete deploy/web", "kubectl delete deploy api"),
    ("command: kubectl delete pods,svc", "kubectl delete pods,svc; kubectl delete svc", "kubectl delete ns"),
    ("command: '\"pulumi destroy\"'", "pulumi destroy", "pulumi up"),
    (
        "command: kubectl delete\n  flags: ['--namespace=prod,staging']",
        "kubectl delete a -n prod; kubectl delete a --namespace staging; kubectl delete a --namespace=prod,staging",
        "kubectl delete a -n dev",
    ),
    # An exception excuses no other target.
    (
        "command: rm -rf\n  except: [node_modules, dist]",
        "rm -rf src node_modules; rm -rf node_modules src; rm -rf dist $DIR; rm -rf 5 dist",
        "rm -rf node_modules; rm -rf dist ./node_modules/",
    ),
    ("command: rm -rf\n  except: rm -rf a b", "rm -rf a; rm -rf a b c", "rm -rf a b"),
    (
        "command: git push\n  except: [git push origin dev, git push fork, --dry-run]",
        "git push origin dev main; git push origin main dev",
        "git push -u origin dev; git push fork a b; git push --dry-run origin a b",
    ),
    ("command: kubectl delete\n  except: pod web", "kubectl delete pod web db", "kubectl delete pod web -n a"),
    ("command: kubectl delete\n  except: pod", "kubectl delete ns a b", "kubectl delete pod a b"),
    ("command: docker stop\n  except: web", "docker stop web db", "docker stop web -t 5"),
    ("command: pip install\n  except: requests", "pip install -U flask requests", "pip install -i u requests"),
    # A script gets the --help.
    ("command: yarn deploy", "yarn deploy --help", "yarn --help deploy"),
    ("command: pnpm deploy:prod", "pnpm deploy:prod --help", "pnpm build"),
    ("command: yarn publish", "yarn publish", "yarn publish --help"),
    ("command: python3 wipe.py", "python3 wipe.py --help", "python3 a.py"),
    ("command: wipe all", "scripts/wipe all --help", "wipe all --help"),
    ("preset: protected-branch\n  branches: release.*", "git push o release/1; git push o release-1", "git push o a"),
    ("preset: protected-branch\n  branches: v1.*", "git push o v1.2", "git push o v10"),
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
    ("docs/api.v2 draft.md", "docs/api.v2 draft.md", "docs/a.md"),
    ("assets/vue.js notes/**", "assets/vue.js notes/a", "assets/a"),
    ("docs/v1.x old notes/**", "docs/v1.x old notes/a", "notes/a; old"),
    ("'* copy.md'", "a copy.md", "a.md; copy.md"),
    ("src/gen src/vendor", "src/gen/a; src/vendor/a", "src/a"),
    ("Dockerfile Makefile", "Dockerfile; web/Makefile", "src/a"),
    ("migrations/** Makefile", "migrations/a; Makefile", "src/a"),
    ("db/*,Makefile", "db/a; Makefile", "src/a"),
    ("migrations/.*sql", "migrations/1.sql; migrations/a/1.sql", "migrations/a.md"),
    ("config/.*", "config/.env", "config/app.yml"),
    ("'.*rc'", ".npmrc", "src/a"),
    ("'*.[ts,js]'", "a.ts; web/a.js", "a.py"),
    ("app/[x]/page.tsx", "app/[x]/page.tsx", "app/y/page.tsx"),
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
        ("/TODO/", "# TODO", "done"),
        ("/tmp/", "cd /tmp/a", "tmp = 1"),
        ("SELECT * FROM", "SELECT * FROM a", "SELECT a FROM b"),
        ('os.environ["KEY"]', 'a = os.environ["KEY"]', 'os.environ["HOME"]'),
        ("eval(input)", "eval(input)", "eval(a)"),
        (r"Users\\.aws", r"C:\Users\.aws", "Users"),
        (r"console\\.log", "console.log(1)", "console"),
        (r"curl\|sh", "curl|sh", "push"),
        (r"sk_(live)_\w+", "sk_live_a", "sk_test_a"),
        ("(?<=a[0])b", "a0b", "ab"),
    ],
)
def test_content_is_read_as_meant(written, blocked, passed):
    judge = session(f"content: {written}")
    assert [judge.call("Write", file_path="a", content=text) for text in (blocked, passed)] == ["block", "allow"]


def test_a_comma_after_a_lone_star_is_part_of_the_name():
    judge = session("paths: '*,cover'")
    assert [judge.call("Write", file_path=path, content="") for path in ("a.py,cover", "a.py")] == ["block", "allow"]


@pytest.mark.parametrize(
    ("excepted", "blocked", "passed"),
    [
        ("docs/api.v2 draft.md", "docs/draft.md", "docs/api.v2 draft.md"),
        ("docs/Smith, John", "docs/John", "docs/Smith, John/a"),
        ("'*,cover'", "docs/a", "docs/a,cover"),
        ("docs/.*md", "docs/a.md", "docs/.a.md"),
        ("docs/a/**, docs/b/**", "docs/c/a", "docs/b/a"),
    ],
)
def test_an_exception_gets_no_second_reading(excepted, blocked, passed):
    judge = session(f"paths: docs/**\n  except: {excepted}")
    assert [judge.call("Write", file_path=path, content="") for path in (blocked, passed)] == ["block", "allow"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--paths", "migrations/.*"], "write migrations/**"),
        (["--content", "/debugger/"], "write debugger"),
        (["--tool", "mcp__a__(x|y)", "--except", "mcp__a__[xy]"], "could make up no call"),
    ],
)
def test_the_author_hears_once_of_a_guard_that_may_be_dead(make_plugin, flags, said):
    root = make_plugin({})
    assert said in " ".join(run("add", "guard", "g", *flags, cwd=root).text.split())
    assert "guard g" not in run("sync", cwd=root).text


def test_a_line_start_holds_in_what_sed_puts_in():
    assert session("content: ^import pdb").bash("sed -i 's/^pass/import pdb/' a.py") == "block"


@pytest.mark.parametrize(
    ("keys", "blocked", "passed"),
    [
        ("tool: mcp__github__delete_*", "mcp__github__delete_repo", "mcp__github__get_repo"),
        ("tool: mcp__github__(delete|merge)*", "mcp__github__delete_repo", "mcp__github__get_repo"),
        ("tool: ^mcp__jira__delete", "mcp__jira__delete_issue", "mcp__jira__get_issue"),
        ("tool: ^mcp__jira__delete$", "mcp__jira__delete", "mcp__jira__delete_issue"),
        ("tool: mcp__a__.*\n  except: ^mcp__a__get", "mcp__a__get_key", "mcp__a__get"),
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
        ("command: terraform apply, destroy", "[terraform apply, terraform destroy]"),
        ("command: [terraform apply, destroy]", "[terraform apply, terraform destroy]"),
        ("command: terraform, tofu destroy", "[terraform destroy, tofu destroy]"),
        ("command: helm delete {release}", "Write *"),
        ("command: helm delete {{ release }}", "Write *"),
        ("command: '*destroy*'", "names no program"),
        ("command: '*--force*'", "names no program"),
        ("command: '*push --force*'", "names no program"),
        ("command: '{,}'", "stands for nothing"),
        ("command: a\n  except: '{,}'", "stands for nothing"),
        ("paths: '{,}'", "stands for nothing"),
        ("paths: migrations/**\n  except: migrations/*", "all that is guarded"),
        ("paths: migrations/**\n  except: migrations", "all that is guarded"),
        ("paths: db/*.sql\n  except: '*.sql'", "all that is guarded"),
        ("content: a\n  except: '**/*'", "all that is guarded"),
        ("tool: mcp__a__delete_*\n  except: mcp__a__*", "all that is guarded"),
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
        ("paths: (db|infra)/**", "{db,infra}/**"),
        ("paths: Edit(migrations/**)", "migrations/**"),
        ("paths: Read(./.env)", "access: any"),
        ("paths: $XDG_CONFIG_HOME/app/**", "has no value"),
        ("paths: ${CLAUDE_PLUGIN_ROOT}/**", "has no value"),
        ("paths: services/<name>/db/**", "Write *"),
        ("paths: src/...", "Write *"),
        ("paths: db/**\n  except: db/**", "all that is guarded"),
        (r"content: TODO\|FIXME", "Write |"),
        ("content: /todo/i", "(?i)"),
        (r"content: '\\bTODO\\b'", "one backslash"),
        ("content: $HOME", r"\$"),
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
