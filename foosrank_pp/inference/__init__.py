"""From a model and a log to a posterior: coordinates, sampling, `Fit`, saving and loading."""
