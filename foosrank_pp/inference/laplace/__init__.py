"""The whole history as one Gaussian."""
