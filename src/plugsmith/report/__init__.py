"""What plugin-explain and plugin-log report about plugins. Nothing here changes a plugin."""
