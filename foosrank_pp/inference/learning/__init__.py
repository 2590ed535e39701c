"""Learn a model's parameters from its marginal likelihood, and decide its optional terms."""
