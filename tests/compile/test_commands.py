"""One command line for sh and for PowerShell."""

import re
import shutil
import subprocess

import pytest
from hooked import START, Hooked, bash, needs_pwsh, prompt, tool

from plugsmith.compile.commands import HookCommands, in_either_shell
from plugsmith.spec.wiring import Wiring

COMMANDS = HookCommands("acme")
LINES = [COMMANDS.guard(), COMMANDS.observe(), COMMANDS.relay(1), COMMANDS.start_session()]
LINES += [COMMANDS.guard_prompt(observe_others=True)]
STRICT_PROFILE = "Set-StrictMode -Version Latest; $ErrorActionPreference = 'Stop'; "
LATIN_CONSOLE = "[Console]::OutputEncoding = [Text.Encoding]::GetEncoding(437); "


@pytest.mark.parametrize("name", ["dash", "bash", "zsh", "pwsh"])
def test_each_shell_runs_its_own_half_and_has_the_message(name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not on PATH; .ci/run installs it")
    line = in_either_shell('echo "sh $2"', '"powershell " + $m[0]', "a $b; c")
    done = subprocess.run([shutil.which(name), "-c", line], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{'powershell' if name == 'pwsh' else 'sh'} a $b; c\n", "")


@pytest.mark.parametrize("line", LINES)
def test_a_command_survives_the_windows_command_line(line):
    sh, _ = line.split("#>")
    assert line.isascii()
    assert line.isprintable()
    assert "\\\\" not in sh


def test_powershell_files_have_nothing_that_5_1_would_misread(tmp_path):
    plugin = Hooked(tmp_path, actions=[{"name": "ship", "run": ["true"]}])
    scripts = [(plugin.runtime / name).read_text() for name in ("launch.ps1", "request.ps1")]
    for text in [*scripts, *(line.split("#>")[1] for line in LINES)]:
        assert text.isascii()
        assert not re.search(r"&&|\|\|| \?\?? |\$Is(Windows|Linux|MacOS)|ArgumentList|`u\{", text)


@needs_pwsh
def test_a_strict_profile_and_another_code_page_change_nothing(tmp_path):
    guards = ["secret-files", {"name": "no-zap", "command": "zap", "message": "안 됩니다."}]
    hooks = [{"name": "hint", "when": "prompt", "context": "조심"}]
    plugin = Hooked(tmp_path, guards=guards, hooks=hooks, shell="powershell")

    def send(payload):
        [hook] = plugin.matching(payload)
        return plugin.start(
            hook | {"command": STRICT_PROFILE + LATIN_CONSOLE + hook["command"]}, plugin.encode(payload)
        )

    assert "안 됩니다." in send(bash("zap")).specific["permissionDecisionReason"]
    assert send(prompt("Hello")).specific["additionalContext"] == "조심"
    shutil.rmtree(plugin.runtime)
    assert [send(payload).status for payload in (bash("ls"), prompt("Hello"), START)] == [2, 0, 0]


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_an_sh_request_in_the_powershell_tool_is_respelled(tmp_path, quote):
    plugin = Hooked(tmp_path, actions=[{"name": "ship", "run": ["true"]}])

    def sent(command):
        return plugin.send(tool("PowerShell", command=command)).specific.get("updatedInput")

    line = f"sh {quote}{plugin.runtime}/request{quote} ship 'it''s'"
    assert sent(line) == {"command": f"& {quote}{plugin.runtime}/request.ps1{quote} ship 'it''s'"}
    assert sent(f"{line}; mkdir marker") is None
    assert sent(line.replace("/request", "/launch") + " request") is None


@pytest.mark.parametrize("shell", ["sh", "PowerShell"])
def test_the_shell_key_of_earlier_releases_is_ignored(shell):
    assert Wiring.model_validate({"guards": ["git"], "shell": shell}) == Wiring.model_validate({"guards": ["git"]})
