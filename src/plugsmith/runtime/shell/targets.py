"""Knows which commands end in a list of targets that they treat alike, as `docker rm a b` does.

An exception for `docker rm a` must not let `b` through as well.
"""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from .values import first_word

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
    """Return the index of the first target, or the number of operands if none is known."""
    if program in _ONLY_TARGETS:
        return 0
    if program in _MODE_THEN_TARGETS:
        return 1
    subcommands = _SUBCOMMANDS.get(program, "").split()
    for after, word in enumerate(operands, 1):
        if word not in subcommands:
            continue
        if word == "push":  # the remote comes first
            return after + 1
        if word == "delete" and program != "helm" and "/" not in first_word(operands[after:]):
            return after + 1  # the type comes first in `kubectl delete pod a`, and not in `pod/a`
        return after
    return len(operands)
