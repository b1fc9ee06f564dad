"""plugin-test: runs a plugin on real Claude Code against a scripted model, and reports what held.

Start reading at proof.py, which runs every test. These words are used throughout:

- A *target* is one plugin on one build of the host (workspace.py).
- A *workspace* is a scratch home and project with a copy of the plugin, for one session.
- An *attempt* is one tool call or prompt that is put before the plugin's hooks (attempts.py).
- An *observation* is the verdict that an attempt got (verdicts.py).
- A *barrier* keeps an attempt from being carried out when the hooks allow it (barriers.py).
- A *stand-in* is a harmless replacement for a real shell, server, skill or program.
- An *outcome* is one line of the report (outcome.py).
"""
