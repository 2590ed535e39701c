"""Sampling chess competence. PyMC loads only when a fit is made, not when one is opened."""
