# Finds a Python that really runs, and starts the hook with it: launch.ps1 guard|observe [PROCESS].
# Status 70 is "go on" and 71 "refused, with the reason given". The hook's command takes any other for a failure.
# -Payload is the hook's input, where the command has read it already. -ReportTo takes the cause of a failure.
# This file must be ASCII and do without the syntax of PowerShell 7, so that Windows PowerShell 5.1 reads it too.
param([string] $Mode, [string] $Process, [string] $Payload, $ReportTo)

# The host reads UTF-8. PowerShell's own ways to print would use the console's code page.
function Write-Utf8($Stream, [string] $Text) {
    $bytes = [Text.Encoding]::UTF8.GetBytes($Text)
    $Stream.Write($bytes, 0, $bytes.Length)
    $Stream.Flush()
}

function Stop-Hook([string] $Cause) {
    if ($ReportTo) { $ReportTo.Value = $Cause } else { Write-Utf8 ([Console]::OpenStandardError()) "$Cause`n" }
    # The runtime cannot write its log now, so a blocked call gets its line here.
    if ($Mode -eq 'guard' -and $env:CLAUDE_PLUGIN_DATA) {
        $line = '{"time": "' + [DateTime]::UtcNow.ToString('s') + 'Z", "event": "failure", "cause": "runtime"}'
        try { [IO.File]::AppendAllText("$env:CLAUDE_PLUGIN_DATA/events.jsonl", "$line`n") } catch { }
    }
    exit 1
}

function New-Start([string] $Program, [string] $Arguments) {
    $start = [Diagnostics.ProcessStartInfo]::new($Program, $Arguments)
    $start.UseShellExecute = $false
    $start.RedirectStandardOutput = $true
    $start.StandardOutputEncoding = [Text.Encoding]::UTF8
    $start
}

# The path of the interpreter that a program starts. A stub or an old Python gives none, and one that hangs 'hangs'.
function Get-Interpreter([string] $Program, [string] $Selector) {
    $code = 'import sys; sys.version_info >= (3, 9) and sys.stdout.write(sys.executable)'
    $start = New-Start $Program "$Selector -I -S -X utf8 -c `"$code`""
    $start.RedirectStandardInput = $start.RedirectStandardError = $true
    try { $probe = [Diagnostics.Process]::Start($start) } catch { return }
    $probe.StandardInput.Close()
    $path = $probe.StandardOutput.ReadToEndAsync()
    if (-not $path.Wait(5000)) { $probe.Kill(); 'hangs' } elseif ([IO.File]::Exists($path.Result)) { $path.Result }
}

function Test-Below([string] $Path, [string] $Folder) {
    [IO.Path]::GetFullPath("$Path/").StartsWith([IO.Path]::GetFullPath("$Folder/"), 'OrdinalIgnoreCase')
}

# The model can write to the project, so nothing there may judge its calls. The home folder is no project in this sense.
function Test-InProject([string] $Path) {
    $project = if ($env:CLAUDE_PROJECT_DIR) { $env:CLAUDE_PROJECT_DIR } else { [Environment]::CurrentDirectory }
    (Test-Below $Path $project) -and -not ($HOME -and (Test-Below $HOME $project))
}

# The programs of this name in every folder of PATH. A relative folder is left out, because it would lie in the project.
function Find-Programs([string] $Name) {
    $whole = $env:PATH
    $env:PATH = ("$whole".Split([IO.Path]::PathSeparator) -match '^"?([a-z]:)?[/\\]') -join [IO.Path]::PathSeparator
    foreach ($found in @(Get-Command $Name -CommandType Application -All -ErrorAction Ignore)) {
        if (-not (Test-InProject $found.Source)) { $found.Source }
    }
    $env:PATH = $whole
}

# The first program that leads to a good interpreter, and that interpreter.
function Find-Python {
    $hung = 0
    foreach ($name in 'python3', 'python', 'py', 'python3.[0-9][0-9]', 'python3.9') {
        foreach ($found in @(Find-Programs $name)) {
            $python = Get-Interpreter $found $(if ($name -eq 'py') { '-3' })
            if ($python -eq 'hangs') { $hung++ }
            elseif ($python -and -not (Test-InProject $python)) { return $found, $python }
            # Each one that hangs costs 5 s, and the host must not be the first to give up.
            if ($hung -ge 3) { return }
        }
    }
}

# Runs the hook. Gives its exit status and the last line that it printed; the runtime's reply.py says what that means.
function Invoke-Runtime([string] $Found, [string] $Python, [string] $Arguments, [string] $Text) {
    $cache = if ($env:CLAUDE_PLUGIN_DATA) { "$env:CLAUDE_PLUGIN_DATA/plugsmith" }
    $start = New-Start $Python "-I -S -B -X utf8 `"$PSScriptRoot/boot`" `"$cache`" `"$Found`" $Arguments"
    $start.RedirectStandardInput = [bool] $Text
    $hook = [Diagnostics.Process]::Start($start)
    $printed = $hook.StandardOutput.ReadToEndAsync()
    if ($Text) {
        try { Write-Utf8 $hook.StandardInput.BaseStream $Text; $hook.StandardInput.Close() } catch { }
    }
    $hook.WaitForExit()
    $hook.ExitCode, $printed.Result.TrimEnd("`r", "`n").Split("`n")[-1]
}

function Start-Hook {
    Set-StrictMode -Off  # a profile may have switched it on
    $env:NoDefaultCurrentDirectoryInExePath = '1'  # or a .bat shim would look for its programs in the project first
    $found, $python = Find-Python
    if (-not $python) { Stop-Hook 'No working Python was found on PATH outside the project. Install Python 3.9 or newer.' }
    $status, $last = Invoke-Runtime $found $python "$Mode $Process" $Payload
    if ($last.StartsWith('judging')) { $status, $last = Invoke-Runtime $found $python "unfinished `"$last`" $status" }
    if ($last -match '^7[01] ') {
        Write-Utf8 ([Console]::OpenStandardOutput()) $last.Substring(3)
        exit [int] $last.Substring(0, 2)
    }
    if ($last -cmatch '^(?:damaged|failed) (.*)') { Stop-Hook $Matches[1] }
    Stop-Hook "hooks/plugsmith/boot is missing or damaged: it ended with status $status."
}

# Last, so that a file that was cut short does nothing.
Start-Hook
