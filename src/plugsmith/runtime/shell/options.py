"""Tables of other programs' options: which take a value, and which do not.

A valued option takes one, as `-n NAME` does. A switch takes none, as `--quiet` does.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

_KUBERNETES = "-n --namespace --context --kube-context --kubeconfig --cluster -l --selector -o --output -f"
_COMPOSE = "-f --file -p --project-name --project-directory --profile --env-file --ansi --progress --parallel"
_VALUED = {
    **dict.fromkeys(("kubectl", "oc", "helm"), _KUBERNETES),
    **dict.fromkeys(("docker", "podman", "nerdctl"), "-H --host --context --config --name --log-level --connection"),
    **dict.fromkeys(("docker-compose", "podman-compose"), _COMPOSE),
    **dict.fromkeys(("redis-cli", "valkey-cli", "keydb-cli"), "-h -p -s -a -u -n -r -i --user --pass"),
    "adb": "-s -t -H -P",
    "npm": "-w --workspace --prefix --registry --loglevel",
    "pnpm": "-F --filter --filter-prod -C --dir --workspace-concurrency --reporter --loglevel",
    "pip": "-i --index-url --extra-index-url --target --constraint",
    "yarn": "--cwd",
    "bun": "-F --filter --cwd -e --eval -p --print",
    "uv": "--directory --project --config-file --cache-dir --color",
    "poetry": "-C --directory -P --project",
    "hatch": "-e --env -p --project",
    "pixi": "--manifest-path",
    "composer": "-d --working-dir",
    "aws": "--profile --region --output --query --endpoint-url --color --ca-bundle --cli-read-timeout",
    "az": "-n --name -g --resource-group --subscription -o --output --query",
    "gcloud": "--project --account --format --configuration",
    "gh": "-R --repo -t --title -b --body -X --method -H --header -q --jq",
}
_VALUED_EVERYWHERE = "--message --description"
_ALIASES = {program: {"-n": "--namespace"} for program in ("kubectl", "oc", "helm")}

# These take no value in any program that we know.
_SWITCHES = frozenset("-q --quiet --silent --global".split())
_OWN_SWITCHES = dict.fromkeys(("kubectl", "oc"), ("--force", "--now", "--wait", "--ignore-not-found", "--all", "-A"))
# These take none in most programs.
_LIKELY_SWITCHES = frozenset(
    "-f --force -y --yes -A --all -r -R --recursive -rf -fr -g --hard --verbose --dry-run "
    "--auto-approve -auto-approve --help".split()
)
# These take one in nearly every program.
_LIKELY_VALUED = frozenset("--env --environment --stage --context --namespace --profile --project --region".split())
# These programs have only switches.
# On macOS they take whatever follows an operand for a file, even `--help`.
FILE_UTILITIES = frozenset("rm rmdir cp mv ln chmod chown chgrp".split())
# These programs accept an abbreviated option, such as `--forc` for `--force`.
ABBREVIATING = frozenset("git rm cp mv chmod chown tar sed".split())
# The first operand of these programs names a script, which gets the options after it.
_RUN_SCRIPTS = frozenset("yarn pnpm bun deno just mise poe pdm nx turbo python py node ruby perl php".split())
# These operands are always their own subcommands, and never a script.
_BUILT_IN = frozenset("add install i remove rm uninstall update upgrade link unlink publish pack config".split())


def valued_options(program: str) -> list[str]:
    return f"{_VALUED.get(program, '')} {_VALUED_EVERYWHERE}".split()


def is_switch(program: str, option: str) -> bool:
    return option in _SWITCHES or option in _OWN_SWITCHES.get(program, ())


def is_likely_switch(program: str, option: str) -> bool:
    if option in valued_options(program):
        return False
    if program in FILE_UTILITIES or option.startswith("--no-"):
        return True
    return option in _SWITCHES or option in _LIKELY_SWITCHES


def is_likely_valued(program: str, option: str) -> bool:
    return option in _LIKELY_VALUED or option in valued_options(program)


def runs_script(program: str, first_operand: str) -> bool:
    return program in _RUN_SCRIPTS and first_operand not in _BUILT_IN


def long_name(program: str, option: str) -> str:
    return _ALIASES.get(program, {}).get(option, option)
