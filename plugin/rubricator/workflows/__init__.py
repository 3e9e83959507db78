"""What the product does, step by step, on top of the store, the formats and the core."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
