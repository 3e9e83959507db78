"""What editors are shown of a model: its changes, the documents it would move, shortlists and suggested rules."""
