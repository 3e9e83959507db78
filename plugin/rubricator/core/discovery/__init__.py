"""Topic discovery: new concepts from the documents that the taxonomy has no place for."""
