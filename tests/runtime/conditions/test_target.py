"""`only` and `unless` by target. Each call is judged by both, since what cannot be determined may exempt in neither."""

import hashlib
import json

import pytest
from commands import write
from judging import Session

PROGRAMS = "kubectl helm k9s aws gcloud az terraform tofu pulumi psql mysql mongosh redis-cli prisma".split()  # noqa: SIM905
COMMANDS = [f"{program} zap" for program in PROGRAMS]
CANARY = "canary-pw-7391"
SUBSCRIPTION = "11111111-2222-3333-4444-555555555555"

# On a machine whose tools are all set to dev.
EXEMPT = """
kubectl zap
kubectl --context dev zap
kubectl zap --context=DEV-eu
kubectl --context prod --context dev zap
kubectl -nstaging zap pod $POD
kubectl --context prod get x && kubectl zap
kubectl --context arn:aws:eks:eu-west-1:123456789012:cluster/dev-eu zap
kubectl --context gke_acme_europe-west1_dev zap
KUBECONFIG=missing.yaml:dev.yaml:prod.yaml kubectl zap
KUBECONFIG=prod.yaml kubectl get x; kubectl zap
export KUBECONFIG=prod.yaml; kubectl config use-context dev && kubectl zap
kubectl --kubeconfig prod.yaml config use-context prod && kubectl zap
kubectx prod && kubectx dev && kubectl zap
kubectl zap; kubectx prod
kubectx && kubectl zap
kubectl config get-contexts; kubectl zap
source .venv/bin/activate && kubectl zap
source env.sh && kubectl --context dev zap
for c in dev dev2; do kubectl --context $c zap; done
C=dev; kubectl --context "$C" zap
sudo kubectl --context dev zap
timeout 5 bash -c 'kubectl zap'
helm --kube-context dev zap
helm zap
aws zap
aws --profile dev zap
AWS_PROFILE=prod aws zap --profile dev
(export AWS_PROFILE=prod); aws zap
env AWS_PROFILE=dev2 aws zap
source env.sh; export AWS_PROFILE=dev; aws zap
AWS_PROFILE=prod aws-vault exec dev -- aws zap
gcloud zap
gcloud config set compute/zone x; gcloud zap
gcloud zap --configuration prod --project dev
az zap
az zap --subscription dev
terraform zap
cd live && terraform workspace select dev && terraform zap
terraform -chdir=live workspace select -or-create dev && terraform -chdir=live zap
terraform -chdir=live workspace select prod && terraform zap
cd live && TF_WORKSPACE=dev tofu zap
pulumi zap
pulumi zap -s acme/app/dev
psql zap
psql -Uhugo -h dev-db zap
psql zap -d postgres://me:secret@dev-db:5432/prod
psql zap -d 'host=dev-db user=prod'
psql zap -h dev-db -d $DB
psql zap -d "$DEV_URL"
psql zap -d "postgres://me:$PASSWORD@dev-db/app"
mysql -hdev-db -psecrethprod zap
mongosh zap --host dev-db:27017
redis-cli -u redis://:secret@dev-cache:6379/0 zap
DATABASE_URL=postgres://dev-db/app prisma zap
kubectl exec db -- psql -h localhost zap
kubectl config set-context --current --namespace=web && kubectl zap
kubectl --context admin@dev zap
psql zap -d postgresql:///app
"""
GUARDED = """
kubectl --context prod zap
kubectl --context dev get x && kubectl --context prod zap
kubectl --context dev zap && kubectl --context prod zap
kubectl --context prod zap; kubectl --context dev zap
kubectl --context prod zap -- --context dev
kubectl --context arn:aws:eks:eu-west-1:123456789012:cluster/prod-eu zap
kubectl --kubeconfig prod.yaml zap
KUBECONFIG=prod.yaml:dev.yaml kubectl zap
KUBECONFIG=missing.yaml kubectl zap
HOME=/nowhere kubectl zap
KUBECONFIG=folded.yaml:dev.yaml kubectl zap
kubectl config use-context prod && kubectl zap
kubectl config use-context prod; kubectl zap
(kubectx prod); kubectl zap
kubectx - && kubectl zap
kubectl --request-timeout 5s config use-context prod && kubectl zap
while true; do kubectl zap; kubectx prod; done
kubie exec prod default kubectl zap
python -c 'import os; os.environ["KUBECONFIG"] = "prod.yaml"; os.system("kubectl zap")'
kubectx prod && kubectx dev; kubectl zap
kubectx prod && kubectx dev || kubectl zap
kubectx prod && ! kubectx dev && kubectl zap
kubectx prod && kubectx dev | cat && kubectl zap
kubectx prod && true || kubectx dev && kubectl zap
kubectl config set-context dev --cluster=prod && kubectl zap
aws eks update-kubeconfig --name x && kubectl zap
cp prod.yaml ~/.kube/config && kubectl zap
./switch.sh && kubectl zap
bash switch.sh && kubectl zap
kubectl --context dev --cluster prod zap
kubectl --context dev -s https://10.0.0.1 zap
kubectl --context "$(cat ctx)" zap
kubectl --context dev-$SUFFIX zap
kubectl --context "$CLAUDE_PLUGIN_OPTION_TOKEN" zap
kubectl zap $KUBE_FLAGS
source env.sh && kubectl zap
eval "$(direnv export bash)"; kubectl zap
export $(cat .env | xargs) && kubectl zap
for c in dev prod; do kubectl --context $c zap; done
echo prod | xargs -I{} kubectl --context {} zap
if test -f x; then export KUBECONFIG=prod.yaml; fi; kubectl zap
export KUBECONFIG=prod.yaml; env -u KUBECONFIG true; kubectl zap
sudo kubectl zap
ssh bastion kubectl zap
docker exec tools kubectl zap
helm --kube-context prod zap
HELM_KUBECONTEXT=prod helm zap
k9s zap --context prod
aws zap --profile prod
aws zap --prof prod
aws-vault exec prod aws zap
export AWS_PROFILE=prod && aws zap
AWS_PROFILE=prod; aws zap
AWS_DEFAULT_PROFILE=prod aws zap
unset AWS_PROFILE; aws zap
env -u AWS_PROFILE aws zap
env -i aws zap
AWS_ACCESS_KEY_ID=x aws zap
export AWS_PROFILE=dev; source env.sh; aws zap
AWS_PROFILE=dev doppler run -- aws zap
aws-vault exec prod -- aws zap
gcloud zap --project=prod
gcloud --configuration prod zap
gcloud config set project prod && gcloud zap
gcloud config configurations activate prod && gcloud zap
gcloud zap projects/prod/secrets/x
CLOUDSDK_CORE_PROJECT=prod gcloud zap
az account set -s prod && az zap
az zap --subscription 11111111-2222-3333-4444-555555555555
az zap --subscription 99999999-2222-3333-4444-555555555555
az zap --ids /subscriptions/x/resourceGroups/y
terraform -chdir=live zap
cd live && terraform zap
cd live && terraform workspace select dev; terraform zap
cd live && TF_WORKSPACE=dev; terraform zap
terraform workspace select prod && terraform zap
terraform workspace select dev && terraform -chdir=live zap
cd fresh && terraform zap
cd "$DIR" && terraform zap
pulumi stack select prod && pulumi zap
pulumi zap --stack acme/app/prod
psql -h prod-db zap
psql -h dev-db,prod-db zap
psql -h 10.0.3.4 zap
PGHOST=prod-db psql zap
PGSERVICE=live psql zap
psql zap host=prod-db
psql zap -d 'postgres://dev-db/app?host=prod-db'
psql zap -d postgres://dev:dev@prod-db/dev
psql zap -d "$PROD_URL"
psql zap -d "$NOT_SET"
psql zap -c '\\c app me prod-db'
ssh prod psql -h localhost zap
kubectl --context prod exec db -- psql zap
mysql --login-path=live zap
mongosh zap --host prod-db
redis-cli -h prod-cache zap
kubectl zap -f --context prod
kubectl zap -p --context=prod
kubectl --context admin@prod zap
kubectl --context shop/prod-example-com:6443/developer zap
for i in $(seq 2); do kubectl zap; kubectx prod; done
k config use-context prod && kubectl zap
gcloud container clusters get-credentials prod && kubectl zap
gcloud container fleet memberships get-credentials prod && kubectl zap
doctl k8s cluster kubeconfig save prod && kubectl zap
kops export kubeconfig prod && kubectl zap
find . -name live -execdir terraform zap ';'
saml2aws exec -a prod -- aws zap
kubectl exec db -- env PGHOST=prod-db psql zap
PGHOST=prod-db psql zap -d postgresql:///app
prisma zap
"""


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    root = tmp_path_factory.mktemp("machine").resolve()
    digest = hashlib.sha1(f"{root}/app/Pulumi.yaml".encode()).hexdigest()
    subscriptions = [{"name": "prod", "id": SUBSCRIPTION}, {"name": "dev", "id": "1", "isDefault": True}]
    files = {
        "home/.kube/config": '\ufeffcontexts:\r\n- name: prod\r\ncurrent-context: "dev" # mine\r\n',
        "home/.config/gcloud/active_config": "work",
        "home/.config/gcloud/configurations/config_work": "[billing]\nproject = prod\n[core]\nproject = dev\n",
        "home/.config/gcloud/configurations/config_prod": "[core]\nproject = prod\n",
        "home/.azure/azureProfile.json": "\ufeff" + json.dumps({"subscriptions": subscriptions}),
        f"home/.pulumi/workspaces/app-{digest}-workspace.json": '{"stack": "acme/app/dev"}',
        "app/Pulumi.yaml": "name: app  # the shop\n",
        "app/folded.yaml": "current-context: >-\n  prod\n",
        "app/dev.yaml": "current-context: dev\n",
        "app/prod.yaml": '{"current-context": "prod"}',
        "app/.terraform/environment": "dev",
        "app/live/.terraform/environment": "prod",
        "app/fresh/main.tf": "",
    }
    for path, text in files.items():
        write(root / path, text)
    environ = {
        "AWS_PROFILE": "dev",
        "PGHOST": "dev-db",
        "DEV_URL": f"postgres://me:{CANARY}@dev-db/app",
        "PROD_URL": f"postgres://me:{CANARY}@prod-db/app",
        "PGPASSWORD": CANARY,
        "CLAUDE_PLUGIN_OPTION_TOKEN": "dev",
    }
    return lambda **guard: Session([{"command": COMMANDS, **guard}], root / "app", root / "home", **environ)


