"""The shell commands in the hooks files. What they say must survive the loss of every file of the runtime."""

import json
import re
import shlex
from abc import ABC, abstractmethod
from typing import ClassVar

from plugsmith.layout import RUNTIME
from plugsmith.runtime.hook import GO_ON, REFUSED

_BEFORE_MENTION = (
    "\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff\u3001\u3002\uff01\uff1f"
)


def commands_for(plugin: str, shell: str) -> "HookCommands":
    return PowerShellCommands(plugin) if shell == "powershell" else ShCommands(plugin)


class HookCommands(ABC):
    keys: ClassVar[dict[str, str]] = {}  # more keys for each hook

    def __init__(self, plugin: str) -> None:
        way_out = f"Repair or reinstall the plugin, or run: claude plugin disable {plugin}"
        self.no_verdict = f"{plugin}: blocked, because {RUNTIME}launch gave no verdict. {way_out}"
        self.unknown_damage = f"{RUNTIME}launch or boot is missing or damaged."
        self.after_cause = f" Until that is mended, the plugin {plugin} blocks every call that it guards. {way_out}"

    @abstractmethod
    def guard(self) -> str:
        """Blocks unless the runtime says that the call may go on."""

    @abstractmethod
    def observe(self, process: int = 0) -> str:
        """Never blocks."""

    @abstractmethod
    def relay(self, process: int) -> str:
        """Blocks if the hook's program does. A failure is shown to the person, and blocks nothing."""

    @abstractmethod
    def guard_prompt(self, *, observe_others: bool) -> str:
        """Guards a prompt that may attach a file. Any other needs no Python, and is never dropped."""

    @abstractmethod
    def start_session(self) -> str:
        """Observes, and tells the person if the runtime cannot start."""


class ShCommands(HookCommands):
    _LAUNCH = f'sh "${{CLAUDE_PLUGIN_ROOT}}/{RUNTIME}launch"'
    # In JSON: an @ after anything but a letter, a digit or common punctuation, or after an escape such as \n.
    _MAY_ATTACH = r"*[![:alnum:]=/:.,_+*\(\<\'\`-]@*|*\\[nrtf]@*|*\\u????@*|*\\u0040*"
    # The last two bytes of each space and sentence end outside ASCII after which a mention can start.
    _WIDE_STARTS = " ".join(
        dict.fromkeys("".join(f"\\{byte:o}" for byte in char.encode()[-2:]) for char in _BEFORE_MENTION)
    )
    # A closer look, at the cost of a subshell. It exits with 3 if no @ both starts a word and has a name after it.
    _SEEK_MENTION = (
        r"(LC_ALL=C; case $input in *\\u[0-3fF]???@*|*\\u0040*) exit 0;; esac; "
        rf"""for s in ':"' ' "' ' ' '\n' '\r' '\t' '\f' $(printf '{_WIDE_STARTS}'); do """
        r"""case $input in *"$s"@[!@\ \"\\]*|*"$s"@\\[!n]*|*"$s"@@[!\ \"\\]*|*"$s"@@\\[!n]*) exit 0;; esac; """
        "done; exit 3)"
    )

    def guard(self) -> str:
        broken = f"echo {shlex.quote(self.no_verdict)} >&2; exit 2"
        return f"{self._LAUNCH} guard; case $? in {GO_ON}) ;; {REFUSED}) exit 2;; *) {broken};; esac"

    def observe(self, process: int = 0) -> str:
        return f"{self._LAUNCH} observe{f' {process}' if process else ''}; exit 0"

    def relay(self, process: int) -> str:
        return f"{self._LAUNCH} observe {process}; case $? in {GO_ON}) ;; {REFUSED}) exit 2;; *) exit 1;; esac"

    def guard_prompt(self, *, observe_others: bool) -> str:
        read = 'input=; while IFS= read -r line || [ -n "$line" ]; do input=$input$line; done'
        feed = 'printf %s "$input" | '
        plain = feed + self.observe() if observe_others else "exit 0"
        seek = f"found=3; case $input in {self._MAY_ATTACH}) {self._SEEK_MENTION}; found=$?;; esac"
        return f"""{read}; {seek}; case $found:$input in 3:*'"prompt"'*) {plain};; esac; {feed}{self.guard()}"""

    def start_session(self) -> str:
        start = f"{{ cause=$({self._LAUNCH} observe 2>&1 >&3); }} 3>&1; [ $? = {GO_ON} ] && exit 0"
        fit_for_json = rf"case $cause in ''|*[\"\\[:cntrl:]]*) cause={shlex.quote(self.unknown_damage)};; esac"
        rest = shlex.quote(json.dumps(self.after_cause)[1:-1])
        return f"""{start}; {fit_for_json}; printf '{{"systemMessage": "%s%s"}}' "$cause" {rest}"""


class PowerShellCommands(HookCommands):
    keys: ClassVar = {"shell": "powershell"}
    _LAUNCH = f'& "$env:CLAUDE_PLUGIN_ROOT/{RUNTIME}launch.ps1"'
    _MAY_ATTACH = r"([: ]\x22|[\s\ufeff\u3001\u3002\uff01\uff1f]|\\[nrtf]|\\u[0-3f]...)@(?!@?([ \x22]|\\n))|\\u0040"

    def guard(self, arguments: str = "") -> str:
        verdict = f"switch ($LASTEXITCODE) {{ {GO_ON} {{ exit 0 }} {REFUSED} {{ exit 2 }} }}"
        broken = f"[Console]::Error.WriteLine({_powershell_text(self.no_verdict)}); exit 2"
        return f"{self._LAUNCH} guard{arguments}; {verdict}; {broken}"

    def observe(self, process: int = 0) -> str:
        return f"{self._LAUNCH} observe{f' {process}' if process else ''}; exit 0"

    def relay(self, process: int) -> str:
        verdict = f"switch ($LASTEXITCODE) {{ {GO_ON} {{ exit 0 }} {REFUSED} {{ exit 2 }} }}"
        return f"{self._LAUNCH} observe {process}; {verdict}; exit 1"

    def guard_prompt(self, *, observe_others: bool) -> str:
        read = (
            "$stream = [IO.MemoryStream]::new(); [Console]::OpenStandardInput().CopyTo($stream); "
            "$bytes = $stream.ToArray(); $text = [Text.Encoding]::UTF8.GetString($bytes)"
        )
        is_plain = f"$text -notmatch '{self._MAY_ATTACH}' -and $text -match '.prompt.'"
        plain = f"{self._LAUNCH} observe -Payload $bytes; exit 0" if observe_others else "exit 0"
        return f"{read}; if ({is_plain}) {{ {plain} }}; {self.guard(' -Payload $bytes')}"

    def start_session(self) -> str:
        start = f"try {{ {self._LAUNCH} observe -ReportTo ([ref] $cause) }} catch {{ }}"
        message = f"@{{systemMessage = $cause + {_powershell_text(self.after_cause)}}} | ConvertTo-Json -Compress"
        default = f"$cause = {_powershell_text(self.unknown_damage)}"
        return f"{default}; {start}; if ($LASTEXITCODE -ne {GO_ON}) {{ {message} }}; exit 0"


def _powershell_text(text: str) -> str:
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"  # it takes typographic quotes for quotes too
