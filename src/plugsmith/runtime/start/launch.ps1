# Finds a Python that really runs, and starts the hook with it: launch.ps1 guard|observe [PROCESS].
# Status 70 is "go on" and 71 "refused, with the reason given". The hook's command takes any other for a failure.
# -Payload is the hook's input, where the command has read it already. -ReportTo takes the cause of a failure.
param([string] $Mode, [string] $Process, [byte[]] $Payload, $ReportTo)

function Stop-Hook([string] $Cause) {
    if ($ReportTo) { $ReportTo.Value = $Cause } else { [Console]::Error.WriteLine($Cause) }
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

# The first program on all of PATH that leads to a good interpreter, and that interpreter.
function Find-Python {
    $hung = 0
    foreach ($name in 'python3', 'python', 'py', 'python3.[0-9][0-9]', 'python3.9') {
        foreach ($found in @(Get-Command $name -CommandType Application -All -ErrorAction Ignore)) {
            $python = Get-Interpreter $found.Source $(if ($name -eq 'py') { '-3' })
            if ($python -eq 'hangs') { $hung++ } elseif ($python) { return $found.Source, $python }
            # Each one that hangs costs 5 s, and the host must not be the first to give up.
            if ($hung -ge 3) { return }
        }
    }
}

# Runs the hook. Gives its exit status and the last line that it printed; the runtime's hook.py says what that means.
function Invoke-Runtime([string] $Found, [string] $Python, [string] $Arguments, [byte[]] $Bytes) {
    $cache = if ($env:CLAUDE_PLUGIN_DATA) { "$env:CLAUDE_PLUGIN_DATA/plugsmith" }
    $start = New-Start $Python "-I -S -B -X utf8 `"$PSScriptRoot/boot`" `"$cache`" `"$Found`" $Arguments"
    $start.RedirectStandardInput = [bool] $Bytes.Length
    $hook = [Diagnostics.Process]::Start($start)
    $printed = $hook.StandardOutput.ReadToEndAsync()
    if ($Bytes.Length) {
        try { $hook.StandardInput.BaseStream.Write($Bytes, 0, $Bytes.Length); $hook.StandardInput.Close() } catch { }
    }
    $hook.WaitForExit()
    $hook.ExitCode, $printed.Result.TrimEnd("`r", "`n").Split("`n")[-1]
}

function Start-Hook {
    $found, $python = Find-Python
    if (-not $python) { Stop-Hook 'No working Python was found on PATH. Install Python 3.9 or newer.' }
    $status, $last = Invoke-Runtime $found $python "$Mode $Process" $Payload
    if ($last.StartsWith('judging')) { $status, $last = Invoke-Runtime $found $python "unfinished `"$last`" $status" }
    if ($last -match '^7[01] ') {
        [Console]::Out.Write($last.Substring(3))
        exit [int] $last.Substring(0, 2)
    }
    if ($last -cmatch '^(?:damaged|failed) (.*)') { Stop-Hook $Matches[1] }
    Stop-Hook "hooks/plugsmith/boot is missing or damaged: it ended with status $status."
}

# Last, so that a file that was cut short does nothing.
Start-Hook
