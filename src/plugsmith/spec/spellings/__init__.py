"""Reads patterns as people spell them, with habits from permission rules, regexes, shells and chats.

Where the meaning is clear, a function here returns it in the form that the runtime reads. Otherwise
it raises a `Problem` that shows the right spelling. No spelling may be accepted and then match
nothing, since that would be a guard that silently does not guard.

An "entry" is one value as the user wrote it. It may hold several patterns, as `main, release/*` does.
"""
