"""The declared posterior, in coordinates that the sampler explores quickly.

"plain" is PyMC's own non-centred form. "whitened" uses the reference's estimate of the posterior to
precondition it. In both, the target is the declared model's `logp()` plus a Jacobian, so whatever these
coordinates do not recognise, such as a user's variable or a `Potential`, is sampled as declared.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor import shared
from pytensor.graph.replace import graph_replace
from scipy.linalg import block_diag

from foosrank_pp.games.logs import Log
from foosrank_pp.inference.mcmc.locating import locate
from foosrank_pp.inference.mcmc.pilot import Pilot as Pilot
from foosrank_pp.inference.mcmc.pilot import is_coupled
from foosrank_pp.inference.mcmc.stretching import stretched
from foosrank_pp.inference.mcmc.target import (
    Target,
    compile_posterior,
    initial_values,
    named_variables,
    plain_target,
    require_continuous,
)
from foosrank_pp.inference.mcmc.whitening import whiten
from foosrank_pp.model.building import declare, declare_with_predictors
from foosrank_pp.model.design import Chain, Design
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.symbols import Symbolic, sparse_product
from foosrank_pp.support.arrays import Floats

# So many numbers among a user's own variables are located and scaled beforehand; the warm-up scales the rest.
_MOST_LOCATED = 40


def _unconstrained(prior: Prior, score: float) -> float:
    """A parameter on the scale on which PyMC moves it."""
    value = float(prior.value(score))
    if prior.family == "Uniform":
        return float(np.log((value - prior.arguments[0]) / (prior.arguments[1] - value)))
    if prior.family == "TruncatedNormal":
        return float(np.log(value - prior.arguments[2]))
    return float(np.log(value)) if prior.positive else value


class Whitened:
    """A model compiled in whitened coordinates, ready for any results of the same fixtures.

    Its position holds the parameters, a user's few variables, each chain, and a user's many variables.
    """

    def __init__(self, log: Log, specification: Specification) -> None:
        self._log, design = log, Design(log, specification)
        self.model = model = declare_with_predictors(design, centred=True)[0]
        require_continuous(model)
        self._position, self._size = pt.dvector("position"), len(specification.learned)
        self._values = {
            model.rvs_to_values[model[name]]: self._position[i]
            for i, name in enumerate(specification.learned)
        }
        self._evidence: dict[tuple[str, str], Any] = {}
        known = {*specification.learned, *(chain.term.variable for chain in design.chains)}
        others = [model.rvs_to_values[variable] for variable in model.free_RVs if variable.name not in known]
        first = initial_values(model) if others else {}
        first |= {name: start for term in specification.terms for name, start in term.starts.items()}
        others.sort(key=lambda value: first[value.name].size)
        few = int(
            np.searchsorted(np.cumsum([first[value.name].size for value in others]), _MOST_LOCATED, "right")
        )
        self._own_start = np.concatenate([[], *(first[value.name].ravel() for value in others[:few])])
        for value in others[:few]:
            self._values[value] = pt.specify_shape(self._take(*first[value.name].shape), value.type.shape)
        jacobian = self._place_chains(design.chains)
        for value in others[few:]:
            moved = self._take(*first[value.name].shape) + shared(first[value.name])
            self._values[value] = pt.specify_shape(moved, value.type.shape)
        variables = named_variables(model)
        logp, *values = self._at_position([model.logp(), *variables.values()])
        named = dict(zip(variables, values, strict=True))
        self._bind = compile_posterior(
            model,
            self._position,
            logp + jacobian,
            named,
            lambda _: np.zeros(self._size),
            specification.has_own_code,
        )

    def _take(self, *shape: int) -> Symbolic:
        """The next part of the position."""
        first, self._size = self._size, self._size + int(np.prod(shape))
        return self._position[first : self._size].reshape(shape)

    def _at_position(self, graphs: Sequence[Symbolic]) -> list[Symbolic]:
        return list(graph_replace(graphs, self._values, strict=False))

    def _settle(self, chain: Chain, value: Symbolic) -> None:
        self._values[self.model.rvs_to_values[self.model[chain.term.variable]]] = value

    def _inputs(self, chain: Chain) -> Sequence[Symbolic]:
        """A chain's declared mean, previous node, share kept and step variance, given what is settled."""
        node = self.model[chain.term.variable].owner
        return self._at_position(self.model.replace_rvs_by_values(node.op.dist_params(node)))

    def _pilot(self, chain: Chain, name: str) -> Symbolic:
        whole = name == "levels" or name.endswith(("_rows", "_columns"))
        return self._evidence.setdefault(
            (chain.term.variable, name), shared(np.zeros(0, np.int64 if whole else float))
        )

    def _product(self, chain: Chain, matrix: str, values: Symbolic, like: Symbolic) -> Symbolic:
        rows, columns = (self._pilot(chain, f"{matrix}_{index}") for index in ("rows", "columns"))
        return sparse_product(self._pilot(chain, matrix), rows, columns, values, like.shape[0])

    def _place_chains(self, chains: Sequence[Chain]) -> Symbolic:
        """Give each chain its values, in the order that `Pilot` describes. Returns the log Jacobian."""
        jacobians, pulls, nodes = [], [], self.model["debut"]

        def whitened(chain: Chain, linear: Symbolic) -> Symbolic:
            _, _, kept, variance = self._inputs(chain)
            z, precision = self._take(len(chain.timeline)), self._pilot(chain, "precision")
            values, sds, *_ = whiten(z, linear, variance, kept, precision, self._pilot(chain, "levels"))
            jacobians.append(pt.log(sds).sum())
            return values

        walk, *rest = in_skill = [chain for chain in chains if chain.term.predictor == "skill"]
        for chain in (chain for chain in chains[len(in_skill) :] if not chain.term.transient):
            values = whitened(chain, self._pilot(chain, "linear"))
            if is_coupled(chain):
                values = self._product(chain, "rotation", values, values)
                pulls.append(self._product(chain, "coupling", values, nodes))
            self._settle(chain, values)
        for chain in rest:
            self._settle(chain, pt.zeros_like(nodes))
        skill = self._inputs(walk)[0]
        for chain in in_skill:
            linear = self._pilot(chain, "linear") - self._pilot(chain, "precision") * skill
            values = whitened(chain, linear - self._pilot(chain, "seen") * sum(pulls) if pulls else linear)
            self._settle(chain, values)
            skill += values
        self._settle(walk, skill)
        for chain in (chain for chain in chains if chain.term.transient):
            linear = self._pilot(chain, "linear")
            self._settle(chain, whitened(chain, linear - self._product(chain, "coupling", skill, linear)))
        return sum(jacobians)

    def unstretched(self, log: Log, pilot: Pilot) -> Target:
        if log is not self._log:
            self._log = log
            for data in declare(log, pilot.estimate.specification, centred=True).data_vars:
                self.model[data.name].set_value(data.get_value())
        for (variable, name), array in self._evidence.items():
            array.set_value(np.array(pilot.evidence[variable][name], array.dtype))
        return self._bind()

    def target(self, log: Log, pilot: Pilot) -> Target:
        target, estimate = self.unstretched(log, pilot), pilot.estimate
        priors, nudge = estimate.specification.learned.values(), 0.01 * estimate.specification.units
        origin, above, below = (
            np.array([*map(_unconstrained, priors, estimate.scores + shift)]) for shift in (0, nudge, -nudge)
        )
        slopes = (above - below) / (2 * nudge)
        covariance: Floats = estimate.covariance * np.outer(slopes, slopes)
        if len(self._own_start):
            centre, own = locate(target, origin, self._own_start)
            origin, covariance = np.concatenate([origin, centre]), block_diag(covariance, own)
        return stretched(target, origin, covariance, stiff=estimate.specification.is_opaque)


def whitened_target(log: Log, pilot: Pilot) -> Target:
    return Whitened(log, pilot.estimate.specification).target(log, pilot)


def non_centred_target(log: Log, specification: Specification) -> Target:
    return plain_target(declare(log, specification))
