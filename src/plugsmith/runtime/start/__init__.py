"""Gets a hook running. Read the files in the order in which they run.

1. `launch` (or `launch.ps1`) finds a Python, starts boot.py with it, and passes on the answer.
2. boot.py opens the cache of compiled code. If that is out of date, cache.py writes it anew.
3. importer.py makes the cached modules importable, and calls `main()` in ../hook.py.
4. deadline.py ends the process if it takes too long.

`request` (or `request.ps1`) is the script that the model runs to ask for one of a plugin's actions.
"""
