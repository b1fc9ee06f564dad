"""Decides whether a call may go on. `decide` is the way in."""
