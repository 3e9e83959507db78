"""The concepts, the graph that they form, and the ways to import and reshape it."""

from rubricator.core.taxonomy.graph import Taxonomy

__all__ = ["Taxonomy"]
