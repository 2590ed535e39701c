from foosrank_pp.results.trees import by_chain


def log_likelihood(fit, most=None):
    """Each game's log probability under each draw, without any second measurement."""
    logs = [fit.likelihood.pointwise(draw.rows, draw.values, measured=False) for draw in fit.replayed(most)]
    return by_chain(logs, fit.chains_of(len(logs)), "game").rename("outcome")
