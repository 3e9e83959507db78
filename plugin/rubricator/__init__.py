"""Files Elasticsearch documents into a tree of concepts, only as deep as it is sure."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
