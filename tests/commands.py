"""Run the commands in this process, as a script without a terminal would, and look at what they leave."""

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
    with tempfile.TemporaryDirectory() as scratch:
        data = yaml.safe_load(spec) or {} if isinstance(spec, str) else spec
        Path(scratch, "spec.yaml").write_text(spec if isinstance(spec, str) else yaml.safe_dump(spec), encoding="utf-8")
        name = [] if "name" in data else ["--name", "acme"]
        run("new", Path(root).absolute(), "--spec", "spec.yaml", *name, cwd=scratch)
    return Path(root)


def write_tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def tree(root):
    """Every file below `root`, as a map of paths."""
    paths = (path for path in sorted(root.rglob("*")) if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def git(root, *args):
    return subprocess.run(["git", "-C", root, *args], check=True, capture_output=True, text=True).stdout.strip()


def commit(root, files=None):
    """Write the files and commit everything, making the repository if need be."""
    root.mkdir(parents=True, exist_ok=True)
    write_tree(root, files or {})
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message=Change")
    return git(root, "rev-parse", "HEAD")
