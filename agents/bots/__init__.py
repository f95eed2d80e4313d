"""Users' bots, in any language, each in a supervised process of its own."""

import lazy_loader

# The stub beside this file lists the public names; each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
