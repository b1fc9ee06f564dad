"""What a hook does beside judging: helpers, detectors, actions, masking, overrides and the log."""
