"""The sources of scores."""
