"""The moments that a hook can name under `when`. Each is one of the host's events in plainer words.

To add one, add a row here. If its event carries a new field, read that in
runtime/hosts/claude_code.py.
"""

from dataclasses import dataclass

from plugsmith.runtime.hosts.tools import WRITE

_GIVE_CONTEXT = ("context", "context_file", "run")


@dataclass(frozen=True)
class Moment:
    hint: str  # a few words for a menu
    event: str  # the host's event; empty for `verdict`, which only our runtime knows
    effects: tuple[str, ...]  # the keys that say what the hook does, of which it needs one
    program: str  # the kind of rule that `run` becomes; see runtime/run/helper_programs.py
    example: str  # flags for plugin-add hook
    filters: tuple[str, ...] = ()  # the keys that narrow it
    tools: tuple[str, ...] = ()  # if given, it fires only for these tools
    causes: tuple[str, ...] = ()  # if given, it fires only for these causes
    has_file: bool = False  # whether `{file}` has a value in `run`
    async_program: str = ""  # takes the place of `program` in the background, if given

    @property
    def keys(self) -> tuple[str, ...]:
        """Every key that a hook may have at this moment."""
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
    # The output of PostCompact goes to the person. Only the SessionStart after it reaches the model.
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
