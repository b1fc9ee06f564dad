"""A reader for each language, which makes the outline of a script. Each is imported only when a script needs it."""
