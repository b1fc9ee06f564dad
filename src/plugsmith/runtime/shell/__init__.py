"""Reads shell text without running it: scanner → grammar → walk, which yields the commands that would run."""
