"""Compares the files that a plugin should have with those on the disk, and writes the difference."""
