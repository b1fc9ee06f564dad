"""Translates between an agent's hook protocol and the neutral event and answer."""
