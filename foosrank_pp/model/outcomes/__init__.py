"""The outcomes, one to a file: the declaration in PyMC, then its twin."""
