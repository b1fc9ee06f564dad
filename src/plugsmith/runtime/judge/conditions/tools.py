"""The programs whose target can be told, and how each is told it. To add a program, add it here."""

from __future__ import annotations


class Tool:
    """Each text is a list with spaces in it. The first of `options`, `variables` and `store` that is set wins.

    options     name the target
    variables   name it too
    overrides   options and variables that lead past the named target, so that it cannot be determined
    valued      other options that take a value, so that the value is not read as options
    attached    letters whose value follows without a space, as the password does in `-pSECRET`
    store       where the current setting is kept: a function in stores.py, and a key of `SWITCHES`
    is_host     the target is a database's host, which may also come in a URL
    """

    def __init__(
        self,
        options: str = "",
        variables: str = "",
        *,
        overrides: str = "",
        valued: str = "",
        attached: str = "",
        store: str = "",
        is_host: bool = False,
    ) -> None:
        self.options = options
        self.variables = variables.split()
        self.overrides = overrides.split()
        self.valued = f"{options} {overrides} {valued}"
        self.attached = attached
        self.store = store
        self.is_host = is_host


def _each(programs: str, tool: Tool) -> dict[str, Tool]:
    return dict.fromkeys(programs.split(), tool)


def _postgres(valued: str) -> Tool:
    """Its programs give one letter different meanings: `-c` takes a value in psql, and none in pg_restore."""
    valued += " -d --dbname -p --port -U --username"
    return Tool("-h --host", "PGHOST", overrides="PGHOSTADDR PGSERVICE", valued=valued, store="local", is_host=True)


_KUBERNETES = "--kubeconfig -n --namespace -l --selector -o --output -f -c -p -k -L"
_OTHER_CLUSTER = "--cluster --server KUBERNETES_MASTER"
TOOLS = {
    **_each(
        "kubectl oc kubecolor",
        Tool("--context", overrides=f"-s {_OTHER_CLUSTER}", valued=_KUBERNETES, store="kubernetes"),
    ),
    **_each(
        "k9s stern flux istioctl linkerd kubens kubectx",
        Tool("--context", overrides=_OTHER_CLUSTER, valued=_KUBERNETES, store="kubernetes"),
    ),
    "velero": Tool("--kubecontext", valued=_KUBERNETES, store="kubernetes"),
    "helm": Tool(
        "--kube-context",
        "HELM_KUBECONTEXT",
        overrides="--kube-apiserver HELM_KUBEAPISERVER",
        valued=_KUBERNETES,
        store="kubernetes",
    ),
    **_each("helmfile skaffold", Tool("--kube-context")),  # without it, their own files may choose
    **_each(
        "aws sam cdk eksctl",
        Tool("--profile", "AWS_PROFILE AWS_DEFAULT_PROFILE", overrides="--endpoint-url AWS_ENDPOINT_URL", store="aws"),
    ),
    "gcloud": Tool(
        "--project", "CLOUDSDK_CORE_PROJECT", overrides="--flags-file", valued="--configuration", store="gcloud"
    ),
    "bq": Tool("--project_id", "CLOUDSDK_CORE_PROJECT", store="gcloud"),
    "az": Tool("--subscription", store="azure"),
    **_each("terraform tofu", Tool("", "TF_WORKSPACE", store="terraform")),
    "pulumi": Tool("-s --stack", "PULUMI_STACK", valued="-C --cwd -m --message -c -t", store="pulumi"),
    **_each("psql pgcli", _postgres("-c --command -f --file -v --set -o -F -P")),
    **_each("pg_dump pg_dumpall pg_restore", _postgres("-f --file -F -j -n -t")),
    **_each("createdb dropdb dropuser vacuumdb", _postgres("--maintenance-db")),
    **_each(
        "mysql mariadb mycli mysqladmin mysqldump mariadb-admin",
        Tool(
            "-h --host",
            overrides="--defaults-file --defaults-extra-file --defaults-group-suffix --login-path",
            valued="-e --execute -u --user -P --port -D --database -S --socket",
            attached="p",
            store="mysql",
            is_host=True,
        ),
    ),
    **_each(
        "mongosh mongo mongorestore mongodump mongoimport",
        Tool(
            "-h --host",
            overrides="--config",
            valued="--eval -u --username -p --password --uri -f --file --port --apiVersion --authenticationDatabase "
            "--authenticationMechanism --tlsCAFile --tlsCertificateKeyFile",
            store="local",
            is_host=True,
        ),
    ),
    **_each(
        "redis-cli valkey-cli keydb-cli",
        Tool("-h", overrides="--cluster", valued="-p -s -a -u -n -r -i --user --pass", store="local", is_host=True),
    ),
    "sqlcmd": Tool("-S --server", "SQLCMDSERVER", valued="-U -P -d -Q -q -i -o", is_host=True),
    "clickhouse-client": Tool("-h --host", "CLICKHOUSE_HOST", valued="-q --query -u --user --password", is_host=True),
    **_each("prisma dbmate sqlx diesel", Tool("", "DATABASE_URL", valued="-u --url --database-url", is_host=True)),
}

# For each store, the commands that change it, by their first words. `NAME` is the operand or the option that holds the
# new target. After a command without one, the target cannot be determined. `*` is any program, such as an alias.
SWITCHES = {
    "kubernetes": (
        *("kubectl config use-context NAME", "kubectl config use NAME", "kubectl config set current-context NAME"),
        *("oc config use-context NAME", "kubectx NAME", "kubectl ctx NAME"),
        *("kubectl config set", "kubectl config set-cluster", "kubectl config unset", "kubectl config rename-context"),
        "kubectl config set-context --cluster",
        *("oc login", "oc project", "aws eks update-kubeconfig", "gcloud clusters get-credentials"),
        *("* config use-context", "kubectl-ctx NAME", "gcloud memberships get-credentials", "vcluster connect"),
        *("kops export", "doctl cluster kubeconfig", "doctl cluster create"),
        *("az aks get-credentials", "eksctl create", "eksctl utils", "tsh kube login"),
        *("kind create", "kind export", "k3d cluster", "k3d kubeconfig", "minikube start", "kubeswitch"),
    ),
    "aws": ("aws configure",),
    "gcloud": (
        *("gcloud config set project NAME", "gcloud config set core/project NAME"),
        *("gcloud config unset", "gcloud config configurations activate", "gcloud config configurations create"),
        "gcloud init",
    ),
    "azure": ("az account set NAME", "az login"),
    "terraform": (
        *("terraform workspace select NAME", "terraform workspace new NAME"),
        *("tofu workspace select NAME", "tofu workspace new NAME"),
    ),
    "pulumi": ("pulumi stack select NAME", "pulumi stack init NAME", "pulumi stack unselect", "pulumi new"),
}
NAMING_OPTIONS = "-s --stack --subscription -n --name"  # where `az account set` and `pulumi stack` take the NAME

# These act on the target that they name, whatever the current one is.
ACT_ON_NAME = (
    *("terraform workspace delete NAME", "tofu workspace delete NAME", "pulumi stack rm NAME"),
    *("gcloud projects delete NAME", "kubectl config delete-context NAME"),
)
RECONNECTS = ("\\c ", "\\connect ", "new Mongo(", "connect(")  # in a statement, these may lead to another host
# An argument with one of these names its own project or subscription.
FULL_NAMES = {"gcloud": "projects/", "az": "/subscriptions/", "bq": ":"}
