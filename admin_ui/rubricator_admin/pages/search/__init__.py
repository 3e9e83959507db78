"""Where readers search: the results, their clusters, and the page of one document."""

from rubricator_admin.pages.search import clusters, document, results
from rubricator_admin.pages.search.routes import blueprint

__all__ = ["blueprint", "clusters", "document", "results"]
