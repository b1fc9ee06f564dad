"""Paths, wildcards and git checkouts, and what the disk says about them."""
