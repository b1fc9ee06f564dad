"""What Claude Code does, as tables, and code that reads any plugin the way Claude Code reads it.

"The host" is Claude Code, and a "build" is one release of it. The tests in tests/facts hold each
table against real builds.
"""
