"""What a user may write down: models, reading and in-place edits."""
