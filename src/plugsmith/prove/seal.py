"""A script: enter a new network namespace that has only loopback, then become the given program.

    python -I -S seal.py CHANNEL PORT PROGRAM [ARG...]

A socket belongs to the namespace in which it was made, whoever holds it. So this script opens the listener of the
scripted model and hands it out over the descriptor CHANNEL; the caller serves it and stays where it is.
"""

import ctypes
import fcntl
import os
import signal
import socket
import struct
import sys

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def leave_the_network() -> None:
    unshare = ctypes.CDLL(None, use_errno=True).unshare
    if unshare(CLONE_NEWNET):
        # Without root, a user namespace grants the right to make a network namespace.
        # The user keeps their own ids in it, and so gains nothing else.
        user, group = os.geteuid(), os.getegid()
        if unshare(CLONE_NEWUSER | CLONE_NEWNET):
            sys.exit(os.strerror(ctypes.get_errno()))
        for name, text in ("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1"):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main(channel: str, port: str, *program: str) -> None:
    leave_the_network()
    with socket.socket(fileno=int(channel)) as caller, socket.create_server(("127.0.0.1", int(port))) as listener:
        socket.send_fds(caller, [b"."], [listener.fileno()])
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execv(program[0], program)
    except OSError as error:
        sys.exit(error.strerror)


if __name__ == "__main__":
    main(*sys.argv[1:])
