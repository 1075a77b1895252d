"""The questions that a map is made to answer. Each reads the posterior as it is."""
