"""A list of search results, organised from several points of view (Belaïd and Alusse, 2006)."""
