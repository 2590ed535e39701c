"""Gaussian filters, which see each game once."""
