"""The mappings of every index that Rubricator makes or extends."""
