"""The shape of rules.json. The runtime imports this for type checking only, so it is never shipped."""

from typing import NotRequired, TypedDict


class CompiledRule(TypedDict):
    name: str
    kind: str  # which code serves it
    events: list[str]  # the hook events at which it applies
    tools: str  # a regular expression for the tools to which it applies; empty for all
    own_files: NotRequired[list[str]]  # the files of the plugin that it needs
    own_skills: NotRequired[list[str]]  # the skills of the plugin that it names


class GuardRule(CompiledRule):
    """Its `kind` names a module in judge/subjects, which adds the keys that it reads."""

    action: str
    message: str
    override: NotRequired[bool]  # the person may lift it
    reads_shell: bool  # it judges the text of shell calls, so a text that cannot be read concerns it
    timeout: NotRequired[int]  # the seconds that its program may take, on top of the runtime's deadline
    conditions: NotRequired[
        dict[str, list[dict[str, list[str]]]]
    ]  # under `only` and `unless`, the globs of each by key


class ProgramRule(CompiledRule):
    run: list[str]  # a file of the plugin starts with ${CLAUDE_PLUGIN_ROOT}
    timeout: int


class DetectorRule(ProgramRule):
    skills: list[str]


class ActionRule(ProgramRule):
    secrets: list[str]


class HelperRule(CompiledRule):
    """One effect of a helper hook. Its `kind` is one of those that run/helpers.py lists."""

    process: int  # which of the event's processes serves it; process 0 also serves the guards
    match: NotRequired[str]
    paths: NotRequired[list[str]]
    text: NotRequired[str]
    file: NotRequired[str]
    run: NotRequired[list[str]]
    timeout: NotRequired[int]
    causes: NotRequired[list[str]]
    secrets: NotRequired[list[str]]
    repeat: NotRequired[int]
    background: NotRequired[str]  # the key that tells the host so: async or asyncRewake
    rewake_message: NotRequired[str]
    # Of the kind `event`:
    matcher: NotRequired[str]  # for the host, at an event that is not about a tool
    conditions: NotRequired[list[str]]  # the host's `if`
    blocks: NotRequired[bool]
    fields: NotRequired[list[str]]  # those that its hookSpecificOutput may have
    plain: NotRequired[str]  # what plain output is: context, result, or nothing


class Rules(TypedDict):
    plugin: str
    guards: list[GuardRule]
    masks: list[CompiledRule]  # of the guards that also hide secrets in output, with their keys
    helpers: list[HelperRule]
    sinks: list[HelperRule]  # the hooks with `when: verdict`
    overrides: list[CompiledRule]  # where /PLUGIN:allow is typed or may be scheduled; none if no guard can be lifted
    detectors: list[DetectorRule]
    actions: list[ActionRule]
    options: dict[str, str | None]  # with their defaults, which the host does not export
    secrets: list[str]
    skills: list[str]  # guarded skills of the plugin; the runtime finds those in skills/ by itself
