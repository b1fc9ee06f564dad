"""What several plugins share: team templates, their policies, and marketplaces."""
