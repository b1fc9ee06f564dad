"""Turns a plugin's wiring into the rules that the runtime reads, hook entries and first scenarios.

The wiring is what plugin.yaml lists: guards, hooks, actions, detectors, options and servers.
"""
