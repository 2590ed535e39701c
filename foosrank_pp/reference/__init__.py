"""Ratings by FFT, grid, quadrature and Newton's method. Nothing here uses PyMC or its declarations."""
