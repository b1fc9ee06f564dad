"""A hook's input and its answer, in a form that is the same for every agent.

Guards and helpers see only these two classes. An agent's module translates to and from its JSON.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypedDict

    from .patch import PatchedFile

    class Report(TypedDict):
        """What a hook with `when: verdict` is told. The details of the call are added later."""

        event: str
        guard: str
        rule: str
        action: str
        reason: str


# Claude Code replaces a longer context from one hook by a short preview.
MAX_CONTEXT = 10_000


def context_length(text: str) -> int:
    """Count as Claude Code does, in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class HookInput:
    """What the agent is about to do, or has done. Fields that do not apply keep their defaults."""

    def __init__(self, name: str, payload: dict[str, Any]) -> None:
        self.name = name  # the hook event
        self.payload = payload  # in Claude Code's shape, for the programs of guards and helpers

        # The session
        self.cwd = ""
        self.session = ""  # its id, which subagents share
        self.transcript = ""  # the file in which the host records it
        self.resumes = False  # a session that had ended is starting again
        self.cause = ""  # why a session starts or ends, is compacted, or notifies the person
        self.agent = ""  # the id of the subagent that is at work
        self.is_internal = False  # that subagent is the host's own, such as the one that compacts
        self.planning = False  # the agent may only look and plan
        self.skips_permissions = False  # the person has chosen never to be asked
        self.was_sent_back = False  # a hook has already kept the model from stopping in this turn

        # What an answer can do at this event
        self.can_block = False
        self.can_ask = False
        self.takes_context = True  # the host passes on a text for the model
        self.shows_notices = True  # the host shows the person a message from a hook that succeeds
        self.result_replaceable = False  # the model can be given another result than the tool's

        # Any tool call
        self.tool = ""
        self.acts_as = ""  # the tool, or one that would do the same: Skill, for a typed skill
        self.input: dict[str, Any] = {}
        self.is_implied = False  # it restates another call for the guards, and no helper sees it
        self.printed: list[str] = []  # the texts in the result, once the tool has run
        self.error = ""  # the result, if the call has failed

        # A shell call
        self.command: str | None = None
        self.powershell = False
        self.description = ""  # what the model says of the command
        self.leaves_sandbox = False  # it asks to run outside the sandbox
        self.stdout = ""  # once it has run
        self.ended_in_foreground = False

        # A file tool
        self.reads: list[str] = []  # files
        self.searches = ""  # a folder or a file
        self.search: list[str] = []  # the same search as arguments for ripgrep
        self.globs: list[str] = []  # the files that a search is narrowed to
        self.writes = ""  # a file
        self.new_text = ""
        self.old_text = ""  # what an edit replaces
        self.replaces_all = False
        self.change: PatchedFile | None = None  # if set, the two texts hold only a patch's changed lines

        # A skill
        self.skill = ""
        self.typed = False  # the person typed the skill, so the host has given its full name
        self.arguments = ""  # what the person typed after it
        self.is_plugin_skill = False  # and not the project's, which the model can write

        # A prompt
        self.prompt = ""
        self.attaches: list[str] = []  # the words in it that may name files to attach
        self.schedules = ""  # a prompt that the model is setting up for later


class Answer:
    """All that the guards and helpers of one process have to say about a call."""

    def __init__(self) -> None:
        self.refusals: list[str] = []  # these stop the call or the prompt
        self.questions: list[str] = []  # these make the host ask the person
        self.notices: list[str] = []  # for the person only
        self.context: list[str] = []  # for the model only
        self.unfinished: list[str] = []  # these keep the model from stopping
        self.reports: list[Report] = []  # for the hooks with `when: verdict`
        self.output: str | None = None  # replaces what the tool printed
        self.new_input: dict[str, Any] | None = None  # replaces the call's input
        self.hide: Callable[[str], str] | None = None  # is applied to each text in the result
        # The answer of a hook with `event:`, in place of all the above: whether it blocks, and its line.
        self.relayed: tuple[bool, str] | None = None

    def add_report(self, event: str, *, guard: str, rule: str, action: str, reason: str) -> None:
        self.reports.append({"event": event, "guard": guard, "rule": rule, "action": action, "reason": reason})
