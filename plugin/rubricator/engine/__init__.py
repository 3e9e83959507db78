"""The private engine: an OpenSearch on loopback, for users who name no server of their own."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
