"""What terms and outcomes share, and the twin that is derived for one that has none."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.symbols import Symbolic, kernels, pm, pt
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_functions: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()


def snake_case(kind: type) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", kind.__name__).lstrip("_").lower()


@dataclass(frozen=True, kw_only=True)
class Part:
    """A subclass sets `parameters`, and may set `name` and `formula`."""

    if TYPE_CHECKING:

        @property
        def name(self) -> str: ...

        @property
        def formula(self) -> str: ...

        @property
        def parameters(self) -> Sequence[Parameter]: ...

    else:
        parameters = ()

        def __init_subclass__(cls):
            if isinstance(cls.parameters, Parameter):
                cls.parameters = (cls.parameters,)

        def __getattr__(self, attribute):
            if attribute not in ("name", "formula"):
                raise AttributeError(f"{type(self).__name__} has no {attribute!r}")
            return snake_case(type(self)) if attribute == "name" else self.name

    is_absent = False
    """Whether it only stands in for a user's own, in a loaded fit."""

    @property
    def is_own(self) -> bool:
        """Whether a user wrote it. Its code is then never saved."""
        return self.is_absent or not type(self).__module__.startswith("foosrank_pp.")

    @property
    def has_twin(self) -> bool:
        """Whether its reference is its own, and not derived from its declaration."""
        return True

    def changed(self, **attributes: Any) -> Self:
        """Unlike `dataclasses.replace`, this asks nothing of a subclass's constructor."""
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def evaluated(
        self, declare: Callable[[Values], Sequence[Symbolic]], values: Values, where: Any
    ) -> list[Floats]:
        """What `declare` makes of these numbers. Its graph is built once for each object `where`."""
        given = {name: np.asarray(value, float) for name, value in values.items()}
        shapes = {
            name: tuple(1 if size == 1 else None for size in array.shape) for name, array in given.items()
        }
        known, key = _functions.setdefault(where, {}), (id(self), *shapes.items())
        if key not in known:
            with pm.Model(model=None):
                inputs = {
                    name: pt.tensor(name, shape=shape, dtype="float64") for name, shape in shapes.items()
                }
                if (declared := declare(inputs)) is None or any(part is None for part in declared):
                    raise InputError(f"A method of your {self.name!r} returns nothing. End it with `return`.")
                outputs = list(map(pt.as_tensor, declared))
                known[key] = kernels.interpreted(list(inputs.values()), outputs), self
        with np.errstate(all="ignore"):
            return [np.asarray(found, float) for found in known[key][0](*given.values())]

    def own_values(self, values: Values) -> dict[str, Any]:
        return {p.name: values[p.name] for p in self.parameters if p.name in values}
