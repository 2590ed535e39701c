"""The PyMC declarations: one skill prior, one outcome to a file, one registry."""
