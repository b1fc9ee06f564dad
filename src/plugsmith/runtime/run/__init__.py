"""What a hook does besides judging: helpers, detectors, actions and the log."""
