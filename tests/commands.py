"""Runs plugsmith's commands in this process, as a script would, and makes and reads the folders that they work on."""

import contextlib
import importlib
import io
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import yaml


@dataclass
class Done:
    """A command's exit status and output."""

    status: int
    out: str
    err: str

    @property
    def text(self):
        """All output on one line, so that assertions do not depend on where it was folded."""
        return " ".join((self.out + self.err).split())


def run(command, *args, cwd, status=0, env=None):
    """`run("add", "skill", ...)` is `plugin-add skill ...`. Unless `status` is None, the command must end with it."""
    main = importlib.import_module(f"plugsmith.cli.{command}").main
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(cwd),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.object(sys, "argv", [f"plugin-{command}", *map(str, args)]),
        mock.patch.dict(os.environ, env or {}),
    ):
        try:
            main()
        except SystemExit as ended:
            done = Done(ended.code or 0, out.getvalue(), err.getvalue())
    assert status is None or done.status == status, done.out + done.err
    return done


def make(root, spec):
    """A plugin at `root` from a spec, given as data or as YAML. Its name is acme unless the spec says otherwise."""
    if not isinstance(spec, str):
        spec = yaml.safe_dump(spec)
    keys = yaml.safe_load(spec) or {}
    name = [] if "name" in keys else ["--name", "acme"]
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "spec.yaml"), spec)
        run("new", Path(root).absolute(), "--spec", "spec.yaml", *name, cwd=scratch)
    return Path(root)


def write(path, content, *, executable=False):
    """Write bytes, or text as UTF-8 with its line ends unchanged, and make the folders above the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    if executable:
        path.chmod(0o755)
    return path


def write_tree(root, files):
    """Write a map from relative paths to contents."""
    for name, content in files.items():
        write(root / name, content)
    return root


def tree(root):
    """Read every file below `root`, except git's own, into a map from relative paths to bytes."""
    paths = (path for path in sorted(root.rglob("*")) if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def git(root, *args):
    """Run git in `root`, and return what it printed. conftest.py gives it an author."""
    return subprocess.run(["git", "-C", root, *args], check=True, capture_output=True, text=True).stdout.strip()


def commit(root, files=None):
    """Write the files and commit everything, making the repository if need be. Returns the commit's hash."""
    root.mkdir(parents=True, exist_ok=True)
    write_tree(root, files or {})
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message=Change")
    return git(root, "rev-parse", "HEAD")
