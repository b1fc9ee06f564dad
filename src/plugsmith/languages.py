"""The languages of scripts: their file suffixes, and the programs that run them."""

from typing import Literal

# The languages that plugin-check can read, and plugin-test can break on purpose.
Language = Literal["sh", "python", "js", "powershell"]

SUFFIXES: dict[str, Language] = {
    ".sh": "sh",
    ".bash": "sh",
    ".zsh": "sh",
    ".js": "js",
    ".mjs": "js",
    ".cjs": "js",
    ".ts": "js",
    ".mts": "js",
    ".cts": "js",
    ".py": "python",
    ".ps1": "powershell",
}
SHELL_SUFFIXES = tuple(suffix for suffix, language in SUFFIXES.items() if language == "sh")
SCRIPT_SUFFIXES = (*SUFFIXES, ".rb", ".pl", ".php")  # with those of languages that we cannot read

PROGRAMS: dict[str, str] = {"sh": "sh", "python": "python3", "js": "node", "powershell": "pwsh"}
