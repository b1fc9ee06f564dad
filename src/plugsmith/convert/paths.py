"""Points the paths in a copied file at the plugin, and notes those that only a person can change."""

import re
from collections.abc import Iterator

from plugsmith.convert.conversion import Conversion
from plugsmith.convert.files import FOLDERS
from plugsmith.host.plugin import SKILL_FILE
from plugsmith.languages import SHELL_SUFFIXES

# $CLAUDE_PROJECT_DIR, ${CLAUDE_PROJECT_DIR} or ${CLAUDE_PROJECT_DIR:-default}
PROJECT_VARIABLE = r"\$(?:CLAUDE_PROJECT_DIR\b|\{CLAUDE_PROJECT_DIR(?::-[^}]*)?\})"
PATH_IN_CLAUDE = r"\.claude/(?P<path>[\w./-]*\w)"

_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"
_PATH_FROM_VARIABLE = re.compile(rf'{PROJECT_VARIABLE}(?P<quote>"?)/{PATH_IN_CLAUDE}')
_NOT_INSIDE_A_PATH = r"(?<![\w/~.}-])"
_RELATIVE_PATH = re.compile(rf"{_NOT_INSIDE_A_PATH}(?:\./)?{PATH_IN_CLAUDE}")
_SHELL_SHEBANG = re.compile(r"#!.*\b(?:ba|z)?sh\b")
# The pieces of a path may be apart, as in join('.claude', 'skills').
_SEPARATORS = r"""["'/, ]+"""
_MOVED_FOLDER = re.compile(rf"\.claude{_SEPARATORS}(?P<folder>{'|'.join(FOLDERS)})\b")
_TWO_FOLDERS_UP = re.compile(rf"\.\.{_SEPARATORS}\.\.")
_HIGH_PARENT_INDEX = re.compile(r"parents\[[2-9]")


def update_paths(conversion: Conversion, path: str, text: str) -> str:
    """Only skills, commands, agents and shell scripts are rewritten, since `${CLAUDE_PLUGIN_ROOT}` works in those."""
    if _is_loaded_by_host(path):
        return _update_prompt(conversion, text)
    if path.endswith(".md"):
        return text
    if path.endswith(SHELL_SUFFIXES) or _SHELL_SHEBANG.match(text):
        text = _update_shell_script(conversion, text)
    _note_path_from_own_location(conversion, path, text)
    _note_path_into_project(conversion, path, text)
    return text


def _is_loaded_by_host(path: str) -> bool:
    if path.startswith(("commands/", "agents/")) and ".md" in path:
        return True
    return path.endswith(f"/{SKILL_FILE}")


def _update_prompt(conversion: Conversion, text: str) -> str:
    def replace_from_variable(found: re.Match[str]) -> str:
        if conversion.has_path(found["path"]):
            return f"{_PLUGIN_ROOT}{found['quote']}/{found['path']}"
        return found[0]

    def replace_relative(found: re.Match[str]) -> str:
        is_top_folder = "/" not in found["path"]  # `.claude/agents` means that of any project
        if not is_top_folder and conversion.has_path(found["path"]):
            return f"{_PLUGIN_ROOT}/{found['path']}"
        return found[0]

    text = _PATH_FROM_VARIABLE.sub(replace_from_variable, text)
    return _RELATIVE_PATH.sub(replace_relative, text)


def _update_shell_script(conversion: Conversion, text: str) -> str:
    """A folder's path changes only after `cd`, because elsewhere it may be what a guard protects."""

    def replace(found: re.Match[str]) -> str:
        path = found["path"]
        follows_cd = text.endswith(("cd ", 'cd "'), 0, found.start())
        if path in conversion.files or (follows_cd and conversion.has_path(path)):
            return f"{_PLUGIN_ROOT}{found['quote']}/{path}"
        return found[0]

    return _PATH_FROM_VARIABLE.sub(replace, text)


def _note_path_from_own_location(conversion: Conversion, path: str, text: str) -> None:
    for number, line in _code_lines(text):
        if _goes_up_to_project(line):
            what = "finds a folder from its own place, which has changed. For the project's, use $CLAUDE_PROJECT_DIR"
            conversion.to_check.append(f"{path}:{number} {what}.")
            return


def _goes_up_to_project(line: str) -> bool:
    """From a script in .claude/hooks/, the project is two folders above the script's folder, or three above itself."""
    if _TWO_FOLDERS_UP.search(line) or _HIGH_PARENT_INDEX.search(line):
        return True
    return ".parent.parent.parent" in line or line.count("dirname") >= 3


def _note_path_into_project(conversion: Conversion, path: str, text: str) -> None:
    """Code builds a path in too many ways to rewrite it, so the first line that names a moved folder is noted."""
    for number, line in _code_lines(text):
        found = _MOVED_FOLDER.search(line)
        if found and conversion.has_path(found["folder"]):
            what = f"still names the project's .claude/{found['folder']}."
            fix = f"The plugin's is $CLAUDE_PLUGIN_ROOT/{found['folder']}."
            conversion.to_check.append(f"{path}:{number} {what} {fix}")
            return


def _code_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line that is no comment, with its number."""
    for number, line in enumerate(text.split("\n"), 1):
        if not line.lstrip().startswith(("#", "//", "* ")):
            yield number, line
