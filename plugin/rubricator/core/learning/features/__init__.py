"""Feature extraction: from tokens to sparse document-term matrices."""
