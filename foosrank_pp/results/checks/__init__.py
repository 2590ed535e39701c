"""Convergence, MCMC against the reference, predictive checks and calibration."""