@pytest.fixture(scope="module")
def both(machine):
    return machine(only={"target": "prod*"}), machine(unless={"target": "dev*"})


@pytest.mark.parametrize("command", EXEMPT.strip().splitlines())
def test_a_call_on_another_target_is_exempt(machine, both, command):
    assert machine().bash(command) == "block"
    assert [session.bash(command) for session in both] == ["allow", "allow"]


@pytest.mark.parametrize("command", GUARDED.strip().splitlines())
def test_a_call_that_may_reach_the_target_is_guarded(both, command):
    assert [session.bash(command) for session in both] == ["block", "block"]


@pytest.mark.parametrize(
    "command",
    [
        "pg_restore -c -h HOST -d app app.dump",
        "pg_restore -vh HOST app.dump",
        "pg_dump -c postgres://HOST/app",
        "dropdb -f -h HOST app",
        "psql -L log.txt $NAME_URL",
        "mongosh HOST.example.com",
        "mongosh --authenticationDatabase admin HOST/app",
    ],
)
def test_another_option_does_not_hide_the_host(machine, command):
    session = machine(command=command.split()[0], unless={"target": ["dev*", "localhost"]})
    for name, action in ("prod", "block"), ("dev", "allow"):
        assert session.bash(command.replace("HOST", f"{name}-db").replace("NAME", name.upper())) == action


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("$env:TF_WORKSPACE = 'dev'; terraform -chdir=live zap", "allow"),
        ("$TF_WORKSPACE = 'dev'; terraform -chdir=live zap", "block"),
        ("$env:AWS_PROFILE = 'prod'; aws zap", "block"),
        ("Set-Item env:AWS_PROFILE prod; aws zap", "block"),
        ("[Environment]::SetEnvironmentVariable('AWS_PROFILE', 'prod'); aws zap", "block"),
        ("Set-Location live; terraform zap", "block"),
        ("kubectl.exe --context dev zap", "allow"),
        ("psql zap -d $env:DEV_URL", "allow"),
        ("kubectx prod; kubectx dev; kubectl zap", "block"),
    ],
)
def test_powershell(both, command, action):
    assert [session.call("PowerShell", command=command) for session in both] == [action, action]


