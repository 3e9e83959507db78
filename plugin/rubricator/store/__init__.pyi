from .facets import PublishedTree

__all__ = ["PublishedTree"]
