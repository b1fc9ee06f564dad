"""Reads patterns as people spell them. They bring habits from permission rules, globs, regexes, shells and chats.

Where the meaning is clear, a function here returns it in the runtime's terms. Otherwise it raises a `Problem` that
shows the right spelling. No spelling may be accepted and then match nothing.
"""