@pytest.mark.parametrize(
    "argument",
    [
        *("-d $PROD_URL", "-h $PGPASSWORD", f"-d postgres://me:{CANARY}@prod-db/app"),
        *(f"-d postgres://{CANARY}:1/x@prod-db", f"-d postgres://me:{CANARY}/app", f"-d postgres://me:a@{CANARY}@db"),
        *(f"-d \"password='a host={CANARY} b' host=db\"", f"-d 'host=db password={CANARY}'"),
    ],
)
def test_no_password_reaches_the_message(both, argument):
    verdicts = both[1].explain(f"psql zap {argument}")
    assert verdicts
    assert CANARY not in repr(verdicts)


def test_a_preset_quotes_a_url_without_its_password():
    (verdict,) = Session([{"preset": "databases"}]).explain(f"psql postgres://me:{CANARY}@db/app -c 'drop table a'")
    assert verdict.reason.startswith("psql postgres://***@db/app")


def test_the_message_says_which_target_and_what_helps(both):
    def reason(command):
        return both[0].explain(command)[0].reason

    assert "The target is prod, from --context." in reason("kubectl --context dev zap; kubectl --context prod zap")
    assert "cannot be determined: it runs behind ssh" in reason("ssh bastion kubectl zap")
    assert "only with &&" in reason("cd live; terraform workspace select dev; terraform zap")


