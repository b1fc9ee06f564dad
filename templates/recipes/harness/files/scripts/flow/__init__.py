"""Holds the state of a run and decides its next step. Standard library only, Python 3.9."""
