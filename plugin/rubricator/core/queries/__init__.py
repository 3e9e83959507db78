"""Query understanding: the concepts that a query is after, and the words that are being typed."""
