"""What the product does, step by step, on top of the store, the formats and the core."""
