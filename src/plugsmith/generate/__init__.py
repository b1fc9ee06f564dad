"""Plans what plugin-new, plugin-add, plugin-remove and plugin-sync write. `sync` then writes it."""
