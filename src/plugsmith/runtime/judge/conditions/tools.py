"""The programs whose target can be told, and how each is given it. Add a new program here.

A target is what a command acts on: a cluster, a cloud account, a workspace or a database's host.
"""

from __future__ import annotations


class TargetedTool:
    """The first of `options`, `variables` and `store` that is set gives the target.

    options     options that name the target; like the next three, it is a list separated by spaces
    variables   variables that name it
    overrides   options and variables that bypass the named target, so that it cannot be told
    valued      other options that take a value, so that the value is not read as options
    attached    letters whose value follows without a space, as the password does in `-pSECRET`
    store       where the current target is kept: a key of `STORES` in stores.py, and perhaps of `SWITCHES`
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


def _each(programs: str, tool: TargetedTool) -> dict[str, TargetedTool]:
    return dict.fromkeys(programs.split(), tool)


def _postgres(valued: str) -> TargetedTool:
    """Its programs differ in their options: `-c` takes a value in psql, but not in pg_restore."""
    return TargetedTool(
        "-h --host",
        "PGHOST",
        overrides="PGHOSTADDR PGSERVICE",
        valued=f"{valued} -d --dbname -p --port -U --username",
        store="local",
        is_host=True,
    )


_KUBERNETES = "--kubeconfig -n --namespace -l --selector -o --output -f -c -p -k -L"
_OTHER_CLUSTER = "--cluster --server KUBERNETES_MASTER"
TOOLS = {
    **_each(
        "kubectl oc kubecolor",
        TargetedTool(
            "--context",
            overrides=f"-s {_OTHER_CLUSTER}",
            valued=_KUBERNETES,
            store="kubernetes",
        ),
    ),
    **_each(
        "k9s stern flux istioctl linkerd kubens kubectx",
        TargetedTool("--context", overrides=_OTHER_CLUSTER, valued=_KUBERNETES, store="kubernetes"),
    ),
    "velero": TargetedTool("--kubecontext", valued=_KUBERNETES, store="kubernetes"),
    "helm": TargetedTool(
        "--kube-context",
        "HELM_KUBECONTEXT",
        overrides="--kube-apiserver HELM_KUBEAPISERVER",
        valued=_KUBERNETES,
        store="kubernetes",
    ),
    # Without the option, their own files may choose the context.
    **_each("helmfile skaffold", TargetedTool("--kube-context")),
    **_each(
        "aws sam cdk eksctl",
        TargetedTool(
            "--profile",
            "AWS_PROFILE AWS_DEFAULT_PROFILE",
            overrides="--endpoint-url AWS_ENDPOINT_URL",
            store="aws",
        ),
    ),
    "gcloud": TargetedTool(
        "--project",
        "CLOUDSDK_CORE_PROJECT",
        overrides="--flags-file",
        valued="--configuration",
        store="gcloud",
    ),
    "bq": TargetedTool("--project_id", "CLOUDSDK_CORE_PROJECT", store="gcloud"),
    "az": TargetedTool("--subscription", store="azure"),
    **_each("terraform tofu", TargetedTool("", "TF_WORKSPACE", store="terraform")),
    "pulumi": TargetedTool(
        "-s --stack",
        "PULUMI_STACK",
        valued="-C --cwd -m --message -c -t",
        store="pulumi",
    ),
    **_each("psql pgcli", _postgres("-c --command -f --file -v --set -o -F -P")),
    **_each("pg_dump pg_dumpall pg_restore", _postgres("-f --file -F -j -n -t")),
    **_each("createdb dropdb dropuser vacuumdb", _postgres("--maintenance-db")),
    **_each(
        "mysql mariadb mycli mysqladmin mysqldump mariadb-admin",
        TargetedTool(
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
        TargetedTool(
            "-h --host",
            overrides="--config",
            valued="--eval -u --username -p --password --uri -f --file --port --apiVersion "
            "--authenticationDatabase --authenticationMechanism --tlsCAFile --tlsCertificateKeyFile",
            store="local",
            is_host=True,
        ),
    ),
    **_each(
        "redis-cli valkey-cli keydb-cli",
        TargetedTool(
            "-h",
            overrides="--cluster",
            valued="-p -s -a -u -n -r -i --user --pass",
            store="local",
            is_host=True,
        ),
    ),
    "sqlcmd": TargetedTool(
        "-S --server",
        "SQLCMDSERVER",
        valued="-U -P -d -Q -q -i -o",
        is_host=True,
    ),
    "clickhouse-client": TargetedTool(
        "-h --host",
        "CLICKHOUSE_HOST",
        valued="-q --query -u --user --password",
        is_host=True,
    ),
    **_each(
        "prisma dbmate sqlx diesel",
        TargetedTool("", "DATABASE_URL", valued="-u --url --database-url", is_host=True),
    ),
}

# For each store, the commands that change it, by their first words. `*` is any program.
# `NAME` stands for the new target. After a command without one, the target cannot be told.
SWITCHES = {
    "kubernetes": (
        "kubectl config use-context NAME",
        "kubectl config use NAME",
        "kubectl config set current-context NAME",
        "oc config use-context NAME",
        "kubectx NAME",
        "kubectl ctx NAME",
        "kubectl-ctx NAME",
        "kubectl config set",
        "kubectl config set-cluster",
        "kubectl config unset",
        "kubectl config rename-context",
        "kubectl config set-context --cluster",
        "oc login",
        "oc project",
        "aws eks update-kubeconfig",
        "gcloud clusters get-credentials",
        "* config use-context",
        "gcloud memberships get-credentials",
        "vcluster connect",
        "kops export",
        "doctl cluster kubeconfig",
        "doctl cluster create",
        "az aks get-credentials",
        "eksctl create",
        "eksctl utils",
        "tsh kube login",
        "kind create",
        "kind export",
        "k3d cluster",
        "k3d kubeconfig",
        "minikube start",
        "kubeswitch",
    ),
    "aws": ("aws configure",),
    "gcloud": (
        "gcloud config set project NAME",
        "gcloud config set core/project NAME",
        "gcloud config unset",
        "gcloud config configurations activate",
        "gcloud config configurations create",
        "gcloud init",
    ),
    "azure": ("az account set NAME", "az login"),
    "terraform": (
        "terraform workspace select NAME",
        "terraform workspace new NAME",
        "tofu workspace select NAME",
        "tofu workspace new NAME",
    ),
    "pulumi": (
        "pulumi stack select NAME",
        "pulumi stack init NAME",
        "pulumi stack unselect",
        "pulumi new",
    ),
}
# `az account set` and `pulumi stack` also take the NAME in one of these.
NAMING_OPTIONS = "-s --stack --subscription -n --name"

# These act on the target that they name, whatever the current one is.
ACT_ON_NAME = (
    "terraform workspace delete NAME",
    "tofu workspace delete NAME",
    "pulumi stack rm NAME",
    "gcloud projects delete NAME",
    "kubectl config delete-context NAME",
)
# In a statement, these may lead to another host.
RECONNECTS = ("\\c ", "\\connect ", "new Mongo(", "connect(")
# An argument with one of these names its own project or subscription.
FULL_NAMES = {"gcloud": "projects/", "az": "/subscriptions/", "bq": ":"}
