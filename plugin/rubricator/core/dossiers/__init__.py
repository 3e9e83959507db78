"""A reader's file of documents, and what the references between documents add to it."""
