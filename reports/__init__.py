"""Tables, charts and pages that show results."""

import lazy_loader

# The stub beside this file lists the public names; each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
