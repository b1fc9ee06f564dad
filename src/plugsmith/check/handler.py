"""A hook together with the code that it runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from plugsmith.check.exits import Exit
from plugsmith.check.launch import CommandLine
from plugsmith.check.output import Key
from plugsmith.check.script import ScriptCode
from plugsmith.host.events import GUARD_EVENTS, MATCHES_TOOL
from plugsmith.host.hooks import HookEntry
from plugsmith.host.matchers import Matcher, read_matcher
from plugsmith.host.source import Span
from plugsmith.layout import RUNTIME

_FAILS_CLOSED = r"\|\|\s*(?:\{[^}]{0,300}|\([^)]{0,300})?exit 2\b|\$(?:\?|LASTEXITCODE)(?s:.{0,600})\bexit 2\b"
_RELAY = rf'/{RUNTIME}launch(?:\.ps1)?" observe \d+; (?:case|switch) '
HIDES_STATUS = (
    r"(?:(?:\|\||;|\n)\s{0,9}(?:true|:|exit 0|echo\b[^;|]{0,200})"  # || true
    r"|(?<![|&>])&"  # in the background
    r"|(?<!\|)\| ?(?:tee|cat|head|tail)\b[^;|]{0,200}"  # the status of a pipeline is its last stage's
    r")[;\s]{0,9}\Z"
)
_BREAKDOWN = (
    r"(?i)\b(?:except|catch|command -v|which|usage|install|not (?:found|installed|set)|failed to|could ?n.t|unable|"
    r"cannot (?:read|parse|find|open)|invalid json|malformed)\b|\[ ! -[dfx] |\|\| ?\Z"
)
_VERDICT = r"(?i)\b(?:warn|block|den[yi]|refus|forbid|reject|prohibit|danger|careful|caution|not (?:allowed|permitted))"


@dataclass(frozen=True, eq=False)
class Handler(HookEntry):
    launch: CommandLine

    @property
    def selects(self) -> Matcher:
        return read_matcher(self.matcher)

    def watches(self, tool: str) -> bool:
        return self.event in MATCHES_TOOL and self.selects.hits(tool)

    @cached_property
    def scripts(self) -> list[ScriptCode]:
        return self.launch.scripts if self.command and not self.is_relay else []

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
        return None if decides else re.search(HIDES_STATUS, self.command[-400:])

    @cached_property
    def deliberate_failures(self) -> list[tuple[ScriptCode, Exit]]:
        """Failing exits other than 2 that read as a verdict on the call, not as the report of a breakdown."""
        return [
            (script, each)
            for script in ([] if self.hides_status else self.scripts)
            for each in script.exits
            if each.status not in (0, 2) and _reads_as_verdict(script, each)
        ]

    @cached_property
    def can_refuse(self) -> bool:
        return any(script.refuses for script in self.scripts)

    @cached_property
    def is_guard(self) -> bool:
        """Whether it is meant to stop a call or a prompt, whatever it achieves."""
        return self.event in GUARD_EVENTS and bool(self.can_refuse or self.deliberate_failures)


def _reads_as_verdict(script: ScriptCode, end: Exit) -> bool:
    above = script.before(end.start, 3)
    return bool(re.search(_VERDICT, above + script.code[end.start : end.end]) or not re.search(_BREAKDOWN, above))
