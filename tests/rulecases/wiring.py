"""Cases about hook entries and matchers."""

from samples import GOOD_HOOKS, PAD, events, hook, hooks, manifest, py_guard, skill, skill_hook

CASES = {
    "hook-invalid": (
        [
            *(hook(None), hook(type="shell"), hook(type=None), hook(matcher=["Bash"]), hook(timeout="5")),
            *(
                hook(timeout=0),
                hook(onFailure="deny"),
                hook(args="x"),
                hooks({"PermissionRequest": [{"type": "command"}]}),
            ),
        ],
        [hook(timeout=0.5), hook(None, "Stop"), hook(None, type="prompt", prompt="Safe?", onFailure="deny")],
    ),
    "hook-skipped": (
        [skill(f"hooks: {GOOD_HOOKS}"), hook(None, "Stop"), hooks({"Stop": {}}), skill_hook(timeout="5")],
        [hook(None), skill_hook()],
    ),
    "event-misspelt": ([hook(event="preToolUse"), hook(event="pre_tool_use")], [hook(event="PostEdit")]),
    "event-unknown": ([hook(event="PreCommit"), skill_hook(event="OnLoad")], [hook(event="Interrupt")]),
    "event-too-new": ([hooks(events(), events(event="PreSkillShellCommand"))], [hook(event="PreSkillShellCommand")]),
    "on-failure-misspelt": (
        [
            *(hook(onFailure=None, **{key: "block"}) for key in ("onfailure", "on_failure", "onFail", "onFaliure")),
            hook(onFailure=None, group={"onFailure": "block"}),
        ],
        [hook(), hook(onFailure=None, once=True)],
    ),
    "key-misplaced": (
        [hook(group={"timeout": 5}), hook(group={"if": "Bash"}), hooks({"Stop": [{"hooks": [{"matcher": "x"}]}]})],
        [hook(timeout=5)],
    ),
    "key-unknown": ([hook(group={"id": "x"}), hook(blocking=True)], [hook(statusMessage="Checking")]),
    "timeout-in-milliseconds": (
        [hook(timeout=5000), skill_hook(timeout=60000)],
        [hook(timeout=600), hook(timeout=3600)],
    ),
    "matcher-invalid": (
        [hook(matcher=each) for each in ("*.py", "Bash(", "[Bash", "(?i)bash", "Bash(*)")],
        [hook(matcher=each) for each in ("*", "", "^(?<tool>Bash)$", r"\p{L}+", "((.*)*)*x")],
    ),
    "matcher-dead": (
        [
            *(
                hook(matcher=each)
                for each in ("bash", "Bash|write", "^(bash|Edit)$", "Bash(git push:*)", "Read(.env)|Grep")
            ),
            *(hook(matcher="mcp__github"), hook(event="SessionStart", matcher="Startup")),
        ],
        [hook(matcher=each) for each in ("Bash(.*)", "mcp__github__.*", "Task", "[Bb]ash", "Notebook(Edit|Read)")],
    ),
    "matcher-unknown": (
        [
            hook(matcher='tool == "Bash"'),
            hook(matcher="p:deploy"),
            hook(matcher=r"\.py$"),
            hook(matcher="Shell"),
            hook(matcher="Bash|Wrte"),
            hook(matcher="MultiEdit"),
            hook(event="SessionStart", matcher="start"),
        ],
        [hook(matcher=each) for each in ("Edit|MultiEdit", "Task", "Notebook.*", ".*delete.*", "^(?!(?:Bash|Read)$)")]
        + [hook(matcher="(?:get|list)_issues?$")],
    ),
    "matcher-separator": ([hook(matcher="Read,Bash"), hook(matcher="Edit | Write")], [hook()]),
    "matcher-mcp-unscoped": (
        [
            hook(matcher="mcp__pad__.*") | PAD,
            hook(matcher="^mcp__pad__jot$") | manifest(mcpServers={"pad": {"command": "x"}}),
        ],
        [hook(matcher="mcp__pad__.*"), hook(matcher="mcp__pad__jot|mcp__plugin_p_pad__jot") | PAD],
    ),
    "matcher-ignored": ([hook(event="UserPromptSubmit", matcher="deploy")], [hook(event="Stop", matcher="*")]),
    "condition-dead": (
        [
            *(hook(**{"if": each}) for each in ("Bash(a *)|Bash(b *)", "bash(a *)")),
            *(hook(matcher="Skill", **{"if": "Skill(p:s)"}), hook(matcher="Read", **{"if": "Bash(a *)"})),
            hook(event="Stop", **{"if": "Bash(a *)"}),
        ],
        [hook(**{"if": "Bash(a | b)"}), hook(matcher="Write", **{"if": "Edit(*.ts)"})],
    ),
    "guard-misses-powershell": ([hook(matcher="Bash"), hook(matcher="^Bash$")], [hook(), hook("true", matcher="Bash")]),
    "guard-misses-monitor": ([hook(matcher="Bash|PowerShell")], [hook(), hook(matcher="Bash")]),
    "guard-misses-edits": ([hook(matcher="Write"), hook(matcher="Edit|MultiEdit")], [hook(matcher="Write|Edit")]),
    "guard-misses-notebooks": ([hook(matcher="Write|Edit")], [hook(matcher="Write|.*Edit")]),
    "guard-misses-reads": (
        [py_guard("'.env' in event['tool_input']['file_path']", "Read")],
        [py_guard("'.env' in json.dumps(event)", "Read|Grep|Bash")],
    ),
    "guard-misses-mentions": ([py_guard("'.env' in json.dumps(event)", "Read|Grep|Bash")], [hook()]),
    "guard-misses-skill-commands": (
        [hook() | skill(body="Status: !`git status`")],
        [skill(body="!`git status`"), hook() | skill(body="Use `!` with care!`x`")],
    ),
    "condition-narrows-guard": ([hook(**{"if": "Bash(git push *)"})], [hook("true", **{"if": "Bash(git push *)"})]),
}
