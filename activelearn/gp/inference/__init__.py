"""Inference: expectation propagation, the closed form, the search and the averaging."""
