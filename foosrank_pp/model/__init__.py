"""A model is a sum of terms joined to an outcome: its settings, its plan for a log, and its PyMC form."""
