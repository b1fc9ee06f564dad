"""Decides whether a call of the agent may go on. Start reading at `decide()` in decide.py.

A guard has a subject, such as a command or a path, and each subject has a module in `subjects/`.
That module yields objections to a call. `decide()` turns them into verdicts, which carry the action
to take. A preset is a built-in guard that has several rules.

What all guards share:   event.py (the call), verdict.py
Presets:                 presets/, secrets/, and command_preset.py for those that are YAML files
`only` and `unless`:     conditions/
Help for one subject:    command_rule.py, found_files.py, written.py, skills.py, hook_reply.py
Hidden code in a call:   unreadable.py
The agent's own files:   session.py
"""
