"""`plugin-check`: finds the mistakes in any plugin, marketplace or project's set-up, without running its code."""
