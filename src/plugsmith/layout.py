"""Where plugsmith's own files lie in a plugin, and which of a plugin's files its users get."""

from collections.abc import Collection
from pathlib import PurePosixPath

from plugsmith.runtime.plugin import RUNTIME_FOLDER

WIRING = "plugin.yaml"
LOCK = "plugin.lock"
SCHEMA = "plugin.schema.json"
RUNTIME = RUNTIME_FOLDER + "/"
COMPILED_RULES = RUNTIME + "rules.json"
# How a hook's command starts the launcher, in each shell.
SH_LAUNCH = f'sh "${{CLAUDE_PLUGIN_ROOT}}/{RUNTIME}launch"'
PS_LAUNCH = f'& "$env:CLAUDE_PLUGIN_ROOT/{RUNTIME}launch.ps1"'

# Claude Code writes these into a plugin with a mod, when it loads that from the author's own folder.
HOST_TYPES = ".claude-plugin/types/"
TSCONFIG = "tsconfig.json"

# What only a plugin's authors use: a change to it needs no release.
AUTHORS_FILES = (
    *("README.md", "CHANGELOG.md", WIRING, LOCK, SCHEMA, ".claude-plugin/marketplace.json"),
    *(".gitignore", ".gitattributes", ".plugin-check.yaml", ".pre-commit-config.yaml"),
    *(".gitlab-ci.yml", ".editorconfig", "CODEOWNERS", "CONTRIBUTING.md", TSCONFIG),
)
AUTHORS_FOLDERS = ("tests", ".github", ".gitlab", ".claude")
_SCRIPT_ENDINGS = (".py", ".sh", "js", "ts")  # with no dot, to cover .mjs and .cts too

PACKAGE_FOLDERS = ("node_modules", ".venv", "venv")  # what package managers fill
LITTER = ("__pycache__", ".DS_Store")  # what Python and macOS leave in a folder
MADE_BY_TOOLS = (*PACKAGE_FOLDERS, *LITTER)


def is_made_by_tools(relative: str) -> bool:
    return any(name in MADE_BY_TOOLS for name in relative.split("/"))


def is_shipped(relative: str, used: Collection[str] = ()) -> bool:
    """Check if a change to the file at this path in a plugin matters to those who install it.

    `used` are the files that the plugin's hooks and servers name. They count wherever they lie,
    and so do the scripts beside them, which they may import.
    """
    if relative.startswith(HOST_TYPES):
        return False
    if relative not in AUTHORS_FILES and relative.partition("/")[0] not in AUTHORS_FOLDERS:
        return True
    if relative in used:
        return True
    path = PurePosixPath(relative)
    scripts = [PurePosixPath(each) for each in used if each.endswith(_SCRIPT_ENDINGS)]
    return any(each.parent == path.parent and each.suffix == path.suffix for each in scripts)
