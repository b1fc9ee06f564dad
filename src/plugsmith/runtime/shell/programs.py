"""Tables of the programs that run other programs, and of how each takes its options."""

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "fish", "csh", "tcsh", "⟦SHELL⟧", "⟦BASH⟧"))
WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
_INTERPRETERS = ("python", "pythonw", "node", "nodejs", "ruby", "perl", "php", "deno", "bun")
SOURCE_COMMANDS = ("source", ".")
STDIN_FILES = ("-", "/dev/stdin", "/dev/fd/0")
GREPS = ("grep", "egrep", "fgrep", "zgrep", "ggrep", "ugrep")
RIPGREPS = ("rg", "ag", "ack")

# These run the command that follows their own arguments. Each is listed with its options that take
# a value, and with how many operands come before the command: one in `timeout 60 make`.
PREFIXES = {
    "sudo": ("-u -g -C -D -p -R -r -t -T -U --user --group --chdir --prompt --role --type --host", 0),
    "doas": ("-u -C", 0),
    "pkexec": ("--user", 0),
    "env": ("-u -C -S -P --unset --chdir --split-string", 0),
    "command": ("", 0),
    "builtin": ("", 0),
    "exec": ("-a", 0),
    "coproc": ("", 0),
    "noglob": ("", 0),
    "nocorrect": ("", 0),
    "sshpass": ("-p -f -d -P", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "busybox": ("", 0),
    "unbuffer": ("", 0),
    "chronic": ("", 0),
    "fakeroot": ("", 0),
    "winpty": ("", 0),
    "cross-env": ("", 0),
    "time": ("-f -o --format --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "stdbuf": ("-i -o -e --input --output --error", 0),
    "caffeinate": ("-t -w", 0),
    "strace": ("-e -o -p -s -u -E", 0),
    "xvfb-run": ("-n -s -f -e", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "gtimeout": ("-k -s --kill-after --signal", 1),
    "flock": ("-w -E --timeout --wait", 1),
    "chroot": ("--userspec --groups", 1),
    "unshare": ("", 0),
    "systemd-run": ("-p -u --property --unit", 0),
    "ssh-agent": ("-a -t", 0),
    "proxychains": ("-f", 0),
    "arch": ("", 0),
    "xcrun": ("--sdk -sdk --toolchain", 0),
    "wsl": ("-d -u --distribution --user --cd", 0),
    "screen": ("-S -c -t -r -R -x -X", 0),
    "script": ("-t", 1),
    "entr": ("", 0),
    "corepack": ("", 0),
    "shx": ("", 0),
    "devbox run": ("-c -e --config --env", 0),
    "pixi run": ("-e --environment", 0),
    "pdm run": ("", 0),
    "hatch run": ("", 0),
    "chrt": ("", 1),
    "taskset": ("", 1),
    "npx": ("-p --package -c --call", 0),
    "bunx": ("-p --package", 0),
    "pnpx": ("--package", 0),
    "bun x": ("-p --package", 0),
    "npm x": ("-p --package -w --workspace -c --call", 0),
    "composer exec": ("", 0),
    "lerna exec": ("--scope --ignore --concurrency", 0),
    "railway run": ("-s -e --service --environment", 0),
    "rye run": ("", 0),
    "spring": ("", 0),
    "uvx": ("--from --with -p --python", 0),
    "npm exec": ("-p --package -w --workspace -c --call", 0),
    "pnpm exec": ("-F --filter --resume-from", 0),
    "pnpm dlx": ("--package", 0),
    "yarn exec": ("", 0),
    "yarn dlx": ("-p", 0),
    "bundle exec": ("", 0),
    "uv run": ("--with -p --python --project --directory --package --extra --group --env-file", 0),
    "poetry run": ("", 0),
    "pipenv run": ("", 0),
    "pipx run": ("--spec", 0),
    "conda run": ("-n --name -p --prefix", 0),
    "pyenv exec": ("", 0),
    "rbenv exec": ("", 0),
    "asdf exec": ("", 0),
    "direnv exec": ("", 1),
    "kubie exec": ("", 2),
}
# Workspace options may stand between these and their `exec` or `run`.
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "uv", "poetry", "pdm", "pipenv", "hatch", "pixi", "composer")
# An interpreter is given these by name, as in `php artisan`. They count as programs too.
FRAMEWORK_SCRIPTS = ("artisan", "console", "manage.py", "rails", "rake", "ace", "yii", "spark")
CONTAINER_ENGINES = ("docker", "podman", "nerdctl", "finch", "docker-compose", "podman-compose")
SSH_CLIENTS = ("ssh", "autossh", "mosh")
# Some of their subcommands run a command in a container or on another machine.
REMOTE_RUNNERS = (
    *CONTAINER_ENGINES,
    *SSH_CLIENTS,
    *("kubectl", "oc", "lxc", "incus", "multipass", "distrobox", "vagrant", "minikube", "colima", "limactl", "adb"),
    *("gcloud", "aws", "az", "fly", "flyctl", "heroku", "tailscale", "kamal", "ddev", "sail", "devcontainer"),
)
# These run what follows `--`.
AFTER_DASHES = frozenset(
    ("mise", "op", "doppler", "dotenv", "dotenv-cli", "dotenvx", "infisical", "chamber", "saml2aws", "runuser")
)
# Each operand of these is a text for a shell. They are listed with their options that take a value.
TAKE_CODE = {
    "concurrently": "-n -c -p --names --prefix --prefix-colors",
    "hyperfine": "-w -r -n --warmup --runs --command-name --export-json --export-markdown",
}


def is_interpreter(program: str) -> bool:
    """Whether it runs code in another language. `python3.12` does, `node-setup.sh` does not."""
    return program.rstrip("0123456789.") in _INTERPRETERS


def is_unknown_program(program: str) -> bool:
    """Whether a variable or a substitution names the program, and it is not known to be a shell."""
    return program.startswith("⟦") and program.endswith("⟧") and program not in SHELLS
