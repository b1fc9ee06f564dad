"""Gets a hook running: the launchers, the cache of compiled code, and the time limit."""
