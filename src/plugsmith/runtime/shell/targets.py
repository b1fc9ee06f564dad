"""Commands whose last operands are a list of targets, each of which they treat alike."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

_ONLY_TARGETS = frozenset("rm rmdir unlink shred truncate touch tee cat kill killall".split())
_MODE_THEN_TARGETS = frozenset("chmod chown chgrp".split())
_PACKAGE_MANAGERS = "npm pnpm yarn bun pip pipx uv poetry cargo gem composer conda apt apt-get dnf yum apk brew"
# By program, the subcommands that the targets follow.
_SUBCOMMANDS = {
    **dict.fromkeys(_PACKAGE_MANAGERS.split(), "install i add require uninstall remove rm del purge upgrade update"),
    **dict.fromkeys(("docker", "podman", "nerdctl", "docker-compose"), "rm rmi remove stop kill restart"),
    **dict.fromkeys(("kubectl", "oc"), "delete drain cordon"),
    **dict.fromkeys(("terraform", "tofu"), "rm"),
    "git": "push branch tag add rm clean restore checkout",
    "helm": "uninstall delete del un",
    "systemctl": "start stop restart kill enable disable mask",
}


def first_target(program: str, operands: list[str]) -> int:
    """Where the targets start among the operands. For a command that is not known to take a list, past their end."""
    if program in _ONLY_TARGETS:
        return 0
    if program in _MODE_THEN_TARGETS:
        return 1
    subcommands = _SUBCOMMANDS.get(program, "").split()
    for after, word in enumerate(operands, 1):
        if word not in subcommands:
            continue
        names_remote = word == "push"
        names_type = word == "delete" and program != "helm" and "/" not in "".join(operands[after : after + 1])
        return after + 1 if names_remote or names_type else after
    return len(operands)
