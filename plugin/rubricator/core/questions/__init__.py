"""Reading a question as a concept and an attribute."""
