"""What readers do with results: clusters, notes, links and dossiers."""
