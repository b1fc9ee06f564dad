"""The hook reads a user's files as the tools that own them do, however they were saved or typed."""

import subprocess

import pytest

from plugsmith.runtime.disk.remotes import repository_of
from plugsmith.runtime.disk.repository import current_branch
from plugsmith.runtime.run.helpers import decode_context

URL = "git@github.com:acme/app.git"


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def git(folder, *args):
    return subprocess.check_output(["git", "-C", folder, *args], text=True).strip()


@pytest.mark.parametrize(
    "config",
    [
        f'\ufeff[remote "origin"]\r\n\turl = {URL}\r\n',
        f'[Remote "origin"] URL = "{URL}" ; mine\n',
        f"[remote.origin]\nurl = {URL}\n",
        '[remote "origin"]\nurl = git@github.com:\\\nacme/app.git\n',
        '[remote "origin"]\nurl = git@github.com:"acme/app".git # "mine"\n',
        f'[remote "origin"]\n# from C:\\work\\\nurl = {URL}\n',
        f'[remote "origin"]\nproxy = C:\\\\\nurl = {URL}\n',
    ],
)
def test_a_git_config_names_the_repository_that_git_reads_in_it(tmp_path, config):
    git(tmp_path, "init", "--quiet")
    save(tmp_path / ".git/config", config)
    assert git(tmp_path, "config", "remote.origin.url") == URL
    assert repository_of(str(tmp_path), {"HOME": str(tmp_path)}) == "github.com/acme/app"


@pytest.mark.parametrize("head", ["ref: refs/heads/main\r\n", "ref:refs/heads/main", "ref:\t refs/heads/main \n"])
def test_head_names_the_branch_that_git_reads_in_it(tmp_path, head):
    git(tmp_path, "init", "--quiet")
    save(tmp_path / ".git/HEAD", head)
    assert current_branch(str(tmp_path)) == git(tmp_path, "branch", "--show-current") == "main"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_context_file_takes_any_line_end(line_end):
    content = "# Rules\n\n환불\n".replace("\n", line_end).encode("utf-8-sig")
    assert decode_context(content, "rules.md") == "# Rules\n\n환불"
