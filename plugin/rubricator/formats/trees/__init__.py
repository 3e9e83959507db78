"""Finding the tree in a table of concepts, whatever file the table came from."""
