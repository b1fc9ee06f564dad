"""Works out whether a folder exists at some point of a call, and so whether a `cd` to it can fail.

That matters because the shell goes on after a failed `cd`: if `build` is missing,
`cd build; rm -rf *` empties the project. The disk shows the folders from before the call. What the
call itself makes and removes is tracked here.
"""

from __future__ import annotations

from ..disk.globs import shell_matches_path
from ..disk.paths import exists, is_folder, parent_of, within
from .command import Command
from .flags import Arguments
from .scope import FAILED, SUCCEEDED, Scope, normal_path
from .state import CallState
from .values import Glob, is_known

# Past this many, a new folder counts as possibly missing, and a removal as possibly of any folder.
_MAX_TRACKED = 200


def change_folder(scope: Scope, word: str, state: CallState) -> list[Scope]:
    """Return the scope after `cd WORD`.

    If the `cd` may fail, a second scope stays where the shell was.
    """
    entered = scope.enter(word)
    if scope.remote:  # nothing is known of the folders over there
        return [entered]
    entered = _add_folders(entered, [entered.cwd]).with_status(SUCCEEDED)
    if _can_enter(word, scope, state):
        return [entered]
    return [entered, scope.with_status(FAILED)]


def _can_enter(word: str, scope: Scope, state: CallState) -> bool:
    """Whether the folder surely exists. For `a/../b`, the shell needs `a` to exist too."""
    names = word.split("/")
    for index, name in enumerate(names[:40]):
        if name != "..":
            continue
        passed_through = normal_path(scope.cwd, "/".join(names[:index]))
        if not _surely_exists(passed_through, scope, state):
            return False
    return _surely_exists(normal_path(scope.cwd, word), scope, state)


def _surely_exists(folder: str, scope: Scope, state: CallState) -> bool:
    if any(within(known, folder) for known in scope.known_folders):
        return True
    if _may_be_removed(folder, state):
        return False
    if folder in state.temp_folders:
        return True
    if not is_known(folder):
        return False
    paths = [folder]
    if isinstance(folder, Glob):
        from ..disk.wildcards import WildcardExpander

        state.wildcards = state.wildcards or WildcardExpander()
        paths, _ = state.wildcards.expand(folder)
    # Looking up `folder/.` also needs the permission to enter the folder.
    return bool(paths) and all(is_folder(f"{path}/.") for path in paths)


def _may_be_removed(folder: str, state: CallState) -> bool:
    if len(state.removed_paths) > _MAX_TRACKED:
        return True
    return any(_covers(path, folder) for path in state.removed_paths)


def _covers(removed: str, folder: str) -> bool:
    """Whether removing a path, which may have wildcards, removes the folder."""
    if not isinstance(removed, Glob):
        return within(folder, removed)
    same_depth = folder.split("/")[: removed.count("/") + 1]
    return shell_matches_path(removed, "/".join(same_depth))


def _add_folders(scope: Scope, folders: list[str]) -> Scope:
    if len(scope.known_folders) + len(folders) > _MAX_TRACKED:
        return scope
    return scope.with_known_folders(scope.known_folders.union(folders))


def _exists_if_it_succeeds(scope: Scope, folders: list[str]) -> list[Scope]:
    return [_add_folders(scope, folders).with_status(SUCCEEDED), scope.with_status(FAILED)]


def _exists_for_sure(scope: Scope, folders: list[str]) -> list[Scope]:
    return [_add_folders(scope, folders).with_status(SUCCEEDED)]


def apply_test(words: list[str], scope: Scope) -> list[Scope]:
    """Return the scopes after a test with these words.

    `-d PATH` and `! -d PATH` tell whether a folder exists.
    """
    if words[:-1] == ["-d"]:
        return _exists_if_it_succeeds(scope, [normal_path(scope.cwd, words[-1])])
    if words[:-1] == ["!", "-d"]:
        found = _add_folders(scope, [normal_path(scope.cwd, words[-1])])
        return [scope.with_status(SUCCEEDED), found.with_status(FAILED)]
    return [scope]


def apply(command: Command, state: CallState) -> list[Scope]:
    """Return the scopes after a program that may make, remove or look for a folder."""
    program = command.program
    if program in ("test", "["):
        return apply_test([arg for arg in command.args if arg != "]"], command.scope)
    if program == "mkdir":
        return _mkdir(command, state)
    if program == "git":
        return _git(command)
    if program in ("cp", "mv"):
        return _copy_or_move(command, state)
    return [_remove(Arguments(command.args).operands, command.scope, state)]


def _mkdir(command: Command, state: CallState) -> list[Scope]:
    arguments = Arguments(command.args, "-m --mode")
    has_p = arguments.has("-p --p[arents]")
    scope = command.scope
    folders = [normal_path(scope.cwd, word) for word in arguments.operands[:_MAX_TRACKED]]
    # Without -p, mkdir fails for a folder that is already there.
    # `mkdir a && cd a` then skips the `cd`.
    may_fail = not has_p and any(_may_exist(folder, state) for folder in folders)
    if len(state.made_folders) < _MAX_TRACKED:
        state.made_folders.update(folders)
    for folder in folders:
        has_parent = has_p or state.powershell or _surely_exists(parent_of(folder), scope, state)
        is_taken_by_file = exists(folder) and not is_folder(folder)
        if not has_parent or is_taken_by_file:
            return _exists_if_it_succeeds(scope, folders)
        scope = _add_folders(scope, [folder])
    if may_fail:
        return [scope.with_status(SUCCEEDED), scope.with_status(FAILED)]
    return [scope.with_status(SUCCEEDED)]


def _may_exist(folder: str, state: CallState) -> bool:
    return folder in state.made_folders or (exists(folder) and not _may_be_removed(folder, state))


def _git(command: Command) -> list[Scope]:
    from .git import Git

    git = Git(command)
    word = git.new_checkout
    if not word:
        return [command.scope]
    folders = [normal_path(git.scope.cwd, word)]
    if git.subcommand == "init":
        return _exists_for_sure(command.scope, folders)
    # The network may be down, or the branch may be taken.
    return _exists_if_it_succeeds(command.scope, folders)


def _copy_or_move(command: Command, state: CallState) -> list[Scope]:
    arguments = Arguments(command.args)
    scope = command.scope
    is_move = command.program == "mv"
    new_folders = []
    if is_move or arguments.has("-r -R -a --recursive --archive"):
        new_folders = _target_if_folder(arguments.operands, scope, state)
    if is_move:
        scope = _remove(arguments.operands[:-1], scope, state)
    if new_folders:
        return _exists_for_sure(scope, new_folders)
    return [scope]


def _target_if_folder(operands: list[str], scope: Scope, state: CallState) -> list[str]:
    """Return the TARGET of `cp -r SOURCE TARGET` or of `mv`, if it will surely be a folder."""
    if len(operands) != 2:
        return []
    source, target = [normal_path(scope.cwd, word) for word in operands]
    if _surely_exists(source, scope, state) and _surely_exists(parent_of(target), scope, state):
        return [target]
    return []


def _remove(words: list[str], scope: Scope, state: CallState) -> Scope:
    folders = scope.known_folders
    for word in words[:_MAX_TRACKED]:
        path = normal_path(scope.cwd, word)
        state.removed_paths.append(path)
        state.made_folders = {folder for folder in state.made_folders if not _covers(path, folder)}
        folders = frozenset(folder for folder in folders if not _covers(path, folder))
    return scope.with_known_folders(folders)
