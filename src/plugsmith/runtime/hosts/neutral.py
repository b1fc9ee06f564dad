"""A hook's input and answer in terms that belong to no agent. Guards and helpers see nothing else."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .patch import FileChange

# Claude Code replaces a longer context from one hook by a short preview. It counts in UTF-16 units.
MAX_CONTEXT = 10_000


def context_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class HookInput:
    """What the agent is about to do, or has done. A host's module fills in the fields that apply."""

    def __init__(self, name: str, payload: dict[str, Any]) -> None:
        self.name = name  # the hook event
        self.payload = payload  # in Claude Code's shape, for the programs of guards and helpers
        self.cwd = ""
        self.session = ""  # its id, which subagents share
        self.transcript = ""  # the file in which the host records the session
        self.resumes = False  # a session that had ended is starting again
        self.cause = ""  # why a session starts or ends, is compacted, or notifies the person
        self.agent = ""  # the id of the subagent that is at work
        self.is_internal = False  # that subagent is the host's own, such as the one that compacts
        self.shows_notices = True  # the host shows the person a message from a hook that succeeds
        self.tool = ""
        self.acts_as = ""  # the tool, or the one that would do the same, as Skill does for a typed skill
        self.input: dict[str, Any] = {}
        self.is_implied = False  # it is another way to look at a call, which only guards need
        self.can_block = False
        self.can_ask = False
        self.takes_context = True  # the host passes on a text for the model
        self.planning = False  # the agent may only look and plan
        self.skips_permissions = False  # the person has chosen never to be asked
        self.printed: list[str] = []  # the texts in the result of a tool that has run

        self.command: str | None = None  # of a shell call
        self.powershell = False
        self.description = ""  # what the model says of the command
        self.leaves_sandbox = False  # it asks to run outside the sandbox
        self.stdout = ""  # once it has run
        self.output_replaceable = False  # a shell call has run to its end, in the foreground

        self.reads: list[str] = []  # files
        self.searches = ""  # a folder
        self.search: list[str] = []  # the same search as arguments for ripgrep
        self.globs: list[str] = []  # the files that a search is narrowed to
        self.writes = ""  # a file
        self.new_text = ""
        self.old_text = ""  # what an edit replaces
        self.replaces_all = False
        self.change: FileChange | None = None  # with a patch, the old and the new text are only the changed lines

        self.skill = ""
        self.typed = False  # the person typed the skill, so the host has given its full name
        self.arguments = ""  # what the person typed after it
        self.is_plugin_skill = False  # and not the project's, which the model can write
        self.schedules = ""  # a prompt that the model is setting up for later

        self.prompt = ""
        self.attaches: list[str] = []  # what the prompt may name as files to attach

        self.held_before = False  # a hook has kept the model from stopping in this turn already


class Answer:
    def __init__(self) -> None:
        self.refusals: list[str] = []  # stop the call or the prompt
        self.questions: list[str] = []  # make the host ask the person
        self.notices: list[str] = []  # for the person only
        self.context: list[str] = []  # for the model only
        self.unfinished: list[str] = []  # keep the model from stopping
        self.reports: list[dict[str, str]] = []  # for the hooks with `when: verdict`
        self.relayed: tuple[bool, str] | None = None  # a program's own answer: whether it blocks, and its one line
        self.output: str | None = None  # replaces what the tool printed
        self.new_input: dict[str, Any] | None = None  # replaces the call's input, before its permission is checked
        self.hide: Callable[[str], str] | None = None  # is applied to every text in the tool's result
