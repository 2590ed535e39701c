"""From a model and a log to a posterior. Only `mcmc` uses PyMC or the declarations."""
