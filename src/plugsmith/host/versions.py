"""The builds of Claude Code that every fact in this package was measured on."""

OLDEST, MIDDLE, REFERENCE = HOSTS = ("2.1.150", "2.1.295", "2.1.358")
