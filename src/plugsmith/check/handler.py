"""One hook together with the scripts that it runs, and what they show of its purpose.

A hook is a guard if it is meant to stop a tool call or a prompt, whether or not it succeeds.
"""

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

_FAILS_CLOSED = r"""(?x)
      \|\| \s* (?: \{[^}]{0,300} | \([^)]{0,300} )? exit[ ]2\b      # || exit 2, maybe at the end of a group
    | \$ (?: \? | LASTEXITCODE ) (?s:.{0,600}) \bexit[ ]2\b         # a look at the status, and later exit 2
"""
_HIDES_STATUS = r"""(?x)
    (?: (?: \|\| | ; | \n ) \s{0,9} (?: true | : | exit[ ]0 | echo\b[^;|]{0,200} )
      | (?<![|&>]) &                                                # in the background
      | (?<!\|) \| [ ]? (?: tee | cat | head | tail )\b [^;|]{0,200}    # a pipeline has its last stage's status
    )
    [;\s]{0,9} \Z
"""
_RELAY = rf'/{RUNTIME}launch(?:\.ps1)?" observe \d+; (?:case|switch) '
# Code near an exit which shows that the script reports its own trouble.
_SCRIPT_TROUBLE = r"""(?ix)
      \b (?: argv | args | usage | unknown | missing | malformed | invalid[ ]json
           | command[ ]-v | which | install | not[ ](?:found|installed|set)
           | failed[ ]to | could[ ]?n.t | unable | cannot[ ](?:read|parse|find|open)
      ) \b
    | \[[ ]![ ]-[dfx][ ]        # a test for a missing file
    | \$\#                      # the number of arguments
"""
# Code near an exit which shows that the script judges the call.
_VERDICT = r"""(?ix)
    \b (?: warn | block | den[yi] | refus | forbid | reject | prohibit
         | danger | careful | caution | not[ ](?:allowed|permitted)
    )
"""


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
        """All code that the hook may run: its command, its scripts and their libraries."""
        if not self.command or self.is_relay:
            return []
        scripts = []
        for script in self.command_line.scripts:
            scripts += [script, *script.embedded]
        return scripts

    @cached_property
    def programs(self) -> list[ScriptCode]:
        """The scripts whose output and exit status are the hook's own, and so not their libraries and helpers."""
        words = [word for call in self.command_line.calls for word in call.words]
        programs: list[ScriptCode] = []
        for script in self.scripts:
            if script.embedded_in:
                is_program = script.embedded_in.script in programs
            else:
                is_program = bool(script.inline) or _is_named_in(words, script)
            if is_program:
                programs.append(script)
                words += _words_of_delegating_commands(script)
        return programs

    @property
    def is_relay(self) -> bool:
        """Whether it is a generated command that only passes on a program's verdict, and has none of its own."""
        return re.search(_RELAY, self.command) is not None

    def has(self, pattern: str) -> bool:
        return any(script.has(pattern) for script in self.scripts)

    def find(self, pattern: str) -> Span | None:
        for script in self.scripts:
            for found in script.matches(pattern):
                return script.span(*found.span())
        return None

    def keys(self, name: str) -> Iterator[tuple[ScriptCode, Key]]:
        for script in self.scripts:
            for key in script.keys:
                if key.name == name:
                    yield script, key

    @property
    def fails_closed(self) -> bool:
        """Whether the command itself turns a failure of its program into exit status 2."""
        if self.args is not None or self.is_relay:
            return False
        return re.search(_FAILS_CLOSED, self.command[-2000:]) is not None

    @cached_property
    def hides_status(self) -> re.Match[str] | None:
        """The end of a command that succeeds whatever its program did, such as `|| true`."""
        sets_own_status = re.search(r"\bexit [^0]", self.command) or "pipefail" in self.command
        if self.args is not None or sets_own_status:
            return None
        return re.search(_HIDES_STATUS, self.command[-400:])

    @cached_property
    def deliberate_failures(self) -> list[tuple[ScriptCode, Exit]]:
        """The exits with a status such as 1 that seem meant to refuse the call, and not to report trouble."""
        if self.hides_status:
            return []
        failures = []
        for script in self.programs:
            for each in script.exits:
                if each.status not in (0, 2, None) and self._is_meant_as_refusal(script, each):
                    failures.append((script, each))
        return failures

    def _is_meant_as_refusal(self, script: ScriptCode, failure: Exit) -> bool:
        if handles_error(script, failure.start):
            return False
        code = code_leading_to(script, failure.start) + script.code[failure.start : failure.end]
        if re.search(_VERDICT, code) and "usage:" not in code.lower():
            return True
        if self.can_refuse:  # an author who refuses properly in one place does not mean another exit as a refusal
            return False
        passes_a_status_on = bool(script.exits_with(None))
        if passes_a_status_on or script.embedded_in or re.search(_SCRIPT_TROUBLE, code):
            return False
        if is_unconditional(script, failure.start):  # it must be a choice, such as `exit(1 if bad else 0)`
            return any(each.start == failure.start for each in script.exits_with(0))
        block = script.outline.block_at(failure.start)
        return block.kind == "branch" or any(block.contains(each.start) for each in script.prints)

    @cached_property
    def can_refuse(self) -> bool:
        """Whether it may get to an `exit 2`, or to an answer that refuses."""
        for script in self.scripts:
            other_keys = [key for key in script.keys if self.is_for_another_event(script, key)]
            other_answers = {key.owner.statement_start for key in other_keys}
            for offset in script.refusals:
                if offset not in other_answers and self.may_reach(script, offset):
                    return True
        return False

    def is_for_another_event(self, script: ScriptCode, key: Key) -> bool:
        """Whether the key decides on a tool call while this hook's event has none, as in a script shared by events."""
        if self.event in MATCHES_TOOL or self.event == "UserPromptExpansion":
            return False
        return key.name == "permissionDecision" and script.has("tool_name")

    def may_reach(self, script: ScriptCode, offset: int) -> bool:
        """Whether the hook may get to this statement. A library has functions that only other hooks call."""
        if script in self.programs:
            return True
        functions = {script.outline.function_at(site).head for site in call_sites(script, offset)}
        others = [each for each in self.scripts if each is not script]
        return any(name in other.code for name in functions for other in others)

    @cached_property
    def is_guard(self) -> bool:
        return self.event in GUARD_EVENTS and bool(self.can_refuse or self.deliberate_failures)


def _is_named_in(words: list[str], script: ScriptCode) -> bool:
    names = (script.source.path.name, script.source.path.stem)
    return any(word.rpartition("/")[2] in names for word in words)


def _words_of_delegating_commands(script: ScriptCode) -> list[str]:
    """Return the first words of the commands whose output and status a shell script leaves as they are."""
    if not script.shell:
        return []
    words = []
    for command in script.shell.commands:
        is_left_alone = command.context.stdout == "stdout" and not command.context.is_tested
        if is_left_alone and command.name not in ("source", ".", "echo", "printf"):
            words += [script.shell.expand(word) for word in command.words[:3]]
    return words
