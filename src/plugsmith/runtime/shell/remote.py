"""Works out what ssh, `docker exec` and their like run in a container or on another machine."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .command import Command, Launch
from .flags import Arguments
from .options import valued_options
from .programs import CONTAINER_ENGINES, SSH_CLIENTS, is_unknown_program
from .scope import REMOTE_FOLDER, REMOTE_HOME, Scope
from .values import first_word, may_be_flag

_SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_CONTAINER_VALUED = "-a -c -e -h -l -m -p -u -v -w"
# `docker run` has some hundred long options, and all but these take a value.
_CONTAINER_SWITCHES = frozenset(
    "--rm --detach --interactive --tty --init --privileged --read-only --publish-all --quiet "
    "--no-healthcheck --oom-kill-disable --sig-proxy --disable-content-trust --use-api-socket "
    "--replace --latest --rmi --no-hosts --env-host --no-deps --no-TTY --no-tty --service-ports "
    "--use-aliases --build --remove-orphans --quiet-pull --quiet-build --dry-run --help".split()
)
# Images that start a program of their own, and hand it the words.
_ENTRYPOINTS = {
    **{name: name for name in ("terraform", "kubectl", "helm", "git", "flyway", "rclone", "pulumi")},
    "aws-cli": "aws",
    "opentofu": "tofu",
}
# These subcommands run the words after `--`.
_AFTER_DASHES = {
    **dict.fromkeys(("kubectl", "oc"), ("exec", "run", "debug")),
    **dict.fromkeys(("lxc", "incus", "multipass"), ("exec",)),
    "distrobox": ("enter",),
}
# These run a text for a shell: the value of an option, or else what follows `--`.
_TEXT_IN_OPTION = {
    "vagrant ssh": "-c --command",
    "gcloud compute ssh": "--command",
    "fly ssh console": "-C --command",
    "flyctl ssh console": "-C --command",
    "aws ecs execute-command": "--command",
    "az container exec": "--exec-command",
}
# These run their operands as a text for a shell.
# Each has its valued options, and how many operands come first.
_TEXT_IN_OPERANDS = {
    "adb shell": ("-e", 0),
    "adb exec-out": ("", 0),
    "heroku run": ("-a -r -s -e --app --remote --size --env --type", 0),
    "minikube ssh": ("-n -p --node --profile", 0),
    "colima ssh": ("-p --profile", 0),
    "tailscale ssh": ("", 1),
    "limactl shell": ("--workdir --shell", 1),
    "ddev exec": ("-s -d --service --dir", 0),
    "kamal app exec": ("-d -r -h --destination --roles --hosts", 0),
    "kubectl exec": ("-c -n --container --namespace --context", 1),  # its older form, without `--`
    "oc rsh": ("-c -n --container --namespace", 1),
    "devcontainer exec": ("--workspace-folder --config --container-id --remote-env", 0),
}


def launches(command: Command) -> list[Launch]:
    program = command.program
    if program in CONTAINER_ENGINES:
        return _container(command)
    if program in SSH_CLIENTS:
        return _ssh(command)
    if program == "sail":
        # Laravel's `sail artisan migrate` runs artisan in the application's container.
        return _launch_program(command, command.args, _remote_scope(command))
    if "--" in command.args and _subcommand(command, 1)[0] in _AFTER_DASHES.get(program, ()):
        return _launch_program(command, _after_dashes(command.args), _remote_scope(command))
    for depth in (1, 2):
        subcommand, args = _subcommand(command, depth)
        name = f"{program} {subcommand}"
        if name in _TEXT_IN_OPTION:
            options = _TEXT_IN_OPTION[name]
            words = Arguments(args, options).values(options) or _after_dashes(args)
            return _launch_shell(command, words)
        if name in _TEXT_IN_OPERANDS:
            valued, own_operands = _TEXT_IN_OPERANDS[name]
            return _launch_shell(command, _after_target(args, valued, own_operands))
    return []


def _remote_scope(command: Command, folder: str = REMOTE_FOLDER) -> Scope:
    """Return the scope of a fresh remote shell, which has none of the local variables."""
    scope = Scope(folder, {"HOME": [REMOTE_HOME]}, remote=command.program)
    scope.has_absolute_cd = True
    return scope


def _subcommand(command: Command, depth: int) -> tuple[str, list[str]]:
    """Return the first `depth` words that are no options, and the arguments after them."""
    valued = " ".join(valued_options(command.program))
    names, args = [], command.args
    for _ in range(depth):
        operands = _operands(args, valued)
        names += operands[:1]
        args = operands[1:]
    return " ".join(names), args


def _operands(args: list[str], valued: str) -> list[str]:
    """Return the first operand and all that follows it.

    A word such as `$OPTIONS` is no operand, unless it is last.
    """
    plain = []
    for arg in args[:50]:
        holds_options = is_unknown_program(arg) and may_be_flag(arg)
        if not holds_options or arg == args[-1]:
            plain.append(arg)
    return Arguments(plain + args[50:], valued, in_order=True).operands


def _after_dashes(args: list[str]) -> list[str]:
    if "--" not in args:
        return []
    return args[args.index("--") + 1 :]


def _launch_program(command: Command, words: list[str], scope: Scope) -> list[Launch]:
    if not words or words[0].startswith("-"):  # options for the image's own program
        return []
    if len(words) == 1 and is_unknown_program(words[0]):
        # In `docker run $MOUNTS $IMAGE`, the last word is no command.
        return []
    return [Launch(words, scope, command.stdin)]


def _launch_shell(command: Command, words: list[str]) -> list[Launch]:
    """Join the words into code for a remote shell.

    Without any words, that shell reads the input.
    """
    scope = _remote_scope(command, REMOTE_HOME)
    if words:
        return [Launch(" ".join(words), scope, command.stdin)]
    if command.stdin:
        return [Launch(["sh"], scope, command.stdin)]
    return []


def _ssh(command: Command) -> list[Launch]:
    valued = _SSH_VALUED
    if command.program == "autossh":
        valued += " -M"
    return _launch_shell(command, _after_target(command.args, valued, 1))


def _after_target(args: list[str], valued: str, own_operands: int) -> list[str]:
    """Return the words after a host or a pod. Options may stand on both sides of that."""
    rest = _operands(args, valued)[own_operands:]
    return Arguments(rest, valued, in_order=True).operands


def _container(command: Command) -> list[Launch]:
    subcommand, args = _subcommand(command, 1)
    if subcommand in ("compose", "container"):
        operands = _operands(args, " ".join(valued_options("docker-compose")))
        subcommand, args = first_word(operands), operands[1:]
    if subcommand not in ("exec", "run"):
        return []
    valued = _CONTAINER_VALUED
    for arg in args[:200]:
        if arg.startswith("--") and arg not in _CONTAINER_SWITCHES:
            valued += " " + arg.partition("=")[0]
    options = Arguments(args, valued, in_order=True)
    operands = _operands(args, valued)
    words = operands[1:]
    if first_word(words) == "--":
        words = words[1:]
    if subcommand == "run":
        words = _entrypoint(options, first_word(operands), words) + words
    return _launch_program(command, words, _container_scope(command, options))


def _entrypoint(options: Arguments, image: str, words: list[str]) -> list[str]:
    """Return the words that the image puts before those of `docker run IMAGE WORDS`."""
    given = options.values("--entrypoint")
    if given:
        return given[-1].split()
    image_name = image.rpartition("/")[2].partition(":")[0]
    program = _ENTRYPOINTS.get(image_name)
    if program and first_word(words) not in (program, "sh", "bash"):
        return [program]
    return []


def _container_scope(command: Command, options: Arguments) -> Scope:
    scope = _remote_scope(command)
    for folder in options.values("-w --workdir"):
        scope = scope.enter(folder)
    for setting in options.values("-e --env"):
        name, equals, value = setting.partition("=")
        # `-e NAME` passes the local value on.
        values = [value] if equals else command.scope.lookup(name)
        scope = scope.assign(name, values)
    return scope
