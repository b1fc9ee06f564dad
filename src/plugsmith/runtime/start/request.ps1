# Stands in for an action while the permission prompt and the guards decide. It holds no secret and does no work:
# afterwards the plugin's hook runs the action's program and replaces this text with the result.
"Nothing was done: the plugin's hook did not take up this request."
"Send it as the whole command, in the foreground, with literal arguments: no variables, pipes or chains."
"If you did, tell the user: hooks may be switched off, Python 3.9+ may be missing, or the plugin is damaged."
# For the hook, which cannot see whether the sandbox is on.
if ($env:SANDBOX_RUNTIME) { "[sandbox: yes]" } else { "[sandbox: no]" }
