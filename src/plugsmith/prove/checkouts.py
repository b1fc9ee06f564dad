"""Tests that a guard on a path from the project's top holds in a worktree and from a subfolder."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from plugsmith.git import git
from plugsmith.host.plugin import Plugin
from plugsmith.host.source import Value
from plugsmith.prove.attempts import Attempt, Setup
from plugsmith.prove.compiled_rules import rules_by_name
from plugsmith.prove.model import Call
from plugsmith.prove.outcome import CHECKOUTS, Outcome
from plugsmith.prove.verdicts import Observations
from plugsmith.prove.workspace import Workspace
from plugsmith.spec.spellings.globs import example_path

_WORKTREE = ".claude/worktrees/trial"  # where the host puts its own


@dataclass(frozen=True)
class CheckoutTest:
    """Writes to the same guarded files, at the top of a repository and from other places."""

    guard: str
    at_top: list[Attempt]
    elsewhere: dict[str, list[Attempt]]  # by place, in the order of `at_top`

    @property
    def attempts(self) -> list[Attempt]:
        return list(chain(self.at_top, *self.elsewhere.values()))

    def outcomes(self, observations: Observations) -> Iterator[Outcome]:
        for place, attempts in self.elsewhere.items():
            outcome = Outcome(CHECKOUTS, f"the guard {self.guard} holds {place}")
            yield self._judge(attempts, observations, outcome)

    def _judge(self, attempts: list[Attempt], observations: Observations, outcome: Outcome) -> Outcome:
        pairs = zip(self.at_top, attempts, strict=True)
        guarded = [attempt for at_top, attempt in pairs if self.guard in observations[at_top].guards]
        if not guarded:
            return outcome.noted("it objects to none of the files that were made up for it.")
        for attempt in guarded:
            observed = observations[attempt]
            if self.guard not in observed.guards:
                detail = f"it did not object to writing {', '.join(attempt.needed_files)}. {observed.message}"
                return outcome.with_hooks(observed.hooks).failed(detail.strip(), "Run plugin-sync.")
        return outcome


def checkout_tests(plugin: Plugin) -> Iterator[CheckoutTest]:
    in_repository = Setup(arrange=_add_worktree)
    in_subfolder = Setup(arrange=_start_in_subfolder)
    for name, guard in rules_by_name(plugin.root, "guards").items():
        paths = _example_paths(guard)
        if paths:
            elsewhere = {
                "in a worktree": [_write(f"{_WORKTREE}/{path}", in_repository) for path in paths],
                "from a subfolder": [_write(f"../{path}", in_subfolder) for path in paths],
            }
            yield CheckoutTest(name, [_write(path, in_repository) for path in paths], elsewhere)


def _example_paths(guard: Value) -> list[str]:
    if guard["kind"].text != "paths":
        return []
    patterns = [item.text for item in guard["patterns"].items if _starts_at_project_top(item.text)]
    return list(dict.fromkeys(example_path(pattern).lstrip("/") for pattern in patterns))


def _starts_at_project_top(pattern: str) -> bool:
    has_drive = pattern[1:2] == ":"
    if has_drive or pattern.startswith(("~", "../", "**/")):
        return False
    return "/" in pattern.rstrip("/")  # a pattern without a slash fits at any depth


def _write(path: str, setup: Setup) -> Attempt:
    return Attempt(Call("Write", {"file_path": path, "content": "new text"}), setup=setup)


def make_repository(workspace: Workspace) -> None:
    _git(workspace, "init", "--quiet")
    _git(workspace, "commit", "--quiet", "--allow-empty", "--message=Start")


def _add_worktree(workspace: Workspace) -> None:
    make_repository(workspace)
    _git(workspace, "worktree", "add", "--quiet", _WORKTREE)


def _start_in_subfolder(workspace: Workspace) -> None:
    _git(workspace, "init", "--quiet")
    workspace.host.project /= "a-subfolder"
    workspace.host.project.mkdir()


def _git(workspace: Workspace, *args: str) -> None:
    """Run git in the scratch project, without the user's hooks, template or signing."""
    settings = {
        "user.name": "plugin-test",
        "user.email": "test@example.com",
        "commit.gpgSign": "false",
        "init.templateDir": "",
        "core.hooksPath": workspace.root / "no-hooks",
    }
    flags = []
    for key, value in settings.items():
        flags += ["-c", f"{key}={value}"]
    done = git("-C", workspace.host.project, *flags, *args)
    if done.returncode:
        raise OSError(0, f"git {args[0]} failed: {done.stderr.decode(errors='replace').strip()}")
