"""Find the traps in any plugin without running its code."""
