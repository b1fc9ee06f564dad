"""The hook runtime, which is copied into plugins. Start reading at `main()` in hook.py.

    hook.py       serves one call: it asks the guards, then observers.py, and answers by reply.py
    plugin.py     the installed plugin, whose rules have the shape that rules.py describes
    patterns.py   regular expressions that import `re` only if they can match
    errors.py     the error that is reported in words
    start/        gets the process running
    hosts/        reads each agent's input, and writes its answer
    judge/        decides whether a call may go on
    shell/        finds the commands in a shell call
    disk/         paths, wildcards and git checkouts
    run/          starts the plugin's own programs, masks secrets and writes the log

It uses the standard library only, and runs on Python 3.9. It starts anew for every tool call, so
the usual call imports neither `os`, `re`, `json` nor `typing`. That is why rare paths import inside
a function, and why modules set `TYPE_CHECKING = False` themselves.
"""
