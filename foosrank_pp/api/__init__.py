"""The entry points of the Python interface, which join the parts beneath."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["competence", "plots", "votes"])
