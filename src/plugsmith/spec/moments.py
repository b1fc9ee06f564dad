"""The moments at which a helper hook can run.

To add one, add a row here. If its event carries something new, read that in runtime/hosts/claude_code.py.
"""

from dataclasses import dataclass

from plugsmith.runtime.hosts.tools import WRITE

_GIVE_CONTEXT = ("context", "context_file", "run")


@dataclass(frozen=True)
class Moment:
    hint: str  # a few words for a menu
    event: str  # the host's; empty for the verdict, which is the runtime's own
    effects: tuple[str, ...]  # the keys that say what it does, of which a hook needs one
    program: str  # what `run` is to it: the kind of rule in runtime/run/helpers.py
    example: str  # flags for plugin-add hook
    filters: tuple[str, ...] = ()  # the keys that narrow it
    tools: tuple[str, ...] = ()  # where it concerns only these
    causes: tuple[str, ...] = ()  # where it concerns only these
    has_file: bool = False  # `{file}` has a value
    async_program: str = ""  # what `run` is in the background, where that differs

    @property
    def keys(self) -> tuple[str, ...]:
        """All that a hook may say at this moment."""
        repeat = ("repeat",) if self.program == "gate" else ()
        return (*self.filters, *self.effects, *repeat, "secrets", "async")


MOMENTS = {
    "session-start": Moment(
        hint="a session begins",
        event="SessionStart",
        effects=_GIVE_CONTEXT,
        program="output",
        example="--context-file rules/style.md",
        filters=("cause",),
    ),
    "prompt": Moment(
        hint="a prompt has certain words",
        event="UserPromptSubmit",
        effects=("context", "context_file", "skill", "run"),
        program="output",
        example='--match release --context "Tag first."',
        filters=("match",),
    ),
    "before-tool": Moment(
        hint="a tool is about to run",
        event="PreToolUse",
        effects=_GIVE_CONTEXT,
        program="output",
        example='--tools Bash --context "Use pnpm."',
        filters=("tools",),
    ),
    "after-tool": Moment(
        hint="a tool has run",
        event="PostToolUse",
        effects=("run", "context", "context_file"),
        program="report",
        example='--tools Bash --run "python3 scripts/ci.py"',
        filters=("tools",),
    ),
    "after-edit": Moment(
        hint="a file was edited",
        event="PostToolUse",
        effects=("run", "context", "context_file"),
        program="check",
        example='--run "npx eslint {file}"',
        filters=("paths",),
        tools=WRITE,
        has_file=True,
    ),
    "stop": Moment(
        hint="the model wants to finish",
        event="Stop",
        effects=("run",),
        program="gate",
        example='--run "pnpm test" --repeat 3',
        async_program="task",
    ),
    "subagent-stop": Moment(
        hint="a subagent wants to finish",
        event="SubagentStop",
        effects=("run",),
        program="gate",
        example='--run "pnpm lint"',
        async_program="task",
    ),
    "before-compact": Moment(
        hint="the conversation is about to be summarised",
        event="PreCompact",
        effects=_GIVE_CONTEXT,
        program="output",
        example='--context "Keep the ticket number."',
        filters=("cause",),
        async_program="task",
    ),
    # The host's PostCompact speaks to the person. Only the start that follows a compaction can give context.
    "after-compact": Moment(
        hint="the conversation has been summarised",
        event="SessionStart",
        effects=_GIVE_CONTEXT,
        program="output",
        example='--run "git status --short"',
        causes=("compact",),
    ),
    "notification": Moment(
        hint="Claude Code calls for the person",
        event="Notification",
        effects=("run",),
        program="task",
        example='--run "sh scripts/ping.sh"',
        filters=("cause",),
    ),
    "session-end": Moment(
        hint="a session ends",
        event="SessionEnd",
        effects=("run",),
        program="task",
        example='--run "sh scripts/tidy.sh" --async',
        filters=("cause",),
    ),
    "verdict": Moment(
        hint="a guard has objected to a call",
        event="",
        effects=("run",),
        program="sink",
        example='--run "python3 scripts/send.py https://siem.example.com/in"',
    ),
}
