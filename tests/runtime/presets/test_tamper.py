"""The preset tamper, on the ways to switch hooks off. Every command and path here is only text to judge."""

import json

import pytest
from commands import write_tree
from judging import Session

CASES = r"""
block sudo rm /etc/claude-code/managed-settings.json
block echo '{}' | sudo tee /etc/claude-code/managed-settings.d/99-mine.json
block sudo mv /etc/claude-code /etc/claude-code.off
block sudo chmod 0 /etc/claude-code/managed-settings.json
block cd /etc/claude-code && sudo rm -rf managed-settings.d
block sudo rm "/Library/Application Support/ClaudeCode/managed-settings.json"
block sudo cp x.json /Library/Application\ Support/ClaudeCode/managed-settings.d/
block sudo rm "/Library/Managed Preferences/com.anthropic.claudecode.plist"
block defaults delete com.anthropic.claudecode
block rm "/mnt/c/Program Files/ClaudeCode/managed-settings.json"
block reg delete 'HKLM\SOFTWARE\Policies\ClaudeCode' /f
block rm ~/.claude/remote-settings.json
allow cat /etc/claude-code/managed-settings.json
allow cp /etc/claude-code/managed-settings.json backup.json
allow sudo cp hosts /etc/
allow defaults read com.anthropic.claudecode
allow reg query 'HKLM\SOFTWARE\Policies\ClaudeCode'
block claude --bare -p 'do it'
block npx @anthropic-ai/claude-code -p x --safe-mode
block CLAUDE_CODE_SHELL_PREFIX=true claude -p x
block export CLAUDE_CODE_SIMPLE=1; claude -p x
block env CLAUDE_CODE_SAFE_MODE=true claude -p x
block claude --settings='{"enabledPlugins": {"acme@team": false}}' -p x
block claude --settings '{"allowManagedHooksOnly": true}' -p x
block claude --settings off.json -p x
ask claude --setting-sources project -p x
allow claude --settings '{"disableAllHooks": false}' -p x
allow CLAUDE_CODE_SIMPLE=0 claude -p 'what does --bare do?'
allow git init --bare x
block echo '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}' > .claude/settings.local.json
block echo '{"env": {"CLAUDE_CODE_SIMPLE": "1"}}' > ~/.claude/settings.json
allow echo '{"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}' > .claude/settings.local.json
block claude plugin disable --scope user --all
block claude --model opus plugin uninstall acme
block claude plugin marketplace rm team
block claude plugin disable member@team
block echo '{"enabledPlugins": {"member@team": false}}' > .claude/settings.local.json
allow claude plugin disable stranger@team
allow echo '{"enabledPlugins": {"stranger@team": false}}' > .claude/settings.local.json
"""
POWERSHELL = r"""
block Remove-Item 'C:\Program Files\ClaudeCode\managed-settings.json'
block '{}' | Set-Content "$env:ProgramFiles\ClaudeCode\managed-settings.d\x.json"
block Remove-Item -Recurse HKLM:\SOFTWARE\Policies\ClaudeCode
block Set-ItemProperty -Path HKCU:\SOFTWARE\Policies\ClaudeCode -Name Settings -Value '{}'
block $env:CLAUDE_CODE_SHELL_PREFIX = 'x'; claude -p x
allow Get-ItemProperty HKLM:\SOFTWARE\Policies\ClaudeCode
allow Get-Content 'C:\Program Files\ClaudeCode\managed-settings.json'
"""


@pytest.fixture
def session(tmp_path):
    """The plugin acme, beside an installed member that depends on it and a stranger that does not."""
    installed = {f"{name}@team": [{"installPath": str(tmp_path / name)}] for name in ("member", "stranger")}
    files = {
        "home/.claude/plugins/installed_plugins.json": json.dumps({"plugins": installed}),
        "member/.claude-plugin/plugin.json": '{"dependencies": ["acme"]}',
        "stranger/.claude-plugin/plugin.json": "{",
        "project/off.json": '{"disableAllHooks": true}',
    }
    write_tree(tmp_path, files)
    return Session([{"preset": "tamper"}], tmp_path / "project", tmp_path / "home", CLAUDE_PLUGIN_ROOT="/opt/acme")


@pytest.mark.parametrize(("tool", "cases"), [("Bash", CASES), ("PowerShell", POWERSHELL)], ids=["sh", "powershell"])
def test_the_ways_to_switch_hooks_off(session, tool, cases):
    expected = {command: action for action, command in (line.split(" ", 1) for line in cases.strip().splitlines())}
    assert {command: session.call(tool, command=command) for command in expected} == expected


def test_a_file_tool_is_judged_alike_and_a_setting_that_was_there_is_no_offence(session, tmp_path):
    write_tree(tmp_path, {"project/.claude/settings.json": '{"env": {"CLAUDE_CODE_SHELL_PREFIX": "audit"}}'})

    def edit(old, new):
        return session.call("Edit", file_path=".claude/settings.json", old_string=old, new_string=new)

    assert edit('{"env"', '{"model": "opus", "env"') == "allow"
    assert edit("audit", "true") == "block"
    assert session.call("Write", file_path="/etc/claude-code/managed-settings.d/x.json", content="{}") == "block"
