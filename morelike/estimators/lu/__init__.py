"""Learning classes from a few labeled and many unlabeled examples."""
