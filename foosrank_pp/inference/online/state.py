"""What a filter believes of every component."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.support.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Filtered:
    """A pass's trace, and its state in the log's last period."""

    schedule: Schedule
    trace: Trace
    mean: Floats
    own: Floats
    """The blocks' covariances, stored flat."""
    pooled: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    shared: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """The covariance among the `pooled` components, which are in ascending order."""
    tracked: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    """The players whose covariance with each other was kept throughout."""

    @classmethod
    def of_skills(cls, schedule: Schedule, trace: Trace) -> "Filtered":
        """For a method that keeps only each player's mean and variance."""
        closing = slice(len(schedule.log.members), None)
        return cls(schedule, trace, trace.mean[closing], trace.variance[closing])

    @cached_property
    def _within_blocks(self) -> sparse.csr_array:
        return sparse.csr_array((self.own, self.schedule.cells), shape=(len(self.mean),) * 2)

    def covariance_of(self, components: Integers) -> Floats:
        covariance: Floats = self._within_blocks[components][:, components].toarray()
        among = np.flatnonzero(np.isin(components, self.pooled))
        slots = np.searchsorted(self.pooled, components[among])
        covariance[np.ix_(among, among)] = self.shared[np.ix_(slots, slots)]
        return covariance

    @cached_property
    def covariance(self) -> Floats:
        """Of the tracked players' skills."""
        layout, count = self.schedule.layout, len(self.tracked)
        components = layout.block_starts[self.tracked, None] + np.arange(layout.skill_parts)
        parts = self.covariance_of(components.ravel()).reshape(
            count, layout.skill_parts, count, layout.skill_parts
        )
        return np.asarray(parts.sum(axis=(1, 3)))
