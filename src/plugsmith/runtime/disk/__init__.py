"""Paths, wildcards and git checkouts, and the questions about them that guards put to the disk."""
