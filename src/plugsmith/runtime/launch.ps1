# Finds a Python that really runs, and starts the hook with it: launch.ps1 guard|observe.
# Status 70 is "go on" and 71 "refused, with the reason given". The hook's command takes any other for a failure.
param([string] $Mode)

# Started without redirection, Python reads and writes the hook's own streams, and PowerShell recodes nothing.
function New-Start([string] $Program, [string] $Arguments) {
    $start = [Diagnostics.ProcessStartInfo]::new($Program, $Arguments)
    $start.UseShellExecute = $false
    $start
}

# The path of the interpreter that a program starts. A stub gives none, and one that hangs is given up on.
function Get-Interpreter([string] $Program, [string] $Selector) {
    $code = 'import sys; sys.version_info >= (3, 9) and sys.stdout.write(sys.executable)'
    $start = New-Start $Program "$Selector -I -S -X utf8 -c `"$code`""
    $start.RedirectStandardInput = $start.RedirectStandardOutput = $start.RedirectStandardError = $true
    $start.StandardOutputEncoding = [Text.Encoding]::UTF8
    try { $probe = [Diagnostics.Process]::Start($start) } catch { return }
    $probe.StandardInput.Close()
    $path = $probe.StandardOutput.ReadToEndAsync()
    if (-not $path.Wait(5000)) { $probe.Kill() } elseif ([IO.File]::Exists($path.Result)) { $path.Result }
}

function Start-Hook {
    foreach ($name in 'python3', 'python', 'py') {
        $found = @(Get-Command $name -CommandType Application -ErrorAction Ignore)
        if (-not $found) { continue }
        $python = Get-Interpreter $found[0].Source $(if ($name -eq 'py') { '-3' })
        if (-not $python) { continue }
        $cache = if ($env:CLAUDE_PLUGIN_DATA) { "$env:CLAUDE_PLUGIN_DATA/plugsmith" }
        $arguments = "-I -S -B -X utf8 `"$PSScriptRoot/boot.py`" `"$cache`" $Mode $name"
        $hook = [Diagnostics.Process]::Start((New-Start $python $arguments))
        $hook.WaitForExit()
        if ($hook.ExitCode -in 70, 71) { exit $hook.ExitCode }
        [Console]::Error.WriteLine("$PSScriptRoot/boot.py ended with status $($hook.ExitCode): a file there is missing or damaged.")
        exit 1
    }
    [Console]::Error.WriteLine('No working Python was found among python3, python and py -3. Install Python 3.9 or newer.')
    exit 1
}

# Last, so that a file that was cut short does nothing.
Start-Hook
