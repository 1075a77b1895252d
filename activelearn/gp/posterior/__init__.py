"""The one belief: a mixture over hypotheses and their hyperparameters, and its draws."""
