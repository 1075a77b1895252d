"""The model: kernels, their coordinates, likelihoods, regions and priors."""
