"""The private engine, for those who have no server."""
