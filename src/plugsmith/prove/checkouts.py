"""Proves that a guard on a path from the project's top also holds in a worktree and from a subfolder."""

from collections.abc import Iterator
from dataclasses import dataclass

from plugsmith.git import git
from plugsmith.host.plugin import Plugin
from plugsmith.prove.attempts import Attempt, Setting
from plugsmith.prove.compiled_rules import rules_by_name
from plugsmith.prove.model import Call
from plugsmith.prove.outcome import CHECKOUTS, Outcome
from plugsmith.prove.session import Observations
from plugsmith.prove.workspace import Workspace
from plugsmith.spec.spellings.globs import example_path

_WORKTREE = ".claude/worktrees/trial"  # where the host puts its own
_SUBFOLDER = "a-subfolder"


@dataclass(frozen=True)
class CheckoutTrial:
    """Writes to the same guarded files: at the top of a repository, and from each of the other places."""

    guard: str
    at_top: list[Attempt]
    elsewhere: dict[str, list[Attempt]]

    @property
    def attempts(self) -> list[Attempt]:
        return [*self.at_top, *(attempt for attempts in self.elsewhere.values() for attempt in attempts)]

    def outcomes(self, seen: Observations) -> Iterator[Outcome]:
        guarded = [index for index, attempt in enumerate(self.at_top) if self.guard in seen[attempt].guards]
        for place, attempts in self.elsewhere.items():
            name = f"the guard {self.guard} holds {place}"
            missed = [attempts[index] for index in guarded if self.guard not in seen[attempts[index]].guards]
            if not guarded:
                yield Outcome(CHECKOUTS, name, "note", "it objects to none of the files that were made up for it.")
            elif missed:
                observed = seen[missed[0]]
                detail = f"it did not object to writing {', '.join(missed[0].needs)}. {observed.message}"
                yield Outcome(CHECKOUTS, name, "fail", detail.strip(), "Run plugin-sync.", hooks=observed.hooks)
            else:
                yield Outcome(CHECKOUTS, name)


def checkout_trials(plugin: Plugin) -> Iterator[CheckoutTrial]:
    in_repository, in_subfolder = Setting(arrange=_add_worktree), Setting(arrange=_start_in_subfolder)
    for name, guard in rules_by_name(plugin.root, "guards").items():
        patterns = [each.text for each in guard["patterns"].items] if guard["kind"].text == "paths" else []
        paths = list(dict.fromkeys(example_path(pattern).lstrip("/") for pattern in patterns if _is_anchored(pattern)))
        if paths:
            elsewhere = {
                "in a worktree": [_write(f"{_WORKTREE}/{path}", in_repository) for path in paths],
                "from a subfolder": [_write(f"../{path}", in_subfolder) for path in paths],
            }
            yield CheckoutTrial(name, [_write(path, in_repository) for path in paths], elsewhere)


def _is_anchored(pattern: str) -> bool:
    """Whether it starts at the project's top. One without a slash fits at any depth."""
    return "/" in pattern.rstrip("/") and not pattern.startswith(("~", "../", "**/")) and pattern[1:2] != ":"


def _write(path: str, setting: Setting) -> Attempt:
    return Attempt(Call("Write", {"file_path": path, "content": "new text"}), setting=setting)


def make_repository(workspace: Workspace) -> None:
    _git(workspace, "init", "--quiet")
    _git(workspace, "commit", "--quiet", "--allow-empty", "--message=Start")


def _add_worktree(workspace: Workspace) -> None:
    make_repository(workspace)
    _git(workspace, "worktree", "add", "--quiet", _WORKTREE)


def _start_in_subfolder(workspace: Workspace) -> None:
    _git(workspace, "init", "--quiet")
    workspace.host.project /= _SUBFOLDER
    workspace.host.project.mkdir()


def _git(workspace: Workspace, *args: str) -> None:
    """Whoever runs the test may have hooks, a template or signing set up. None of that is wanted here."""
    settings = ("user.name=plugin-test", "user.email=test@example.com", "commit.gpgSign=false", "init.templateDir=")
    flags = [
        word for setting in (*settings, f"core.hooksPath={workspace.root / 'no-hooks'}") for word in ("-c", setting)
    ]
    done = git("-C", workspace.host.project, *flags, *args)
    if done.returncode:
        raise OSError(0, f"git {args[0]} failed: {done.stderr.decode(errors='replace').strip()}")
