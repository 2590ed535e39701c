"""Files and data frames to records: tables, column roles, dates and names.

`__init__.pyi` lists the names. Each is imported on first use, so that a question about a saved fit loads no
file readers.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