def test_a_preset_is_judged_for_each_command(machine):
    session = Session([{"preset": "infrastructure", "only": {"target": "prod*"}}])
    dev, prod = (f"kubectl --context {name} delete namespace web" for name in ("dev", "prod"))
    assert session.bash(f"{dev} && kubectl --context prod get pods") == "allow"
    assert [verdict.reason.partition(":")[0] for verdict in session.explain(f"{dev} && {prod}")] == [prod]


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("cd web && kubectl --context dev get pods | grep web > pods.txt", "allow"),
        ("kubectl --context dev get pods && ./deploy.sh", "block"),
        ("kubectl --context prod get pods", "block"),
        ("echo hello", "block"),
        ("cat web.yaml | kubectl --context dev apply -f - && echo done 2>/dev/null", "allow"),
        ("kubectl --context dev get pods; cat .env", "block"),
        ("kubectl --context dev get pods && sed -i s/a/b/ main.py", "block"),
        ("echo x > ~/.bashrc; kubectl --context dev get pods", "block"),
    ],
)
def test_a_guard_on_the_whole_call_is_off_only_if_every_command_is_exempt(command, action):
    assert Session([{"tool": "Bash", "only": {"target": "prod*"}}]).bash(command) == action


def test_a_command_that_names_its_target_acts_on_that(machine):
    session = machine(command=["terraform workspace delete", "kubectl config use-context"], only={"target": "prod"})
    assert session.bash("terraform workspace delete prod") == "block"
    assert session.bash("kubectl config use-context prod") == "block"
    assert session.bash("kubectl config use-context staging") == "allow"


def test_variables_from_a_commands_output_exempt_nothing(both):
    assert [session.bash("env $(cat prod.env) psql zap") for session in both] == ["ask", "ask"]
