"""Query time: understanding a query, suggesting while it is typed, and pinning it."""
