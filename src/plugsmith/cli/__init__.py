"""The commands. Only this package prompts and prints."""
