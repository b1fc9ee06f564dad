"""A hook together with the code that it runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from plugsmith.check.command_line import CommandLine
from plugsmith.check.flow import call_sites, code_leading_to, handles_error, is_unconditional
from plugsmith.check.outline import Exit, Key
from plugsmith.check.script import ScriptCode
from plugsmith.host.events import GUARD_EVENTS, MATCHES_TOOL
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import Matcher, read_matcher
from plugsmith.host.source import Span
from plugsmith.layout import RUNTIME

_FAILS_CLOSED = r"\|\|\s*(?:\{[^}]{0,300}|\([^)]{0,300})?exit 2\b|\$(?:\?|LASTEXITCODE)(?s:.{0,600})\bexit 2\b"
_RELAY = rf'/{RUNTIME}launch(?:\.ps1)?" observe \d+; (?:case|switch) '
_HIDES_STATUS = (
    r"(?:(?:\|\||;|\n)\s{0,9}(?:true|:|exit 0|echo\b[^;|]{0,200})"  # || true
    r"|(?<![|&>])&"  # in the background
    r"|(?<!\|)\| ?(?:tee|cat|head|tail)\b[^;|]{0,200}"  # the status of a pipeline is its last stage's
    r")[;\s]{0,9}\Z"
)
_BREAKDOWN = (
    r"(?i)\b(?:argv|args|unknown|missing|command -v|which|usage|install|not (?:found|installed|set)|"
    r"failed to|could ?n.t|unable|cannot (?:read|parse|find|open)|invalid json|malformed)\b|\[ ! -[dfx] |\$#"
)
_VERDICT = r"(?i)\b(?:warn|block|den[yi]|refus|forbid|reject|prohibit|danger|careful|caution|not (?:allowed|permitted))"


@dataclass(frozen=True, eq=False)
class Handler(HookEntry):
    command_line: CommandLine

    @property
    def parsed_matcher(self) -> Matcher:
        return read_matcher(self.matcher)

    def watches(self, tool: str) -> bool:
        return self.event in MATCHES_TOOL and self.parsed_matcher.hits(tool)

    @cached_property
    def scripts(self) -> list[ScriptCode]:
        scripts = self.command_line.scripts if self.command and not self.is_relay else []
        return [each for script in scripts for each in (script, *script.embedded)]

    @cached_property
    def programs(self) -> list[ScriptCode]:
        """The scripts whose output and status are the hook's, and so not their libraries and helpers."""
        words = [word for call in self.command_line.calls for word in call.words]
        programs: list[ScriptCode] = []
        for script in self.scripts:
            path = script.source.path
            is_named = any(word.rpartition("/")[2] in (path.name, path.stem) for word in words)
            if not (script.embedded_in[0] in programs if script.embedded_in else script.inline or is_named):
                continue
            programs.append(script)
            if shell := script.shell:
                heard = (
                    each for each in shell.commands if each.context.stdout == "stdout" and not each.context.is_tested
                )
                started = (each for each in heard if each.name not in ("source", ".", "echo", "printf"))
                words += [shell.expand(word) for each in started for word in each.words[:3]]
        return programs

    @property
    def is_relay(self) -> bool:
        """A generated command that only passes on a program's verdict. Its `exit 2` is no refusal of its own."""
        return re.search(_RELAY, self.command) is not None

    def has(self, pattern: str) -> bool:
        return any(script.has(pattern) for script in self.scripts)

    def find(self, pattern: str) -> Span | None:
        return next((script.span(*found.span()) for script in self.scripts for found in script.matches(pattern)), None)

    def keys(self, name: str) -> Iterator[tuple[ScriptCode, Key]]:
        return ((script, key) for script in self.scripts for key in script.keys if key.name == name)

    @property
    def fails_closed(self) -> bool:
        """Whether the command itself turns a failure of its program into exit status 2."""
        if self.args is not None or self.is_relay:
            return False
        return re.search(_FAILS_CLOSED, self.command[-2000:]) is not None

    @cached_property
    def hides_status(self) -> re.Match[str] | None:
        """The end of a command that succeeds whatever its program did."""
        decides = self.args is not None or re.search(r"\bexit [^0]", self.command)
        return None if decides or "pipefail" in self.command else re.search(_HIDES_STATUS, self.command[-400:])

    @cached_property
    def deliberate_failures(self) -> list[tuple[ScriptCode, Exit]]:
        """Failing exits other than 2 that read as a verdict on the call, not as the report of a breakdown."""
        return [
            (script, each)
            for script in ([] if self.hides_status else self.programs)
            for each in script.exits
            if each.status not in (0, 2, None) and self._reads_as_verdict(script, each)
        ]

    def _reads_as_verdict(self, script: ScriptCode, end: Exit) -> bool:
        if handles_error(script, end.start):
            return False
        text = code_leading_to(script, end.start) + script.code[end.start : end.end]
        if re.search(_VERDICT, text) and "usage:" not in text.lower():
            return True
        # An author who refuses properly in one place does not mean another exit as a refusal.
        passes_a_status_on = bool(script.exits_with(None))
        if self.can_refuse or passes_a_status_on or script.embedded_in or re.search(_BREAKDOWN, text):
            return False
        if is_unconditional(script, end.start):
            return any(each.start == end.start and each.status == 0 for each in script.exits)
        block = script.outline.block_at(end.start)
        return block.kind == "branch" or any(block.contains(each.start) for each in script.prints)

    @cached_property
    def can_refuse(self) -> bool:
        return any(self.may_reach(script, at) for script in self.scripts for at in self._refusals(script))

    def _refusals(self, script: ScriptCode) -> list[int]:
        meant_for_others = {key.owner.statement_start for key in script.keys if self.is_for_another_event(script, key)}
        return [at for at in script.refusals if at not in meant_for_others]

    def is_for_another_event(self, script: ScriptCode, key: Key) -> bool:
        """A script that serves several events decides on tool calls in a part that this hook does not get to."""
        is_about_a_call = key.name == "permissionDecision" and self.event not in MATCHES_TOOL
        return is_about_a_call and self.event != "UserPromptExpansion" and script.has("tool_name")

    def may_reach(self, script: ScriptCode, offset: int) -> bool:
        """Whether the hook may get to this place. A library has functions that only other hooks call."""
        if script in self.programs:
            return True
        names = {script.outline.function_at(at).head for at in call_sites(script, offset)}
        others = [each for each in self.scripts if each is not script]
        return any(name in each.code for name in names for each in others)

    @cached_property
    def is_guard(self) -> bool:
        """Whether it is meant to stop a call or a prompt, whatever it achieves."""
        return self.event in GUARD_EVENTS and bool(self.can_refuse or self.deliberate_failures)
