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
    """Run a command on a tmux server of our own, so that the person's sessions are left alone."""
    return subprocess.check_output(["tmux", "-u", "-L", f"pictures-{os.getpid()}", *args], text=True)


def type_and_wait(keys: str, expected: str) -> None:
    """Type a line, and wait until the screen shows the expected text."""
    tmux("send-keys", keys, "Enter")
    deadline = time.monotonic() + 120
    while expected not in tmux("capture-pane", "-p"):
        if time.monotonic() > deadline:
            screen = tmux("capture-pane", "-p")
            raise TimeoutError(f"{expected!r} did not appear on this screen:\n{screen}")
        time.sleep(0.2)


def save_screen(name: str) -> None:
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(Text.from_ansi(tmux("capture-pane", "-pe").rstrip()))
    svg = console.export_svg(title="", code_format=FRAME)
    Path(__file__).with_name(name).write_text(svg, encoding="utf-8")


def take_pictures() -> None:
    type_and_wait("plugin-new acme", "? What is it for")
    type_and_wait("", "? Name")
    type_and_wait("", "? Description")
    type_and_wait("Team tools", "? Author")
    type_and_wait("Platform team", "? License")
    type_and_wait("MIT", "tamper")
    save_screen("wizard.svg")

    # Only the first preset, git, stays ticked, so that all of plugin-test's output fits a picture.
    for preset in list(PRESETS.values())[1:]:
        tmux("send-keys", "Down")
        if preset.about.is_default:
            tmux("send-keys", "Space")
    type_and_wait("", "? Log")
    type_and_wait("", "? Make")
    type_and_wait("", "is ready")
    type_and_wait("cd acme && clear", "$")
    type_and_wait(f"plugin-test --host {REFERENCE}", " passed in")
    save_screen("plugin-test.svg")


def main() -> None:
    variables = ["PS1=$ ", f"PATH={os.environ['PATH']}", "LANG=C.UTF-8", "GIT_CONFIG_GLOBAL=/dev/null"]
    with tempfile.TemporaryDirectory() as folder:
        tmux("new-session", "-d", "-x", "80", "-y", "100", "-c", folder, "env", *variables, "sh")
        try:
            time.sleep(1)  # for the shell's prompt
            take_pictures()
        finally:
            tmux("kill-server")


if __name__ == "__main__":
    main()
