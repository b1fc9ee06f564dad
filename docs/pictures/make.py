"""Renew the README's pictures from a real terminal: uv run docs/pictures/make.py (needs tmux)."""

import io
import os
import subprocess
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.text import Text

from plugsmith.host.versions import REFERENCE
from plugsmith.spec.presets import PRESETS

# Rich's own frame loads a web font.
FRAME = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font-family: Menlo, Consolas, "DejaVu Sans Mono", monospace; font-size: {char_height}px; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""


def tmux(*args: str) -> str:
    return subprocess.run(["tmux", "-u", "-L", "pictures", *args], check=True, capture_output=True, text=True).stdout


def type_until(keys: str, expected: str) -> None:
    tmux("send-keys", keys, "Enter")
    deadline = time.monotonic() + 120
    while expected not in tmux("capture-pane", "-p"):
        if time.monotonic() > deadline:
            raise TimeoutError(tmux("capture-pane", "-p"))
        time.sleep(0.2)


def save(name: str) -> None:
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(Text.from_ansi(tmux("capture-pane", "-pe").rstrip()))
    Path(__file__).with_name(name).write_text(console.export_svg(title="", code_format=FRAME), encoding="utf-8")


with tempfile.TemporaryDirectory() as folder:
    shell = ["env", "PS1=$ ", f"PATH={os.environ['PATH']}", "LANG=C.UTF-8", "GIT_CONFIG_GLOBAL=/dev/null", "sh"]
    tmux("new-session", "-d", "-x", "80", "-y", "100", "-c", folder, *shell)
    try:
        time.sleep(1)
        type_until("plugin-new acme", "? What is it for")
        type_until("", "? Name")
        type_until("", "? Description")
        type_until("Team tools", "? Author")
        type_until("Platform team", "? License")
        type_until("MIT", "tamper")
        save("wizard.svg")
        # Only the git preset stays ticked, so that the whole proof fits a picture.
        for preset in list(PRESETS.values())[1:]:
            tmux("send-keys", "Down", *(["Space"] if preset.about.is_default else []))
        for expected in ("? Log", "? Make", "is ready"):
            type_until("", expected)
        type_until("cd acme && clear", "$")
        type_until(f"plugin-test --host {REFERENCE}", " passed in")
        save("plugin-test.svg")
    finally:
        tmux("kill-server")
