"""The commands in the hooks files. What they say must survive the loss of every file of the runtime.

Each is one line that sh and PowerShell both read, because the host chooses the shell on the machine where it runs.
"""

import re

from plugsmith.compile import mentions
from plugsmith.layout import PS_LAUNCH, RUNTIME, SH_LAUNCH
from plugsmith.runtime.hosts.claude_code import DISABLE
from plugsmith.runtime.hosts.restate import refusal
from plugsmith.runtime.reply import GO_ON, REFUSED

_PS_VERDICT = f"switch ($LASTEXITCODE) {{{GO_ON} {{exit 0}} {REFUSED} {{exit 2}}}}"


def in_either_shell(sh: str, powershell: str, message: str = "") -> str:
    r"""A line of which each shell runs its own half. `message` has no quote; it is $2 in sh and $m[0] in PowerShell.

    Both shells have a `set`, which starts no process. To sh, `\'' <#'` is one more word for it, and `#>` starts a
    comment. PowerShell has no backslash escape, so there the quotes are an empty pair and `<# … #>` is the comment.
    The trap makes PowerShell go on to the last `exit`, even if a profile has told it to stop at an error.
    """
    shared = f"'{message}' ," if message else ""
    return rf"set m {shared}\'' <#'; {sh} #>; trap {{continue}}; {powershell}"


class HookCommands:
    """The command for each job that a plugin's hook can have."""

    def __init__(self, plugin: str, disable: str = DISABLE, *, refuses_in_json: bool = False) -> None:
        """`disable` is the agent's command that switches a plugin off, with {} for its name.

        `refuses_in_json` is for an agent that drops stderr.
        """
        self.refuses_in_json = refuses_in_json
        name = re.sub(r"[^\w.@-]", "?", plugin)  # no way of quoting a quote is common to both shells
        way_out = f"If a file is damaged, reinstall the plugin. To work without it, run: {disable.format(name)}"
        if refuses_in_json:  # the launcher's own words are lost
            way_out = f"Python 3.9 or newer may be missing from PATH, or a file is damaged. {way_out}"
        self.no_verdict = f"{name}: blocked, because {RUNTIME}launch gave no verdict. {way_out}"
        self.after_cause = f" Until that is mended, the plugin {name} blocks every call that it guards. {way_out}"

    def guard(self) -> str:
        """Blocks unless the runtime says that the call may go on."""
        return in_either_shell(self._sh_guard(), self._ps_guard(), self.no_verdict)

    def observe(self, process: int = 0) -> str:
        """Never blocks."""
        mode = f"observe {process}" if process else "observe"
        return in_either_shell(f"{SH_LAUNCH} {mode}; exit 0", f"{PS_LAUNCH} {mode}; exit 0")

    def relay(self, process: int) -> str:
        """Blocks if the hook's program does. A failure is shown to the person, and blocks nothing."""
        sh = f"{SH_LAUNCH} observe {process}; case $? in {GO_ON}) ;; {REFUSED}) exit 2;; *) exit 1;; esac"
        return in_either_shell(sh, f"{PS_LAUNCH} observe {process}; {_PS_VERDICT}; exit 1")

    def guard_prompt(self, *, observe_others: bool) -> str:
        """Guards a prompt that may attach a file. Any other needs no Python, and is never dropped."""
        return in_either_shell(self._sh_prompt(observe_others), self._ps_prompt(observe_others), self.no_verdict)

    def start_session(self) -> str:
        """Observes, and tells the person if the runtime cannot start."""
        unknown = f"'{RUNTIME}launch or boot is missing or damaged.'"
        forbidden = f"'The execution policy of PowerShell forbids {RUNTIME}launch.ps1.'"
        sh = [
            f"{{ cause=$({SH_LAUNCH} observe 2>&1 >&3); }} 3>&1",
            f"[ $? = {GO_ON} ] && exit 0",
            rf"""case $cause in ''|*['"\'[:cntrl:]]*) cause={unknown};; esac""",  # it would not fit into JSON
            """printf '{"systemMessage": "%s%s"}' "$cause" "$2\"""",
        ]
        powershell = [
            f"$cause = {unknown}",
            f"try {{{PS_LAUNCH} observe -ReportTo ([ref] $cause); if ($LASTEXITCODE -eq {GO_ON}) {{exit 0}}}} "
            f"catch [Management.Automation.PSSecurityException] {{$cause = {forbidden}}} catch {{}}",
            "@{systemMessage = $cause + $m[0]} | ConvertTo-Json -Compress",
            "exit 0",
        ]
        return in_either_shell("; ".join(sh), "; ".join(powershell), self.after_cause)

    def _sh_guard(self) -> str:
        say = f"""printf '{refusal("%s")}' "$2" "$2\"""" if self.refuses_in_json else 'echo "$2" >&2'
        return f"{SH_LAUNCH} guard; case $? in {GO_ON}) ;; {REFUSED}) exit 2;; *) {say}; exit 2;; esac"

    def _ps_guard(self, mode: str = "guard") -> str:
        say = "[Console]::Error.WriteLine($m[0])"
        if self.refuses_in_json:
            say = f"'{refusal('%s')}'.Replace('%s', $m[0])"
        return f"{PS_LAUNCH} {mode}; {_PS_VERDICT}; {say}; exit 2"

    def _sh_prompt(self, observe_others: bool) -> str:
        read = 'input=; while IFS= read -r line || [ -n "$line" ]; do input=$input$line; done'
        feed = 'printf %s "$input" | '
        plain = f"{feed}{SH_LAUNCH} observe; exit 0" if observe_others else "exit 0"
        end_if_plain = f"""case $found:$input in {mentions.NO_MENTION}:*'"prompt"'*) {plain};; esac"""
        return f"{read}; {mentions.sh_search()}; {end_if_plain}; {feed}{self._sh_guard()}"

    def _ps_prompt(self, observe_others: bool) -> str:
        # Unlike [Console]::In, a new reader takes its bytes for UTF-8.
        read = "$text = [IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd()"
        is_plain = f"$text -notmatch '{mentions.POWERSHELL_MENTION}' -and $text -match '.prompt.'"
        plain = f"trap {{continue}}; {PS_LAUNCH} observe -Payload $text; exit 0" if observe_others else "exit 0"
        return f"{read}; if ({is_plain}) {{{plain}}}; {self._ps_guard('guard -Payload $text')}"
