"""Decides whether a call of the agent may go on. Start reading at `decide()` in decide.py.

A guard has a subject, such as a command or a path, and each subject has a module in `subjects/`.
That module yields objections to a call. `decide()` turns them into verdicts, which carry the action
to take. A preset is a built-in guard that has several rules.
"""
