"""Taxonomy, text, rules, filing, attributes and clustering. Nothing here does I/O."""
