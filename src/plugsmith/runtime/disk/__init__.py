"""Answers the guards' questions about files. Start reading at paths.py, and then places.py.

Paths:                     paths.py, with naming.py for macOS and windows_naming.py for Windows
The project and the home:  places.py
Wildcards:                 globs.py (one name), path_patterns.py (a guard's), wildcards.py (on disk)
Reading git's own files:   checkouts.py, repository.py (branches), remotes.py
Starting git:              git_process.py, status.py, unsaved.py with file_kinds.py
Files by their age:        file_times.py, folder_times.py, old_files.py
Programs on PATH:          executables.py
"""
