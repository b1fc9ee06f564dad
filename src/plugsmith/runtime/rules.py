"""The shape of rules.json, into which a plugin's guards and hooks are compiled.

The runtime imports this for type checking only, so it is never shipped.
"""

from typing import NotRequired, TypedDict

# One entry of a guard's `only` or `unless`: the globs for each key, such as `branch`.
_Condition = dict[str, list[str]]


class CompiledRule(TypedDict):
    """The keys that every rule has."""

    name: str
    kind: str  # which code serves it
    events: list[str]  # the hook events at which it applies
    tools: str  # a regular expression for the tools to which it applies; empty for all
    own_files: NotRequired[list[str]]  # the files of the plugin that it needs
    own_skills: NotRequired[list[str]]  # the skills of the plugin that it names


class GuardRule(CompiledRule):
    """A guard. Its `kind` names a module in judge/subjects, which adds the keys that it reads."""

    action: str  # what follows if it objects, such as block or ask
    message: str
    override: NotRequired[bool]  # the person may lift it for a while
    reads_shell: bool  # it judges shell calls, so a call that cannot be read concerns it
    timeout: NotRequired[int]  # seconds for its program, on top of the runtime's deadline
    conditions: NotRequired[dict[str, list[_Condition]]]  # under the keys `only` and `unless`


class ProgramRule(CompiledRule):
    run: list[str]  # the command; a file of the plugin starts with ${CLAUDE_PLUGIN_ROOT}
    timeout: int  # in seconds


class DetectorRule(ProgramRule):
    """A detector, which logs the use of one of these skills and may start a program."""

    skills: list[str]


class ActionRule(ProgramRule):
    """An action, which is a program that runs with these secrets at the model's request."""

    secrets: list[str]


class HelperRule(CompiledRule):
    """One effect of a hook that is no guard. run/helpers.py lists the values of `kind`."""

    process: int  # which of the event's processes serves it; process 0 also serves the guards

    # When it applies:
    match: NotRequired[str]  # a regular expression for the prompt
    paths: NotRequired[list[str]]  # patterns for the files that the call touches
    causes: NotRequired[list[str]]  # why the event came, such as `resume` for a session's start

    # What it gives the model:
    text: NotRequired[str]
    file: NotRequired[str]  # a file of the plugin that holds the text

    # What it runs:
    run: NotRequired[list[str]]
    timeout: NotRequired[int]  # in seconds
    secrets: NotRequired[list[str]]  # the names of those that the program gets
    repeat: NotRequired[int]  # how often in a turn a failed check may send the model back to work
    background: NotRequired[str]  # its key in hooks.json for not waiting: async or asyncRewake
    rewake_message: NotRequired[str]  # the hook's `rewakeMessage` in hooks.json

    # Only for the kind `event`, whose program speaks Claude Code's own protocol:
    matcher: NotRequired[str]  # the matcher in hooks.json, at an event that is not about a tool
    conditions: NotRequired[list[str]]  # the values of `if` in hooks.json
    blocks: NotRequired[bool]  # the program's exit status 2 has an effect
    fields: NotRequired[list[str]]  # those that the program's hookSpecificOutput may have
    plain: NotRequired[str]  # what output that is no JSON counts as: context, result or nothing


class Rules(TypedDict):
    """All of rules.json."""

    plugin: str  # its name
    guards: list[GuardRule]
    masks: list[CompiledRule]  # one for each guard that also hides secrets in a call's output
    helpers: list[HelperRule]
    sinks: list[HelperRule]  # the hooks with `when: verdict`
    # These watch for /PLUGIN:allow being typed or scheduled. Empty if no guard can be lifted.
    overrides: list[CompiledRule]
    detectors: list[DetectorRule]
    actions: list[ActionRule]
    options: dict[str, str | None]  # with their defaults, which Claude Code does not export
    secrets: list[str]  # their names
    skills: list[str]  # guarded skills of the plugin; the runtime finds those in skills/ by itself
