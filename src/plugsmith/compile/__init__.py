"""Turns a plugin's wiring into rules, hook entries and first scenarios."""
