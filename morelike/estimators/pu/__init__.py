"""Learning from positive and unlabeled examples."""
